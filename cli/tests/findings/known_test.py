"""Known issues, and the difference between two runs."""

import json
import subprocess
from pathlib import Path

TARGET = """
import numpy as np
import tilefuzz

class Kernels(tilefuzz.Target):
    ops = {{"relu", "neg", "abs", "exp"}}
    domain = {domain}

    def call(self, step, inputs):
        x, op = inputs[0], step["op"]
        {bug}
        y = {{"relu": lambda x: np.maximum(x, 0), "neg": np.negative, "abs": np.abs, "exp": np.exp}}
        return y[op](x)
"""
WIDE = 'if op == "neg" and x.ndim and x.shape[-1] > 40: return x[..., :40]'
DEEP = 'if op == "neg" and x.ndim == 4: return -x[..., :40][None]'


def target(*bugs, name="kernels.py", domain="{}"):
    Path(name).write_text(TARGET.format(bug="\n        ".join(bugs), domain=domain))
    return ["--target", name, "--properties", "shape,accepts_valid,terminates", "--jobs", 1]


def statuses(tilefuzz, *flags, status=0):
    summary = json.loads(tilefuzz("run", *flags, "--json", status=status).stdout)
    return [(finding["op"], finding["status"]) for finding in summary["findings"]]


def known(*issues):
    entries = [{"id": "wide", "property": "shape", **issue} for issue in issues]
    Path("known.json").write_text(json.dumps({"format": 1, "issues": entries}))
    return ["--known", "known.json", "--cases", 300, "--no-explain"]


def test_a_finding_goes_from_new_to_known_to_fixed(tilefuzz):
    flags = ["--op", "sum,relu", "--cases", 600]
    fault = ["--inject", "sum-skips-padding-mask"]
    assert statuses(tilefuzz, *flags, *fault, "--out", "first", status=1) == [("sum", "new")]
    [case] = Path("first/findings").iterdir()
    tilefuzz("known", "add", case, "--link", "https://example.com/1")
    flags += ["--known", "known.json"]
    assert statuses(tilefuzz, *flags, *fault) == [("sum", "known")]
    tilefuzz("replay", case, *fault, status=1)
    assert "known as" in tilefuzz("replay", case, *fault, "--known", "known.json").stdout
    assert statuses(tilefuzz, *flags) == [("sum", "fixed")]
    # The finding's case proves nothing when values are not checked.
    assert statuses(tilefuzz, *flags, "--properties", "shape") == []


def test_adding_keeps_what_the_file_held_and_adds_nothing_twice(tilefuzz):
    mine = '{"id": "mine", "condition": "op in [relu]", "property": "shape"} // [why]'
    Path("known.json").write_text(
        f'// Ours.\n{{"format": 1, "issues": [{mine}\n], "x_": [1]}} // ]'
    )
    flags = ["--op", "var", "--inject", "variance-divides-by-n", "--cases", 50, "--no-explain"]
    tilefuzz("run", *flags, "--out", "run", status=1)
    assert "Added 1 of 1" in tilefuzz("known", "add", "run").stdout
    assert "Added 0 of 1" in tilefuzz("known", "add", "run").stdout
    text = Path("known.json").read_text()
    assert text.startswith("// Ours.")
    assert mine in text
    assert text.endswith('"x_": [1]} // ]')
    tilefuzz("run", *flags, "--known", "known.json")
    assert "is not one of var-values" in tilefuzz("known", "add", "run", "other", status=2).stderr


def test_a_known_issue_does_not_hide_a_new_one_with_its_message(tilefuzz):
    flags = known({"condition": "op == neg && w > 40"})
    assert statuses(tilefuzz, *target(WIDE), *flags) == [("neg", "known")]
    both = statuses(tilefuzz, *target(WIDE, DEEP), *flags, "--out", "run", status=1)
    assert both == [("neg", "new"), ("neg", "known")]
    [shrunk] = Path("run/findings").glob("neg-*")
    assert [t["shape"] for t in json.loads(shrunk.read_text())["tensors"].values()] == [[1] * 4]


def test_an_entry_applies_only_to_its_target_version_and_message(tilefuzz):
    flags = ["--op", "var", "--inject", "variance-divides-by-n", "--no-shrink"]
    version = tilefuzz("--version").stdout.split()[1]
    entry = {"condition": "true", "property": ["shape", "values"]}
    fitting = {"target": "model", "version": version, "message": "3 elements are wrong"}
    tilefuzz("run", *flags, *known({**entry, **fitting}))
    for other in [{"target": "ttnn"}, {"version": version + "1"}, {"message": "no such words"}]:
        tilefuzz("run", *flags, *known({**entry, **other}), status=1)
    bad = tilefuzz("run", *known({"condition": "op == nge"}), status=2)
    assert "known.json: issues[0].condition: column 7" in bad.stderr


