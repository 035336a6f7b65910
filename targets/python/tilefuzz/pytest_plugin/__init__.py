"""The pytest plugin: the `fuzz_op` fixture and `--tilefuzz-shrink`. docs/pytest.md describes it.

pytest loads it in every session, so it does nothing until it is asked to.
"""

from collections.abc import Generator
from pathlib import Path

import pytest

from tilefuzz.errors import Unavailable
from tilefuzz.pytest_plugin import fuzzing, shrinking, targets
from tilefuzz.recording.import_hook import around_import_of_ttnn
from tilefuzz.ttnn import card
from tilefuzz.ttnn.cardless import attach


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tilefuzz")
    group.addoption(
        "--tilefuzz-shrink",
        action="store_true",
        help="Write a minimal test beside each TTNN test that fails, hangs or crashes.",
    )
    group.addoption(
        "--tilefuzz-target",
        metavar="T",
        help="What fuzz_op fuzzes. The tests' own calls run on ttnn-dry or ttnn-sim too.",
    )
    group.addoption("--tilefuzz-chip", metavar="NAME", default="", help="The chip of that target.")
    group.addoption(
        "--tilefuzz-timeout",
        metavar="SECONDS",
        type=float,
        help="With --tilefuzz-shrink, a TTNN call that takes longer is a hang.",
    )
    group.addoption(
        "--tilefuzz-record-baselines",
        action="store_true",
        help="Record the baselines that fuzz_op is given, in place of replaying them.",
    )


# Outermost, so that it runs before output is captured and before a conftest.py can import TTNN.
@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, object, None]:
    options = early_config.known_args_namespace
    target = options.tilefuzz_target
    watcher = None
    if options.tilefuzz_shrink and not options.help:
        try:
            target = target or targets.default_for_tests()
        except Unavailable as error:
            raise pytest.UsageError(f"--tilefuzz-shrink: {error}") from None
        watcher = shrinking.continue_in_child(options)
        early_config.pluginmanager.register(watcher)
    if watcher is not None or target in targets.CARDLESS:
        around_import_of_ttnn(
            lambda: (
                attach.attach_program(target, options.tilefuzz_chip)
                if target in targets.CARDLESS
                else None
            ),
            lambda: watcher.start() if watcher else None,
        )
    yield


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Fuzzing comes first where there is a card, since a test that opens it never lets it go."""
    if card.is_present():
        items.sort(key=lambda item: "fuzz_op" not in getattr(item, "fixturenames", ()))


def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter") -> None:
    for reports in list(terminalreporter.stats.values()):
        for report in reports:
            for name, line in getattr(report, "user_properties", ()):
                if name == fuzzing.PROPERTY and report.when == "call":
                    terminalreporter.write_line(f"{report.nodeid}: {line}")


@pytest.fixture
def fuzz_op(request: pytest.FixtureRequest, tmp_path: Path) -> fuzzing.Fuzzer:
    """Fuzzes an op, and fails the test if it breaks: `fuzz_op("topk", cases=200)`."""
    return fuzzing.Fuzzer(request, tmp_path)
