"""Which chip a name, a saved file and a device stand for.

Release 0.1.0 saved format_1/run and format_1/known.json from format_1/sweep.json, when a
blackhole_p150 had 13x10 cores.
"""

import json
import shutil
import sys
from pathlib import Path

import pytest

SAVED = Path(__file__).parent / "format_1"
FAULT = ["--inject", "mean-divides-by-padded"]

TARGET = """
import numpy as np
import tilefuzz

class Relu(tilefuzz.Target):
    ops = {{"relu"}}

    def describe_device(self):
        return {{"architecture": "{}", "grid": {}, "dram_banks": {}}}

    def call(self, step, inputs):
        return np.maximum(inputs[0], 0)
"""


def on_device(architecture, grid, dram_banks):
    Path("target.py").write_text(TARGET.format(architecture, grid, dram_banks))
    return ["--target", "target.py", "--python", sys.executable, "--jobs", 1]


def lines_of(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def relu_on_core(x, y, **more):
    memory = {"buffer": "l1", "strategy": "height", "grid": [[x, y, x, y]], "shard_shape": [32, 32]}
    case = {
        "tensors": {"x": {"shape": [32, 32], "memory": memory}},
        "steps": [{"op": "relu", "inputs": ["x"], "output": "y"}],
    }
    Path("a.json").write_text(json.dumps(case | more))
    return "a.json"


@pytest.mark.parametrize(
    ("version", "chip", "core", "outcome"),
    [
        (1, "blackhole_p150", (12, 9), "pass"),
        (2, "blackhole_p150", (12, 9), "refused"),
        (2, "blackhole_p150", (10, 9), "pass"),
        (2, "blackhole_p150_13x10", (12, 9), "pass"),
        (1, "wormhole_n300", (7, 7), "refused"),
        (1, "wormhole_n300", (7, 6), "pass"),
        (2, "wormhole_n300", (7, 7), "pass"),
        (1, "wormhole_n150", (7, 7), "pass"),
    ],
)
def test_a_case_keeps_the_grid_of_its_format_also_when_saved_again(
    tilefuzz, version, chip, core, outcome
):
    path = relu_on_core(*core, format=version, chip=chip, expect={"outcome": outcome})
    tilefuzz("replay", path)
    tilefuzz("corpus", "add", path, "--corpus", "again")
    assert lines_of(tilefuzz("replay", "again", "--json"))[0]["outcome"] == outcome


def test_only_a_case_that_format_1_would_misread_is_format_2(tilefuzz):
    formats = {"wormhole_n150": 1, "blackhole_p150_13x10": 1, "blackhole_p150": 2}
    for chip, version in formats.items():
        [case] = lines_of(tilefuzz("generate", "--chip", chip, "--cases", 1))
        assert (case["chip"], case["format"]) == (chip, version)


def test_a_sweep_keeps_the_grid_of_its_format(tilefuzz):
    assert {case["chip"] for case in lines_of(tilefuzz("generate", SAVED / "sweep.json"))} == {
        "blackhole_p150_13x10"
    }
    Path("new.json").write_text('{"format": 2, "chip": "blackhole_p150", "cases": 1}')
    assert lines_of(tilefuzz("generate", "new.json"))[0]["chip"] == "blackhole_p150"


def test_a_run_of_format_1_opens_whole(tilefuzz):
    shutil.copytree(SAVED / "run", "old")
    assert "blackhole_p150_13x10" in tilefuzz("report", "old").stdout
    summary = json.loads(tilefuzz("merge", "old", "--out", "new", "--json", status=1).stdout)
    assert (summary["cases"], summary["outcomes"]["fail"]) == (4, 2)
    assert summary["values_by_op"] == {}
    [finding] = summary["findings"]
    [result] = lines_of(
        tilefuzz("replay", Path("new", finding["path"]), *FAULT, "--json", status=1)
    )
    assert result["property"] == "values"
    assert tilefuzz("report", "new").stdout == tilefuzz("report", "old").stdout.replace(
        "old/", "new/"
    )


def test_a_run_of_format_1_is_resumed_and_its_finding_keeps_its_id(tilefuzz):
    shutil.copytree(SAVED / "run", "old")
    flags = ["--out", "old", "--resume", "--cases", 8, "--json"]
    summary = json.loads(tilefuzz("run", SAVED / "sweep.json", *flags, status=1).stdout)
    assert summary["cases"] == 8
    [finding] = summary["findings"]
    assert (finding["id"], finding["first_case"]) == ("mean-values-4eba06", 1)


def test_known_issues_of_format_1_still_hold_and_are_found_fixed(tilefuzz):
    known = json.loads((SAVED / "known.json").read_text())
    known["issues"][0]["condition"] += " && chip == blackhole_p150 && valid"
    Path("known.json").write_text(json.dumps(known))
    flags = ["--known", "known.json", "--json"]
    failing = json.loads(tilefuzz("run", SAVED / "sweep.json", *flags).stdout)
    assert [finding["status"] for finding in failing["findings"]] == ["known"]
    fixed = json.loads(tilefuzz("run", "--op", "mean", "--cases", 4, *flags).stdout)
    assert [finding["status"] for finding in fixed["findings"]] == ["fixed"]


@pytest.mark.parametrize(
    ("device", "chip"),
    [
        (("wormhole", [8, 8], 12), "wormhole_n150"),
        (("wormhole", [8, 9], 12), "wormhole_n150_8x9"),
        (("blackhole", [11, 10], 8), "blackhole_p150"),
    ],
)
def test_cases_are_drawn_for_the_device(tilefuzz, device, chip):
    flags = [*on_device(*device), "--cases", 20]
    assert {case["chip"] for case in lines_of(tilefuzz("generate", *flags))} == {chip}
    summary = json.loads(tilefuzz("run", *flags, "--json", "--out", "run").stdout)
    assert summary["outcomes"]["error"] == 0
    assert (chip in Path("run/report.md").read_text()) == (chip != "wormhole_n150")


def test_a_case_for_another_chip_ends_in_error(tilefuzz):
    flags = on_device("blackhole", [11, 10], 8)
    path = relu_on_core(0, 0, format=1)
    said = tilefuzz("replay", path, *flags, status=3).stdout
    assert "the device has 11x10 cores and 8 DRAM banks, and wormhole_n150 has 8x8" in said
    tilefuzz("replay", path, *flags, "--chip", "blackhole_p150")
    said = tilefuzz("run", *flags, "--chip", "wormhole_n150", "--cases", 3, status=2).stderr
    assert "Give --chip blackhole_p150" in said
