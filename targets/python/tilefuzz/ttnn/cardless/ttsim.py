"""Reads the architecture and the version of a ttsim library."""

import hashlib
import subprocess
import sys
from pathlib import Path

from tilefuzz.errors import Unavailable
from tilefuzz.ttnn.cardless.chips import ARCHITECTURES, Architecture

#: Beside a downloaded library. The library itself does not know its version.
VERSION_FILE = "ttsim-version"

# In a process of its own, since ttsim can be started only once and ends the process on an error.
_PRINT_PCI_ID = """
import ctypes, sys
library = ctypes.CDLL(sys.argv[1])
library.libttsim_init()
print(library.libttsim_pci_config_rd32(0, 0) % 2**32)
"""


def architecture_of(library: Path) -> Architecture:
    """Raises Unavailable unless it is a ttsim that runs here, of a chip that we know."""
    if not library.is_file():
        raise Unavailable(f"{library} is not a file")
    command = [sys.executable, "-I", "-S", "-c", _PRINT_PCI_ID, str(library.absolute())]
    answer = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if answer.returncode != 0:
        reason = (answer.stdout + answer.stderr).strip().rpartition("\n")[2] or "it crashes"
        raise Unavailable(f"{library} does not load as ttsim: {reason}")
    for architecture in ARCHITECTURES:
        if answer.stdout.split()[-1] == str(architecture.pci_id):
            return architecture
    raise Unavailable(f"{library} simulates neither a Wormhole nor a Blackhole")


def version_of(library: Path) -> str:
    """Its release if we downloaded it, and otherwise the start of its SHA-256."""
    release = library.with_name(VERSION_FILE)
    if release.exists():
        return release.read_text()
    return hashlib.sha256(library.read_bytes()).hexdigest()[:8]
