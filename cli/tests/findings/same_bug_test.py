"""Two failures are one bug only on evidence, and a bug is fixed only on evidence."""

import json
from pathlib import Path

import pytest
from small_targets import WRONG, save, summary, target

SMALL = ["--cases", 100, "--max-elements", 512]
FLAKY = f"if random.Random(count()).random() < 0.05: {WRONG}"
LATE = f"if n > 30: {WRONG}"
VERY_LATE = f"if n > 90: {WRONG}"


def changes(tilefuzz, *words, status=0):
    diff = json.loads(tilefuzz("diff", *words, "--json", status=status).stdout)
    return sorted(key for key in ("new", "fixed", "still_failing", "not_seen") for _ in diff[key])


@pytest.mark.parametrize("name", ["other.py", "t.py"], ids=["two files", "one file changed"])
@pytest.mark.parametrize("triage", [[], ["--no-shrink"]], ids=["triaged", "as drawn"])
def test_diff_tells_two_bugs_of_one_op_apart(tilefuzz, name, triage):
    tilefuzz("run", *target(f"if x.ndim == 1: {WRONG}"), *SMALL, *triage, "--out", "mon", status=1)
    later = target(f"if x.ndim == 3: {WRONG}", name=name)
    tilefuzz("run", *later, *SMALL, *triage, "--out", "tue", status=1)
    assert summary("mon")["findings"][0]["id"] != summary("tue")["findings"][0]["id"]
    assert changes(tilefuzz, "mon", "tue", status=1) == ["fixed", "new"]
    assert "new" in changes(tilefuzz, "mon", "tue", "--no-replay", status=1)
    said = tilefuzz("diff", "mon", "tue", status=1).stdout
    assert all(part in said for part in ("= relu(", "elements are wrong", "later target: pass"))


def test_diff_tells_two_injected_faults_apart(tilefuzz):
    for name, fault in {"a": "sum-skips-padding-mask", "b": "reduce-key-on-padded-shape"}.items():
        flags = ["--inject", fault, "--op", "sum", "--cases", 2000, "--max-elements", 2048]
        tilefuzz("run", *flags, "--no-explain", "--out", name, status=1)
    assert set(changes(tilefuzz, "a", "b", status=1)) == {"fixed", "new"}


@pytest.mark.parametrize("triage", [[], ["--no-shrink"]], ids=["triaged", "as drawn"])
def test_one_bug_that_two_seeds_meet_is_still_failing(tilefuzz, triage):
    for seed in (1, 2):
        flags = [*target(f"if x.ndim == 3: {WRONG}"), *SMALL, *triage, "--seed", seed]
        tilefuzz("run", *flags, "--out", seed, status=1)
    assert changes(tilefuzz, 1, 2) == ["still_failing"]


def test_two_bugs_that_two_suites_meet_are_two_findings(tilefuzz):
    sweep = {"format": 1, "suites": [{"where": "rank == 1"}, {"where": "h > 40 && rank == 3"}]}
    narrow, high = "x.ndim == 1 and 1 < x.size < 30", "x.ndim == 3 and x.shape[1] > 40"
    flags = target(f"if ({narrow}) or ({high}): {WRONG}")
    tilefuzz("run", save("s.json", sweep), *flags, *SMALL, "--no-explain", "--out", "r", status=1)
    assert len(summary("r")["findings"]) == 2


def test_triage_does_not_change_a_findings_id(tilefuzz):
    flags = [
        "--inject",
        "unary-counts-whole-tiles",
        "--op",
        "exp,relu",
        "--cases",
        200,
        "--out",
        "r",
    ]
    tilefuzz("run", *flags, "--no-shrink", status=1)
    first = min(summary("r")["findings"], key=lambda finding: finding["first_case"])
    tilefuzz("run", *flags[:-1], "triaged", "--no-explain", status=1)
    assert [finding["id"] for finding in summary("triaged")["findings"]] == [first["id"]]


@pytest.mark.parametrize(
    "varying",
    [
        "{uuid.uuid4().hex}",
        "{uuid.uuid4()}",
        "at {random.getrandbits(47) | 0xA << 44:x}",
        "buffer_{random.randrange(999)}",
        "/tmp/tmp{__import__('secrets').token_urlsafe(6)}/k.cpp",
    ],
)
def test_what_varies_in_a_message_does_not_split_a_bug(tilefuzz, varying):
    flags = [*target(f'raise RuntimeError(f"kernel {varying} failed to build")'), *SMALL]
    tilefuzz("run", *flags, "--out", "r", status=1)
    [finding] = summary("r")["findings"]
    assert finding["reproduces"] == "always"
    tilefuzz("known", "add", "r")
    tilefuzz("run", *flags, "--seed", 2, "--known", "known.json")


@pytest.mark.parametrize("line", [FLAKY, LATE, VERY_LATE], ids=["flaky", "late", "very late"])
def test_a_flaky_finding_is_not_fixed_by_one_pass(tilefuzz, line):
    flags = [*target(line), "--max-elements", 64, "--where", "!integer && !has(out.dtype)"]
    tilefuzz("run", *flags, "--cases", 300, "--out", "mon", status=1)
    tilefuzz("known", "add", "mon")

    def statuses(out):
        return [finding["status"] for finding in summary(out)["findings"]]

    # These few calls are spared, so that only the replay can tell.
    spared = f"if pathlib.Path('spared').exists() and n <= 3: return y\n        {line}"
    Path("spared").touch()
    few = [*target(spared), "--max-elements", 64, "--where", "!integer", "--cases", 1]
    tilefuzz("run", *few, "--known", "known.json", "--out", "tue")
    assert statuses("tue") == []
    assert changes(tilefuzz, "mon", "tue") == ["still_failing"]

    target()
    tilefuzz("run", *few, "--known", "known.json", "--out", "wed")
    assert statuses("wed") == ["fixed"]
    assert changes(tilefuzz, "mon", "wed") == ["fixed"]


@pytest.mark.parametrize(
    ("most_failures", "reproduces"), [(2, "flaky"), (99, "after_earlier_cases")]
)
@pytest.mark.parametrize("slow", [False, True])
def test_earlier_cases_must_bring_a_failure_back_each_time(
    tilefuzz, most_failures, reproduces, slow
):
    flags = target(f"if n == 5 and count() <= {most_failures}: {WRONG}", attribute=f"slow = {slow}")
    flags += ["--cases", 10, "--max-elements", 64, "--properties", "values", "--no-shrink"]
    tilefuzz("run", *flags, "--out", "r", status=1)
    assert [finding["reproduces"] for finding in summary("r")["findings"]] == [reproduces]


def test_a_case_that_was_not_checked_is_not_fixed(tilefuzz):
    flags = ["--cases", 60, "--max-elements", 64, "--no-explain"]
    tilefuzz("run", *target(f"if x.ndim == 1: {WRONG}"), *flags, "--out", "mon", status=1)
    skips = target("if x.ndim == 1: raise tilefuzz.Unsupported('skipped')")
    tilefuzz("run", *skips, *flags, "--out", "tue", status=3)
    for replay in ([], ["--no-replay"]):
        assert changes(tilefuzz, "mon", "tue", *replay, status=3) == ["not_seen"]
    tilefuzz("run", *target(), *flags, "--out", "wed")
    assert changes(tilefuzz, "mon", "wed", "--no-replay") == ["fixed"]
    assert "ended in error" in tilefuzz("diff", "wed", "tue", status=3).stderr
