"""Puts the running process on the rig. Must happen before TTNN is imported."""

from __future__ import annotations

import ctypes
import os
import shutil
from pathlib import Path

from tilefuzz.errors import Unavailable
from tilefuzz.ttnn import kernel_cache, preload
from tilefuzz.ttnn.rig import folders


def attach(ttsim: Path | None) -> None:
    """Restarts this program with the rig preloaded, or returns if it is the restarted one."""
    rig = folders.rig_folder()
    library = folders.preload_library()
    folders.require_pinned_build()
    if not (library.exists() and (rig / "ready").exists()):
        raise Unavailable("the rig is not built or is out of date; run `tilefuzz setup-ttnn`")
    preload.restart_with(str(library))

    os.environ.update(folders.metal_environment())
    # A user who has the kernels that the package lacks names their folder here.
    os.environ.setdefault("TT_METAL_KERNEL_PATH", str(rig / "placeholders"))
    if ttsim is None:
        os.environ["TILEFUZZ_RIG_STAND_INS"] = str(rig / "stand-ins")
    else:
        os.environ["TILEFUZZ_RIG_TTSIM"] = str(ttsim)
    # Never the same cache for both: a build that was skipped must not pass for a real one.
    cache = kernel_cache.claim(rig / ("dry-kernels" if ttsim is None else "kernels"))
    shutil.copytree(rig / "firmware", cache, dirs_exist_ok=True)


def skip_programs(skip: bool) -> None:
    """While set, programs are built and loaded but not started."""
    ctypes.CDLL(None).TilefuzzRigSkipPrograms(ctypes.c_bool(skip))
