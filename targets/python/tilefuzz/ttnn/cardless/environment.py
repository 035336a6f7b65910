"""What TTNN needs on both the mock device and ttsim: a private root folder, and its variables."""

import os
import shutil
from pathlib import Path

from tilefuzz.ttnn import releases
from tilefuzz.ttnn.cardless.chips import Chip

_GRID = "TT_METAL_CORE_GRID_OVERRIDE_TODEPRECATE"
# A user's shell may have these for another device.
_DEVICE_CHOICES = (
    "TT_METAL_MOCK_CLUSTER_DESC_PATH",
    "TT_METAL_SIMULATOR",
    "TT_METAL_SLOW_DISPATCH_MODE",
    "TT_METAL_VISIBLE_DEVICES",
    "TT_VISIBLE_DEVICES",
    _GRID,
)


def enter_private_root(cache: Path) -> Path:
    """Makes a root of links to the installed one, but for `runtime/sfpi`, and has TTNN use it."""
    root = cache / "root"
    shutil.rmtree(root, ignore_errors=True)
    (root / "runtime").mkdir(parents=True)
    (root / "tmp").mkdir()
    for folder in ("tt_metal", "ttnn", "runtime/hw"):
        (root / folder).symlink_to(releases.runtime_root() / folder)
    for name in _DEVICE_CHOICES:
        os.environ.pop(name, None)
    os.environ.update(
        TT_METAL_RUNTIME_ROOT=str(root),
        TT_METAL_LOGS_PATH=str(root),
        TT_METAL_DISABLE_BACKTRACE="1",
        TT_METAL_INSPECTOR="0",
        TT_METAL_SHM_TRACKING_DISABLED="1",
        TT_LOGGER_LEVEL="off",
        # The bundled Open MPI would bury a crash's message under a backtrace.
        OMPI_MCA_opal_signal="",
        # MPI has no peers here: skip its daemon, its probing, and files that a kill would leave.
        OMPI_MCA_ess_singleton_isolated="1",
        OMPI_MCA_pml="ob1",
        OMPI_MCA_btl="self",
        TMPDIR=str(root / "tmp"),
    )
    return root


def limit_grid(chip: Chip) -> None:
    """Has TTNN leave the device's other cores unused, and give them no L1 banks."""
    columns, rows = chip.grid
    os.environ[_GRID] = f"{columns - 1},{rows - 1}"
