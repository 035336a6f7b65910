"""Hands out folders for TTNN's built kernels, which two live processes must not share."""

from __future__ import annotations

import fcntl
import itertools
import os
import shutil
from pathlib import Path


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
    cache = pool / str(index)
    cache.mkdir(exist_ok=True)
    os.environ["TT_METAL_CACHE"] = f"{cache}/"
    return cache


def drop_kernels() -> None:
    """Frees the disk space of the claimed folder's kernels, and keeps the firmware."""
    cache = Path(os.environ["TT_METAL_CACHE"])
    for kernels in [*cache.glob("*/kernels"), *cache.glob("*/*/*/kernels")]:
        shutil.rmtree(kernels)
