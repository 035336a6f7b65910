"""One finding per cause: failures of one bug are grouped, and those of two are not."""

import json
import sys
from pathlib import Path

import pytest

KERNELS = ["--target", "kernels.py", "--python", sys.executable]
TARGET = """\
import numpy as np
import tilefuzz

OPS = {{"relu": lambda x: np.maximum(x, 0), "neg": np.negative, "abs": np.abs}}

class Kernels(tilefuzz.Target):
    ops = set(OPS)

    def upload(self, values, spec):
        w = values.shape[-1] if values.ndim else 1
        return values[..., ::-1].copy() if {upload_bug} else values

    def call(self, step, inputs):
        op, x = step["op"], inputs[0]
        w = x.shape[-1] if x.ndim else 1
        y = np.array(OPS[op](x))
        if y.size and ({call_bug}):
            y.flat[0] += 1e9 + 77  # Neither a block float's rounding nor wrapping hides it.
        return y
"""


@pytest.fixture
def findings(tilefuzz):
    def run(*flags, out="out"):
        done = tilefuzz("run", "--seed", 1, "--out", out, "--json", *flags, status=1)
        return json.loads(done.stdout)["findings"]

    return run


def on_model(faults, cases):
    return ["--inject", ",".join(faults), "--cases", cases, "--max-elements", 4096, "--no-explain"]


def on_python(upload_bug="False", call_bug="False"):
    Path("kernels.py").write_text(TARGET.format(upload_bug=upload_bug, call_bug=call_bug))
    return [*KERNELS, "--cases", 400, "--max-elements", 4096, "--jobs", 1]


def test_a_bug_in_a_shared_program_is_one_finding_with_one_root(findings, tilefuzz):
    flags = on_model(["unary-counts-whole-tiles"], 2000)
    [finding] = findings(*flags)
    assert finding["op"] == "relu"
    assert len(finding["members"]) > 3
    assert set(finding["ops"]) == {"relu"} | {member["op"] for member in finding["members"]}
    assert finding["count"] == sum(member["count"] for member in finding["members"])

    tilefuzz("run", *flags, "--seed", 2, "--out", "again", status=1)
    diff = json.loads(tilefuzz("diff", "out", "again", "--no-replay", "--json").stdout)
    assert (len(diff["still_failing"]), diff["not_seen"]) == (1, [])


def test_a_bug_in_sharding_is_one_finding(findings):
    [finding] = findings(*on_model(["surplus-shards-dropped"], 2000))
    assert len(finding["members"]) > 2
    assert len(finding["ops"]) > 5


def test_three_bugs_with_one_property_and_rule_stay_apart(findings, tilefuzz):
    faults = ["sum-skips-padding-mask", "matmul-skips-k-mask", "norm-assumes-zero-padding"]
    shown_by = {}
    for finding in findings(*on_model(faults, 600)):
        shown_by.setdefault(finding["op"], finding["path"])
    for fault, op in zip(faults, ["sum", "matmul", "layer_norm"], strict=True):
        tilefuzz("replay", f"out/{shown_by[op]}", "--inject", fault, status=1)


def test_a_failure_does_not_shrink_into_the_bug_of_a_program_that_it_never_ran(findings, tilefuzz):
    faults = ["embedding-uneven-chunks", "untilize-crops-every-block"]
    found = findings(
        "--inject", ",".join(faults), "--op", "embedding,to_layout", "--cases", 4000, "--no-explain"
    )
    paths = {finding["op"]: f"out/{finding['path']}" for finding in found}
    for fault, op in zip(faults, ["embedding", "to_layout"], strict=True):
        tilefuzz("replay", paths[op], "--inject", fault, status=1)


@pytest.mark.parametrize(
    ("fault", "op", "most_elements"),
    [
        ("softmax-never-streams", "softmax", 400),
        ("conv-always-height-shards", "conv2d", 12_000),
        ("reshard-steps-by-payload", "to_memory_config", 65),
        ("matmul-masks-last-tile-only", "matmul", 33),
        ("binary-merges-outer-dims", "add", 4),
        ("pool-ignores-ceil-mode", "max_pool2d", 1),
    ],
)
def test_every_seed_ends_on_one_small_root(tilefuzz, fault, op, most_elements):
    done = tilefuzz("score", "--inject", fault, "--seeds", 5, "--no-baselines", "--json")
    [score] = json.loads(done.stdout)["faults"]
    assert score["shrinks_alike"]
    trials = score["trials"]
    assert {trial["op"] for trial in trials} == {op}
    assert max(trial["elements"] for trial in trials) <= most_elements


def test_a_root_stays_among_the_ops_asked_for(findings):
    flags = on_model(["variance-divides-by-n"], 100)
    assert [finding["op"] for finding in findings(*flags, "--op", "std")] == ["std"]
    assert [finding["op"] for finding in findings(*flags, "--op", "std,var", out="both")] == ["var"]


def test_siblings_are_grouped_without_shrinking(findings):
    [finding] = findings(*on_model(["variance-divides-by-n"], 600), "--no-shrink")
    assert sorted(finding["ops"]) == ["std", "var"]


def test_merged_run_shards_have_the_findings_of_an_unsplit_run(findings, tilefuzz):
    flags = on_model(["typecast-one-tile-size", "max-pads-with-zero"], 2000)
    for k in range(1, 5):
        findings(*flags, "--shard", f"{k}/4", out=f"shard{k}")
    shards = [f"shard{k}" for k in range(1, 5)]
    merged = tilefuzz("merge", *shards, "--out", "merged", "--json", status=1)
    assert json.loads(merged.stdout)["findings"] == findings(*flags)


@pytest.mark.parametrize(
    ("bug", "groups"),
    [
        ("op != 'abs'", [["neg"], ["relu"]]),
        ("(op == 'relu' and w > 32) or (op == 'neg' and w > 40)", [["neg"], ["relu"]]),
        ("op != 'abs' and w > 32", [["neg", "relu"]]),
    ],
)
def test_ops_of_a_python_target_share_a_finding_only_with_a_shared_rule(findings, bug, groups):
    found = findings(*on_python(call_bug=bug), "--no-explain")
    assert sorted(sorted(finding["ops"]) for finding in found) == groups


def test_a_bug_in_the_upload_of_a_python_target_is_one_finding(findings):
    [finding] = findings(*on_python(upload_bug="w > 32"), "--no-explain")
    assert finding["property"] == "round_trip"
    assert sorted(finding["ops"]) == ["abs", "neg", "relu"]


def test_two_bugs_with_one_signature_are_the_branches_of_one_rule(findings, tilefuzz):
    target = on_python(call_bug="op == 'relu' and (w > 64 or x.ndim == 5)")
    [finding] = findings(*target)
    shapes = []
    for branch in finding["explanation"]["branches"]:
        path = Path("out", branch["path"])
        tilefuzz("replay", path, *KERNELS, status=1)
        shapes += [tensor["shape"] for tensor in json.loads(path.read_text())["tensors"].values()]
    assert sorted(shapes) == [[1, 1, 1, 1, 1], [65]]
