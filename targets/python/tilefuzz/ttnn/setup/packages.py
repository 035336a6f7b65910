"""Makes a Python environment with TTNN and torch, from the index that pip is set to use."""

import re
import subprocess
import tempfile
from pathlib import Path

from tilefuzz.errors import Unavailable
from tilefuzz.ttnn.setup import interpreter
from tilefuzz.ttnn.setup.progress import say

TORCH_CPU_INDEX = "https://download.pytorch.org/whl/cpu"
NO_TORCH_INDEX = "none"
_TORCH = "torch==2.6.*"
_PYTEST = "pytest>=8"  # It runs the files that `tilefuzz export` writes.


def newest_release(python: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        _make_empty(python, Path(folder))
        answer = _pip(Path(folder), "index", "versions", "ttnn")
    newest = re.match(r"ttnn \((.+)\)", answer.stdout)
    if newest is None:
        raise Unavailable(f"pip finds no TTNN. {interpreter.WHEELS_NEED}.\n{answer.stderr.strip()}")
    return newest[1]


def install(python: str, folder: Path, release: str, torch_index: str | None) -> None:
    _make_empty(python, folder)
    say(f"Installing TTNN {release} for Python {interpreter.version_of(python)} ({python})")
    answer = _pip(folder, "install", f"ttnn=={release}")
    if answer.returncode != 0:
        hint = f" {interpreter.WHEELS_NEED}." if "(from versions: none)" in answer.stderr else ""
        raise Unavailable(f"pip cannot install TTNN {release}.{hint}\n{answer.stderr.strip()}")
    if not _install_cpu_torch(folder, torch_index):
        say("Installing torch from pip's index. PyPI's comes with CUDA: 5 GB, and some minutes")
    answer = _pip(folder, "install", _TORCH, _PYTEST)
    if answer.returncode != 0:
        raise Unavailable(f"pip cannot install torch.\n{answer.stderr.strip()}")


def _install_cpu_torch(folder: Path, index: str | None) -> bool:
    # A user who has configured pip's index does not want packages from elsewhere.
    if index is None and not re.search(
        r"\.(index-url|no-index)=", _pip(folder, "config", "list").stdout
    ):
        index = TORCH_CPU_INDEX
    if index in (None, NO_TORCH_INDEX):
        return False
    say(f"Installing torch without CUDA from {index}")
    fail_fast = ("--retries=1", "--timeout=15")
    return not _pip(
        folder, "install", "--no-deps", f"--index-url={index}", *fail_fast, _TORCH
    ).returncode


def _make_empty(python: str, folder: Path) -> None:
    answer = subprocess.run([python, "-I", "-m", "venv", folder], capture_output=True, text=True)
    if answer.returncode != 0:
        reason = (answer.stdout + answer.stderr).strip()
        raise Unavailable(f"{python} cannot make an environment.\n{reason}")


def _pip(folder: Path, *words: str) -> subprocess.CompletedProcess[str]:
    # Isolated, or pip would take a ttnn on the user's PYTHONPATH for installed.
    command = [str(folder / "bin/python"), "-I", "-m", "pip", "--disable-pip-version-check", *words]
    return subprocess.run(command, capture_output=True, text=True, errors="replace")
