"""Whether there is a card, and whether this process has opened one. Opens nothing."""

import contextlib
import os
from pathlib import Path

FOLDER = Path("/dev/tenstorrent")


def is_present() -> bool:
    return any(FOLDER.glob("*"))


def has_stand_in() -> bool:
    """Whether the environment makes TTNN open a simulator or the mock device."""
    return any(map(os.environ.get, ("TT_METAL_SIMULATOR", "TT_METAL_MOCK_CLUSTER_DESC_PATH")))


def is_held() -> bool:
    """TTNN keeps a card open until the process ends, even after `close_device`."""
    for descriptor in Path("/proc/self/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            if descriptor.readlink().parent == FOLDER:
                return True
    return False
