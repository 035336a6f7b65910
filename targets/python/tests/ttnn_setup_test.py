"""`setup-ttnn`, with small stand-ins for TTNN, SFPI and ttsim. Reaches only a loopback server."""

import os
import sys
import tarfile
from pathlib import Path

import pytest

import fake_ttnn
from fake_ttnn import SFPI_PATHS, Truncated, entry, ttsim_path
from runs import ROOT, tilefuzz
from tilefuzz import Unavailable
from tilefuzz.ttnn import releases
from tilefuzz.ttnn.cardless import sfpi, ttsim
from tilefuzz.ttnn.installation import Installation, installed_releases
from tilefuzz.ttnn.setup import command, interpreter, packages, trial

ARCHIVE = fake_ttnn.sfpi_archive()


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ttsim")
    return {name: fake_ttnn.ttsim(folder, name) for name in fake_ttnn.PCI_IDS}


class Machine:
    """Has its own cache, index and mirror. No device opens: `failures` says which work."""

    def __init__(self, folder, capture):
        self.folder = folder
        self.files = {}
        self.failures = {}
        self.archive = ARCHIVE
        self.installation = Installation(releases.TESTED)
        self._capture = capture

    def offer_sfpi(self, served, asked_for=None):
        self.archive = asked_for or served
        self.files.update(dict.fromkeys(SFPI_PATHS, served))

    def install_quickly(self, _python, folder, *_):
        (folder / "bin").mkdir()
        (folder / "bin/python").symlink_to(sys.executable)
        version_file = folder / "lib/python3.12/site-packages/ttnn/tt_metal/sfpi-version"
        version_file.parent.mkdir(parents=True)
        version_file.write_text(fake_ttnn.sfpi_version_file(self.archive))

    def set_up(self, *flags, status=0):
        """Returns what it printed."""
        words = ["--python", sys.executable, "--mirror", self.url, *map(str, flags)]
        code = 0
        try:
            command.main(words)
        except SystemExit as end:
            code = end.code
        printed = self._capture.readouterr().err + (code if isinstance(code, str) else "")
        assert (1 if isinstance(code, str) else code) == status, printed
        return printed

    def contents(self):
        return {path: path.resolve() for path in self.installation.folder.iterdir()}


@pytest.fixture
def bare_machine(tmp_path, monkeypatch, capsys, libraries):
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    (tmp_path / "index").mkdir()
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "index"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(sfpi, "SYSTEM_FOLDER", tmp_path / "opt")
    machine = Machine(tmp_path, capsys)
    monkeypatch.setattr(trial, "failure", lambda _, target, __: machine.failures.get(target))
    machine.offer_sfpi(ARCHIVE)
    machine.files[ttsim_path("wh")] = libraries["wormhole"].read_bytes()
    machine.files[ttsim_path("bh")] = libraries["blackhole"].read_bytes()
    with fake_ttnn.server(machine.files) as (machine.url, machine.requests):
        yield machine


@pytest.fixture
def machine(bare_machine, monkeypatch):
    """Making a real environment takes seconds."""
    monkeypatch.setattr(packages, "install", bare_machine.install_quickly)
    return bare_machine


def test_the_newest_release_and_torch_are_installed_by_pip(bare_machine):
    machine, index = bare_machine, bare_machine.folder / "index"
    for version in ("0.81.1", "0.100.0", "0.101.0rc1"):
        fake_ttnn.wheel(index, "ttnn", version)
    fake_ttnn.wheel(index, "torch", "2.6.0")
    fake_ttnn.wheel(index, "pytest", "8.0.0")
    printed = machine.set_up("--newest", "--no-simulator")
    assert "Ready: --target ttnn-dry --ttnn 0.100.0" in printed
    assert "Installing torch from pip's index" in printed
    assert installed_releases() == ["0.100.0"]
    found = Installation("0.100.0").environment.glob("lib/*/site-packages/t*.dist-info")
    assert {path.stem for path in found} == {"ttnn-0.100.0", "torch-2.6.0"}
    assert machine.requests == []


def test_a_release_that_the_index_lacks_leaves_nothing(bare_machine):
    fake_ttnn.wheel(bare_machine.folder / "index", "ttnn", "0.81.1")
    printed = bare_machine.set_up("--release", "0.99.0", status=1)
    assert "pip cannot install TTNN 0.99.0" in printed
    assert "from versions: 0.81.1" in printed
    assert os.listdir(Installation("0.99.0").folder) == ["setup.lock"]


