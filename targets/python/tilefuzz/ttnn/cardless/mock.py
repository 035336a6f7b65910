"""Puts the running process on TTNN's mock device, with no kernel compiler.

The mock runs no kernels but still builds and loads them, and the wheel does not carry the RISC-V
compiler. So TTNN gets a private root, in which a script answers every build with an empty program.
"""

import mmap
import os
import struct
from pathlib import Path

from tilefuzz.errors import Unavailable
from tilefuzz.ttnn import kernel_cache, releases
from tilefuzz.ttnn.cardless import environment, sfpi
from tilefuzz.ttnn.cardless.chips import Chip
from tilefuzz.ttnn.installation import Installation
from tilefuzz.ttnn.kernel_cache import KernelCache
from tilefuzz.ttnn.own_folder import OwnFolder

#: Does the script's work in TTNN's own process, if it is preloaded. Its source is in
#: targets/ttnn/stand_in/. The tilefuzz binary puts it beside this file, and a checkout has none.
STAND_IN_LIBRARY = Path(__file__).with_name("stand_in_compiler.so")

_CLUSTER = "TT_METAL_MOCK_CLUSTER_DESC_PATH"

_COMPILER = """#!/bin/sh
[ "$1" = --version ] && echo "stand-in of tilefuzz"
for word; do
  case $previous in -o) output=$word ;; -MF) dependencies=$word ;; esac
  previous=$word
done
[ -z "$output" ] || printf '{program}' > "$output"
[ -z "$dependencies" ] || echo "$output: $0" > "$dependencies"
"""


def attach(installation: Installation, chip: Chip) -> None:
    """Call before importing TTNN."""
    own = OwnFolder(installation.kernels / f"mock-{chip}")
    kernel_cache.use(KernelCache(own.path, own, is_worth_keeping=False))
    root = environment.enter_scratch_folder(own)
    program = "".join(f"\\{byte:03o}" for byte in _empty_program())
    compiler = Path("runtime/sfpi", sfpi.COMPILER)
    entries = environment.installed_root() | {compiler: _COMPILER.format(program=program)}
    environment.write_root(entries, root)
    (root / compiler).chmod(0o755)
    (root / f"{compiler}.elf").write_bytes(_empty_program())
    os.environ["TILEFUZZ_STAND_IN_COMPILER"] = str(root / compiler)
    environment.enter_root(root)
    choose_as_device(installation.release, chip)


def choose_as_device(release: str, chip: Chip) -> None:
    """Has TTNN open the mock device, with whatever compiler its root has."""
    _require_mock_device(release)
    os.environ[_CLUSTER] = str(Path(__file__).with_name(f"{chip.card}.yaml"))
    if chip != chip.card:
        environment.limit_grid(chip)


def _require_mock_device(version: str) -> None:
    """A source build's version tells nothing, and one with no mock would open a real card."""
    root = releases.runtime_root()
    library = next(root.glob("build*/lib*/libtt_metal.so"), None)
    if library is None:
        raise Unavailable(f"TTNN {version} cannot be used: {root} has no build/lib/libtt_metal.so")
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as code:
        if code.find(_CLUSTER.encode()) < 0:
            raise Unavailable(f"TTNN {version} cannot be used: {library} has no mock device")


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
