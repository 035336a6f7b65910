"""What TTNN needs where it opens no card: its variables, and a root folder in place of its own."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from tilefuzz.ttnn import releases
from tilefuzz.ttnn.cardless.chips import Chip
from tilefuzz.ttnn.own_folder import OwnFolder

#: The entries of a root by their paths in it: where a link leads, or the text of a file.
Root = Mapping[Path, Path | str]

_GRID = "TT_METAL_CORE_GRID_OVERRIDE_TODEPRECATE"
_CARD_CHOICES = ("TT_METAL_VISIBLE_DEVICES", "TT_VISIBLE_DEVICES")
# A user's shell may have these for another device.
_DEVICE_CHOICES = (
    "TT_METAL_MOCK_CLUSTER_DESC_PATH",
    "TT_METAL_SIMULATOR",
    "TT_METAL_SLOW_DISPATCH_MODE",
    _GRID,
)


def installed_root() -> dict[Path, Path | str]:
    """Links to the installed root, but for `runtime/sfpi`."""
    folders = map(Path, ("tt_metal", "ttnn", "runtime/hw"))
    return {folder: releases.runtime_root() / folder for folder in folders}


def name_of(root: Root, compiler_version: str) -> str:
    """Roots of the same name give the same kernels."""
    entries = sorted((str(path), str(entry)) for path, entry in root.items())
    return hashlib.sha256(repr((compiler_version, entries)).encode()).hexdigest()[:16]


def write_root(root: Root, folder: Path) -> None:
    for path, entry in root.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(entry, Path):
            (folder / path).symlink_to(entry)
        else:
            (folder / path).write_text(entry)


def enter_scratch_folder(own: OwnFolder) -> Path:
    """Gives TTNN an empty folder for its logs and temporary files. This changes no kernel."""
    scratch = own.path / "root"
    shutil.rmtree(scratch, ignore_errors=True)
    (scratch / "tmp").mkdir(parents=True)
    for name in _CARD_CHOICES:
        os.environ.pop(name, None)
    os.environ.update(
        TT_METAL_LOGS_PATH=str(scratch),
        TT_METAL_DISABLE_BACKTRACE="1",
        TT_METAL_INSPECTOR_RPC="0",
        TT_METAL_SHM_TRACKING_DISABLED="1",
        TT_LOGGER_LEVEL="off",
        # The bundled Open MPI would bury a crash's message under a backtrace.
        OMPI_MCA_opal_signal="",
        # MPI has no peers here: skip its daemon, its probing, and files that a kill would leave.
        OMPI_MCA_ess_singleton_isolated="1",
        OMPI_MCA_pml="ob1",
        OMPI_MCA_btl="self",
        # Nor is there a card to look for, which is a third of the time to open a device.
        HWLOC_COMPONENTS="-pci,-linuxio",
        TMPDIR=str(scratch / "tmp"),
    )
    return scratch


def enter_root(folder: Path) -> None:
    """Has TTNN use that root, and forget which device the user's shell has chosen."""
    for name in _DEVICE_CHOICES:
        os.environ.pop(name, None)
    os.environ.update(TT_METAL_RUNTIME_ROOT=str(folder), TT_METAL_INSPECTOR="0")


def limit_grid(chip: Chip) -> None:
    """Has TTNN leave the device's other cores unused, and give them no L1 banks."""
    columns, rows = chip.grid
    os.environ[_GRID] = f"{columns - 1},{rows - 1}"
