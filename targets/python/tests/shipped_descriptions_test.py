"""The shipped descriptions, on torch and on real TTNN."""

import json
import os
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from runs import PATIENCE_SECONDS, ROOT, fuzz, tilefuzz
from ttnn_runs import DRY, PYTHON, SIM, needs_ttnn, needs_ttsim

pytestmark = needs_ttnn

BEYOND_MODEL = ROOT / "corpus/beyond_model/reports"


def in_ttnn_python(*words):
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "targets/python")}
    command = [PYTHON, "-B", *words]
    options = {"capture_output": True, "text": True, "timeout": PATIENCE_SECONDS}
    process = subprocess.run(command, env=environment, **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def lines_of(process):
    return [json.loads(line) for line in process.stdout.splitlines()]


def test_the_binary_holds_the_current_descriptions():
    saved = (ROOT / "ops/shipped/descriptions.jsonl").read_text()
    assert in_ttnn_python("-m", "tilefuzz.ops") == saved, "run ./dev format"


def test_every_description_is_sound():
    process = tilefuzz("check-op", "--op", "*", "--cases", 60)
    assert process.returncode == 0, process.stdout + process.stderr


def test_torch_passes_on_every_op(tmp_path):
    process, summary = fuzz(tmp_path, "--target", "torch", cases=3000)
    assert process.returncode == 0, process.stdout + process.stderr
    assert len(summary["calls_by_op"]) > 500
    assert min(calls["accepted"] for calls in summary["calls_by_op"].values()) > 0


def test_each_op_of_the_release_is_listed_or_left_out_with_a_reason():
    ops = json.loads(tilefuzz("list", "ops", *DRY, "--json").stdout)
    assert len({op.get("form_of", op["name"]) for op in ops}) >= 440
    left_out = tilefuzz("list", "ops", *DRY).stdout.partition("Not fuzzed on ttnn-dry")[2]
    assert "needs several devices: all_broadcast, all_gather" in left_out
    assert " topk" not in left_out


def test_each_op_has_its_turn_and_its_call_fits_ttnn(tmp_path):
    ops = {op["name"] for op in json.loads(tilefuzz("list", "ops", *DRY, "--json").stdout)}
    cases = lines_of(tilefuzz("generate", *DRY, "--cases", len(ops) * 4 // 3 + 1))
    only_on_blackhole = {"softcap", "situ_glu"}
    assert ops - {case["steps"][-1]["op"] for case in cases} <= only_on_blackhole

    path = tmp_path / "cases.jsonl"
    path.write_text("".join(json.dumps(case) + "\n" for case in cases if len(case["steps"]) == 1))
    results = lines_of(tilefuzz("replay", path, *DRY, "--json"))
    assert [each["message"] for each in results if "TTNN's signatures" in each["message"]] == []
    assert Counter(each["outcome"] for each in results)["pass"] > 0.75 * len(results)


def test_an_op_includes_its_forms():
    cases = lines_of(tilefuzz("generate", *DRY, "--op", "ge", "--cases", 30))
    assert {case["steps"][-1]["op"] for case in cases} == {"ge", "ge_scalar"}


@pytest.mark.parametrize("path", sorted(BEYOND_MODEL.glob("*.json")), ids=lambda path: path.stem)
def test_a_report_can_be_exported(path):
    process = tilefuzz("export", path, "--pytest")
    assert process.returncode == 0, process.stderr
    compile(process.stdout, path.name, "exec")


def test_the_reports_beyond_the_model_end_as_expected_on_the_mock_device():
    process = tilefuzz("replay", BEYOND_MODEL, *DRY)
    assert process.returncode == 0, process.stdout + process.stderr


def test_exported_tests_with_calls_of_their_own_run(tmp_path):
    ops = ["relu_bw", "polar", "zeros", "reshard", "conv1d_with_relu", "rotary_embedding_llama"]
    path = tmp_path / "cases.jsonl"
    flags = ["--op", ",".join(ops), "--where", "valid", "--max-elements", 4096]
    path.write_text(tilefuzz("generate", *DRY, *flags, "--cases", 80).stdout)
    results = lines_of(tilefuzz("replay", path, *DRY, "--json"))
    passing = {
        json.loads(line)["steps"][0]["op"]: line
        for line, result in zip(path.read_text().splitlines(), results, strict=True)
        if result["outcome"] == "pass"
    }
    for op in ops:
        path.write_text(passing[op])
        process = tilefuzz("export", path, "--pytest", "-o", tmp_path / f"test_{op}.py")
        assert process.returncode == 0, process.stderr
    in_ttnn_python("-m", "tilefuzz.ttnn.run_tests", *tmp_path.glob("test_*.py"))


@needs_ttsim()
def test_the_simulator_is_spared_what_fails_on_the_mock_device(tmp_path):
    where = "family == in_place && layout == row_major && dtype == bfloat16"
    flags = [*SIM, "--where", f"({where}) || chip.rows == 0", "--no-shrink", "--jobs", 1]
    _, summary = fuzz(tmp_path, *flags, cases=2)
    assert (summary["outcomes"]["fail"], summary["values_by_op"]) == (2, {})
    for finding in summary["findings"]:
        assert json.loads((tmp_path / "run" / finding["path"]).read_text())["shapes_only"]


def test_a_gpt2_block_imports_with_its_configs(tmp_path):
    in_ttnn_python(Path(__file__).with_name("gpt2_block.py"), tmp_path / "block.json")
    process = tilefuzz("import", tmp_path / "block.python_io.json", "--json")
    summary = json.loads(process.stderr)
    assert (summary["imported"], summary["left_out"], summary["changed"]) == (16, [], [])
    steps = {case["name"]: case["steps"][0] for case in lines_of(process)}
    up = steps["ttnn.linear-2"]
    assert (up["op"], up["args"]["activation"]) == ("linear_with_activation", "gelu")
    assert up["args"]["program_config"]["per_core_N"] == 12
    assert up["args"]["compute_kernel_config"]["math_fidelity"] == "HiFi2"
    assert steps["ttnn.linear-1"]["args"]["core_grid"] == {"type": "CoreGrid", "x": 8, "y": 4}
    assert steps["ttnn.layer_norm-1"]["op"] == "layer_norm_with_residual"

    (tmp_path / "block.jsonl").write_text(process.stdout)
    results = lines_of(tilefuzz("replay", tmp_path / "block.jsonl", *DRY, "--json"))
    assert [each["outcome"] for each in results] == ["pass"] * 16
