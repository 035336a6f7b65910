"""Sweep files, and the gate that is shipped as one."""

import json
import re
from pathlib import Path

import jsonschema
import pytest

SWEEPS = Path(__file__).parents[3] / "sweeps"
SCHEMA = json.loads((SWEEPS / "sweep.schema.json").read_text())
RELU = {
    "format": 1,
    "tensors": {"x": {"shape": [3]}},
    "steps": [{"op": "relu", "inputs": ["x"], "output": "y"}],
}


def write(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps(content))
    return path


def run(tilefuzz, *words, status=0):
    return json.loads(tilefuzz("run", *words, "--json", status=status).stdout)


def test_suites_share_the_cases_by_weight_and_flags_override_the_file(tilefuzz):
    suites = [
        {"name": "light", "ops": ["relu"]},
        {"name": "heavy", "ops": "neg", "weight": 3, "where": "rank == 2"},
        {"name": "own", "cases": 7, "chip": "blackhole_p150"},
    ]
    sweep = write("s.json", {"format": 2, "seed": 9, "cases": 101, "suites": suites})
    summary = run(tilefuzz, sweep)
    assert (summary["seed"], [suite["cases"] for suite in summary["suites"]]) == (9, [25, 76, 7])
    cases = [json.loads(line) for line in tilefuzz("generate", sweep).stdout.splitlines()]
    assert {step["op"] for case in cases[25:101] for step in case["steps"]} == {"neg"}
    assert [case["chip"] for case in cases[100:102]] == ["wormhole_n150", "blackhole_p150"]

    summary = run(tilefuzz, sweep, "--cases", 10, "--seed", 4)
    assert (summary["seed"], [suite["cases"] for suite in summary["suites"]]) == (4, [2, 6, 2])
    assert tilefuzz("generate", sweep, "--op", "exp").stdout.count('"op":"neg"') == 0


def test_one_bug_in_two_suites_is_one_finding(tilefuzz):
    suites = [{"where": "rank < 3"}, {"where": "rank >= 3"}]
    sweep = {"format": 1, "ops": "var", "inject": "variance-divides-by-n", "suites": suites}
    summary = run(tilefuzz, write("s.json", sweep), "--cases", 100, "--no-explain", status=1)
    assert all(suite["outcomes"]["fail"] > 0 for suite in summary["suites"])
    assert [finding["count"] for finding in summary["findings"]] == [summary["outcomes"]["fail"]]


def test_a_target_that_does_not_start_does_not_stop_other_suites(tilefuzz):
    write("in/broken.py", "no target here")
    suites = [{"name": "mine", "target": "broken.py"}, {"name": "model"}]
    done = tilefuzz(
        "run", write("in/s.json", {"format": 1, "cases": 20, "suites": suites}), status=3
    )
    assert "mine: " in done.stderr
    assert "10 cases" in done.stdout


def test_a_saved_case_that_misses_its_expectation_fails_the_run(tilefuzz):
    write("in/cases/wrong shape.json", {**RELU, "expect": {"shape": [4]}})
    sweep = write("in/s.json", {"format": 1, "suites": [{"corpus": "cases"}]})
    summary = run(tilefuzz, sweep, status=1)
    assert summary["missed"] == [{"case": "wrong shape", "reason": "expected shape [4], got [3]"}]


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ({"suites": [{"wieght": 2}]}, 'suites[0].wieght: unknown key: .* Did you mean "weight"'),
        ({"suites": [{"weight": 0}]}, "suites[0].weight: 0 is"),
        ({"suites": []}, "suites: "),
        ({"time": "soon"}, 'time: "soon" is not a time'),
        ({"time": True}, 'time: "true" is not a time'),
        ({"seed": "today"}, "seed: .* random, date"),
        ({"format": 3}, "format: 3 is newer"),
    ],
)
def test_the_program_and_the_schema_refuse_a_bad_file(tilefuzz, sweep, message):
    sweep = {"format": 1, **sweep}
    stderr = tilefuzz("run", write("s.json", sweep), status=2).stderr
    assert re.search("s.json: " + message.replace("[", r"\["), stderr), stderr
    assert not jsonschema.Draft202012Validator(SCHEMA).is_valid(sweep)
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ({"ops": ["meen"]}, 'Did you mean "mean"'),
        ({"chip": "wormhole_n15"}, 's.json: chip: "wormhole_n15" is not'),
        ({"target": "modle", "suites": [{}, {}]}, 's.json: target: "modle" is not'),
        ({"suites": [{}, {"inject": "nil"}]}, 's.json: suites[1].inject: "nil" is not'),
        ({"corpus": "a.json", "around": "b.json"}, "s.json: around: a suite that replays"),
        ({"around": "b.json", "suites": [{"corpus": "a.json"}]}, "suites[0].corpus: a suite"),
        ({"suites": [{}, {"where": "w >"}]}, "suites[1].where: column"),
        ({"suites": [{"name": "a"}, {"name": "a"}]}, "the name of an earlier suite"),
        *[
            ({"suites": [{}, {key: "absent.json"}]}, f"suite-2: {key}: absent.json: No such file")
            for key in ["known", "corpus", "around", "chip"]
        ],
        ({"suites": [{}, {"target": "absent.py"}]}, "suite-2: target: absent.py: No such file"),
        (RELU, "this is a case"),
    ],
)
def test_a_mistake_in_any_suite_shows_before_the_first_runs(tilefuzz, sweep, message):
    assert message in tilefuzz("run", write("s.json", {"format": 1, **sweep}), status=2).stderr
    assert not Path("runs").exists()


def test_the_schema_has_every_setting(tilefuzz):
    tilefuzz("run", "--cases", 5, "--out", "run")
    saved = json.loads(Path("run/state.json").read_text())["suites"][0]["settings"]
    assert {*saved, "weight"} == set(SCHEMA["$defs"]["settings"]["properties"])


@pytest.mark.parametrize("name", ["gate.json", "nightly.json"])
def test_a_shipped_sweep_fits_the_schema_and_runs(tilefuzz, name):
    text = re.sub(r"^\s*//.*$", "", (SWEEPS / name).read_text(), flags=re.MULTILINE)
    jsonschema.validate(json.loads(text), SCHEMA)
    assert run(tilefuzz, SWEEPS / name, "--cases", 1000)["cases"] == 1000


def test_the_gate_fails_and_names_the_case_when_a_fault_is_injected(tilefuzz):
    flags = ["--inject", "argmax-keeps-rank-4", "--op", "argmax", "--cases", 200]
    done = tilefuzz("run", SWEEPS / "gate.json", *flags, "--no-explain", status=1)
    assert "Saved case argmax-keeps-rank-4 is not as expected: shape broke" in done.stdout
