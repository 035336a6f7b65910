"""A target's precision: TTNN's by name, overrides, and `measure`."""

import json
import sys
from pathlib import Path

import pytest

TARGET = """
import numpy as np
import tilefuzz

class Kernels(tilefuzz.Target):
    ops = {{"matmul", "tanh"}}
    precision = {precision}

    def call(self, step, inputs):
        y = getattr(np, step["op"])(*inputs)
        return np.where({spared}, y, {factor} * y)
"""


def target(precision='"ttnn"', factor=1, spared="False"):
    Path("kernels.py").write_text(TARGET.format(precision=precision, factor=factor, spared=spared))
    return ["--target", "kernels.py", "--python", sys.executable, "--jobs", 1]


def matmul(k):
    tensors = {"a": {"shape": [32, k]}, "b": {"shape": [k, 32]}}
    steps = [{"op": "matmul", "inputs": ["a", "b"], "output": "c"}]
    Path("case.json").write_text(json.dumps({"format": 1, "tensors": tensors, "steps": steps}))
    return "case.json"


@pytest.mark.parametrize("k", [32, 128, 1024, 16384])
def test_ttnns_precision_accepts_a_small_error_but_not_zeros(tilefuzz, k):
    tilefuzz("replay", matmul(k), *target(factor=1.005))
    assert "values broke" in tilefuzz("replay", matmul(k), *target(factor=0), status=1).stdout


def test_the_default_precision_rejects_a_small_error(tilefuzz):
    tilefuzz("replay", matmul(128), *target("tilefuzz.Precision()"))
    tilefuzz("replay", matmul(128), *target("tilefuzz.Precision()", factor=1.02), status=1)


def test_an_override_holds_for_the_calls_that_it_names(tilefuzz):
    row = {"ops": ["matmul"], "when": "sum_length > 100", "approximation": [0.1, 0]}
    flags = target(f"tilefuzz.Precision(overrides=[{row}])", factor=1.05)
    tilefuzz("replay", matmul(128), *flags)
    tilefuzz("replay", matmul(64), *flags, status=1)


def override(**row):
    return f"tilefuzz.Precision(overrides=[{row}])"


@pytest.mark.parametrize(
    ("precision", "cause", "status"),
    [
        ('"TTNN"', 'must be "ttnn" or a tilefuzz.Precision', 3),
        (override(ops=["tanh"], products=1), "products", 3),
        # As for a `domain` that names no op or cannot be parsed.
        (override(ops=["matmull"]), 'Did you mean "matmul"', 2),
        (override(ops=["tanh"], when="w >"), "overrides[0].when", 2),
    ],
)
def test_a_bad_precision_is_refused_with_its_cause(tilefuzz, precision, cause, status):
    assert cause in tilefuzz("replay", matmul(32), *target(precision), status=status).stderr


def test_long_sums_get_spiked_data_sooner_where_they_are_added_coarsely(tilefuzz):
    def spiked(precision, where="sum_length > 256 && sum_length <= 4096"):
        flags = ["--op", "matmul", "--where", where, "--cases", 100]
        cases = tilefuzz("generate", *flags, *target(precision)).stdout.splitlines()
        return sum('"spiked"' in case for case in cases)

    assert 75 < spiked('"ttnn"') < 100
    assert spiked("tilefuzz.Precision()") == 0
    assert 75 < spiked("tilefuzz.Precision()", "sum_length > 4096") < 100


def test_measure_gives_the_error_by_dtype_and_length(tilefuzz):
    flags = ["--op", "matmul", "--cases", 1, "--json"]
    flags += target(factor=1.001, spared="y == np.round(y)")  # Small whole sums must be exact.
    rows = json.loads(tilefuzz("measure", *flags).stdout)["rows"]
    floats = [row for row in rows if row["dtype"] == "float32"]
    assert [row["terms"] for row in floats] == [32, 256, 1024, 4096, 16384]
    assert [row["largest_error"] for row in floats] == pytest.approx([0.001] * 5, rel=0.05)
    assert all(0 < row["allowance_used"] < 1 for row in floats)


def test_measure_fails_where_an_error_is_over_its_allowance(tilefuzz):
    done = tilefuzz("measure", "--op", "tanh", "--json", *target(factor=0.9), status=1)
    row = json.loads(done.stdout)["rows"][0]
    assert row["allowance_used"] > 1
    assert row["outside"] > 0
    Path("worst.json").write_text(json.dumps(row["worst_case"]))
    tilefuzz("replay", "worst.json", *target(factor=0.9), status=1)
    tilefuzz("replay", "worst.json", *target())
