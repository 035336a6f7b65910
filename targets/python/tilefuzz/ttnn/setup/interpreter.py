"""Finds a Python for which TTNN has wheels."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from tilefuzz.errors import Unavailable

WHEEL_VERSIONS = ("3.12", "3.10")
WHEELS_NEED = "TTNN's wheels need Python 3.12 or 3.10, on x86-64 Linux with glibc 2.34 or newer"


def _run(python: str | Path, code: str) -> str | None:
    try:
        answer = subprocess.run([python, "-I", "-c", code], capture_output=True, text=True)
    except OSError:
        return None
    return answer.stdout.strip() if answer.returncode == 0 else None


def version_of(python: str | Path) -> str | None:
    """Such as "3.12". None if it does not run, like the shim of a pyenv version that is off."""
    return _run(python, "import sys; print(*sys.version_info[:2], sep='.')")


def _candidates() -> Iterator[str]:
    yield sys.executable
    home = Path.home()
    pyenv = Path(os.environ.get("PYENV_ROOT") or home / ".pyenv") / "versions"
    data = Path(os.environ.get("XDG_DATA_HOME") or home / ".local/share")
    uv = Path(os.environ.get("UV_PYTHON_INSTALL_DIR") or data / "uv/python")
    for version in WHEEL_VERSIONS:
        for folder in os.get_exec_path():
            yield from filter(None, [shutil.which(f"python{version}", path=folder)])
        for versions in (pyenv, uv):
            yield from map(str, sorted(versions.glob(f"*/bin/python{version}"), reverse=True))


def find() -> str:
    """Looks at this Python, along PATH, and among those of pyenv and uv."""
    fitting = [python for python in _candidates() if version_of(python) in WHEEL_VERSIONS]
    for python in fitting:
        if _run(python, "import ensurepip") is not None:
            return python
    if fitting:
        raise Unavailable(
            f"{fitting[0]} cannot make an environment; on Debian and Ubuntu, install "
            f"python{version_of(fitting[0])}-venv"
        )
    raise Unavailable(
        f"{WHEELS_NEED}, and no such Python was found. Install one, as with `uv python install "
        "3.12` or `pyenv install 3.12`, and run this again; or name one with --python PATH"
    )
