"""The shipped ops where there is no TTNN and no torch: choosing them, and replacing them."""

import json
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
OWN_TOPK = """
@tf.op("x: [n] -> y: [1]", error=tf.Exact())
def topk(x):
    return x.max(keepdims=True)
class Kernels(tf.Target):
    ops = {"topk", "matmul"}
    def call(self, step, inputs):
        return (np.matmul if step["op"] == "matmul" else topk)(*inputs, **step["args"])
"""


def drawn(tilefuzz, *flags, cases=300):
    lines = tilefuzz("generate", "--cases", cases, *flags).stdout.splitlines()
    return [step for line in lines for step in json.loads(line)["steps"]]


@pytest.mark.parametrize(
    ("word", "ops"),
    [
        ("pool", {"max_pool2d", "avg_pool2d", "global_avg_pool2d", "upsample"}),
        ("*_norm", {"layer_norm", "rms_norm", "batch_norm"}),
        ("matmul", {"matmul"}),
        ("split", {"split"}),
    ],
)
def test_op_takes_a_family_or_a_pattern(tilefuzz, word, ops):
    assert {step["op"] for step in drawn(tilefuzz, "--op", word)} == ops
    Path("sweep.json").write_text(json.dumps({"format": 2, "ops": word, "cases": 300}))
    tilefuzz("run", "sweep.json")


@pytest.mark.parametrize(
    ("word", "complaint"),
    [("backward", "model has no op named backward"), ("*_bww", "is not one of the ops")],
)
def test_a_word_that_selects_nothing_is_refused(tilefuzz, word, complaint):
    assert complaint in tilefuzz("run", "--op", word, status=2).stderr


def test_the_model_gets_only_its_own_config(tilefuzz):
    steps = drawn(tilefuzz, "--op", "matmul,relu")
    configs = [x for step in steps for x in step.get("args", {}).values() if isinstance(x, dict)]
    assert {config["type"] for config in configs} == {"MatmulMultiCoreReuseProgramConfig"}


def test_a_run_counts_the_valid_accepted_and_judged_calls_of_each_op(tilefuzz, fuzz):
    summary, _ = fuzz("--op", "topk,gather", "--where", "valid && !uses_l1", cases=50, status=0)
    assert summary["calls_by_op"].keys() == {"topk", "gather"}
    assert sum(calls["accepted"] for calls in summary["calls_by_op"].values()) == 50
    tilefuzz("run", "--op", "topk", "--where", "!valid", "--cases", 20, "--out", "invalid")
    assert json.loads(Path("invalid/summary.json").read_text())["calls_by_op"] == {
        "topk": {"valid": 0, "accepted": 0, "judged": 0}
    }


def test_an_op_file_takes_the_place_of_a_shipped_op(tilefuzz, fuzz, write, python):
    flags = ["--target", write("target.py", OWN_TOPK), *python]
    summary, _ = fuzz(*flags, "--where", "valid", status=0)
    assert summary["calls_by_op"]["topk"]["judged"] > 0
    Path("case.json").write_text(tilefuzz("generate", *flags, "--op", "topk", "--cases", 1).stdout)
    assert "b = topk(a)" in tilefuzz("show", "case.json").stdout
    assert "another op named topk" in tilefuzz("replay", "case.json", status=3).stdout


def test_a_target_is_called_without_the_configs_that_it_does_not_know(tilefuzz, write, python):
    case = ROOT / "corpus/cases/faults/matmul-one-block-per-core.json"
    assert "program_config" in case.read_text()
    tilefuzz("replay", case, "--target", write("target.py", OWN_TOPK), *python)


@pytest.mark.parametrize(("value", "status"), [(1, 1), (88, 0)])
def test_only_values_inside_the_described_data_are_judged(tilefuzz, write, python, value, status):
    text = """
    tf.unary("mine", lambda x: 2 * x, data=(-2, 2))
    class Kernels(tf.Target):
        ops = {"mine"}
        def call(self, step, inputs):
            return inputs[0] * [2, 3]
    """
    x = {"shape": [2], "data": {"kind": "values", "values": [1, value]}}
    step = {"op": "mine", "inputs": ["x"], "output": "y"}
    Path("case.json").write_text(json.dumps({"format": 2, "tensors": {"x": x}, "steps": [step]}))
    tilefuzz("replay", "case.json", "--target", write("target.py", text), *python, status=status)


def test_a_call_outside_a_description_may_have_more_outputs(fuzz, write, python):
    text = """
    @tf.op("x: [n] -> a: [k], b: [n - k]", n=tf.Size(2), k=tf.Int("(n + 1) / 2", "n - 1"))
    def halves(x, k):
        return tuple(x[start : start + k] for start in range(0, len(x), k))
    class Kernels(tf.Target):
        ops = {"halves"}
        def call(self, step, inputs):
            return halves(*inputs, **step["args"])
    """
    summary, _ = fuzz("--target", write("target.py", text), *python, cases=400, status=0)
    assert summary["outcomes"]["pass"] > summary["calls_by_op"]["halves"]["valid"] / 4


@pytest.mark.parametrize("argument", ["stride", "kernel", "layout", "shard_layout"])
def test_an_argument_may_have_the_name_of_a_built_in_one(fuzz, write, python, argument):
    text = f"""
    tf.unary("mine", lambda x, {argument}: x, {argument}=tf.Int(1, 3))
    class Kernels(tf.Target):
        ops = {{"mine"}}
        def call(self, step, inputs):
            return inputs[0]
    """
    flags = ["--target", write("target.py", text), *python]
    fuzz(*flags, "--where", "!has(image_w) && !has(out.layout)", cases=20, status=0)
