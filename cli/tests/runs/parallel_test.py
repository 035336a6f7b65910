"""Three jobs give what one does. `./dev test --full` runs these under ThreadSanitizer too, where a
race changes the exit status."""

import json
import sys
from pathlib import Path

FAULTS = "--inject", "mean-divides-by-padded"
SMALL = "--max-elements", 2048

WRONG_TARGET = """
import os
import numpy as np
import tilefuzz

class Wrong(tilefuzz.Target):
    ops = {"relu", "neg"}

    def call(self, step, inputs):
        if step["op"] == "relu" and inputs[0].size == 1:
            os.abort()
        return np.maximum(inputs[0], 0) if step["op"] == "relu" else -np.abs(inputs[0])
"""


def results(tilefuzz, jobs, *flags):
    done = tilefuzz("run", *flags, "--jobs", jobs, "--out", f"run-{jobs}", "--json", status=1)
    summary = json.loads(done.stdout)
    findings = [(x["id"], x["count"], x["first_case"]) for x in summary["findings"]]
    return summary["outcomes"], findings


def test_a_steered_search_of_every_op_and_its_triage(tilefuzz):
    flags = "--cases", 1200, *SMALL, *FAULTS, "--no-explain"
    assert results(tilefuzz, 3, *flags) == results(tilefuzz, 1, *flags)


def test_an_explanation(tilefuzz):
    case = Path(__file__).parents[3] / f"corpus/cases/faults/{FAULTS[1]}.json"
    flags = case, *FAULTS, *SMALL, "--budget", 400, "--json"
    three, one = (json.loads(tilefuzz("explain", *flags, "--jobs", n).stdout) for n in (3, 1))
    assert three["condition"] == one["condition"]


def test_a_replay(tilefuzz):
    Path("cases.jsonl").write_text(tilefuzz("generate", "--cases", 300, *SMALL).stdout)
    flags = "cases.jsonl", "--json", "--dump", "dump"
    assert len({tilefuzz("replay", *flags, "--jobs", n).stdout for n in (3, 1)}) == 1


def test_a_python_target_that_is_wrong_and_crashes(tilefuzz):
    Path("wrong.py").write_text(WRONG_TARGET)
    flags = "--target", "wrong.py", "--python", sys.executable, "--cases", 80, "--no-explain"
    outcomes, findings = results(tilefuzz, 3, *flags, *SMALL)
    assert {name.split("-")[1] for name, _, _ in findings} == {"values", "no_crash"}
    assert (outcomes, findings) == results(tilefuzz, 1, *flags, *SMALL)
