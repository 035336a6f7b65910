"""Replaces a part of an installation in one step, once the new one is whole.

A part is a link to a folder beside it, since a Python environment cannot be moved.
"""

import contextlib
import fcntl
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path

from tilefuzz.ttnn.setup.progress import say

_SUFFIX = ".files"


@contextlib.contextmanager
def changing(folder: Path) -> Iterator[None]:
    """Keeps other set-ups out, and deletes what was staged or replaced and is not in use."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "setup.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"Waiting for another set-up in {folder}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        _delete_unused(folder)  # Left by a set-up that was killed.
        try:
            yield
        finally:
            _delete_unused(folder)


def stage(part: Path) -> Path:
    """Returns an empty folder in which to make the part anew."""
    staged = _name_beside(part)
    staged.mkdir()
    return staged


def commit(staged: Path, part: Path) -> None:
    link = part.with_name("new-link")
    link.unlink(missing_ok=True)
    link.symlink_to(staged.name)
    if part.is_dir() and not part.is_symlink():
        part.rename(_name_beside(part))
    link.replace(part)


def _name_beside(part: Path) -> Path:
    return part.with_name(f"{part.name}-{uuid.uuid4().hex[:8]}{_SUFFIX}")


def _delete_unused(folder: Path) -> None:
    in_use = {part.readlink().name for part in folder.iterdir() if part.is_symlink()}
    for files in folder.glob(f"*{_SUFFIX}"):
        if files.name not in in_use:
            shutil.rmtree(files, ignore_errors=True)
