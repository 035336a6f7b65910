"""The half of --tilefuzz-shrink that runs the tests, and leaves each one's calls in a folder."""

import contextlib
import faulthandler
import hashlib
import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

from tilefuzz.target import Json
from tilefuzz.ttnn.cardless import attach, watchdog

# On ttsim the watchdog tells a hang from a long simulation, and this only backs it up.
_DEFAULT_TIMEOUTS = {"ttnn": 120.0, "ttnn-dry": 30.0, "ttnn-sim": 3600.0}


@dataclass(frozen=True)
class TestFolder:
    """Each file is written at once, since the process may die at any call."""

    path: Path

    @property
    def test(self) -> Path:
        """Its node id, name and file."""
        return self.path / "test.json"

    @property
    def returned(self) -> Path:
        """The cases of the calls that returned."""
        return self.path / "calls.jsonl"

    @property
    def latest(self) -> Path:
        """The function, target and converter's reply of the latest call, and if it returned."""
        return self.path / "latest.json"

    @property
    def stack_of_hang(self) -> Path:
        return self.path / "hang.txt"

    @property
    def result(self) -> Path:
        """Holds "passed" or "failed". Absent if the process died in the test."""
        return self.path / "result"


def _runs_on_device(reply: Json) -> bool:
    tensors = (
        reply["case"]["tensors"].values() if "case" in reply and "is_upload" not in reply else ()
    )
    return any(tensor["memory"]["buffer"] != "host" for tensor in tensors)


class Watcher:
    """A pytest plugin, and the recorder's listener."""

    def __init__(self, folder: Path, timeout: float | None) -> None:
        self._folder, self._timeout = folder, timeout
        self._current: TestFolder | None = None
        self._depth = 0
        self._knows_idle_chip = False

    def start(self) -> None:
        from tilefuzz.recording import ttnn_calls

        ttnn_calls.record_calls(self)

    def _folder_of(self, item: pytest.Item) -> TestFolder:
        return TestFolder(self._folder / hashlib.sha256(item.nodeid.encode()).hexdigest())

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> None:
        """After a crash, goes on with the tests that have not run. xdist does that by itself."""
        if not hasattr(config, "workerinput"):
            (self._folder / "collected").write_text(str(len(items)))
            items[:] = [item for item in items if not self._folder_of(item).path.exists()]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self._current = self._folder_of(item)
        shutil.rmtree(self._current.path, ignore_errors=True)
        self._current.path.mkdir()
        self._current.test.write_text(
            json.dumps({"id": item.nodeid, "name": item.name, "file": str(item.path)})
        )

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self._current is None or not (report.failed or report.when == "teardown"):
            return
        self._current.result.write_text("failed" if report.failed else "passed")
        if not report.failed:
            self._current.returned.unlink(missing_ok=True)
        self._current = None

    @contextlib.contextmanager
    def watching(self, function: str, reply: Json) -> Iterator[None]:
        test = self._current
        if test is None:
            yield
            return
        latest = {
            "function": function,
            "target": attach.attached_target(),
            "returned": False,
        } | reply
        # A `finally` of the test may free its tensors after a call has raised.
        is_noted = bool(reply) or function in ("ttnn.to_torch", "ttnn.synchronize_device")
        if is_noted:
            test.latest.write_text(json.dumps(latest))
        with self._ending_hangs(test, is_op=_runs_on_device(reply)):
            yield
        if "case" in reply and "is_upload" not in reply:
            with test.returned.open("a") as file:
                print(json.dumps(reply["case"]), file=file)
        if is_noted:
            test.latest.write_text(json.dumps({"target": latest["target"], "returned": True}))

    @contextlib.contextmanager
    def _ending_hangs(self, test: TestFolder, *, is_op: bool) -> Iterator[None]:
        """Ends the process, since nothing else gets a thread out of TTNN's C++."""
        with contextlib.ExitStack() as undo:
            if self._depth == 0:
                seconds = self._timeout or _DEFAULT_TIMEOUTS[attach.attached_target()]
                stack = undo.enter_context(test.stack_of_hang.open("w"))
                faulthandler.dump_traceback_later(seconds, exit=True, file=stack)
                undo.callback(faulthandler.cancel_dump_traceback_later)
                undo.enter_context(self._watchdog(is_op=is_op))
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1

    def _watchdog(self, *, is_op: bool) -> contextlib.AbstractContextManager[None]:
        """That of ttsim. It must first see the open device idle, as it is before the first op."""
        if not is_op or attach.attached_target() != "ttnn-sim":
            return contextlib.nullcontext()
        if not self._knows_idle_chip:
            watchdog.note_idle_chip()
            self._knows_idle_chip = True
        return watchdog.watching()
