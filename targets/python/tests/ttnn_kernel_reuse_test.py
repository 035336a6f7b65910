"""Which kernels real TTNN builds for a run, and which of them it builds only once."""

import json
import os
import re
import shutil
import subprocess

import pytest

import runs
from ttnn_runs import INSTALLATION, PYTHON, SIM, needs_ttnn, needs_ttsim

pytestmark = needs_ttnn

RELU = """
def relu(target, shape, dtype="bfloat16"):
    import numpy as np
    spec = {"dtype": dtype, "layout": "tile", "padding": 0, "memory": {"buffer": "dram"}}
    target.begin_case("wormhole_n150", program_cache=True)
    step = {"op": "relu", "args": {}, "ttnn": "ttnn.relu(inputs[0])"}
    target.call(step, [target.upload(np.ones(shape, np.float32), spec)])
"""
EXP = ["--op", "exp", "--where", "layout == tile && dtype == bfloat16 && elements < 2000"]


@pytest.fixture
def kernels(tmp_path, monkeypatch):
    """The empty folder of kernels of an installation that is otherwise the real one."""
    folder = tmp_path / "cache/tilefuzz" / INSTALLATION.folder.name
    folder.mkdir(parents=True)
    for part in INSTALLATION.folder.iterdir():
        if part != INSTALLATION.kernels:
            (folder / part.name).symlink_to(part)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return folder / "kernels"


def in_ttnns_python(tmp_path, script, **variables):
    """Returns the JSON that the script prints last."""
    path = tmp_path / "script.py"
    path.write_text(f"import json, os, tilefuzz.ttnn\n{RELU}\n{script}")
    variables["PYTHONPATH"] = runs.ROOT / "targets/python"
    done = subprocess.run(
        [PYTHON, "-B", path], env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads([line for line in done.stdout.splitlines() if line.startswith("[")][-1])


def programs(folder):
    return {
        path: path.stat().st_mtime_ns
        for path in folder.glob("**/tt-metal-cache*/kernels/*/*/*/*.elf")
        if ".xip" not in path.name
    }


def test_the_mock_device_tells_which_calls_need_other_kernels(tmp_path, kernels):
    first, resized, other_dtype, again = in_ttnns_python(
        tmp_path,
        """
target = tilefuzz.ttnn.load("ttnn-dry", {})()
answers = []
for call in [([40, 40],), ([3, 33, 70],), ([40, 40], "float32"), ([40, 40], "float32")]:
    relu(target, *call)
    answers.append(target.take_kernels(set(answers[0] if answers else ())))
target.close()
print(json.dumps(answers))
""",
    )
    assert len(first) == 3
    assert resized == []
    assert other_dtype == again != []
    assert {f"{path.parts[-4]}/{path.parts[-3]}" for path in programs(kernels)} == set(first)
    assert not list(kernels.glob("*/*/trash/*"))


def test_the_preloaded_stand_in_builds_what_the_script_does_and_starts_no_shell(tmp_path, kernels):
    def build(folder, **variables):
        """Returns the programs, and whether the script ran."""
        script = f"""
target = tilefuzz.ttnn.load("ttnn-dry", {{}})()
with open(os.environ["TILEFUZZ_STAND_IN_COMPILER"], "a") as script:
    script.write("touch {folder}/started")
relu(target, [2, 4])
print([])
"""
        folder.mkdir()
        shutil.rmtree(kernels, ignore_errors=True)
        in_ttnns_python(folder, script, **variables)
        built = {path: path.read_bytes() for path in programs(kernels)}
        return built, (folder / "started").exists()

    by_script, script_ran = build(tmp_path / "script")
    assert len(by_script) == 5
    assert script_ran
    library = next(runs.ROOT.glob("build/**/stand_in_compiler.so"))
    assert build(tmp_path / "library", LD_PRELOAD=library) == (by_script, False)


def test_a_compiler_with_no_card_files_kernels_where_a_card_looks(tmp_path, kernels):
    # The wheel comes with firmware for Tenstorrent's cards, in folders named as their caches are.
    (root,) = INSTALLATION.environment.glob("lib/*/site-packages/ttnn")
    wanted = dict(re.findall(r"(\w+)='(.*)'", (root / "tt_metal/sfpi-version").read_text()))
    sfpi = "tenstorrent/sfpi:{sfpi_version}[{sfpi_build}]".format(**wanted)
    in_ttnns_python(tmp_path, 'tilefuzz.ttnn.load("ttnn-dry", {})\nprint([])')
    (with_stand_in,) = kernels.glob("mock-*/0/root")
    compiler = with_stand_in / "runtime/sfpi/compiler/bin/riscv-tt-elf-g++"
    version = f"riscv-tt-elf-g++ ({sfpi}) 15.1.0"
    compiler.write_text(compiler.read_text().replace("stand-in of tilefuzz", version))

    script = 'relu(tilefuzz.ttnn.load("ttnn", {"only_compiles": "1"})(), [4, 4])\nprint([])'
    in_ttnns_python(tmp_path, script, TT_METAL_RUNTIME_ROOT=with_stand_in)
    (key,) = {path.parents[4].name for path in programs(kernels / "own/shared")}
    assert (root / "tt_metal/pre-compiled" / key.removeprefix("tt-metal-cache")).is_dir()


@needs_ttsim()
def test_resized_copies_and_other_jobs_compile_nothing_again(tmp_path, kernels):
    flags = [*SIM, *EXP, "--no-shrink"]
    drawn = tmp_path / "drawn.jsonl"
    drawn.write_text(runs.tilefuzz("generate", *flags, "--seed", 1, "--cases", 3).stdout)
    runs.tilefuzz("replay", drawn, *SIM, "--jobs", 1)
    (simulated,) = kernels.glob("ttsim-*")
    built = programs(simulated)
    assert built

    summaries = []
    for jobs in (1, 2):
        (tmp_path / str(jobs)).mkdir()
        summaries.append(runs.fuzz(tmp_path / str(jobs), *flags, "--jobs", jobs, cases=3)[1])
        assert summaries[-1]["resized"] >= 3
        assert programs(simulated) == built
    assert len({(each["resized"], json.dumps(each["outcomes"])) for each in summaries}) == 1
