"""Status 0 needs evidence: valid calls checked, few errors, the whole corpus, and this target."""

import json
from pathlib import Path

import pytest
from small_targets import WRONG, case, junit_errors, save, summary, target

GATE = Path(__file__).parents[3] / "sweeps/gate.json"
UNSUPPORTED = 'raise tilefuzz.Unsupported("no kernel compiler")'
SMALL = ["--cases", 60, "--max-elements", 256]


def inconclusive(tilefuzz, *words):
    """The reasons, which the terminal, JUnit and the summary must all give."""
    said = tilefuzz("run", *words, "--out", "r", status=3).stderr
    reasons = summary("r")["inconclusive"]
    assert all(reason in said and reason in junit_errors("r") for reason in reasons)
    return " ".join(reasons)


def test_rightly_refused_calls_do_not_make_a_run_of_errors_green(tilefuzz):
    flags = target(f"np.matmul(*inputs); {UNSUPPORTED}", ops=["matmul"])
    Path("t.py").write_text(Path("t.py").read_text().replace("y = OPS[op](x)", ""))
    assert "no case was checked" in inconclusive(tilefuzz, *flags, "--cases", 300)
    assert summary("r")["outcomes"]["refused"] > 0


def test_an_op_with_only_errors_is_not_green_without_a_known_issue(tilefuzz):
    flags = [*target(f"if op == 'neg': {UNSUPPORTED}", ops=["relu", "neg"]), *SMALL]
    assert "neg was never checked" in inconclusive(tilefuzz, *flags)
    entry = {"id": "no-neg", "condition": "op == neg", "outcome": "error", "message": "no kernel"}
    known = ["--known", save("known.json", {"format": 1, "issues": [entry]})]
    tilefuzz("run", *flags, *known)
    said = tilefuzz("run", *flags, *known, "--op", "neg,relu", status=3).stderr
    assert "neg was asked for, and had no valid call checked" in said
    save("known.json", {"format": 1, "issues": [entry | {"message": "another cause"}]})
    tilefuzz("run", *flags, *known, status=3)


def test_many_errors_are_not_green_and_a_few_are(tilefuzz):
    flags = [*target("if x.ndim: os.abort()"), *SMALL, "--properties", "values"]
    assert "ended in error, which is over 10%" in inconclusive(tilefuzz, *flags)
    tilefuzz("run", *target(f"if n == 9: {UNSUPPORTED}"), *SMALL)


def test_a_named_op_must_be_reached_and_others_are_listed(tilefuzz):
    flags = ["--cases", 1, "--where", "op == relu"]
    assert "neg was asked for, and was never" in inconclusive(tilefuzz, *flags, "--op", "relu,neg")
    assert "Never reached: abs, add," in tilefuzz("run", *flags, "--out", "all").stdout
    assert "relu" not in summary("all")["never_reached"]
    said = tilefuzz("replay", save("a.json", case()), "--op", "relu,neg", status=3).stderr
    assert "neg was asked for" in said


def test_invalid_calls_alone_are_enough_if_they_were_asked_for(tilefuzz):
    tilefuzz("run", "--cases", 30, "--op", "matmul", "--where", "!valid")
    tilefuzz("run", "--cases", 100, "--op", "matmul", "--properties", "refuses_invalid")


def test_a_wrong_shape_is_not_right_values(tilefuzz):
    flags = [*target("if x.ndim == 2: y = y[None]"), "--properties", "values"]
    tilefuzz("replay", save("c.jsonl", case(), case([2, 2])), *flags, status=1)


@pytest.mark.parametrize("method", ["upload", "call", "download"])
def test_a_false_out_of_memory_error_is_a_finding(tilefuzz, method):
    flags = target()
    with Path("t.py").open("a") as file:
        file.write(f"\n    def {method}(self, *_): raise MemoryError('cannot allocate')\n")
    assert "fits broke" in tilefuzz("replay", save("a.json", case()), *flags, status=1).stdout
    tilefuzz("run", *flags, *SMALL, "--no-shrink", status=1)


def test_a_replay_that_only_ran_out_of_memory_checked_nothing(tilefuzz):
    huge = case([1 << 20, 1 << 19], shapes_only=True)
    tilefuzz("replay", save("a.json", huge), status=3)
    tilefuzz("replay", save("a.json", huge | {"expect": {"outcome": "out_of_memory"}}))


