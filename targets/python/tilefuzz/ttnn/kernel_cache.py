"""Hands out folders for TTNN's built kernels, and keeps their size within a bound.

Two live processes must not share one, since each deletes kernels that the other may be loading.
"""

import fcntl
import itertools
import os
import shutil
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# A pool's folders share _POOL_BYTES, but each may keep at least _LEAST_BYTES.
_POOL_BYTES = 4 << 30
_LEAST_BYTES = 256 << 20
_SECONDS_BETWEEN_TRIMS = 60
# On a slow disk, deleting can outlast a case's timeout. The thread starts on first use.
_DELETER = ThreadPoolExecutor(max_workers=1)


def claim(pool: Path) -> Path:
    """Returns the first folder of `pool` that is free, and makes it TTNN's cache."""
    pool.mkdir(parents=True, exist_ok=True)
    for index in itertools.count():
        # Stays open, and so locked, until this process and its workers have ended.
        lock = os.open(pool / f"{index}.lock", os.O_CREAT | os.O_WRONLY, 0o644)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            break
        except BlockingIOError:
            os.close(lock)
    cache = pool.absolute() / str(index)
    cache.mkdir(exist_ok=True)
    os.environ["TT_METAL_CACHE"] = f"{cache}/"
    return cache


def _claimed() -> Path:
    return Path(os.environ["TT_METAL_CACHE"])


def empty_unless_built_by(compiler: str) -> None:
    """Discards firmware and kernels that another compiler built."""
    note = _claimed() / "compiler"
    if not note.exists() or note.read_text() != compiler:
        shutil.rmtree(_claimed())
        _claimed().mkdir()
        note.write_text(compiler)


def trim_if_due(*, keep: bool) -> bool:
    """At most once a minute, trims to the folder's share of its pool, or to 0 without `keep`."""
    # The time is in a file, since a worker may not live from one trim to the next.
    last_trim = _claimed() / "last-trim"
    if last_trim.exists() and abs(time.time() - last_trim.stat().st_mtime) < _SECONDS_BETWEEN_TRIMS:
        return False
    last_trim.touch()
    share = _POOL_BYTES // len(list(_claimed().parent.glob("*.lock")))
    return trim(max(share, _LEAST_BYTES) if keep else 0)


def trim(most_bytes: int) -> bool:
    """Deletes the claimed folder's oldest kernels, but no firmware. Returns whether any went."""
    # Each is kernels/NAME/HASH. The private root beside them links to sources, which must stay.
    builds = [build for build in _claimed().iterdir() if build.name != "root"]
    kernels = [kernel for build in builds for kernel in build.glob("kernels/*/*")]
    trash = _claimed() / "trash"
    trash.mkdir(exist_ok=True)
    trimmed = False
    for kernel in sorted(kernels, key=lambda folder: folder.stat().st_mtime, reverse=True):
        if most_bytes > 0:
            most_bytes -= _bytes_on_disk(kernel)
        if most_bytes <= 0:
            kernel.rename(trash / uuid.uuid4().hex)
            trimmed = True
    for folder in list(trash.iterdir()):
        _DELETER.submit(shutil.rmtree, folder, ignore_errors=True)
    return trimmed


def _bytes_on_disk(folder: Path) -> int:
    return sum(
        512 * os.lstat(os.path.join(parent, name)).st_blocks
        for parent, folders, files in os.walk(folder)
        for name in folders + files
    )
