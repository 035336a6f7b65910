"""The table of calls that `run --around` gives, --vary, and `shrink` of a file of calls."""

import json
from pathlib import Path

import pytest

FAULT = ["--inject", "mean-divides-by-padded"]


def call(name, op, *shapes, **args):
    tensors = {f"x{i}": {"shape": shape} for i, shape in enumerate(shapes)}
    step = {"op": op, "inputs": list(tensors), "args": args, "output": "y"}
    return {"format": 1, "name": name, "source": f"<b>{name}", "tensors": tensors, "steps": [step]}


def save(*cases):
    Path("calls.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))


@pytest.fixture
def calls(tilefuzz):
    save(
        call("pool", "mean", [2, 64, 96], dim=[1]),
        call("dense", "matmul", [128, 96], [96, 32]),
        call("odd", "mean", [2, 33, 96], dim=[1]),
    )


def rows_of(folder):
    summary = json.loads(Path(folder, "summary.json").read_text())
    return {row["name"]: row for row in summary["calls"]}, summary


def test_a_row_says_what_is_safe_and_where_the_call_breaks(tilefuzz, calls):
    done = tilefuzz(
        "run", "--around", "calls.jsonl", *FAULT, "--no-explain", "--out", "r", status=1
    )
    rows, summary = rows_of("r")
    assert [row["today"]["outcome"] for row in rows.values()] == ["pass", "pass", "fail"]
    assert "Of 3 calls, 2 pass today" in done.stdout
    assert rows["pool"]["safe"]["dim 1"] == ["32", "128", "256"]
    assert rows["pool"]["safe"]["memory"] == ["l1", "height", "width", "block"]
    (broken,) = [x for x in rows["pool"]["breaks"] if x["outcome"] == "fail"]
    (finding,) = summary["findings"]
    assert (broken["change"], broken["finding"]) == ("dim 1", finding["id"])
    assert {"1", "65"} <= set(broken["values"])
    assert all(x["outcome"] != "fail" for x in rows["dense"]["breaks"])

    real = Path("r", finding["real_size_path"])
    assert json.loads(real.read_text())["tensors"]["x0"]["shape"] == [2, 33, 96]
    tilefuzz("replay", real, *FAULT, status=1)
    page = Path("r/report.html").read_text()
    assert "&lt;b&gt;pool" in page
    assert "<b>pool" not in page


def test_run_shards_merge_to_the_same_table(tilefuzz, calls):
    flags = ["run", "--around", "calls.jsonl", *FAULT, "--cases", 300, "--no-shrink"]
    tilefuzz(*flags, "--out", "whole", status=1)
    for k in (1, 2):
        tilefuzz(*flags, "--shard", f"{k}/2", "--out", k, status=1)
    tilefuzz("merge", 1, 2, "--out", "merged", status=1)
    assert rows_of("merged")[0] == rows_of("whole")[0]


def test_only_the_named_sizes_vary(tilefuzz, calls):
    flags = ["--around", "calls.jsonl", "--vary", "batch=2,seq=64"]
    cases = list(map(json.loads, tilefuzz("generate", *flags, "--cases", 300).stdout.splitlines()))
    shapes = {name: set() for name in ("pool", "dense", "odd")}
    for case in cases:
        shapes[case["call"]["of"]].add(tuple(case["tensors"]["x0"]["shape"]))
    assert {(8, 64, 96), (2, 65, 96)} <= shapes["pool"]
    assert {(64, 96), (130, 96)} <= shapes["dense"]
    assert {shape[-1] for each in shapes.values() for shape in each} == {96}
    assert {shape[1] for shape in shapes["odd"]} == {33}


@pytest.mark.parametrize(
    ("sizes", "message"),
    [("seq", "is not NAME=SIZE"), ("seq=7", "no call has a dim"), ("a=2,b=2", "both 2")],
)
def test_bad_sizes_are_refused(tilefuzz, calls, sizes, message):
    assert message in tilefuzz("run", "--around", "calls.jsonl", "--vary", sizes, status=2).stderr
    assert "needs --around" in tilefuzz("run", "--vary", sizes, status=2).stderr


def test_shrink_picks_the_case_that_fails(tilefuzz):
    fine = call("fine", "relu", [2, 64])
    save(fine, call("odd", "mean", [2, 33, 96], dim=[1]), fine)
    done = tilefuzz("shrink", "calls.jsonl", *FAULT, "--pytest")
    assert "odd fails" in done.stderr
    assert "def test_odd(device)" in done.stdout
    assert "def test_nearest_call_that_passes(device)" in done.stdout
    assert "None of the 3 cases" in tilefuzz("shrink", "calls.jsonl", status=1).stderr


def test_running_out_of_memory_is_shrunk_only_if_the_case_should_pass(tilefuzz):
    huge = call("huge", "relu", [64, 4096, 4096]) | {"shapes_only": True}
    huge["tensors"]["x0"]["memory"] = {"buffer": "l1"}
    save(huge)
    tilefuzz("shrink", "calls.jsonl", status=1)
    save(huge | {"expect": {"outcome": "pass"}})
    tilefuzz("shrink", "calls.jsonl", "-o", "small.json")
    assert json.loads(Path("small.json").read_text())["tensors"]["x0"]["shape"] != [64, 4096, 4096]
    tilefuzz("replay", "small.json", status=1)
