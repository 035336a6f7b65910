"""Finds and runs the tilefuzz program. The wheel's `tilefuzz` command is `main`."""

import importlib.util
import os
import shutil
import signal
import sys
from collections.abc import Mapping
from pathlib import Path

from tilefuzz.errors import Unavailable

_IN_WHEEL = Path(__file__).with_name("bin") / "tilefuzz"


def path() -> str:
    """That which TILEFUZZ names, or else the wheel's own, or else the one on the PATH."""
    found = shutil.which(
        os.environ.get("TILEFUZZ") or str(_IN_WHEEL if _IN_WHEEL.exists() else "tilefuzz")
    )
    if found is None:
        raise Unavailable(
            "the tilefuzz program was not found; install the wheel, or name it in TILEFUZZ"
        )
    return found


def has_package(name: str) -> bool:
    # A bare folder of that name, as in a checkout of tt-metal, has no origin.
    spec = importlib.util.find_spec(name)
    return spec is not None and spec.origin is not None


def environment() -> dict[str, str]:
    """Tells the program of this Python, so that it uses the TTNN that is installed here."""
    packages = " ".join(filter(has_package, ("ttnn", "torch")))
    return {**os.environ, "TILEFUZZ_OWN_PYTHON": sys.executable, "TILEFUZZ_OWN_PACKAGES": packages}


def flags_of(settings: Mapping[str, object]) -> list[str]:
    """`op_file=["a.py"], no_explain=True` gives `--op-file=a.py --no-explain`."""
    flags = []
    for name, value in settings.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, Mapping):
            value = [f"{key}={entry}" for key, entry in value.items()]
        if value is True:
            flags.append(flag)
        elif value is not None and value is not False:
            flags += [
                f"{flag}={x}" for x in (value if isinstance(value, list | tuple) else [value])
            ]
    return flags


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    # The program prints commands with the name by which it was called.
    is_on_path = shutil.which("tilefuzz") == sys.argv[0]
    program = _IN_WHEEL if _IN_WHEEL.exists() else path()
    os.execve(program, ["tilefuzz" if is_on_path else sys.argv[0], *sys.argv[1:]], environment())
