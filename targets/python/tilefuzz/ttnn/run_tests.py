"""Runs pytest files, such as those of `tilefuzz export`, on the mock device or on ttsim.

Each file gets a process of its own, so that a crash or a hang fails only that file.
"""

import argparse
import os
import signal
import sys
import time
from collections.abc import Generator
from typing import NoReturn

import pytest

import tilefuzz.ttnn
from tilefuzz.errors import Unavailable
from tilefuzz.target import Target
from tilefuzz.ttnn import kernel_cache
from tilefuzz.ttnn.cardless import chips
from tilefuzz.worker.memory_cap import MemoryCap

_POLL_SECONDS = 0.02


class _NoValues(BaseException):
    """Not an Exception, which a test could catch."""


class _StopAtValues:
    """For a device that runs no kernels: a test that gets as far as reading a tensor has passed."""

    @pytest.hookimpl(wrapper=True)
    def pytest_pyfunc_call(self) -> Generator[None, object, object]:
        def to_torch(*_: object, **__: object) -> NoReturn:
            raise _NoValues

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("ttnn.to_torch", to_torch)
            try:
                return (yield)
            except _NoValues:
                return True


def _exec_pytest(path: str, target: type[Target], seconds: int) -> NoReturn:
    signal.alarm(seconds)
    # With capture on, the output of a process that dies would be lost.
    flags = ["--capture=no", "-q", "-rs", "--tb=short", "--no-header", "-p", "no:cacheprovider"]
    status = pytest.main([*flags, path], [] if target.computes_values else [_StopAtValues()])
    sys.stdout.flush()
    os._exit(status)


def _run(path: str, target: type[Target], seconds: int) -> str:
    cap = MemoryCap(target.max_request_bytes)
    cap.count_request()
    if (child := os.fork()) == 0:
        _exec_pytest(path, target, seconds)
    while (ended := os.waitpid(child, os.WNOHANG))[0] == 0:
        cap.enforce(child)
        time.sleep(_POLL_SECONDS)
    status = os.waitstatus_to_exitcode(ended[1])
    if status == -signal.SIGALRM:
        return f"did not end within {seconds} s"
    if status < 0:
        return f"died of {signal.Signals(-status).name}"
    return "failed" if status else "ok"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--target", choices=("ttnn-dry", "ttnn-sim"), help="default: ttnn-dry")
    parser.add_argument("--ttsim", metavar="LIBRARY", help="use ttnn-sim, with this simulator")
    parser.add_argument("--chip", choices=chips.NAMED, help="default: wormhole_n150")
    parser.add_argument("--timeout", type=int, default=300, metavar="SECONDS", help="for each file")
    arguments = parser.parse_args()
    options = chips.NAMED[arguments.chip].as_options() if arguments.chip else {}
    if arguments.ttsim:
        options["ttsim"] = arguments.ttsim
    try:
        name = arguments.target or ("ttnn-sim" if arguments.ttsim else "ttnn-dry")
        target = tilefuzz.ttnn.load(name, options)
    except Unavailable as error:
        sys.exit(str(error))
    note = "" if target.computes_values else ", which computes no values: none are checked"
    print(f"TTNN {target.version}{note}", flush=True)
    ends = []
    for path in arguments.files:
        ends.append(_run(path, target, arguments.timeout))
        print(f"\n==> {path}: {ends[-1]}\n", flush=True)
    kernel_cache.in_use().tidy_if_due()
    print(f"{ends.count('ok')} of {len(ends)} files are ok")
    sys.exit(0 if set(ends) == {"ok"} else 1)


if __name__ == "__main__":
    main()
