"""Gives each process that runs TTNN a folder of its own, and deletes files in the background."""

import fcntl
import itertools
import os
import shutil
import uuid
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path

# On a slow disk, deleting can outlast a case's timeout. The thread starts on first use.
_DELETER = ThreadPoolExecutor(max_workers=1)


class OwnFolder:
    """The first numbered folder of `pool` that no live process has. It keeps what it held."""

    def __init__(self, pool: Path) -> None:
        pool.mkdir(parents=True, exist_ok=True)
        for index in itertools.count():
            # Stays open, and so locked, until this process and its workers have ended.
            lock = os.open(pool / f"{index}.lock", os.O_CREAT | os.O_WRONLY, 0o644)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                os.close(lock)
        self.path = pool.absolute() / str(index)
        self._trash = self.path / "trash"
        self._trash.mkdir(parents=True, exist_ok=True)
        self._deletions: dict[Path, Future[None]] = {}

    def move_to_trash(self, folders: Iterable[Path]) -> None:
        """They must be on the same file system. One that has gone already is passed over."""
        for folder in folders:
            try:
                folder.rename(self._trash / uuid.uuid4().hex)
            except FileNotFoundError:
                continue

    def empty_trash(self, *, seconds_to_wait: float = 0) -> None:
        """A thread does the work, so a process that will fork must not call this."""
        self._deletions = {
            folder: self._deletions.get(folder)
            or _DELETER.submit(shutil.rmtree, folder, ignore_errors=True)
            for folder in self._trash.iterdir()
        }
        wait(self._deletions.values(), seconds_to_wait)