def test_the_simulator_is_downloaded_once(machine):
    printed = machine.set_up()
    assert "Ready for Wormhole and Blackhole: --target ttnn-sim" in printed
    assert " MB\n" in printed
    assert sfpi.version_of(machine.installation.sfpi) == fake_ttnn.SFPI_VERSION
    for name in ("wormhole", "blackhole"):
        assert ttsim.architecture_of(machine.installation.ttsim(name)).name == name
        assert ttsim.version_of(machine.installation.ttsim(name)) == "1.10.0"
    before = machine.contents()
    assert "Ready for Wormhole and Blackhole" in machine.set_up()
    assert (len(machine.requests), machine.contents()) == (3, before)


def unsafe(*entries):
    return fake_ttnn.sfpi_archive(*entries), None, "unsafe entry"


@pytest.mark.parametrize(
    ("served", "asked_for", "reason"),
    [
        (ARCHIVE + b"\0", ARCHIVE, "and TTNN asks for"),
        (Truncated(ARCHIVE), None, "broke off"),
        (None, ARCHIVE, "404"),
        (b"not an archive", None, "cannot be unpacked"),
        unsafe(entry("../../../escaped")),
        unsafe(entry("sfpi/up", tarfile.SYMTYPE, "../../../.."), entry("sfpi/up/escaped")),
        unsafe(entry("sfpi/lock", tarfile.LNKTYPE, "../setup.lock")),
        unsafe(entry("sfpi/pipe", tarfile.FIFOTYPE)),
    ],
    ids=["hash", "truncated", "404", "garbage", "parent", "symlink", "hard link", "pipe"],
)
def test_a_bad_sfpi_download_leaves_the_dry_target_ready(machine, served, asked_for, reason):
    machine.offer_sfpi(served, asked_for)
    printed = machine.set_up()
    for words in ("Ready: --target ttnn-dry", "SFPI is missing", reason, "--sfpi DIR"):
        assert words in printed
    assert "Ready for" not in printed
    assert machine.installation.python.exists()
    assert list(machine.installation.folder.glob("sfpi*")) == []
    assert list(machine.folder.rglob("escaped")) == []


def test_an_absolute_path_in_the_archive_is_not_written(machine):
    machine.offer_sfpi(fake_ttnn.sfpi_archive(entry(str(machine.folder / "escaped"))))
    assert "unsafe entry" in machine.set_up()
    assert not (machine.folder / "escaped").exists()


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda files: Truncated(files[ttsim_path("bh")]), "broke off"),
        (lambda files: None, "404"),
        (lambda files: b"<html>Sign in to the network</html>", "does not load as ttsim"),
        (lambda files: files[ttsim_path("wh")], "another chip than Blackhole"),
    ],
)
def test_a_bad_ttsim_download_spares_the_other_chip_and_is_tried_again(machine, spoil, reason):
    good = machine.files[ttsim_path("bh")]
    machine.files[ttsim_path("bh")] = spoil(machine.files)
    printed = machine.set_up()
    for words in ("Ready for Wormhole:", "ttsim for Blackhole is missing", reason):
        assert words in printed
    assert not machine.installation.ttsim("blackhole").exists()
    machine.files[ttsim_path("bh")] = good
    assert "Ready for Wormhole and Blackhole" in machine.set_up()


def test_given_parts_are_copied_and_a_library_tells_its_own_chip(machine, libraries):
    given = fake_ttnn.sfpi_folder(machine.folder / "given", "6.5.4")
    flags = "--ttsim", libraries["blackhole"], "--ttsim", libraries["wormhole"]
    machine.set_up("--sfpi", given, *flags)
    given.rename(machine.folder / "moved")
    assert sfpi.version_of(machine.installation.sfpi) == "6.5.4"
    for name in ("wormhole", "blackhole"):
        assert machine.installation.ttsim(name).read_bytes() == libraries[name].read_bytes()
    assert machine.requests == []


@pytest.mark.parametrize(
    ("on_system", "is_offered", "used", "downloads"),
    [("7.0.1", True, "7.0.1", 2), ("6.5.4", True, "7.0.1", 3), ("6.5.4", False, "6.5.4", 3)],
)
def test_an_installed_sfpi_serves_if_it_is_the_one_or_there_is_no_other(
    machine, on_system, is_offered, used, downloads
):
    fake_ttnn.sfpi_folder(sfpi.SYSTEM_FOLDER, on_system)
    machine.offer_sfpi(ARCHIVE if is_offered else None, ARCHIVE)
    printed = machine.set_up()
    assert (sfpi.version_of(machine.installation.sfpi), len(machine.requests)) == (used, downloads)
    assert ("stands in for 7.0.1" in printed) == (not is_offered)


