"""The supervisor's parent, which cleans up after it. It runs no target code, so cannot hang."""

import contextlib
import os
import select
import shutil
import sys

from tilefuzz.worker import channel, children

_ENVIRONMENT = {
    # Workers run side by side, and a pool of threads would not survive their fork.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    # The order of a set must not make a finding flaky.
    "PYTHONHASHSEED": "0",
}


def guard(script: str, arguments: list[str], unpacked: str) -> None:
    """Runs the supervisor until it ends or the fuzzer hangs up, as it does when it is killed."""
    control = channel.adopt(channel.CONTROL_DESCRIPTOR)
    children.adopt_orphans()
    command = [sys.executable, "-u", "-X", "faulthandler", script, *arguments]
    supervisor = os.posix_spawn(sys.executable, command, os.environ | _ENVIRONMENT, setpgroup=0)
    status = children.wait(supervisor, control.fileno(), select.POLLRDHUP)
    children.kill_all()
    # The fuzzer may not be alive to remove its copy of the package.
    shutil.rmtree(unpacked, ignore_errors=True)
    if status is not None:
        with contextlib.suppress(ConnectionError):
            control.sendall(channel.frame({"status": status}))
