"""Builds the rig. `setup.py` runs this with the Python of the environment that it made."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tilefuzz.errors import Unavailable
from tilefuzz.ttnn.rig import folders, metal_home

_ONE_RELU = """
import torch, ttnn
device = ttnn.open_device(device_id=0)
x = ttnn.from_torch(torch.zeros(32, 32), ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=device)
ttnn.relu(x)
ttnn.close_device(device)
"""


def _build_preload_library(library: Path) -> None:
    if shutil.which("g++") is None:
        raise Unavailable("g++ is not on PATH; install it (Debian: apt-get install g++)")
    unfinished = library.with_suffix(".unfinished")
    subprocess.run(
        [
            *("g++", "-std=c++20", "-O2", "-Wall", "-Wextra", "-shared", "-fPIC"),
            *sorted(folders.SOURCES.glob("*.cc")),
            # It is loaded first, so it decides on the libstdc++, and TTNN needs its own.
            f"-Wl,-rpath,{sys.prefix}/lib",
            *("-o", unfinished),
        ],
        check=True,
    )
    unfinished.rename(library)


def _build_firmware_and_stand_ins(rig: Path) -> None:
    """Compiles one op for real, and keeps the firmware and the five binaries of that op."""
    cache = rig / "firmware"
    environment = {
        **os.environ,
        **folders.metal_environment(),
        "LD_PRELOAD": str(folders.preload_library()),
        "LOGURU_LEVEL": "ERROR",
        "TT_METAL_CACHE": str(cache),
        "TILEFUZZ_RIG_BUILD_FIRMWARE": "1",
    }
    subprocess.run([sys.executable, "-c", _ONE_RELU], env=environment, cwd=rig, check=True)
    (kernels,) = cache.glob("**/kernels")
    (rig / "stand-ins").mkdir()
    for binary in kernels.glob("**/*.elf"):
        shutil.copy(binary, rig / "stand-ins")
    shutil.rmtree(kernels)


def install() -> None:
    """Builds what is missing or was left half done."""
    folders.require_pinned_build()
    if not folders.preload_library().exists():
        _build_preload_library(folders.preload_library())
    rig = folders.rig_folder()
    if not (rig / "ready").exists():
        shutil.rmtree(rig, ignore_errors=True)
        metal_home.assemble(Path(sys.prefix), rig)
        _build_firmware_and_stand_ins(rig)
        (rig / "ready").touch()


if __name__ == "__main__":
    try:
        install()
    except (Unavailable, subprocess.CalledProcessError) as error:
        sys.exit(f"cannot build the rig: {error}")
