"""A known issue excuses only what was seen to fail."""

import json
from pathlib import Path

import pytest
from small_targets import WRONG, summary, target

SMALL = ["--cases", 100, "--max-elements", 512]
KNOWN = ["--known", "known.json"]
BY_CHANCE = f"if sum(x.shape) % 7 == 3: {WRONG}"


def add(tilefuzz, *flags):
    """Returns the entries, which must account for the run and for every case that it saved."""
    tilefuzz("run", *flags, "--out", "first", status=1)
    tilefuzz("known", "add", "first")
    tilefuzz("run", *flags, *KNOWN)
    return json.loads(Path("known.json").read_text())["issues"]


def test_an_entry_does_not_hide_another_fault_of_its_op(tilefuzz):
    flags = ["--op", "sum", "--max-elements", 2048]
    add(tilefuzz, "--inject", "reduce-key-on-padded-shape", *flags, "--cases", 2000)
    tilefuzz(
        "run",
        "--inject",
        "sum-skips-padding-mask",
        *flags,
        "--cases",
        300,
        "--no-shrink",
        *KNOWN,
        status=1,
    )


@pytest.mark.parametrize("study", [[], ["--no-explain"], ["--no-shrink"]], ids=str)
def test_with_no_good_rule_an_entry_covers_only_the_cases_seen(tilefuzz, study):
    flags = target(BY_CHANCE, attribute="version = '1.2 on a desk'")
    entries = add(tilefuzz, *flags, *SMALL, *study)
    assert {entry["version"] for entry in entries} == {"1.2"}
    tilefuzz("replay", "first", *flags, *KNOWN)
    target(WRONG, attribute="version = '1.2 on a desk'")
    for seed in (1, 2):
        tilefuzz("run", *flags, *SMALL, *KNOWN, "--seed", seed, "--no-shrink", status=1)


def test_an_exact_rule_is_the_condition_and_holds_for_other_seeds(tilefuzz):
    flags = [*target("if x.ndim == 3: y = y[None]"), *SMALL]
    [entry] = add(tilefuzz, *flags)
    assert (entry["condition"], "only" in entry) == ("op == relu && rank == 3", False)
    tilefuzz("run", *flags, *KNOWN, "--seed", 2)
    target("if x.ndim >= 3: y = y[None]")
    tilefuzz("run", *flags, *KNOWN, "--no-shrink", status=1)


def test_an_entry_matches_a_case_that_shrank_into_another_op(tilefuzz):
    fault = ["--inject", "unary-counts-whole-tiles"]
    add(tilefuzz, *fault, "--where", "op == exp", "--cases", 100)
    assert summary("first")["findings"][0]["op"] == "relu"
    tilefuzz("replay", "first", *fault, *KNOWN)


def test_a_run_fails_when_an_entry_covers_calls_that_once_passed(tilefuzz):
    flags = [*target("if x.ndim == 3: y = y[None]"), *SMALL]
    [entry] = add(tilefuzz, *flags)
    widened = {"format": 1, "issues": [entry | {"condition": "op == relu"}]}
    Path("known.json").write_text(json.dumps(widened))
    tilefuzz("run", *flags, *KNOWN, "--seed", 2)
    target("y = y[None]")
    said = tilefuzz("run", *flags, *KNOWN, "--seed", 2, "--out", "r", status=1).stdout
    assert "it passed when that was written" in said
    assert "it passed when that was written" in Path("r/junit.xml").read_text()
    Path("passed.json").write_text(json.dumps(entry["passed"][0]))
    tilefuzz("replay", "passed.json", *flags[:4], *KNOWN, status=1)


def test_a_run_says_that_entries_are_for_another_release(tilefuzz):
    add(tilefuzz, *target(WRONG, attribute="version = '1'"), *SMALL, "--no-shrink")
    flags = [*target(WRONG, attribute="version = '2'"), *SMALL, "--no-shrink"]
    assert 'for version 1, and this is "2"' in tilefuzz("run", *flags, *KNOWN, status=1).stdout
