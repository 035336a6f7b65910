"""Notes what a worker asks of TTNN, and TTNN's processor time, for any release of tilefuzz.

Python imports this file at start-up, since the benchmark puts its folder on PYTHONPATH. It writes
a line of JSON for each request, so that a worker's crash loses next to nothing.
"""

import functools
import json
import mmap
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

LOG = "TILEFUZZ_BENCH_LOG"


#: The worker's processor time when it entered TTNN, or 0. Its parent sees this too.
_ENTERED = memoryview(mmap.mmap(-1, 8)).cast("d")


def write_line(line: dict[str, Any]) -> None:
    with open(os.environ[LOG], "a") as log:
        log.write(json.dumps(line) + "\n")


def seconds_of_python_threads() -> float:
    """But for the main one. They are tilefuzz's, whatever that is doing."""
    others = [x.ident for x in threading.enumerate() if x is not threading.main_thread()]
    return sum(time.clock_gettime(time.pthread_getcpuclockid(x)) for x in others if x)


class Observer:
    def __init__(self) -> None:
        self.ttnn_seconds = 0.0
        self.has_values = False
        #: The calls of this case whose outputs have not been read, by the handle of the first.
        self.unread: dict[int, Any] = {}

    def timed(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The kernel compiler and its stand-in are other processes, and are not counted."""

        @functools.wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Any:
            if _ENTERED[0]:
                return function(*arguments, **keywords)
            in_threads = seconds_of_python_threads()
            _ENTERED[0] = time.process_time()
            try:
                return function(*arguments, **keywords)
            finally:
                self.ttnn_seconds += time.process_time() - _ENTERED[0]
                self.ttnn_seconds -= seconds_of_python_threads() - in_threads
                _ENTERED[0] = 0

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
        write_line(line)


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


def observed_wait(pid: int, flags: int, wait: Any = os.waitpid) -> Any:
    """Counts the call in which a worker has crashed or was killed."""
    if _ENTERED[0] and os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT | flags):
        with open(f"/proc/{pid}/stat") as stat:
            ticks = sum(map(int, stat.read().rpartition(")")[2].split()[11:13]))
        write_line({"ttnn_seconds": max(ticks / os.sysconf("SC_CLK_TCK") - _ENTERED[0], 0)})
        _ENTERED[0] = 0
    return wait(pid, flags)


if LOG in os.environ:
    os.waitpid = observed_wait
    os.register_at_fork(after_in_child=observe_worker)
