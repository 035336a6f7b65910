"""`--time` bounds the whole command, and a signal ends it whatever it waits for.

The targets sleep, so what is timed is the manual's promise and not the machine's speed.
"""

import contextlib
import signal
import subprocess
import time
from pathlib import Path

import pytest
from small_targets import WRONG, case, junit_errors, save, summary, target

HANG = "open('waiting', 'w'); time.sleep(3600)"
PROMISED_SECONDS = 1.2 * 1 + 20


def timed(tilefuzz, *words, status):
    start = time.monotonic()
    done = tilefuzz(*words, "--time", "1s", status=status)
    assert time.monotonic() - start < PROMISED_SECONDS
    return done


def test_triage_ends_in_time_with_the_worst_first_and_can_be_finished(tilefuzz):
    line = f"time.sleep(DELAY)\n        if op == 'neg': raise ValueError('no')\n        {WRONG}"
    flags = target(line.replace("DELAY", "0.5"), ops=["neg", "relu"])
    said = timed(tilefuzz, "run", *flags, "--where", "elements > 999", "--out", "r", status=1)
    assert "Shrinking failure" in said.stderr
    assert "`shrink` and `explain`" in said.stdout
    findings = {finding["property"]: finding for finding in summary("r")["findings"]}
    assert findings["values"]["reproduces"] == "always"
    assert summary("r")["finished"]
    tilefuzz("known", "add", "r")

    target(line.replace("DELAY", "0"), ops=["neg", "relu"])
    tilefuzz("replay", "r", *flags, "--known", "known.json")
    assert '"shape": []' in tilefuzz("shrink", f"r/{findings['values']['path']}", *flags).stdout


def test_a_call_that_outlasts_the_time_is_given_up_and_is_not_green(tilefuzz):
    # However slow the machine, a search takes more cases than that.
    timed(tilefuzz, "run", *target(f"if n > 5: {HANG}"), "--out", "r", status=3)
    assert "may hang" in junit_errors("r")


def test_a_start_that_outlasts_the_time_is_given_up(tilefuzz):
    said = timed(tilefuzz, "run", *target(attribute="time.sleep(3600)"), status=3).stderr
    assert "Starting t.py" in said
    assert "the time ran out" in said


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextlib.contextmanager
def terminated_after(binary, *words):
    with subprocess.Popen([binary, *map(str, words)], stdout=subprocess.DEVNULL) as process:
        try:
            wait_until(Path("waiting").exists)
            yield
            process.send_signal(signal.SIGTERM)
            assert process.wait(timeout=5) == 130
        finally:
            process.kill()


def test_the_reports_are_current_during_a_call_and_sigterm_loses_nothing(binary, tilefuzz):
    line = f"if n == 9 and not os.path.exists('waiting'): {HANG}\n        {WRONG}"
    flags = ["run", *target(line), "--cases", 20, "--no-shrink", "--out", "r"]
    with terminated_after(binary, *flags):
        wait_until(lambda: Path("r/junit.xml").exists() and summary("r")["findings"])
        [during] = summary("r")["findings"]
        for report in ("junit.xml", "report.md", "report.html"):
            assert during["id"] in Path("r", report).read_text()
    assert 0 < summary("r")["cases"] < 20
    tilefuzz(*flags, "--resume", status=1)
    assert (summary("r")["cases"], summary("r")["findings"][0]["id"]) == (20, during["id"])


@pytest.mark.parametrize(
    "command", [["replay", "a.json"], ["shrink", "a.json"], ["baseline", "-o", "b.jsonl"]], ids=str
)
def test_sigterm_ends_other_commands_during_a_call(binary, command):
    save("a.json", case())
    with terminated_after(binary, *command, *target(HANG)):
        pass
    assert not Path("b.jsonl").exists()
