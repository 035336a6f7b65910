"""Restarts the program under glibc's heap checker, which must be loaded before other libraries."""

import json
import os
import sys
from pathlib import Path

# Unchecked, a heap overflow in TTNN would kill a later, innocent call.
_HEAP_CHECKER = "libc_malloc_debug.so.0"
# Holds the previous values of the variables that we set.
_RESTARTED = "TILEFUZZ_TTNN_RESTARTED"


def restart_with_heap_checker(*others: Path) -> None:
    """Returns only in the restarted program, which has also loaded the `others` that exist."""
    # The user's libraries come first, as a sanitizer's runtime requires.
    ours = [_HEAP_CHECKER, *(str(library) for library in others if library.exists())]
    libraries = " ".join([os.environ.get("LD_PRELOAD", ""), *ours]).strip()
    settings = {"LD_PRELOAD": libraries, "MALLOC_CHECK_": "3"}
    if _RESTARTED not in os.environ:
        before = json.dumps({name: os.environ[name] for name in settings if name in os.environ})
        os.execve(sys.executable, sys.orig_argv, {**os.environ, **settings, _RESTARTED: before})
    # The kernel compiler needs no checker.
    for name in settings:
        del os.environ[name]
    os.environ.update(json.loads(os.environ.pop(_RESTARTED)))
