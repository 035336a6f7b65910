"""What was not checked is not counted as passed: unmet expectations, and values not checked."""

import json
import sys
from pathlib import Path

import pytest

TARGET = """
import numpy as np
import tilefuzz

class Narrow(tilefuzz.Target):
    ops = {"relu", "neg", "abs"}
    domain = "w < 10"

    def call(self, step, inputs):
        if step["op"] == "neg":
            raise tilefuzz.Unsupported("the simulator has no neg")
        if inputs[0].shape[-1:] == (11,):
            raise ValueError("too wide")
        if inputs[0].shape[-1:] == (12,):
            raise tilefuzz.OutOfMemory("too wide", "l1")
        return np.maximum(inputs[0], 0)
"""
FLAGS = ["--target", "narrow.py", "--python", sys.executable, "--jobs", 1]
EXPECT_PASS = {"expect": {"outcome": "pass"}}


@pytest.fixture(autouse=True)
def target(binary):
    Path("narrow.py").write_text(TARGET)


def case(width=4, op="relu", value=1, **more):
    tensor = {"shape": [2, width], "data": {"kind": "constant", "value": value}}
    steps = [{"op": op, "inputs": ["x"], "output": "y"}]
    return {"format": 1, "tensors": {"x": tensor}, "steps": steps} | more


# Too large to fit plainly, so that its lack of memory is no failure.
IN_L1 = case(12, shapes_only=True)
IN_L1["tensors"]["x"].update(shape=[1 << 20, 12], memory={"buffer": "l1"})


def save(*cases):
    """Returns the arguments that replay the cases, and those that run them as a suite."""
    Path("cases.jsonl").write_text("".join(json.dumps(c) + "\n" for c in cases))
    Path("sweep.json").write_text('{"format": 2, "corpus": "cases.jsonl"}')
    return ["replay", "cases.jsonl", *FLAGS], ["run", "sweep.json", "--out", "run", *FLAGS]


@pytest.mark.parametrize(
    ("unmet", "status", "reason", "remark"),
    [
        (case(11), 1, "expected pass, got refused", "1 refused, though expected to pass"),
        (IN_L1, 1, "expected pass, got out_of_memory", "1 out of memory, though expected"),
        (case(op="exp"), 3, "the target lacks an op", "1 with an op that the target lacks"),
    ],
)
def test_a_case_that_expects_to_pass_must_pass(tilefuzz, unmet, status, reason, remark):
    replay, run = save(case(**EXPECT_PASS), unmet | EXPECT_PASS)
    done = tilefuzz(*replay, status=status)
    assert f"NOT AS EXPECTED: {reason}" in done.stdout
    assert f"1 of 2 cases as expected on narrow.py; {remark}" in done.stderr
    met, missed = map(json.loads, tilefuzz(*replay, "--json", status=status).stdout.splitlines())
    assert (met["as_expected"], missed["as_expected"]) == (True, False)
    assert reason in missed["missed"]

    assert reason in tilefuzz(*run, status=status).stdout
    for report in ("summary.json", "report.md", "report.html", "junit.xml"):
        assert reason in Path("run", report).read_text()
    tilefuzz("merge", "run", "--out", "merged", status=status)

    replay, _ = save(case(**EXPECT_PASS), unmet)
    assert "2 of 2 cases as expected" in tilefuzz(*replay).stderr


def test_op_leaves_out_the_cases_of_other_ops(tilefuzz):
    replay, _ = save(case(**EXPECT_PASS), case(op="exp", **EXPECT_PASS))
    assert "1 of 1 cases as expected" in tilefuzz(*replay, "--op", "relu").stderr
    tilefuzz(*replay, "--op", "abs", status=3)
    assert "Did you mean" in tilefuzz(*replay, "--op", "rellu", status=2).stderr


def test_passes_with_no_element_checked_are_inconclusive(tilefuzz):
    replay, run = save(case(value="inf"))
    done = tilefuzz(*replay, status=3)
    assert "relu: 8 of 8 elements not checked" in done.stdout
    assert "no value was checked" in done.stderr
    [compared] = json.loads(tilefuzz(*replay, "--json", status=3).stdout)["compared"]
    assert compared == {"step": 0, "op": "relu", "elements": 8, "undetermined": 8}
    summary = json.loads(tilefuzz(*run, "--json", status=3).stdout)
    assert (summary["passed_with_values"]["cases"], summary["passed_unjudged"]) == (0, 1)
    assert "no value was checked" in Path("run/junit.xml").read_text()

    tilefuzz(*replay, "--shapes-only")
    tilefuzz(*replay, "--properties", "shape")
    tilefuzz(*save(case(width=0))[0])
    assert (
        "1 passed with no element checked" in tilefuzz(*save(case(value="inf"), case())[0]).stderr
    )


def test_values_are_counted_by_op_with_what_stopped_it(tilefuzz):
    chain = case(width=2)
    chain["steps"].append({"op": "neg", "inputs": ["y"], "output": "z"})
    _, run = save(chain, case(6, value="inf"), case(op="neg"), *[case(11, op="abs")] * 2)
    said = tilefuzz(*run, status=3).stdout
    assert "Elements not checked: relu 75.0%" in said
    assert "    neg: error: Unsupported: the simulator has no neg (2 calls)" in said
    assert "    abs: refused: ValueError: too wide (2 calls)" in said
    ops = json.loads(Path("run/summary.json").read_text())["values_by_op"]
    assert ops["relu"] == {"passed": 1, "elements": 16, "undetermined": 12}
    assert [stop["count"] for stop in ops["neg"]["stopped_by"]] == [2]
    for report in ("report.md", "report.html"):
        text = Path("run", report).read_text()
        assert "75.0%" in text
        assert "too wide" in text

    for k in (1, 2):
        tilefuzz(*run[:3], f"part-{k}", *FLAGS, "--shard", f"{k}/2", status=3)
    merged = tilefuzz("merge", "part-2", "part-1", "--out", "merged", "--json", status=3)
    assert json.loads(merged.stdout)["values_by_op"] == ops
