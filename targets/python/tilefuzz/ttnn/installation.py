"""Where `tilefuzz setup-ttnn` keeps what it installs. Needs only the standard library."""

import os
from pathlib import Path


def cache_folder() -> Path:
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(cache).absolute() / "tilefuzz"


class Installation:
    """The parts for one release. Any of them may be missing."""

    def __init__(self, release: str) -> None:
        self.release = release
        self.folder = cache_folder() / f"ttnn-{release}"
        self.environment = self.folder / "env"
        self.python = self.environment / "bin/python"
        self.sfpi = self.folder / "sfpi"
        self.kernels = self.folder / "kernels"

    def ttsim(self, architecture: str) -> Path:
        return self.folder / f"ttsim-{architecture}/libttsim.so"


def installed_releases() -> list[str]:
    pythons = cache_folder().glob("ttnn-*/env/bin/python")
    return sorted(python.parents[2].name.removeprefix("ttnn-") for python in pythons)
