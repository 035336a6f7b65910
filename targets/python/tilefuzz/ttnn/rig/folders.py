"""Where the rig's files are, which build of TTNN they fit, and the environment that uses them."""

from __future__ import annotations

import hashlib
import sys
from pathlib import Path

from tilefuzz.errors import Unavailable
from tilefuzz.ttnn.setup import RIG_PACKAGE, RIG_RELEASE, release_folder

SOURCES = Path(__file__).parent

# The preload library assumes these binaries' private calling conventions and memory map.
_PINNED_SHA256 = {
    "libtt_metal.so": "7375d0e2616aeb28b8bd68dcdfd749745dc52837e10a25de834b3ff93955062a",
    "libdevice.so": "fb6a36e38074e48a80a729cfae2e3d7dc4ce637bda6492ee9346e27b3abdbba9",
}


def require_pinned_build(prefix: Path = Path(sys.prefix)) -> None:
    """Raises unless the environment at `prefix` holds the very build that the rig was made for."""
    for name, expected in _PINNED_SHA256.items():
        library = prefix / "lib" / name
        if not library.is_file() or hashlib.sha256(library.read_bytes()).hexdigest() != expected:
            raise Unavailable(
                f"the rig fits only conda-forge's {RIG_PACKAGE}, and {library} is not from that "
                "build; run `tilefuzz setup-ttnn` and leave out --python"
            )


def _digest(*patterns: str) -> str:
    files = sorted(file for pattern in patterns for file in SOURCES.glob(pattern))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


def preload_library() -> Path:
    """Named after its sources, so that a stale one is never loaded."""
    return release_folder(RIG_RELEASE) / f"preload-{_digest('*.cc', '*.h')}.so"


def rig_folder() -> Path:
    """Holds the private TT_METAL_HOME and all that is built from it. Named like the library."""
    return release_folder(RIG_RELEASE) / f"rig-{_digest('metal_home.py')}"


def metal_environment() -> dict[str, str]:
    """What every process on the rig must have in its environment before it imports TTNN."""
    return {
        "TT_METAL_HOME": str(rig_folder() / "home"),
        "TT_METAL_SIMULATOR": str(rig_folder() / "simulator"),
        "TT_METAL_SLOW_DISPATCH_MODE": "1",
        "TT_METAL_INSPECTOR": "0",
        "TT_METAL_LOGGER_LEVEL": "off",
        "TT_UMD_LOGGER_LEVEL": "error",
        # These two name a socket that is never opened.
        "USER": "tilefuzz",
        "NNG_SOCKET_NAME": "unused",
    }