def test_a_failed_or_interrupted_set_up_keeps_the_last_one(machine, monkeypatch):
    machine.set_up()
    before = machine.contents()

    machine.failures = {"ttnn-sim": "the kernel does not compile"}
    given = fake_ttnn.sfpi_folder(machine.folder / "given", "6.5.4")
    assert "does not compile" in machine.set_up("--sfpi", given, status=1)
    assert machine.contents() == before

    machine.failures = {"ttnn-dry": "no memory is left"}
    assert "no memory is left" in machine.set_up(status=1)
    assert machine.contents() == before

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(packages, "install", interrupt)
    monkeypatch.setattr(command, "_end_by_interrupt", lambda: sys.exit(130))
    machine.set_up(status=130)
    assert machine.contents() == before


def test_what_a_killed_set_up_or_an_earlier_tilefuzz_left_is_replaced(machine):
    (machine.installation.folder / "env-1234.files").mkdir(parents=True)
    (machine.installation.environment / "conda-meta").mkdir(parents=True)
    machine.set_up("--no-simulator")
    assert machine.installation.python.exists()
    assert len(machine.contents()) == 3  # The lock, the link and what it names.


def test_a_flag_that_cannot_work_is_refused_before_anything_is_made(machine, libraries):
    copy = machine.folder / "copy.so"
    copy.write_bytes(libraries["wormhole"].read_bytes())
    for flags, reason in [
        (["--release", "0.59.0"], "has no mock device and cannot load ttsim; use 0.75.0 or later"),
        (["--release", "0.74.0"], "its mock device is missing or crashes"),
        (["--python", machine.folder / "nothing"], "does not run as Python"),
        (["--mirror", "example"], "is not an http"),
        (["--sfpi", machine.folder], "has no compiler/bin/riscv-tt-elf-g++"),
        (["--ttsim", machine.folder], "is not a file"),
        (["--ttsim", __file__], "does not load as ttsim"),
        (["--ttsim", libraries["unknown"]], "neither a Wormhole nor a Blackhole"),
        (["--ttsim", libraries["wormhole"], "--ttsim", copy], "both simulate Wormhole"),
    ]:
        assert reason in machine.set_up(*flags, status=2)
    assert not (machine.folder / "cache").exists()


def fake_python(path, version, has_venv=True):
    path.parent.mkdir(parents=True, exist_ok=True)
    venv = "" if has_venv else 'case "$3" in *ensurepip*) exit 1;; esac\n'
    path.write_text(f"#!/bin/sh\n{venv}echo {version}\n" if version else "#!/bin/sh\nexit 127\n")
    path.chmod(0o755)
    return str(path)


def test_a_python_that_has_wheels_is_found_on_the_path_or_under_pyenv_or_uv(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"PATH": str(tmp_path / "bin"), "HOME": str(tmp_path)})
    monkeypatch.setattr(sys, "executable", fake_python(tmp_path / "bin/python3", "3.11"))
    fake_python(tmp_path / "bin/python3.12", None)  # The shim of a version that is not active.
    with pytest.raises(Unavailable, match=r"need Python 3\.12 or 3\.10.*--python PATH"):
        interpreter.find()
    fake_python(tmp_path / "bin/python3.10", "3.10", has_venv=False)
    with pytest.raises(Unavailable, match=r"install python3\.10-venv"):
        interpreter.find()
    for place in (
        ".local/share/uv/python/cpython-3.10.9/bin/python3.10",
        ".pyenv/versions/3.12.1/bin/python3.12",
        "bin/python3.12",
    ):
        python = fake_python(tmp_path / place, Path(place).name.removeprefix("python"))
        assert interpreter.find() == python


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["--release", "0.59.0"], "TTNN 0.59.0 cannot be used"),
        (["--release", "../x"], "is not the number of a release"),
        (["--release", "0.80.0", "--newest"], "excludes"),
        (["--no-simulator", "--sfpi", "x"], "excludes"),
        (["--ttsim=-it's; no file"], "-it's; no file is not a file"),
    ],
)
def test_the_command_refuses_bad_flags_as_bad_usage(bare_machine, flags, reason):
    process = tilefuzz("setup-ttnn", *flags)
    assert process.returncode == 2
    assert reason in process.stderr


def test_the_wheel_s_extra_installs_the_tested_release():
    assert f'"ttnn=={releases.TESTED}"' in (ROOT / "pyproject.toml").read_text()
