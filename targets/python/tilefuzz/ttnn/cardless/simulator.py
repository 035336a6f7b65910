"""Puts the running process on ttsim, where TTNN compiles and runs its real kernels."""

import contextlib
import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from tilefuzz.errors import Unavailable
from tilefuzz.ttnn import kernel_cache, releases
from tilefuzz.ttnn.cardless import chips, environment, sfpi, ttsim, watchdog
from tilefuzz.ttnn.cardless.chips import Architecture
from tilefuzz.ttnn.installation import Installation
from tilefuzz.ttnn.kernel_cache import KernelCache
from tilefuzz.ttnn.own_folder import OwnFolder

# To avoid a hardware bug of Wormhole, TTNN makes an unpack whose result is never used. ttsim calls
# it undefined, and would stop most kernels on 32-bit data.
_UNPACK_HEADER = Path("tt_metal/tt-llk/tt_llk_wormhole_b0/common/inc/cunpack_common.h")
_DUMMY_UNPACK = re.compile(r"(TEN-3868.*\n(?:.*\n){0,2}?) *TT_UNPACR\(.*\n")


def attach(installation: Installation, options: Mapping[str, str]) -> str:
    """Call before importing TTNN. Returns the versions of the simulator and the compiler."""
    libraries = _libraries(installation, options)
    # By default, the chip of the --ttsim library, or else of the first installed one.
    chip = chips.wanted(options) or next(iter(libraries), chips.WORMHOLE).default_chip
    architecture = chip.architecture
    if architecture not in libraries:
        raise Unavailable(
            f"ttsim for {architecture.name.title()} is not set up; run `tilefuzz setup-ttnn` to "
            "download it, or give that command the library with --ttsim LIBRARY"
        )
    compiler = _compiler(installation, options)
    compiler_version = sfpi.version_of(compiler)

    own = OwnFolder(installation.kernels / f"ttsim-{chip}")
    scratch = environment.enter_scratch_folder(own)
    entries = environment.installed_root() | {Path("runtime/sfpi"): compiler}
    if architecture is chips.WORMHOLE:
        _leave_out_dummy_unpack(entries)
    # A kernel is reused only with its sources at the same paths, so the root is shared too.
    shared = own.path.with_name(f"shared-{environment.name_of(entries, compiler_version)}")
    kernel_cache.use(KernelCache(shared, own))
    own.move_to_trash(filter(kernel_cache.is_abandoned, shared.parent.glob("shared-*")))
    root = shared / "root"
    if not root.exists():
        environment.write_root(entries, scratch / "draft")
        with contextlib.suppress(OSError):  # Another process was quicker.
            (scratch / "draft").rename(root)
    environment.enter_root(root)
    # TTNN looks for the chip's description beside the library.
    watchdog.install(libraries[architecture], scratch / "libttsim.so")
    descriptor = root / "tt_metal/soc_descriptors" / architecture.soc_descriptor
    shutil.copy(descriptor, scratch / "soc_descriptor.yaml")
    os.environ.update(
        TT_METAL_SIMULATOR=str(scratch / "libttsim.so"),
        TT_METAL_SLOW_DISPATCH_MODE="1",
        TT_METAL_DISABLE_SFPLOADMACRO="1",  # ttsim lacks that instruction.
    )
    # ttsim has every core, where a card has some switched off or busy with dispatch.
    environment.limit_grid(chip)
    versions = [
        ttsim.version_of(libraries[each]) for each in chips.ARCHITECTURES if each in libraries
    ]
    return f"ttsim {'/'.join(dict.fromkeys(versions))} with SFPI {compiler_version}"


def is_set_up(installation: Installation) -> bool:
    try:
        return bool(_compiler(installation, {}) and _libraries(installation, {}))
    except Unavailable:
        return False


def _libraries(installation: Installation, options: Mapping[str, str]) -> dict[Architecture, Path]:
    libraries = {}
    if "ttsim" in options:
        named = Path(options["ttsim"]).absolute()
        try:
            libraries[ttsim.architecture_of(named)] = named
        except Unavailable as error:
            raise Unavailable(f"--ttsim: {error}") from None
    # A source build has no set-up of its own.
    for place in (installation, Installation(releases.TESTED)):
        for architecture in chips.ARCHITECTURES:
            if (library := place.ttsim(architecture.name)).exists():
                libraries.setdefault(architecture, library)
    return libraries


def _compiler(installation: Installation, options: Mapping[str, str]) -> Path:
    if "sfpi" in options:
        return Path(options["sfpi"]).absolute()
    for folder in (installation.sfpi, releases.runtime_root() / "runtime/sfpi", sfpi.SYSTEM_FOLDER):
        if folder.exists():
            return folder
    raise Unavailable(
        f"the kernel compiler SFPI is not set up; run `tilefuzz setup-ttnn --release "
        f"{installation.release}` to download it, or give that command its folder with --sfpi DIR"
    )


def _leave_out_dummy_unpack(root: dict[Path, Path | str]) -> None:
    """Edits the root's header. The installed one stays as it is, since a card needs that line."""
    installed = releases.runtime_root()
    if not (installed / _UNPACK_HEADER).exists():
        return
    for parent in reversed(_UNPACK_HEADER.parents[:-1]):
        del root[parent]
        root.update({parent / entry.name: entry for entry in (installed / parent).iterdir()})
    root[_UNPACK_HEADER] = _DUMMY_UNPACK.sub(r"\1", (installed / _UNPACK_HEADER).read_text())
