"""Python imports this when it starts under `tilefuzz record`, which puts it on the path."""

import contextlib
import importlib
import os
import sys

sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
if sys.version_info >= (3, 10):  # noqa: UP036 - the command may start any Python.
    importlib.import_module("tilefuzz.recording.command").start_in_this_process()

# This file hides any that the Python has of its own.
_own = sys.modules.pop(__name__)
with contextlib.suppress(ImportError):
    importlib.import_module(__name__)
sys.modules.setdefault(__name__, _own)
