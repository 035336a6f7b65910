"""Installs TTNN for use with no card. Safe to run again, and to interrupt."""

import argparse
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from tilefuzz.errors import Unavailable
from tilefuzz.ttnn import releases
from tilefuzz.ttnn.cardless import sfpi, ttsim
from tilefuzz.ttnn.cardless.chips import ARCHITECTURES, Architecture
from tilefuzz.ttnn.installation import Installation
from tilefuzz.ttnn.setup import downloads, interpreter, packages, simulation, staging, trial
from tilefuzz.ttnn.setup.progress import say

_BAD_USAGE = 2


def _parse(words: Sequence[str] | None) -> argparse.Namespace:
    # `tilefuzz setup-ttnn --help` describes them.
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release")
    parser.add_argument("--newest", action="store_true")
    parser.add_argument("--python")
    parser.add_argument("--torch-index")
    parser.add_argument("--sfpi", type=Path)
    parser.add_argument("--ttsim", type=Path, action="append", default=[])
    parser.add_argument("--mirror", default=downloads.GITHUB)
    parser.add_argument("--no-simulator", action="store_true")
    parser.add_argument("--beside-own-ttnn", action="store_true")
    flags = parser.parse_args(words)
    # This Python's own TTNN is what runs use, so it needs only the simulator.
    flags.beside_own_ttnn &= not (flags.release or flags.newest or flags.python)
    flags.release = flags.release or (
        releases.installed() if flags.beside_own_ttnn else releases.TESTED
    )
    return flags


def _check_flags(flags: argparse.Namespace) -> dict[Architecture, Path]:
    """Refuses what cannot work before anything is installed. Returns --ttsim's files by chip."""
    releases.check(flags.release, on_a_card=False)
    if flags.python and interpreter.version_of(flags.python) is None:
        raise Unavailable(f"--python: {flags.python} does not run as Python 3")
    if not flags.mirror.startswith(("http://", "https://", "file://")):
        raise Unavailable(f"--mirror: {flags.mirror} is not an http, https or file URL")
    if flags.sfpi:
        sfpi.version_of(flags.sfpi)
    libraries: dict[Architecture, Path] = {}
    for library in flags.ttsim:
        architecture = ttsim.architecture_of(library)
        if (other := libraries.setdefault(architecture, library)) != library:
            raise Unavailable(f"{other} and {library} both simulate {architecture.name.title()}")
    return libraries


def _set_up_environment(installation: Installation, flags: argparse.Namespace) -> None:
    options = {"release": installation.release}
    version = interpreter.version_of(installation.python)
    fits = version and (not flags.python or interpreter.version_of(flags.python) == version)
    if fits and trial.failure(installation.environment, "ttnn-dry", options) is None:
        return
    python = flags.python or interpreter.find()
    staged = staging.stage(installation.environment)
    packages.install(python, staged, installation.release, flags.torch_index)
    say("Trying the mock device")
    if failure := trial.failure(staged, "ttnn-dry", options):
        raise Unavailable(f"TTNN {installation.release} does not run on its mock device: {failure}")
    staging.commit(staged, installation.environment)


def _report_simulators(installation: Installation, problems: list[str], flag: str) -> None:
    ready = [
        architecture.name.title()
        for architecture in ARCHITECTURES
        if installation.sfpi.exists() and installation.ttsim(architecture.name).exists()
    ]
    if ready:
        say(f"Ready for {' and '.join(ready)}: --target ttnn-sim{flag}")
    if problems:
        say(
            "\n  ".join(
                [f"Not ready{' for every chip' if ready else ''}: --target ttnn-sim", *problems]
            )
        )
        say(
            "Run this again when the downloads can be reached, or with --mirror URL. Or fetch them "
            "yourself, and give --sfpi DIR (unpacked) and --ttsim LIBRARY (once for each chip)."
        )


def _set_up(flags: argparse.Namespace, libraries: dict[Architecture, Path]) -> None:
    release = flags.release
    if flags.newest:
        release = packages.newest_release(flags.python or interpreter.find())
        releases.check(release, on_a_card=False)
    installation = Installation(release)
    flag = "" if release == releases.TESTED or flags.beside_own_ttnn else f" --ttnn {release}"
    with staging.changing(installation.folder):
        if not flags.beside_own_ttnn:
            _set_up_environment(installation, flags)
        elif failure := trial.failure(Path(sys.prefix), "ttnn-dry", {}):
            raise Unavailable(f"TTNN {release} does not run on its mock device: {failure}")
        else:
            installation.environment = Path(sys.prefix)
        say(f"TTNN {release} is in {installation.environment}")
        say(f"Ready: --target ttnn-dry{flag}")
        if not flags.no_simulator:
            host = flags.mirror.rstrip("/")
            problems = simulation.set_up(installation, flags.sfpi, libraries, host)
            _report_simulators(installation, problems, flag)


def _end_by_interrupt() -> None:
    """As Python would, but with no traceback."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.raise_signal(signal.SIGINT)


def main(words: Sequence[str] | None = None) -> None:
    flags = _parse(words)
    try:
        libraries = _check_flags(flags)
    except Unavailable as error:
        say(f"tilefuzz: {error}")
        sys.exit(_BAD_USAGE)
    try:
        _set_up(flags, libraries)
    except (Unavailable, OSError) as error:
        sys.exit(f"tilefuzz: {error}")
    except KeyboardInterrupt:
        _end_by_interrupt()
