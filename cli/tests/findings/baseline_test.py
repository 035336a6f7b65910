"""`baseline` saves what each case did, and `replay` says what has changed since."""

import json
from pathlib import Path

import pytest
from small_targets import WRONG, save, target

SAVE = ["baseline", "--cases", 80, "--max-elements", 256, "-o", "b.jsonl"]
OLD_BUG = f"if x.ndim == 1: {WRONG}"
DOMAIN = "domain = 'rank != 2'"
REFUSES = "if x.ndim == 2: raise ValueError('not today')"


def changes(tilefuzz, *flags, status=0):
    lines = tilefuzz("replay", "b.jsonl", *flags, "--json", status=status).stdout.splitlines()
    assert len(lines) == 80
    return {json.loads(line)["change"] for line in lines} - {"none"}


@pytest.mark.parametrize(
    ("before", "after", "change", "status"),
    [
        (OLD_BUG, f"if x.ndim in (1, 3): {WRONG}", "broke", 1),
        (OLD_BUG, "pass", "fixed", 0),
        ("pass", REFUSES, "now_refused", 1),
        (REFUSES, "pass", "now_accepted", 0),
        ("pass", "if n == 9: raise tilefuzz.Unsupported('gone')", "not_checked", 3),
        ("if x.ndim == 1: raise ValueError('no')", OLD_BUG, "broke", 1),
    ],
)
def test_each_change_is_reported_and_only_regressions_fail(tilefuzz, before, after, change, status):
    flags = target(before, attribute=DOMAIN)
    tilefuzz(*SAVE, *flags)
    assert "Nothing has changed" in tilefuzz("replay", "b.jsonl", *flags).stdout
    target(after, attribute=DOMAIN)
    assert changes(tilefuzz, *flags, status=status) - {"ends_otherwise"} == {change}


def test_a_group_has_its_count_and_its_smallest_call(tilefuzz):
    tilefuzz(*SAVE, *target(attribute="version = '1'"), "--where", "rank == 2 && steps == 1")
    said = tilefuzz(
        "replay", "b.jsonl", *target("y = y[None]", attribute="version = '2'"), status=1
    )
    for part in ("80 cases on t.py 1", "Now: t.py 2", "Broke: 80 cases", "relu: 80 cases"):
        assert part in said.stdout
    assert said.stdout.count("= relu(") == 1
    assert "was pass, and now shape broke: the output's shape is [1, " in said.stdout


@pytest.mark.parametrize(
    "other", [{"dtype": "uint8"}, {"layout": "row_major"}, {"memory": {"buffer": "l1"}}], ids=str
)
def test_another_dtype_layout_or_memory_fails(tilefuzz, other):
    tilefuzz(*SAVE, "--op", "exp", "--where", "layout == tile && buffer == dram && !uses_l1")
    assert changes(tilefuzz) == set()
    cases = [json.loads(line) for line in Path("b.jsonl").read_text().splitlines()]
    cases[5]["baseline"]["output"] |= other
    save("b.jsonl", *cases)
    assert changes(tilefuzz, status=1) == {"output_changed"}
    assert f"was {next(iter(other))} " in tilefuzz("replay", "b.jsonl", status=1).stdout


def test_the_file_is_small_and_the_same_each_time_and_can_hold_failures(tilefuzz):
    flags = ["--op", "mean,relu", "--inject", "mean-divides-by-padded"]
    tilefuzz(*SAVE, *flags, "--jobs", 1)
    first = Path("b.jsonl").read_text()
    tilefuzz(*SAVE, *flags, "--jobs", 3)
    assert Path("b.jsonl").read_text() == first
    assert '"outcome":"fail"' in first
    assert len(first) < 80 * 1000
    assert changes(tilefuzz, *flags[2:]) == set()


def test_no_known_issue_excuses_a_case_that_passed(tilefuzz):
    tilefuzz(*SAVE, *target())
    entry = {"id": "any", "condition": "op == relu", "property": "values"}
    known = ["--known", save("known.json", {"format": 1, "issues": [entry]})]
    assert changes(tilefuzz, *target(WRONG), *known, status=1) == {"broke"}


def test_a_baseline_is_not_compared_with_less_than_it_checked(tilefuzz):
    tilefuzz(*SAVE, *target())
    assert "give --target" in tilefuzz("replay", "b.jsonl", status=2).stderr
    no_values = target(attribute="computes_values = False")
    assert changes(tilefuzz, *no_values, status=3) == {"not_checked"}


def test_the_properties_are_those_of_the_baseline(tilefuzz):
    tilefuzz(*SAVE, *target(WRONG), "--properties", "shape")
    assert changes(tilefuzz, *target(WRONG)) == set()


def test_a_baseline_that_checked_nothing_is_not_written(tilefuzz):
    tilefuzz(*SAVE, *target())
    before = Path("b.jsonl").read_text()
    said = tilefuzz(*SAVE, *target("raise tilefuzz.Unsupported('no')"), status=3).stderr
    assert "b.jsonl was not written" in said
    assert Path("b.jsonl").read_text() == before
    assert "must end in .jsonl" in tilefuzz("baseline", "-o", "b.json", status=2).stderr
