"""What a user gets from `cmake --install`, the .deb, the wheel and FetchContent.

All is made from a copy of the checkout, which is deleted before anything is used.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
JOBS = len(os.sched_getaffinity(0))
# With the flags and the relative paths of `./dev build`, ccache has nearly every object already.
AS_IN_DEV = ["-GNinja", "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache", "-DTILEFUZZ_WERROR=ON"]


def run(*words, status=0, cwd=None, **environment):
    done = subprocess.run(
        list(map(str, words)),
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert done.returncode == status, done.stdout[-8000:]
    return done.stdout


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def sources_under(folder):
    listed = run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=folder).split("\0")
    return {name for name in listed if (folder / name).is_file()}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    checkout, build = folder / "checkout", folder / "checkout/build"
    for name in sources_under(ROOT):
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(ROOT / name, checkout / name)
    git = ["git", f"--git-dir={folder}/tilefuzz.git", "-c", "user.name=A", "-c", "user.email=a@b"]
    run(*git, "init", "--bare", "--initial-branch=main")
    run(*git, "--work-tree=.", "add", ".", cwd=checkout)
    run(*git, "--work-tree=.", "commit", "-m", "All", "--no-gpg-sign", cwd=checkout)

    run("cmake", "-S", checkout, "-B", build, *AS_IN_DEV, "-DTILEFUZZ_TESTS=OFF")
    run("cmake", "--build", build, "-j", JOBS, "--target", "tilefuzz", CCACHE_BASEDIR=folder)
    run("cmake", "--install", build, "--prefix", folder / "first")
    (folder / "first").rename(folder / "moved préfix")
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", folder)
    run(
        sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, checkout / "targets/python"
    )
    # These two settings only let ccache serve the build.
    as_in_dev = [
        f"--config-settings=build-dir={checkout}/build-wheel",
        "--config-settings=cmake.define.TILEFUZZ_WERROR=ON",
    ]
    wheel = [sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, checkout, *as_in_dev]
    run(*wheel, CMAKE_CXX_COMPILER_LAUNCHER="ccache", CCACHE_BASEDIR=folder)
    shutil.rmtree(checkout)
    return folder


@pytest.fixture
def prefix(made):
    return made / "moved préfix"


@pytest.fixture
def tilefuzz(prefix, tmp_path):
    return lambda *words, **more: run(prefix / "bin/tilefuzz", *words, cwd=tmp_path, **more)


def test_the_program_finds_a_fault(tilefuzz):
    flags = ["--op", "conv2d", "--cases", 200, "--no-explain"]
    assert "No findings" in tilefuzz("run", *flags)
    assert "conv2d-shape" in tilefuzz("run", *flags, "--inject", "conv-rows-from-padding", status=1)


def test_a_python_target_runs(tilefuzz, prefix):
    example = prefix / "share/tilefuzz/docs/examples/numpy_target.py"
    output = tilefuzz("run", "--target", example, "--python", sys.executable, "--cases", 100)
    assert "No findings on numpy_target.py" in output


@pytest.mark.parametrize("sweep", ["gate", "nightly"])
def test_a_shipped_sweep_runs(tilefuzz, prefix, sweep):
    path = prefix / f"share/tilefuzz/sweeps/{sweep}.json"
    assert "1,000 cases" in tilefuzz("run", path, "--target", "model", "--cases", 1000)


def test_the_data_is_whole_and_the_docs_lead_to_it(prefix):
    data = prefix / "share/tilefuzz"
    wanted = (".github/", "corpus/cases/", "corpus/known/", "deploy/", "docs/")
    names = {name for name in sources_under(ROOT) if not name.endswith((".cc", ".h"))}
    assert {name for name in names if name.startswith(wanted)} <= files_under(data)
    assert os.access(data / "deploy/slurm/submit", os.X_OK)
    assert {path.name for path in data.rglob("*.schema.json")} == {
        Path(name).name for name in sources_under(ROOT) if name.endswith(".schema.json")
    }
    for page in data.rglob("*.md"):
        for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name} links to {link}"


def test_the_ttnn_set_up_is_at_hand(tilefuzz, tmp_path):
    (tmp_path / "python3").symlink_to(Path(sys.executable).resolve())
    flags = "--release", "0.59.0"
    output = tilefuzz("setup-ttnn", *flags, status=2, PATH=tmp_path, XDG_CACHE_HOME=tmp_path)
    assert "it has no mock device" in output


def test_one_header_is_public_and_needs_only_the_standard_library(prefix):
    assert files_under(prefix / "include") == {"tilefuzz/tilefuzz.h"}
    header = prefix / "include/tilefuzz/tilefuzz.h"
    assert all(
        re.fullmatch(r"<\w+>", name) for name in re.findall("#include (.*)", header.read_text())
    )
    run(
        "g++",
        "-std=c++17",
        "-Wpedantic",
        "-Wshadow",
        "-Werror",
        "-fsyntax-only",
        "-xc++",
        "-include",
        header,
        os.devnull,
    )


def test_the_deb_holds_the_same_and_names_what_it_needs(made, prefix, tmp_path):
    (deb,) = made.glob("tilefuzz_*.deb")
    run("dpkg-deb", "--extract", deb, tmp_path)
    assert files_under(tmp_path / "usr") == files_under(prefix)
    depends = re.findall(r"(?:^|, )([^\s,]+)", run("dpkg-deb", "--field", deb, "Depends"))
    assert {"libc6", "libtbb12", "libxxhash0", "python3-numpy", "libabsl-dev"} <= set(depends)
    run("dpkg-query", "--status", *depends)
    # Whatever the installed CMake package looks for must come with the .deb.
    config = (ROOT / "cmake/tilefuzz-config.cmake").read_text()
    for name in set(re.findall(r"find_dependency\((\w+)\)", config)) - {"PkgConfig"}:
        assert f"lib{name.lower()}-dev" in depends
    assert "No findings" in run(tmp_path / "usr/bin/tilefuzz", "run", "--cases", 50, cwd=tmp_path)


def test_the_wheel_holds_every_file_and_has_our_version(made, tilefuzz):
    version = tilefuzz("--version").split()[1]
    with zipfile.ZipFile(made / f"tilefuzz-{version}-py3-none-any.whl") as wheel:
        packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert packed == {
        f"tilefuzz/{name}" for name in sources_under(ROOT / "targets/python/tilefuzz")
    }


def test_the_full_wheel_needs_nothing_newer_than_ubuntu_22_04(made):
    (wheel,) = made.glob("tilefuzz-*-linux_*.whl")
    tag = re.search(r"manylinux_2_(\d+)", run("auditwheel", "show", wheel))
    assert int(tag[1]) <= 35


def test_the_full_wheel_gives_the_command_and_the_pytest_plugin(made, tmp_path):
    (wheel,) = made.glob("tilefuzz-*-linux_*.whl")
    run(sys.executable, "-m", "venv", tmp_path / "env")
    tools = tmp_path / "env/bin"
    run(tools / "pip", "install", wheel, "pytest")
    (program,) = tmp_path.glob("env/lib/*/site-packages/tilefuzz/bin/tilefuzz")
    outside = [line.split()[0] for line in run("ldd", program).splitlines() if "=> /lib" in line]
    assert {name.partition(".")[0] for name in outside} <= {
        "libc",
        "libm",
        "libgcc_s",
        "libstdc++",
        "libatomic",
    }
    # Only the environment's own Python can run this target.
    target = (ROOT / "docs/examples/numpy_target.py").read_text()
    (tmp_path / "kernels.py").write_text(
        f"import sys\nassert sys.prefix == {str(tools.parent)!r}\n{target}"
    )
    assert "No findings" in run(
        tools / "tilefuzz", "run", "--target", "kernels.py", "--cases", 50, cwd=tmp_path
    )
    (tmp_path / "test_op.py").write_text(
        'def test_op(fuzz_op):\n    fuzz_op("relu", target="model")\n'
    )
    assert "100 cases of relu on model" in run(
        tools / "pytest", "test_op.py", cwd=tmp_path, TILEFUZZ=""
    )


def outside_project(name, folder):
    """Its sources are the library's own tests, and the example of the docs with its planted bug."""
    project = shutil.copytree(HERE / name, folder / "outside")
    shutil.copy(ROOT / "library/library_test.cc", project)
    example = re.search(r"```cpp\n(.*?)```", (ROOT / "docs/targets.md").read_text(), re.DOTALL)
    (project / "example_test.cc").write_text(example[1])
    return project


