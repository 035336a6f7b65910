"""What the set-up and the loader do when something is missing or wrong. Needs no TTNN."""

import struct
import subprocess
import sys

import pytest

import tilefuzz
import tilefuzz.ttnn
from tilefuzz.ttnn import kernel_cache, releases, setup
from tilefuzz.ttnn.rig import folders, metal_home


def test_the_set_up_names_the_installers_that_it_needs(tmp_path):
    result = subprocess.run(
        [sys.executable, "-S", setup.__file__],
        env={"PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 1
    assert "micromamba, mamba and conda" in result.stderr


def test_the_rig_refuses_another_build(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/libtt_metal.so").write_text("another build")
    with pytest.raises(tilefuzz.Unavailable, match=r"fits only .*0\.59\.0"):
        folders.require_pinned_build(tmp_path)


@pytest.mark.parametrize(
    ("options", "message"),
    [({}, "needs --ttsim"), ({"ttsim": "no-such-library.so"}, "is not a file")],
)
def test_the_simulator_needs_its_library(options, message):
    with pytest.raises(tilefuzz.Unavailable, match=message):
        tilefuzz.ttnn.load("ttnn-sim", options)


def test_a_python_without_ttnn_is_told_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "ttnn", None)
    with pytest.raises(tilefuzz.Unavailable, match=r"has no ttnn; run `tilefuzz setup-ttnn`"):
        tilefuzz.ttnn.load("ttnn-dry", {})


@pytest.mark.parametrize(
    ("version", "has_mock"), [("0.59.0", False), ("0.81.1", True), ("0.100.0rc3", True)]
)
def test_releases_are_ordered_by_number(version, has_mock):
    assert releases.release_of(version).has_mock_device == has_mock


def test_a_kernel_cache_is_not_handed_out_twice(tmp_path, monkeypatch):
    monkeypatch.setenv("TT_METAL_CACHE", "")
    assert [kernel_cache.claim(tmp_path).name for _ in range(2)] == ["0", "1"]


def test_only_a_segment_that_shares_a_writable_page_is_made_writable(tmp_path):
    def program(*segments):
        header = struct.pack("<5s13xH12xQ14xHH6x", b"\x7fELF\x02", 0x3E, 64, 56, len(segments))
        return header + b"".join(struct.pack("<II8xQ16xQ8x", 1, *segment) for segment in segments)

    file = tmp_path / "compiler"
    file.write_bytes(program((6, 0x1000, 0x1100), (4, 0x2100, 0x100), (5, 0x3000, 0x100)))
    metal_home.unprotect_shared_page(file)
    assert file.read_bytes() == program((6, 0x1000, 0x1100), (6, 0x2100, 0x100), (5, 0x3000, 0x100))
