"""Ten kinds of described op: right kernels pass, and a bug in each is found and shrunk."""

import json
from pathlib import Path

import pytest

# The shapes of the smallest case that shows each bug.
SMALLEST = {
    "elu": [[33]],
    "hypot": [[], [33, 1]],
    "topk": [[33]],
    "cumsum": [[33]],
    "gather": [[2], [32]],
    "logsumexp": [[1, 1]],
    "stack": [[1, 1]] * 3,
    "accumulate": [[33, 1], []],
    "attention": [[1, 1, 3, 1]] * 3 + [[1, 1, 3, 3]],
    "bmm": [[1, 33], [33, 1]],
}


def test_right_kernels_pass_and_every_op_is_judged(fuzz, kernels):
    summary, found = fuzz(*kernels, cases=1500, status=0)
    assert found == []
    assert summary["outcomes"]["error"] == 0
    assert summary["outcomes"]["refused"] > 0
    assert set(summary["values_by_op"]) == set(SMALLEST)


@pytest.mark.parametrize("op", SMALLEST)
def test_a_bug_is_found_and_shrunk(fuzz, tilefuzz, kernels, monkeypatch, op):
    monkeypatch.setenv("PLANTED_BUG", op)
    _, found = fuzz(*kernels, "--op", op, "--no-explain", status=1)
    [case] = [each for each in found if each["found"]["property"] == "values"]
    [step] = case["steps"]
    assert [case["tensors"][name]["shape"] for name in step["inputs"]] == SMALLEST[op]
    assert (case["format"], case["descriptions"]["ops"][0]["name"]) == (2, op)

    Path("case.json").write_text(json.dumps(case))
    tilefuzz("replay", "case.json", *kernels, status=1)
    monkeypatch.delenv("PLANTED_BUG")
    tilefuzz("replay", "case.json", *kernels)


def test_a_failure_names_the_output(fuzz, kernels, monkeypatch):
    monkeypatch.setenv("PLANTED_BUG", "topk")
    _, [case] = fuzz(*kernels, "--op", "topk", "--no-explain", cases=40, status=1)
    assert case["found"]["message"].startswith("in output 1 (indices): ")
    assert len(case["steps"][0]["outputs"]) == 2


@pytest.mark.parametrize(
    ("op", "clause"), [("bmm", "args.program_config.block_k == 2"), ("cumsum", "size.n > 32")]
)
def test_a_rule_speaks_of_sizes_and_config_fields(fuzz, kernels, monkeypatch, op, clause):
    monkeypatch.setenv("PLANTED_BUG", op)
    _, found = fuzz(*kernels, "--op", op, "--where", "valid", cases=60, status=1)
    assert [case["found"]["rule"] for case in found] == [f"op == {op} && {clause}"]


def test_where_and_around_reach_sizes_and_fields(tilefuzz, kernels):
    def generate(*flags):
        lines = tilefuzz("generate", *kernels, "--cases", 30, *flags).stdout.splitlines()
        return [json.loads(line) for line in lines]

    where = "size.k == 200 && args.program_config.block_k == 7"
    cases = generate("--op", "bmm", "--where", where)
    for case in cases:
        assert case["tensors"][case["steps"][0]["inputs"][0]]["shape"][-1] == 200
        assert case["steps"][0]["args"]["program_config"]["block_k"] == 7

    Path("near.json").write_text(json.dumps(cases[0]))
    inner_sizes = set()
    for case in generate("--around", "near.json"):
        a, b = (case["tensors"][name]["shape"] for name in case["steps"][0]["inputs"])
        assert a[-1] == b[-2]
        assert -(-a[-1] // 32) % case["steps"][0]["args"]["program_config"]["block_k"] == 0
        inner_sizes.add(a[-1])
    assert len(inner_sizes) > 1
