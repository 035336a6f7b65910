"""Sets up what only ttnn-sim needs: the compiler SFPI, and ttsim for each chip."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from tilefuzz.errors import Unavailable
from tilefuzz.ttnn.cardless import sfpi
from tilefuzz.ttnn.cardless.chips import ARCHITECTURES, Architecture
from tilefuzz.ttnn.installation import Installation
from tilefuzz.ttnn.setup import downloads, staging, trial
from tilefuzz.ttnn.setup.progress import say


def set_up(
    installation: Installation,
    compiler: Path | None,
    libraries: Mapping[Architecture, Path],
    host: str,
) -> list[str]:
    """Takes the parts that are given, and gets those that are missing. Returns what went wrong.

    Raises Unavailable, and changes nothing, if a part that was given does not work.
    """
    problems: list[str] = []
    staged: dict[Path, Path] = {}
    try:
        if new := _stage_sfpi(installation, compiler, host):
            staged[installation.sfpi] = new
    except Unavailable as error:
        problems.append(f"SFPI is missing: {error}")
    for architecture in ARCHITECTURES:
        library = installation.ttsim(architecture.name)
        try:
            if new := _stage_ttsim(library, architecture, libraries.get(architecture), host):
                staged[library.parent] = new
        except Unavailable as error:
            problems.append(f"ttsim for {architecture.name.title()} is missing: {error}")

    for architecture in ARCHITECTURES:
        if failure := _try(installation, architecture, staged):
            problem = f"TTNN does not run on ttsim for {architecture.name.title()}: {failure}"
            if compiler or architecture in libraries:
                raise Unavailable(problem)
            problems.append(problem)
            staged.pop(installation.ttsim(architecture.name).parent, None)
    for part, new in staged.items():
        staging.commit(new, part)
    return problems


def _stage_sfpi(installation: Installation, given: Path | None, host: str) -> Path | None:
    if given:
        return _copy_sfpi(given, installation)
    if _version_if_any(installation.sfpi):
        return None
    wanted = downloads.sfpi_wanted_by(installation.environment)
    on_system = _version_if_any(sfpi.SYSTEM_FOLDER)
    if on_system != wanted.version:
        try:
            staged = staging.stage(installation.sfpi)
            downloads.get_sfpi(host, wanted, staged)
        except Unavailable as error:
            if on_system is None:
                raise
            say(f"{error}\nSo SFPI {on_system} stands in for {wanted.version}")
        else:
            return staged
    return _copy_sfpi(sfpi.SYSTEM_FOLDER, installation)


def _version_if_any(folder: Path) -> str | None:
    try:
        return sfpi.version_of(folder)
    except Unavailable:
        return None


def _copy_sfpi(folder: Path, installation: Installation) -> Path:
    """A link would let the compiler change, or vanish, under a run."""
    say(f"Copying SFPI {sfpi.version_of(folder)} from {folder}")
    staged = staging.stage(installation.sfpi)
    for part in ("compiler", "include"):
        shutil.copytree(folder / part, staged / part, symlinks=True)
    return staged


def _stage_ttsim(
    library: Path, architecture: Architecture, given: Path | None, host: str
) -> Path | None:
    if not given and library.exists():
        return None
    staged = staging.stage(library.parent)
    if given:
        shutil.copy(given, staged / library.name)
    else:
        downloads.get_ttsim(host, architecture, staged / library.name)
    return staged


def _try(
    installation: Installation, architecture: Architecture, staged: Mapping[Path, Path]
) -> str | None:
    """Why the chip fails with the staged parts. None if it works, or lacks a part to try."""
    installed = installation.ttsim(architecture.name)
    library = staged.get(installed.parent, installed.parent) / installed.name
    compiler = staged.get(installation.sfpi, installation.sfpi)
    if not library.exists() or not compiler.exists():
        return None
    say(f"Trying a kernel on ttsim for {architecture.name.title()}")
    options = {"ttsim": str(library), "sfpi": str(compiler)}
    return trial.failure(installation.environment, "ttnn-sim", options)
