"""The process that imports the target once, and forks a fresh worker whenever it is asked to."""

import contextlib
import faulthandler
import os
import select
import signal
import socket
import subprocess
import traceback
from collections.abc import Callable, Mapping
from functools import partial
from typing import NoReturn

from tilefuzz.target import Json, Target
from tilefuzz.worker import channel, children, loading, problems
from tilefuzz.worker.memory_cap import MemoryCap


def supervise(name: str, options: Mapping[str, str]) -> None:
    users_environment = dict(os.environ)
    control = channel.adopt(channel.CONTROL_DESCRIPTOR)
    try:
        serve, most_bytes = _load(name, options)
    except Exception as error:
        control.sendall(channel.frame(problems.failure_to_start("the import failed", error)))
        return
    # Only now, since loading may replace this process with a new one.
    control.set_inheritable(False)
    children.adopt_orphans()
    control.sendall(channel.frame({"protocol": channel.PROTOCOL_VERSION}))
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            request, data = channel.receive(control)
            if request["request"] == "start":
                cap = MemoryCap(most_bytes)
                status = _run_worker(control, partial(serve, request, cap), cap)
            elif request["request"] == "reset":
                status = subprocess.call(bytes(data), shell=True, env=users_environment)
            else:
                continue  # A signal for a worker that had just ended.
            control.sendall(channel.frame({"status": status}))


def _load(
    name: str, options: Mapping[str, str]
) -> tuple[Callable[[Json, MemoryCap, socket.socket], None], int]:
    """Returns what a worker runs, and how much memory one request may take.

    Both kinds of worker need NumPy, so they are imported once its absence has been explained.
    """
    if name == "references":
        loading.require_numpy()
        from tilefuzz.worker import references

        references.load(options["file"])
        return partial(references.serve, options["file"]), Target.max_request_bytes
    target_class = loading.load(name, options)
    from tilefuzz.worker import session

    return partial(session.serve, target_class), target_class.max_request_bytes


def _run_worker(
    control: socket.socket, serve: Callable[[socket.socket], None], cap: MemoryCap
) -> int:
    """Returns the worker's exit status, once all that it started has ended too."""
    _, (descriptor,), _, _ = socket.recv_fds(control, bufsize=1, maxfds=1)
    older_children = children.current()
    worker = os.fork()
    if worker == 0:
        control.close()
        _worker_main(descriptor, serve)
    os.close(descriptor)
    while (status := children.wait(worker, control.fileno(), select.POLLIN, cap.enforce)) is None:
        request, _ = channel.receive(control)
        os.kill(worker, request["number"])
    children.kill_all(spared=older_children)
    return status


def _worker_main(descriptor: int, serve: Callable[[socket.socket], None]) -> NoReturn:
    status = 1
    try:
        os.setpgid(0, 0)
        os.set_inheritable(descriptor, False)
        faulthandler.register(signal.SIGUSR2, chain=True)
        serve(channel.adopt(descriptor))
        status = 0
    except SystemExit as request:
        if request.code is None or isinstance(request.code, int):
            status = (request.code or 0) % 256
        else:
            print(request.code)
    except BaseException:
        traceback.print_exc()
    finally:
        # The exit handlers are the supervisor's, and must not run in its copy.
        os._exit(status)
