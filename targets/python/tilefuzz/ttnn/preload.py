"""Restarts the program with libraries that must be loaded before any other."""

from __future__ import annotations

import os
import sys

# Unchecked, a heap overflow in TTNN would kill a later, innocent call.
_HEAP_CHECKER = "libc_malloc_debug.so.0"
_RESTARTED = "TILEFUZZ_TTNN_RESTARTED"


def restart_with(*libraries: str) -> None:
    """Preloads glibc's heap checker and `libraries`. Returns only in the restarted program."""
    settings = {
        "LD_PRELOAD": ":".join([_HEAP_CHECKER, *libraries]),
        "MALLOC_CHECK_": "3",
        _RESTARTED: "1",
    }
    if _RESTARTED not in os.environ:
        os.execve(sys.executable, sys.orig_argv, {**os.environ, **settings})
    # The kernel compiler needs none of them.
    for name in settings:
        del os.environ[name]
