"""Puts the running process on the mock device of a recent TTNN, with no kernel compiler.

The mock runs no kernels but still builds and loads them, and the wheel does not carry the RISC-V
compiler. So TTNN gets a private root, in which a script answers every build with an empty program.
"""

from __future__ import annotations

import importlib.util
import os
import shutil
import struct
from pathlib import Path

from tilefuzz.errors import Unavailable
from tilefuzz.ttnn import kernel_cache, preload
from tilefuzz.ttnn.releases import Release
from tilefuzz.ttnn.setup import release_folder

_COMPILER = """#!/bin/sh
[ "$1" = --version ] && echo "stand-in of tilefuzz"
for word; do
  case $previous in -o) output=$word ;; -MF) dependencies=$word ;; esac
  previous=$word
done
[ -z "$output" ] || printf '{program}' > "$output"
[ -z "$dependencies" ] || echo "$output: $0" > "$dependencies"
"""


def attach(release: Release) -> None:
    """Restarts this program, or returns if it is the restarted one. Precedes importing TTNN."""
    preload.restart_with()
    spec = importlib.util.find_spec("ttnn")
    if spec is None or spec.origin is None:
        raise Unavailable("the first ttnn on the Python path is a bare folder, not the package")
    cache = kernel_cache.claim(release_folder(release.version) / "mock-kernels")
    _make_root(Path(spec.origin).parent, cache / "root")
    os.environ.update(
        TT_METAL_MOCK_CLUSTER_DESC_PATH=str(Path(__file__).with_name("mock_n150.yaml")),
        TT_METAL_RUNTIME_ROOT=str(cache / "root"),
        TT_METAL_LOGS_PATH=str(cache),
        TT_METAL_DISABLE_BACKTRACE="1",
        TT_METAL_INSPECTOR="0",
        TT_METAL_SHM_TRACKING_DISABLED="1",
        TT_LOGGER_LEVEL="off",
        # The bundled Open MPI would bury a crash's last words under a backtrace.
        OMPI_MCA_opal_signal="",
        # It has no peers either: spare it the probing, and the files that a killed worker leaves.
        OMPI_MCA_pml="ob1",
        OMPI_MCA_btl="self",
        TMPDIR=str(cache / "root"),
    )


def _make_root(package: Path, root: Path) -> None:
    shutil.rmtree(root, ignore_errors=True)
    compiler = root / "runtime/sfpi/compiler/bin/riscv-tt-elf-g++"
    compiler.parent.mkdir(parents=True)
    program = "".join(f"\\{byte:03o}" for byte in _empty_program())
    compiler.write_text(_COMPILER.format(program=program))
    compiler.chmod(0o755)
    for folder in ("tt_metal", "ttnn", "runtime/hw"):
        (root / folder).symlink_to(package / folder)


def _empty_program() -> bytes:
    """A RISC-V ELF file that TTNN loads: four no-ops, with empty symbol and fix-up tables."""
    address = 0x10000
    code = struct.pack("<I", 0x13) * 4
    symbols = bytes(16)
    names = b"\0.text\0.symtab\0.strtab\0.rela.text\0\0\0"
    code_at = 96
    symbols_at = code_at + len(code)
    names_at = symbols_at + len(symbols)
    # Name, type, flags, address, offset, size, link, info, alignment, entry size.
    sections = [
        (0,) * 10,
        (names.index(b".text"), 1, 6, address, code_at, len(code), 0, 0, 16, 0),
        (names.index(b".symtab"), 2, 0, 0, symbols_at, len(symbols), 3, 1, 4, 16),
        (names.index(b".strtab"), 3, 0, 0, names_at, len(names), 0, 0, 1, 0),
        (names.index(b".rela.text"), 4, 0, 0, symbols_at, 0, 2, 1, 4, 12),
    ]
    little_endian_32_bit = struct.pack("<4s3B9x", b"\x7fELF", 1, 1, 1)
    risc_v_executable = struct.pack("<2H2I", 2, 243, 1, address)
    tables = struct.pack("<3I6H", 52, names_at + len(names), 0, 52, 32, 1, 40, len(sections), 3)
    segment = struct.pack("<8I", 1, code_at, address, address, len(code), len(code), 5, 16)
    header = (little_endian_32_bit + risc_v_executable + tables + segment).ljust(code_at, b"\0")
    return header + code + symbols + names + b"".join(struct.pack("<10I", *s) for s in sections)
