"""The benchmark of real bugs counts a case only if it shows the reported bug.

The device model stands in for the releases: the fixed one lacks a fault that the failing one has.
"""

import dataclasses
import sys

import pytest

from runs import BINARY, ROOT

sys.path.append(str(ROOT / "bench/real_bugs"))
import measure
import typical_sweep
from finding import Bug, Judge, Release, search, symptom, symptoms_of

DIVISOR = "mean-divides-by-padded"
PADDING = "sum-skips-padding-mask"
SHAPE = "reduce-shape-from-padding"
KEY = "reduce-key-on-padded-shape"


def model(*faults):
    return Release(BINARY, ("--inject", ",".join(faults)) if faults else ())


def means(*shapes, padding=0, op="mean"):
    """Independent calls along the last dim."""
    data = {"kind": "uniform", "low": 1, "high": 2}
    return {
        "format": 1,
        "tensors": {
            f"x{i}": {"shape": shape, "padding": padding, "data": data}
            for i, shape in enumerate(shapes)
        },
        "steps": [
            {"op": op, "inputs": [f"x{i}"], "args": {"dim": -1, "keepdim": True}, "output": f"y{i}"}
            for i in range(len(shapes))
        ],
        "expect": {"outcome": "pass"},
    }


def divisor_bug(fixed_too=(), not_fixed=(), trigger="w % 32 != 0"):
    failing = model(DIVISOR, *fixed_too, *not_fixed)
    return Bug(failing, model(*not_fixed), [means([32, 40])], trigger)


def first(bug, cases, judge=None):
    result = search(bug, symptoms_of(bug), cases, judge or Judge(), batch=1)
    return result.index if result.found else None


def test_the_first_case_that_shows_the_bug_finds_it():
    cases = [means([32, 64]), means([32, 32], [64, 7]), means([32, 9])]
    assert first(divisor_bug(), cases) == 1


def test_a_failure_that_the_fix_does_not_cure_is_another_bug():
    cases = [means([32, 7], [32, 9], op="sum"), means([32, 9])]
    assert first(divisor_bug(not_fixed=[KEY]), cases) == 1
    assert first(divisor_bug(fixed_too=[KEY]), cases) == 0


def test_a_failure_of_another_kind_is_another_bug():
    bug = divisor_bug(fixed_too=[SHAPE])
    misshapen = means([5, 9])
    assert bug.failing.replay([misshapen])[0]["property"] == "shape"
    assert first(bug, [misshapen, means([32, 9])]) == 1


def test_a_like_failure_away_from_the_trigger_is_another_bug():
    cases = [means([32, 9], padding=1000, op="sum"), means([32, 9])]
    assert first(divisor_bug(fixed_too=[PADDING], trigger="op == mean"), cases) == 1
    assert first(divisor_bug(fixed_too=[PADDING], trigger="valid"), cases) == 0


def test_the_trigger_must_hold_at_the_step_that_fails():
    bug = divisor_bug(trigger="w > 32")
    assert first(bug, [means([32, 64], [32, 9])]) is None


def test_a_bug_of_the_cache_is_not_found_by_a_call_that_fails_alone():
    report = means([32, 7], [32, 9], op="sum")
    bug = Bug(model(KEY, DIVISOR), model(), [report], "valid", needs_earlier_call=True)
    cases = [means([32, 64], [32, 9]), report]
    assert first(bug, cases) == 1
    assert first(dataclasses.replace(bug, needs_earlier_call=False), cases) == 0


def test_a_sweep_needs_a_low_pcc():
    scaled, short = means([32, 9]), means([32, 7], [32, 9], op="sum")
    bug = divisor_bug(fixed_too=[KEY])
    assert first(bug, [scaled, short]) == 0
    assert first(bug, [scaled, short], typical_sweep.JUDGE) == 1


@pytest.mark.parametrize(("got", "is_noticed"), [("0", True), ("0.5", False)])
def test_with_no_pcc_a_sweep_notices_only_zeros(got, is_noticed):
    message = f"1 of 1 elements are wrong\nat []: expected 2, got {got}"
    verdict = {"outcome": "fail", "property": "values", "message": message}
    assert typical_sweep.JUDGE.notices(verdict) == is_noticed


def test_a_search_that_is_cut_short_can_go_on():
    bug, cases = divisor_bug(), [means([32, 64]), means([32, 9])]
    stopped = search(bug, symptoms_of(bug), cases, Judge(), seconds=0)
    assert (stopped.cut_short, stopped.index) == (True, 1)
    assert search(bug, symptoms_of(bug), cases, Judge(), tried=stopped.tried).found


@pytest.mark.parametrize(
    ("failing", "fixed", "complaint"),
    [
        (model(), model(), "does not fail before"),
        (model(DIVISOR), model(DIVISOR), "not pass after"),
    ],
)
def test_a_report_must_fail_and_then_pass(failing, fixed, complaint):
    with pytest.raises(ValueError, match=complaint):
        symptoms_of(Bug(failing, fixed, [means([32, 9])], "valid"))


def test_a_symptom_keeps_the_cause_and_drops_the_sizes():
    refused = "a valid call was refused: Refusal: Rank 5 is over 4 (pad.cpp)\n  File 1"
    assert symptom(refused) == symptom("Refusal: Rank 6 is over 4 (pad.cpp)")
    assert symptom(refused) != symptom("Refusal: Rank 5 is over 4 (slice.cpp)")


def test_the_sweep_crosses_shapes_with_formats_and_placements(monkeypatch):
    monkeypatch.setattr(typical_sweep, "SHAPES", [[64, 64], [256]])
    inputs = [case["tensors"]["a"] for case in typical_sweep.cases(BINARY, "relu", seed=1)]
    plain = {"dtype": "float32", "layout": "row_major", "memory": {"buffer": "dram"}}
    assert {"shape": [64, 64], **plain} in inputs
    assert {each["memory"].get("strategy") for each in inputs} == {None, "height", "width", "block"}
    assert not any((each["dtype"], each["layout"]) == ("bfloat8_b", "row_major") for each in inputs)


def test_a_report_must_meet_its_own_trigger():
    with pytest.raises(ValueError, match="does not meet the trigger"):
        symptoms_of(divisor_bug(trigger="w < 32"))


def test_every_saved_case_belongs_to_one_report():
    cases = [report.bug(BINARY).cases for report in measure.reports()]
    assert all(cases)
    names = sorted(case["name"] for each in cases for case in each)
    assert names == sorted(path.stem for path in measure.HERE.glob("cases/*.json"))