def check_outside_tests(build):
    assert "[       OK ] Library.FindsShrinks" in run(
        build / "outside_test", "--gtest_filter=Library*"
    )
    failure = run(build / "outside_test", "--gtest_filter=MyKernels.*", status=1)
    for words in ("values broke", "rule: op == relu", '"shape": [33]'):
        assert words in failure


def test_an_outside_project_finds_the_package(prefix, tmp_path):
    project, build = outside_project("find_package", tmp_path), tmp_path / "build"
    run("cmake", "-S", project, "-B", build, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert "tilefuzz 0." in run("cmake", "--build", build, "-j", JOBS)
    check_outside_tests(build)


def test_an_outside_project_fetches_us(made, tmp_path):
    project = outside_project("fetch_content", tmp_path)
    url = (made / "tilefuzz.git").as_uri()
    configure = ["cmake", "-S", project, *AS_IN_DEV, f"-DTILEFUZZ_URL={url}"]
    configure += [f"-DFETCHCONTENT_BASE_DIR={tmp_path}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    run(*configure, "-B", tmp_path / "fetching")
    # Only for ccache's sake is it built inside the clone.
    build = tmp_path / "tilefuzz-src/build"
    run(*configure, "-B", build)

    assert "\nCMAKE_BUILD_TYPE:STRING=\n" in (build / "CMakeCache.txt").read_text()
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source, flags = Path(entry["file"]), entry["command"].split()[1:]
        if source.parent == project:
            flags = [flag for flag in flags[: flags.index("-o")] if not flag.startswith("-DGTEST")]
            assert flags == [f"-I{tmp_path}/tilefuzz-src/include"]
        else:
            assert "-O2" in flags
            assert not source.name.endswith("_test.cc")
    run("cmake", "--build", build, "-j", JOBS, CCACHE_BASEDIR=tmp_path)
    check_outside_tests(build)
    run("cmake", "--install", build, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()
