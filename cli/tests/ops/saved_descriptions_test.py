"""Cases, runs, sweeps and baselines of described ops. Opening one runs no Python."""

import json
from pathlib import Path

import pytest

OPS = """
@tf.op("x: [*a, n] -> low: [*a], high: [*a]", error=tf.Exact())
def extremes(x):
    return x.min(-1), x.max(-1)
tf.config("extremes", "plan", "Plan", block=tf.Int(1, "rows"))
"""
TARGET = """
class Kernels(tf.Target):
    ops = {"extremes"}
    def call(self, step, inputs):
        x = inputs[0]
        return x.min(-1), x[..., :32].max(-1)
"""


@pytest.fixture
def flags(write, python):
    return ["--op-file", write("ops.py", OPS), "--target", write("target.py", TARGET), *python]


@pytest.fixture
def finding(fuzz, flags):
    fuzz(*flags, "--no-explain", cases=60, status=1)
    [path] = Path("run/findings").iterdir()
    return path


def test_they_open_with_no_python(tilefuzz, finding, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("HOME", "/nonexistent")
    Path("ops.py").unlink()
    assert "b, c = extremes(a)" in tilefuzz("show", finding).stdout
    assert "extremes-values-" in tilefuzz("report", "run").stdout
    tilefuzz("corpus", "add", finding, "--corpus", "corpus")
    tilefuzz("known", "add", "run")
    tilefuzz("diff", "run", "run", "--no-replay")


def test_values_need_the_op_file(tilefuzz, finding, flags):
    assert "with --op-file" in tilefuzz("replay", finding, *flags[2:], status=2).stderr
    assert "give --op-file ops.py" in tilefuzz("export", finding, "--pytest", status=2).stderr
    test = tilefuzz("export", finding, "--pytest", *flags[:2], *flags[4:]).stdout
    assert "b, c = ttnn.extremes(a)" in test
    assert "return (x.min(-1), x.max(-1))" in test


def test_a_changed_description_is_used_with_a_warning(tilefuzz, write, finding, flags):
    assert "warning" not in tilefuzz("replay", finding, *flags, status=1).stderr
    write("ops.py", OPS.replace("tf.Exact()", "tf.Unchecked()"))
    assert "extremes was saved with another" in tilefuzz("replay", finding, *flags).stderr


def test_known_issues_and_baselines_hold_them(tilefuzz, write, finding, flags):
    tilefuzz("known", "add", "run")
    tilefuzz("replay", finding, *flags, "--known", "known.json")
    tilefuzz("baseline", *flags, "--cases", 40, "-o", "baseline.jsonl")
    tilefuzz("replay", "baseline.jsonl", *flags)
    write("target.py", TARGET.replace("x.min(-1)", "x.min(-1) + 1"))
    tilefuzz("replay", "baseline.jsonl", *flags, status=1)


def test_a_sweep_names_its_op_files_and_resumes(tilefuzz, flags, python):
    sweep = {"op_files": "ops.py", "target": "target.py", "python": python[1], "ops": ["extremes"]}
    sweep |= {"format": 2, "where": "size.n <= 32 && args.plan.block > 1", "cases": 10}
    Path("sweep.json").write_text(json.dumps(sweep))
    tilefuzz("run", "sweep.json", "--out", "run")
    tilefuzz("run", "sweep.json", "--out", "run", "--resume", "--cases", 20)
    assert json.loads(Path("run/summary.json").read_text())["outcomes"]["pass"] == 20
    Path("ops.py").write_text(Path("ops.py").read_text() + "# Changed.\n")
    refused = tilefuzz("run", "sweep.json", "--out", "run", "--resume", "--cases", 30, status=2)
    assert "`op_files` have changed" in refused.stderr


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"outputs": ["y"]}, "outputs: "),
        ({"outputs": ["y", "y"]}, '"y" is already defined'),
        ({"outputs": None, "output": "y"}, 'list them under "outputs"'),
        ({"preallocated": 1}, "takes no preallocated output"),
        ({"args": {"plan": {"block": 1}}}, "args.plan.type: is missing"),
        ({"args": {"plan": {"type": "Plan", "blok": 1}}}, 'Did you mean "block"'),
    ],
)
def test_a_bad_step_is_refused(tilefuzz, flags, change, complaint):
    step = {"op": "extremes", "inputs": ["x"], "outputs": ["y", "z"]} | change
    case = {"format": 2, "tensors": {"x": {"shape": [2]}}, "steps": [step]}
    Path("case.json").write_text(json.dumps(case))
    assert complaint in tilefuzz("show", "case.json", *flags[:2], *flags[4:], status=2).stderr


def test_a_saved_description_adds_only_names_to_a_test(tilefuzz, finding):
    case = json.loads(finding.read_text())
    case["descriptions"]["ops"][0]["ttnn"] = {"function": "neg(__import__('os'))"}
    Path("case.json").write_text(json.dumps(case))
    assert "is not a name" in tilefuzz("export", "case.json", "--pytest", status=2).stderr


def test_a_target_lists_its_own_ops(tilefuzz, flags):
    assert [op["name"] for op in json.loads(tilefuzz("list", "ops", *flags, "--json").stdout)] == [
        "extremes"
    ]