def test_a_misspelt_target_is_refused(tilefuzz):
    flags = known({"condition": "true", "target": ["ttnn", "ttnn_dry"]})
    message = tilefuzz("run", *flags, status=2).stderr
    assert 'known.json: issues[0].target[1]: "ttnn_dry" is not one of' in message
    assert 'Did you mean "ttnn-dry"?' in message


def test_an_entry_may_name_a_python_target_by_its_path(tilefuzz):
    flags = known({"condition": "op == neg", "target": "src/kernels.py"})
    assert statuses(tilefuzz, *target(WIDE), *flags) == [("neg", "known")]


def test_several_sources_add_up_and_a_flag_replaces_those_of_a_sweep(tilefuzz):
    Path("in").mkdir()
    for op in ["var", "argmax"]:
        entry = {"id": op, "condition": f"op == {op}", "property": ["shape", "values"]}
        Path(f"in/{op}.json").write_text(json.dumps({"format": 1, "issues": [entry]}))
    faults = ["variance-divides-by-n", "argmax-keeps-rank-4"]
    sweep = {"format": 1, "cases": 100, "ops": ["var", "argmax"], "inject": faults, "shrink": False}

    def new_ops(sources, *flags, status):
        Path("in/sweep.json").write_text(json.dumps({**sweep, "known": sources}))
        found = statuses(tilefuzz, "in/sweep.json", *flags, status=status)
        return {op for op, state in found if state == "new"}

    assert new_ops(["ttnn", "var.json", "argmax.json"], status=0) == set()
    assert new_ops("none", status=1) == {"var", "argmax"}
    assert new_ops("var.json", "--known", "none", status=1) == {"var", "argmax"}
    assert new_ops("var.json", "--known", "in/argmax.json", "--known", "ttnn", status=1) == {"var"}


def diff(tilefuzz, *words, status=0):
    changes = json.loads(tilefuzz("diff", *words, "--json", status=status).stdout)
    return {
        change: {entry["op"] for entry in changes[change]}
        for change in ["new", "fixed", "still_failing", "newly_refused", "not_seen"]
        if changes[change]
    }


def test_diff_replays_what_a_run_did_not_draw(tilefuzz):
    def run(name, ops, faults):
        flags = ["--op", ops, "--inject", faults, "--cases", 300, "--no-explain"]
        tilefuzz("run", *flags, "--out", name, status=1)

    shared = "variance-divides-by-n,pad-grows-padded-shape"
    run("a", "var,argmax", f"{shared},argmax-keeps-rank-4")
    run("b", "pad,max", f"{shared},max-pads-with-zero")
    assert diff(tilefuzz, "a", "b", status=1) == {
        "new": {"max"},
        "fixed": {"argmax"},
        "still_failing": {"var", "pad"},
    }
    assert diff(tilefuzz, "a", "b", "--no-replay", status=1) == {
        "new": {"max", "pad"},
        "not_seen": {"var", "argmax"},
    }
    assert diff(tilefuzz, "a", "a") == {"still_failing": {"var", "argmax"}}


def test_a_bug_that_is_now_refused_is_not_called_fixed(tilefuzz):
    flags = ["--op", "neg", "--cases", 500, "--no-explain"]
    tilefuzz("run", *target(DEEP), *flags, "--out", "a", status=1)
    refusal = 'if x.ndim > 3: raise ValueError("too many dims")'
    tilefuzz("run", *target(refusal, domain='{"neg": "rank < 4"}'), *flags, "--out", "b")
    assert diff(tilefuzz, "a", "b") == {"newly_refused": {"neg"}}
    assert "every call with op == neg && rank == 5" in tilefuzz("diff", "a", "b").stdout


def test_git_bisect_finds_the_commit_and_skips_one_that_does_not_start(binary, monkeypatch):
    def git(*words):
        who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        return subprocess.check_output(["git", *who, *words], text=True)

    git("init")
    for name, bug in enumerate(["pass", "pass", "does not parse (", "pass", WIDE, WIDE]):
        flags = target(bug, f"# {name}")
        git("add", "kernels.py")
        git("commit", "-m", f"commit {name}")
    step = {"op": "neg", "inputs": ["x"], "output": "y"}
    case = {"format": 1, "tensors": {"x": {"shape": [41]}}, "steps": [step]}
    Path("case.json").write_text(json.dumps(case))
    monkeypatch.setenv("TILEFUZZ", binary)
    git("bisect", "start", "HEAD", "HEAD~5")
    script = Path(__file__).parents[3] / "docs/examples/bisect.sh"
    git("bisect", "run", script, "true", "case.json", *map(str, flags))
    assert git("log", "-1", "--format=%s", "refs/bisect/bad") == "commit 4\n"
    assert git("log", "--no-walk", "--format=%s", "--glob=refs/bisect/skip-*") == "commit 2\n"
