"""A rule that fresh cases did not confirm is shown nowhere."""

import json
from pathlib import Path

import pytest
from small_targets import WRONG, target

REPORTS = ("report.html", "report.md", "junit.xml", "summary.json")
RULE = "op == relu && rank == 3"
BY_HASH = f"if x.ndim == 3 and __import__('zlib').crc32(repr(x.shape).encode()) % 2: {WRONG}"


def run(tilefuzz, fault):
    flags = [*target(fault), "--cases", 200, "--max-elements", 512]
    tilefuzz("run", *flags, "--out", "first", status=1)


def all_that_is_shown(tilefuzz):
    """By where it is shown. Merging writes the reports anew from the saved state."""
    terminal = tilefuzz("merge", "first", "--out", "again", status=1).stdout
    tilefuzz("known", "add", "again")
    [case] = Path("again/findings").glob("*.json")
    shown = {name: Path("again", name).read_text() for name in REPORTS}
    return {
        name: text.replace("&amp;", "&")
        for name, text in {
            **shown,
            "terminal": terminal,
            "issue": tilefuzz("export", case, "--markdown").stdout,
            "known": Path("known.json").read_text(),
        }.items()
    }


def test_with_no_rule_the_reports_say_what_cures_the_case(tilefuzz):
    run(tilefuzz, BY_HASH)
    for name, text in all_that_is_shown(tilefuzz).items():
        assert "op == relu && rank" not in text.split('"never_reached"')[0], name
        assert name in ("known", "summary.json") or "cures the smallest case" in text, name


@pytest.mark.parametrize("approximate", [False, True])
def test_an_earlier_releases_rule_is_shown_only_if_it_was_exact(tilefuzz, approximate):
    def as_earlier_release(saved):
        if "cures" in saved:
            del saved["cures"]
            saved["approximate"] = approximate
        return saved

    run(tilefuzz, f"if x.ndim == 3: {WRONG}")
    state = Path("first/state.json")
    state.write_text(json.dumps(json.loads(state.read_text(), object_hook=as_earlier_release)))
    for name, text in all_that_is_shown(tilefuzz).items():
        assert (RULE in text) != approximate, name


@pytest.mark.parametrize(
    ("rule", "evidence", "is_shown"),
    [
        (RULE, "Of fresh cases, 99 of 99 inside it failed.", True),
        (
            RULE,
            "The rule is only approximate. Of fresh cases, 14 of 41 inside it failed.",
            False,
        ),
        (RULE + " && h > 1 && w > 1 && (h < 9 || w < 9)", "All failed.", False),
    ],
)
def test_an_export_leaves_out_a_saved_rule_that_is_long_or_wrong(
    tilefuzz, rule, evidence, is_shown
):
    case = {
        "format": 1,
        "tensors": {"x": {"shape": [2, 2, 2]}},
        "steps": [{"op": "relu", "inputs": ["x"], "output": "y"}],
        "found": {"property": "values", "rule": rule, "evidence": evidence},
    }
    Path("case.json").write_text(json.dumps(case))
    for form in ("--markdown", "--pytest"):
        assert (RULE in tilefuzz("export", "case.json", form).stdout) == is_shown
