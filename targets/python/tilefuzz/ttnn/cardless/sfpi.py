"""SFPI, Tenstorrent's compiler for kernels: a folder with `compiler/` and `include/`."""

import re
import subprocess
from pathlib import Path

from tilefuzz.errors import Unavailable

COMPILER = "compiler/bin/riscv-tt-elf-g++"
#: Where Tenstorrent's installer and packages put it.
SYSTEM_FOLDER = Path("/opt/tenstorrent/sfpi")


def version_of(folder: Path) -> str:
    """Raises Unavailable unless the folder holds a compiler that runs."""
    for part in (COMPILER, "include"):
        if not (folder / part).exists():
            raise Unavailable(f"{folder} is not SFPI's folder: it has no {part}")
    try:
        answer = subprocess.run([folder / COMPILER, "--version"], capture_output=True, text=True)
    except OSError as error:
        raise Unavailable(f"{folder / COMPILER} does not run: {error.strerror}") from None
    version = re.search(r"sfpi:(\d[\w.-]*)", answer.stdout)
    if version is None:
        said = (answer.stdout + answer.stderr).strip().partition("\n")[0]
        raise Unavailable(f"{folder / COMPILER} gives no version of SFPI, but says: {said}")
    return version[1]
