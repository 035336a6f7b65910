"""Waiting for child processes, and ending them with all their descendants."""

import contextlib
import ctypes
import os
import select
import signal
from collections.abc import Callable, Set

_PR_SET_CHILD_SUBREAPER = 36
_POLL_MILLISECONDS = 100


def adopt_orphans() -> None:
    """From now on a descendant whose parent dies becomes our child, even if it is a daemon."""
    if ctypes.CDLL(None, use_errno=True).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError(ctypes.get_errno(), "cannot become a subreaper")


def current() -> set[int]:
    """The ids of our children, dead or alive."""
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return set()  # Much quicker than the search.
    us = os.getpid()
    return {int(name) for name in os.listdir("/proc") if name.isdigit() and _parent(name) == us}


def _parent(pid: str) -> int | None:
    with contextlib.suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb") as stat:
        return int(stat.read().rpartition(b")")[2].split()[1])
    return None


def kill_all(spared: Set[int] = frozenset()) -> None:
    """Kills a generation at a time, since each one's death makes the next our children."""
    while pending := current() - spared:
        for pid in pending:
            try:
                os.kill(pid, signal.SIGKILL)
            except PermissionError:  # It runs under sudo, say.
                spared = spared | {pid}
        for pid in pending - spared:
            os.waitpid(pid, 0)


def wait(
    pid: int, descriptor: int, event: int, on_poll: Callable[[int], None] | None = None
) -> int | None:
    """Returns the child's exit status, or None if `descriptor` has the poll event first.

    Until then it calls `on_poll(pid)` every so often.
    """
    reader, writer = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    handler = signal.signal(signal.SIGCHLD, lambda *_: None)
    wakeup = signal.set_wakeup_fd(writer)
    poller = select.poll()
    poller.register(reader, select.POLLIN)
    poller.register(descriptor, event)
    try:
        while True:
            ended, status = os.waitpid(pid, os.WNOHANG)
            if ended:
                return os.waitstatus_to_exitcode(status)
            ready = dict(poller.poll(_POLL_MILLISECONDS if on_poll else None))
            if descriptor in ready:
                return None
            if ready:
                os.read(reader, 4096)
            elif on_poll:
                on_poll(pid)
    finally:
        signal.set_wakeup_fd(wakeup)
        signal.signal(signal.SIGCHLD, handler or signal.SIG_DFL)
        os.close(reader)
        os.close(writer)