def test_no_budget_cuts_a_corpus_short(tilefuzz):
    flags = ["--inject", "where-blends-by-mask", "--cases", 20, "--no-shrink", "--op", "where"]
    assert "where-blends-by-mask is not as" in tilefuzz("run", GATE, *flags, status=1).stdout
    save("c.jsonl", *[case()] * 5, case(expect={"shape": [2]}))
    tilefuzz(
        "run",
        save("s.json", {"format": 1, "suites": [{"corpus": "c.jsonl", "cases": 2}]}),
        status=1,
    )


@pytest.mark.parametrize(
    ("empty", "flags"), [({}, ["--cases", 1]), ({"corpus": "c.json", "where": "rank == 7"}, [])]
)
def test_a_suite_with_no_case_is_not_green(tilefuzz, empty, flags):
    suites = [{"corpus": save("c.json", case())}, {"name": "empty", **empty}]
    sweep = save("s.json", {"format": 1, "suites": suites})
    assert "empty: no case was checked" in inconclusive(tilefuzz, sweep, *flags)


def test_a_run_shard_may_get_none_of_a_small_corpus(tilefuzz):
    suites = [{"corpus": save("c.json", case())}, {"ops": "relu", "cases": 20}]
    tilefuzz("run", save("s.json", {"format": 1, "suites": suites}), "--shard", "2/2")


@pytest.mark.parametrize("cases", [50, 80], ids=["finished", "made longer"])
def test_a_run_does_not_resume_with_a_library_that_has_changed(tilefuzz, cases):
    flags = [*target("import lib; y = lib.relu(x)"), "--out", "r", "--resume"]
    Path("lib.py").write_text("def relu(x): return x.clip(min=0)")
    tilefuzz("run", *flags, "--cases", 50)
    assert "nothing new was run" in tilefuzz("run", *flags, "--cases", 50).stderr
    Path("lib.py").write_text("def relu(x): return x * 0 + 7")
    assert "target has changed" in tilefuzz("run", *flags, "--cases", cases, status=2).stderr


def test_resuming_a_finished_run_checks_the_targets_version(tilefuzz, monkeypatch):
    flags = [*target(attribute="version = os.environ['V']"), *SMALL, "--out", "r", "--resume"]
    monkeypatch.setenv("V", "1")
    tilefuzz("run", *flags)
    monkeypatch.setenv("V", "2")
    assert "began on t.py 1, and cannot go on with 2" in tilefuzz("run", *flags, status=2).stderr


def test_old_results_that_were_not_all_checked_again_are_not_green(tilefuzz):
    flags = [*target(), "--cases", 4200, "--max-elements", 4, "--out", "r", "--resume"]
    tilefuzz("run", *flags)
    assert "were not checked again" in tilefuzz("run", *flags, status=3).stderr
    assert "were not checked again" in junit_errors("r")
    tilefuzz("merge", "r", "--out", "merged")


def test_resume_with_no_run_and_no_settings_is_bad_usage(tilefuzz):
    tilefuzz("run", *target(WRONG)[:2], "--python", "absent", "--out", "r", "--resume", status=3)
    assert "holds no run" in tilefuzz("run", "--resume", "--out", "r", status=2).stderr
    assert not Path("r").exists()


def test_suites_draw_different_cases(tilefuzz):
    sweep = save("s.json", {"format": 1, "cases": 100, "suites": [{}, {}]})
    cases = [json.loads(line) for line in tilefuzz("generate", sweep).stdout.splitlines()]
    assert len({json.dumps([c["tensors"], c["steps"]]) for c in cases}) == 100


@pytest.mark.parametrize(
    ("setting", "cause"),
    [({"ops": "exp"}, "has no op named exp"), ({"chip": "blackhole_p150"}, "cannot run the cases")],
)
def test_a_suite_that_cannot_run_is_refused_before_any_does(tilefuzz, setting, cause):
    device = {"architecture": "wormhole", "grid": [8, 8], "dram_banks": 12}
    flags = target("open('called', 'w')", attribute=f"def describe_device(self): return {device}")
    sweep = save("s.json", {"format": 2, "cases": 20, "suites": [{}, {"name": "late", **setting}]})
    said = tilefuzz("run", sweep, *flags, status=2).stderr
    assert "late: " in said
    assert cause in said
    assert not Path("called").exists()
    assert not Path("runs").exists()
