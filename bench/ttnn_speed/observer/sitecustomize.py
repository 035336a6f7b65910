"""Notes what a worker asks of TTNN, and TTNN's processor time, for any release of tilefuzz.

Python imports this file at start-up, since the benchmark puts its folder on PYTHONPATH. It writes
a line of JSON for each request, so that a worker's crash loses next to nothing.
"""

import functools
import json
import os
import sys
import time
from collections.abc import Callable
from typing import Any

LOG = "TILEFUZZ_BENCH_LOG"


class Observer:
    def __init__(self) -> None:
        self.log = os.open(os.environ[LOG], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        self.is_in_ttnn = False
        self.ttnn_seconds = 0.0
        self.has_values = False
        #: The calls of this case whose outputs have not been read, by the handle of the first.
        self.unread: dict[int, Any] = {}

    def timed(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The kernel compiler and its stand-in are other processes, and are not counted."""

        @functools.wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Any:
            if self.is_in_ttnn:
                return function(*arguments, **keywords)
            self.is_in_ttnn, start = True, time.process_time()
            try:
                return function(*arguments, **keywords)
            finally:
                self.is_in_ttnn = False
                self.ttnn_seconds += time.process_time() - start

        return call

    def note(self, session: Any, request: dict[str, Any]) -> None:
        line: dict[str, Any] = {"ttnn_seconds": self.ttnn_seconds}
        self.ttnn_seconds = 0
        kind, handle = request["request"], request.get("handle", -1)
        if kind == "begin":
            self.has_values, self.unread = not request["shapes_only"], {}
        elif kind == "call" and self.has_values and handle in session.tensors:
            step = {key: request["step"].get(key) for key in ("op", "args", "memory", "dtype")}
            inputs = [session.tensors.get(each) for each in request["inputs"]]
            specs = [None if x is None else session.target.describe(x) for x in inputs]
            self.unread[handle] = [step, specs]
        elif kind == "download" and handle in self.unread:
            line["read"] = self.unread.pop(handle)
        os.write(self.log, json.dumps(line).encode() + b"\n")


def observe_worker() -> None:
    """A worker is forked from a process that has imported both."""
    if "ttnn" not in sys.modules or "tilefuzz.worker.session" not in sys.modules:
        return
    ttnn, session = sys.modules["ttnn"], sys.modules["tilefuzz.worker.session"].Session
    observer = Observer()
    for owner, name in (
        (ttnn.decorators.FastOperation, "__call__"),
        (ttnn.MeshDevice, "disable_and_clear_program_cache"),
        (ttnn, "open_device"),
        (ttnn, "close_device"),
        (ttnn, "synchronize_device"),
    ):
        setattr(owner, name, observer.timed(getattr(owner, name)))
    answer = session.answer

    def observed_answer(self: Any, request: dict[str, Any], data: bytearray) -> Any:
        reply = answer(self, request, data)
        observer.note(self, request)
        return reply

    session.answer = observed_answer


if LOG in os.environ:
    os.register_at_fork(after_in_child=observe_worker)
