"""The half of --tilefuzz-shrink that outlives the tests, and shrinks those that failed.

It never imports TTNN, and runs only after the tests' process has ended and let go of the card.
"""

import argparse
import functools
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

import pytest

from tilefuzz import program
from tilefuzz.pytest_plugin.watched_tests import TestFolder, Watcher
from tilefuzz.target import Json

# Tells a process that tests run in, such as a worker of xdist, where to leave their calls.
_FOLDER = "TILEFUZZ_SHRINK_FOLDER"
_EXPORTED = b'"""A TTNN test, exported by tilefuzz'
_LONGEST_NAME = 80
# The properties whose failure keeps a call from returning.
_STOPPING = "no_crash,terminates,refuses_invalid,fits,accepts_valid"
_OF_RESULTS = "round_trip,shape,values,padding_independent,cache_independent"


def continue_in_child(options: argparse.Namespace) -> Watcher:
    """Returns only in a process that is to run tests."""
    if _FOLDER not in os.environ:
        folder = Path(tempfile.mkdtemp(prefix="tilefuzz-shrink-"))
        status = _run_children(folder, stops_at_first=options.maxfail == 1)
        if status is not None:
            _finish(folder, status, options)
        os.environ[_FOLDER] = str(folder)
    return Watcher(Path(os.environ[_FOLDER]), options.tilefuzz_timeout)


def _tests_in(folder: Path) -> list[TestFolder]:
    started = sorted(folder.glob("*/test.json"), key=lambda file: file.stat().st_mtime_ns)
    return [TestFolder(file.parent) for file in started]


def _pass_on(child: int, number: int, _: object) -> None:
    os.kill(child, number)


def _run_children(folder: Path, *, stops_at_first: bool) -> int | None:
    """Starts another child each time that one dies in a test. Returns None in the children."""
    while True:
        sys.stdout.flush()
        if (child := os.fork()) == 0:
            return None
        # The terminal sends Ctrl-C to the child too.
        on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
        on_terminate = signal.signal(signal.SIGTERM, functools.partial(_pass_on, child))
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        signal.signal(signal.SIGINT, on_interrupt)
        signal.signal(signal.SIGTERM, on_terminate)
        tests, collected = _tests_in(folder), folder / "collected"
        if status in (-signal.SIGTERM, -signal.SIGINT, pytest.ExitCode.INTERRUPTED):
            return pytest.ExitCode.INTERRUPTED
        dead = [test for test in tests if not test.result.exists()]
        if not dead:
            return status if status >= 0 else pytest.ExitCode.TESTS_FAILED
        for test in dead:
            stack = test.stack_of_hang.read_text() if test.stack_of_hang.exists() else ""
            death = f"died of {signal.Signals(-status).name}" if status < 0 else "ended its process"
            name = json.loads(test.test.read_text())["id"]
            print(f"\nFAILED {name} - {'hangs' if stack else death}")
            test.result.write_text("failed")
        if stops_at_first or not collected.exists() or len(tests) >= int(collected.read_text()):
            return pytest.ExitCode.TESTS_FAILED


def _finish(folder: Path, status: int, options: argparse.Namespace) -> NoReturn:
    try:
        if status != pytest.ExitCode.INTERRUPTED:
            failed = [test for test in _tests_in(folder) if test.result.read_text() == "failed"]
            written: set[Path] = set()
            for test in failed:
                _shrink(test, written, options)
            status = pytest.ExitCode.TESTS_FAILED if failed else status
    except KeyboardInterrupt:
        status = pytest.ExitCode.INTERRUPTED
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    sys.exit(int(status))


def _output_for(test: Json, written: set[Path]) -> Path:
    """Beside the test, so that the same conftest.py applies."""
    words = re.findall("[A-Za-z0-9]+", test["name"].removeprefix("test"))
    stem = "_".join(["test", *words])[:_LONGEST_NAME]
    paths = (
        Path(test["file"]).with_name(f"{stem}{f'_{n}' if n > 1 else ''}_minimal.py")
        for n in range(1, len(written) + 2)
    )
    path = next(path for path in paths if path not in written)
    written.add(path)
    return path


def _shrink(folder: TestFolder, written: set[Path], options: argparse.Namespace) -> None:
    test = json.loads(folder.test.read_text())
    if Path(test["file"]).read_bytes().startswith(_EXPORTED):
        return
    print("\n" + f" tilefuzz: {test['id']} ".center(80, "="), flush=True)
    latest = json.loads(folder.latest.read_text()) if folder.latest.exists() else {}
    if "left_out" in latest:
        print(f"It stopped in {latest['function']}, which cannot be shrunk: {latest['left_out']}.")
        return
    lines = folder.returned.read_text().splitlines() if folder.returned.exists() else []
    cases = [latest["case"]] if "case" in latest else [json.loads(line) for line in lines]
    if not cases:
        print("It made no TTNN call that tilefuzz can record.")
        return
    out = _output_for(test, written)
    for case in cases:
        case["name"] = out.stem.removeprefix("test_")
    folder.returned.write_text("".join(json.dumps(case) + "\n" for case in cases))

    timeout = options.tilefuzz_timeout
    flags = {"pytest": True, "out": out, "timeout": timeout and f"{timeout}s"}
    target = latest["target"]
    # The mock device is far quicker, and shows most failures but wrong values.
    attempts = [("ttnn-dry", "shape" if latest["returned"] else _STOPPING)]
    if target != "ttnn-dry":
        attempts.append((target, _OF_RESULTS if latest["returned"] else _STOPPING))
    for name, properties in attempts:
        words = program.flags_of(flags | {"target": name, "properties": properties})
        done = subprocess.run(
            ["tilefuzz", "shrink", str(folder.returned), *words],
            executable=program.path(),
            env=program.environment(),
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode == 0:
            print(f"{done.stderr}Shrunk on {name}, and written to {os.path.relpath(out)}")
            return
    print(done.stderr.replace(str(folder.returned), "the test's calls"), end="")
    _explain_no_failure(latest)


def _explain_no_failure(latest: Json) -> None:
    if latest.get("changed"):
        print(f"The case differs from the call: {'; '.join(latest['changed'])}.")
    if latest["returned"] and latest["target"] == "ttnn-dry":
        print("ttnn-dry computes no values. For a wrong value, give --tilefuzz-target ttnn-sim.")
    elif latest["returned"]:
        print("Check the test's own reference and tolerance.")
