"""`tilefuzz.trace`, and the table of calls that a run around them gives."""

import json

import pytest

from ttnn_runs import needs_ttnn
from user_programs import cases_of, in_python, ops_of, write

pytestmark = needs_ttnn

PROGRAM = """
import torch, tilefuzz
from torch import nn

model = nn.Sequential(nn.Linear(32, 64), nn.ReLU(), nn.BatchNorm1d(5), nn.ReLU())
x = torch.rand(2, 5, 32)
tilefuzz.trace(model, x, vary={"batch": (0, [1, 7])})
assert model[2].num_batches_tracked == 0
run = tilefuzz.run(around="calls.jsonl", target="ttnn-dry", op=["relu", "linear"], cases=30,
                   out="run", no_shrink=True)
print("passed:", run.passed, "calls:", len(run.summary["calls"]))

open("mine.jsonl", "w").write("mine")
try:
    tilefuzz.trace(model, x, out="mine.jsonl")
except FileExistsError as error:
    print(error)
tilefuzz.trace(model, x, out="plain.jsonl")
tilefuzz.trace(model, x, out="plain.jsonl")
"""


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    folder = tmp_path_factory.mktemp("traced")
    process = in_python(folder, write(folder / "model.py", PROGRAM, ""))
    assert process.returncode == 0, process.stdout
    return folder, process.stdout


def test_each_distinct_call_is_saved_at_each_size(traced):
    folder, output = traced
    relus = [case for case in cases_of(folder / "calls.jsonl") if ops_of(case) == ["relu"]]
    assert [next(iter(x["tensors"].values()))["shape"][0] for x in relus] == [2, 1, 7]
    assert relus[0]["source"] == "1 and 1 more: aten.relu.default"
    assert [x["call"].get("to") for x in relus] == [None, "1", "7"]
    assert all("of" not in case["call"] for case in cases_of(folder / "plain.jsonl"))
    assert "mine.jsonl holds something that `trace` did not write" in output
    assert (folder / "mine.jsonl").read_text() == "mine"


def test_the_table_has_a_row_for_each_call(traced):
    folder, output = traced
    assert "calls: 2" in output
    linear, relu = json.loads((folder / "run/summary.json").read_text())["calls"]
    assert linear["source"].startswith("0: aten.addmm")
    assert (relu["today"]["outcome"], relu["values_checked"]) == ("pass", False)
    assert relu["safe"]["batch"] == linear["safe"]["batch"] == ["1", "7"]
    assert not any(change.startswith("dim") for change in relu["safe"])
