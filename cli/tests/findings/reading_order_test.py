"""Findings are ranked by harm, and titled by what happens."""

import json
import re
import sys
from pathlib import Path

import pytest

TARGET = """
import os, signal
import numpy as np
import tilefuzz

class Kernels(tilefuzz.Target):
    ops = {"relu", "neg", "abs", "exp", "matmul"}

    def upload(self, values, spec):
        if values.shape == (7, 7, 7):
            raise tilefuzz.InternalError("no room for sevens")
        return values

    def call(self, step, inputs):
        x = inputs[0]
        if step["op"] == "abs":
            raise ValueError("Block height 32 is too small")
        if step["op"] in ("neg", "matmul"):
            os.kill(os.getpid(), signal.SIGFPE)
        return x + 100
"""


def case(op, *shapes):
    tensors = {f"x{i}": {"shape": shape} for i, shape in enumerate(shapes)}
    steps = [{"op": op, "inputs": list(tensors), "output": "y"}]
    return {"format": 1, "tensors": tensors, "steps": steps}


def findings_of(tilefuzz, *flags):
    return json.loads(tilefuzz("run", *flags, "--out", "r", "--json", status=1).stdout)["findings"]


def test_the_worst_comes_first_and_each_says_what_happens(tilefuzz):
    Path("kernels.py").write_text(TARGET)
    cases = [case("matmul", [2, 3], [4, 5]), case("abs", [1]), case("relu", [7, 7, 7])]
    cases += [case("neg", [2, 2]), case("exp", [90, 90])]
    Path("cases.jsonl").write_text("".join(json.dumps(x) + "\n" for x in cases))
    sweep = {"format": 1, "corpus": "cases.jsonl", "target": "kernels.py", "python": sys.executable}
    Path("sweep.json").write_text(json.dumps(sweep))
    found = findings_of(tilefuzz, "sweep.json", "--no-shrink")
    assert [(x["harm"], x["title"]) for x in found] == [
        ("wrong result", "exp computes wrong values"),
        ("crash or hang", "neg crashes on a valid call: SIGFPE"),
        ("valid call refused", "Uploading rejects a valid tensor: no room for sevens"),
        (
            "valid call refused",
            "abs rejects a valid call: ValueError: Block height 32 is too small",
        ),
        ("invalid or empty input", "matmul crashes on invalid input: SIGFPE"),
    ]
    page = Path("r/report.html").read_text()
    assert page.count("The call is invalid: ") == 1
    assert page.index('href="#finding-5"') < page.index('id="finding-1"')

    issue = tilefuzz("export", Path("r", found[2]["path"]), "--markdown").stdout
    assert issue.startswith("# [ops]: Uploading rejects a valid tensor")
    assert len(re.sub(r"```python.*?```", "", issue, flags=re.DOTALL).splitlines()) <= 55


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("split-falls-back-to-dram", "split ignores the memory config that it is asked for"),
        ("no-op-ignores-dtype", "to_memory_config ignores the dtype that it is asked for"),
        ("moreh-layer-norm-statistics-mostly-zero", "moreh_layer_norm computes wrong values"),
        (
            "avg-pool-to-narrow-shards-hangs",
            "avg_pool2d hangs on a valid call: the device hangs: every core waits",
        ),
    ],
)
def test_an_issue_is_titled_in_the_words_of_ttnn(tilefuzz, name, title):
    [path] = Path(__file__).parents[3].glob(f"corpus/*/ttnn/{name}.json")
    assert tilefuzz("export", path, "--markdown").stdout.startswith(f"# [ops]: {title}\n")


@pytest.mark.parametrize(
    ("op", "fault", "is_realistic"),
    [("conv2d", "conv-rows-from-padding", True), ("relu", "tilize-raises-rank", False)],
)
def test_a_real_network_s_call_is_given_if_one_fails(tilefuzz, op, fault, is_realistic):
    finding = findings_of(tilefuzz, "--op", op, "--inject", fault, "--cases", 300)[0]
    assert ("real_size_path" in finding) == is_realistic
    if is_realistic:
        path = Path("r", finding["real_size_path"])
        assert max(json.loads(path.read_text())["tensors"]["x0"]["shape"]) > 6
        tilefuzz("replay", path, "--inject", fault, status=1)
        tilefuzz("replay", path)
        assert (
            "a real network" in tilefuzz("export", Path("r", finding["path"]), "--markdown").stdout
        )
