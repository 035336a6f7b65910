"""Assembles a private TT_METAL_HOME that can build kernels, which the packaged one cannot."""

from __future__ import annotations

import re
import shutil
import struct
import subprocess
from pathlib import Path

from tilefuzz.errors import Unavailable

_OPS = "ttnn/cpp/ttnn/operations"
_TILIZE = f"{_OPS}/data_movement/tilize_with_val_padding/device/kernels/dataflow"
_BINARY = f"{_OPS}/eltwise/binary_ng/device/kernels_ng/dataflow"

# Kernels that the library names and the package lacks.
_MISSING_KERNELS = (
    *(
        f"{_BINARY}/reader_interleaved_{broadcast}_bcast.cpp"
        for broadcast in ("no", "row", "col", "row_col_mixed", "scalar")
    ),
    f"{_BINARY}/writer_interleaved_no_bcast.cpp",
    f"{_OPS}/data_movement/concat/device/kernels/dataflow/reader_s2i_width.cpp",
)

_FILL_START = r"(void fill_with_val\(.*\) \{\n)"

_PAGE_BYTES = 4096
_LOADABLE = 1
_WRITABLE = 2


def assemble(prefix: Path, rig: Path) -> None:
    """Fills `rig` with copies from the environment at `prefix`, which is only read."""
    package = prefix / "lib/python3.10/site-packages/ttnn"
    home = rig / "home"
    shutil.copytree(package / "cpp", home / "ttnn/cpp")
    shutil.copytree(package / "api", home / "ttnn/api")
    shutil.copytree(package / "tt_metal", home / "tt_metal")
    shutil.copytree(prefix / "libexec/tt-metalium/runtime", home / "runtime")
    # The compiler looks for GMP and MPFR two levels above TT_METAL_HOME.
    libraries = rig.parent / "lib"
    libraries.unlink(missing_ok=True)
    libraries.symlink_to(prefix / "lib")
    for file in (home / "runtime/sfpi").rglob("*"):
        if file.is_file():
            unprotect_shared_page(file)

    # Under a simulator Metal always reads the description of a one-core grid.
    grids = home / "tt_metal/core_descriptors"
    shutil.copy(grids / "wormhole_b0_80_arch.yaml", grids / "wormhole_b0_versim_1x1_arch.yaml")
    _describe_simulator(home, rig / "simulator")
    _avoid_what_ttsim_refuses(home)
    _precompile_standard_headers(home)

    # A dry chip needs these files only to exist. For a simulated one they must exist too: if Metal
    # finds no source, the next use of that kernel waits for ever.
    for kernel in _MISSING_KERNELS:
        placeholder = rig / "placeholders" / kernel
        placeholder.parent.mkdir(parents=True, exist_ok=True)
        placeholder.write_text('#error "not in the package"\n')


def unprotect_shared_page(file: Path) -> None:
    """Makes an x86-64 ELF segment writable if it starts in the last page of a writable one.

    Packaging left the compiler's dynamic section in such a page, and the loader dies writing to it.
    """
    with file.open("r+b") as elf:
        header = elf.read(64)
        if header[:5] != b"\x7fELF\x02" or header[18:20] != b"\x3e\x00":
            return
        table, entry_bytes, entries = struct.unpack_from("<Q14xHH", header, 32)
        last_writable_page = None
        for entry in (table + index * entry_bytes for index in range(entries)):
            elf.seek(entry)
            kind, flags, address, size = struct.unpack("<II8xQ16xQ", elf.read(48))
            if kind != _LOADABLE:
                continue
            if flags & _WRITABLE:
                last_writable_page = (address + size - 1) // _PAGE_BYTES
            elif address // _PAGE_BYTES == last_writable_page:
                elf.seek(entry + 4)
                elf.write(struct.pack("<I", flags | _WRITABLE))


def _describe_simulator(home: Path, simulator: Path) -> None:
    simulator.mkdir()
    # The driver insists on starting a process, though the preload library answers in its place.
    launcher = simulator / "run.sh"
    launcher.write_text("#!/bin/sh\n")
    launcher.chmod(0o755)
    chip = simulator / "soc_descriptor.yaml"
    shutil.copy(home / "tt_metal/soc_descriptors/wormhole_b0_80_arch.yaml", chip)
    # Start-up would ask each Ethernet core for its firmware version.
    _edit(chip, r"\neth:\s*\[[^]]*\]", "\neth: []")


def _avoid_what_ttsim_refuses(home: Path) -> None:
    # Both readers fill padding with 32-bit stores from an address that may be 2 modulo 4. This one
    # starts right after the data, so its first half word is stored by itself.
    _edit(
        home / _TILIZE / "reader_unary_pad_dims_split_rows_multicore.cpp",
        _FILL_START,
        r"\1    if (begin_addr & 2) {\n"
        r"        *reinterpret_cast<volatile tt_l1_ptr uint16_t*>(begin_addr) = val;\n"
        r"        begin_addr += 2;\n"
        r"    }\n",
    )
    # This one starts an element late, and relies on silicon rounding the address down.
    _edit(
        home / _TILIZE / "reader_unary_pad_multicore_both_dims.cpp",
        _FILL_START,
        r"\1    begin_addr &= ~3u;\n",
    )
    # The fastest approximation of exp, which softmax uses, needs the SFPLOADMACRO instruction.
    _edit(
        home / "tt_metal/third_party/tt_llk/tt_llk_wormhole_b0/common/inc/sfpu/ckernel_sfpu_exp.h",
        r"\(FAST_APPROX && APPROXIMATION_MODE\)",
        "(false)",
    )


def _precompile_standard_headers(home: Path) -> None:
    """Saves about a quarter of the time that a compute kernel takes to build."""
    sources = home / "tt_metal/hw/firmware/src"
    header = sources / "standard_headers.h"
    names = ("array", "climits", "cstddef", "cstdint", "limits", "type_traits", "utility", "vector")
    header.write_text("".join(f"#include <{name}>\n" for name in names))
    # Metal's own flags. For a kernel that has others, the compiler reads the header as text.
    flags = "-O3 -mcpu=tt-wh -std=c++17 -flto=auto -ffast-math -fno-use-cxa-atexit -fno-exceptions"
    compiler = home / "runtime/sfpi/compiler/bin/riscv32-tt-elf-g++"
    subprocess.run([compiler, *flags.split(), "-x", "c++-header", header], check=True)
    _edit(sources / "trisck.cc", r"\A", f'#include "{header.name}"\n')


def _edit(file: Path, pattern: str, replacement: str) -> None:
    text, count = re.subn(pattern, replacement, file.read_text())
    if count == 0:
        raise Unavailable(f"{file} is not as in the pinned build: nothing matches {pattern}")
    file.write_text(text)
