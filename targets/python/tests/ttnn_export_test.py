"""Exported tests make the case's data and the adapter's calls, and judge as tilefuzz does."""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from runs import PATIENCE_SECONDS, tilefuzz
from ttnn_calls import CALLS, HOST, PLACEMENTS, X, case, rows, tensor
from ttnn_runs import CORPUS, PYTHON, SIM, needs_ttnn, needs_ttsim

pytestmark = needs_ttnn

HERE = Path(__file__).parent
DTYPES = ("bfloat16", "float32", "bfloat8_b", "bfloat4_b", "uint32", "int32", "uint16", "uint8")


def export(folder, cases):
    """Writes test_NNNN.json and test_NNNN.py for each case. Returns the paths of the former."""
    paths = [folder / f"test_{index:04}.json" for index in range(len(cases))]
    for path, each in zip(paths, cases, strict=True):
        path.write_text(json.dumps({**each, "name": path.stem}))
        process = tilefuzz("export", path, "--pytest", "-o", path.with_suffix(".py"))
        assert process.returncode == 0, process.stderr
    return paths


def in_ttnn_python(*words, **environment):
    return subprocess.run(
        [PYTHON, "-B", *words],
        env={**os.environ, "PYTHONPATH": f"{HERE.parent}:{HERE}", **environment},
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )


def run_tests(*words, **environment):
    return in_ttnn_python("-m", "tilefuzz.ttnn.run_tests", *words, **environment)


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


def run_on_dumps(folder, cases, *flags):
    """What the exported tests make of the device model's results."""
    tilefuzz("replay", *export(folder, cases), "--dump", folder, *flags)
    process = in_ttnn_python(HERE / "export_on_dumps.py", folder)
    assert process.returncode == 0, process.stderr
    return lines_of(process.stdout)


def test_every_kind_of_data_is_made_bit_for_bit(tmp_path):
    kinds = [
        {"kind": "uniform", "low": -300, "high": 70000.5, "seed": 2**53 - 1},
        {"kind": "uniform", "low": 0, "high": 9, "whole": True},
        {"kind": "uniform", "low": -1e-38, "high": 1e-37},
        {"kind": "constant", "value": -2.7},
        *({"kind": kind} for kind in ("normal", "index", "special")),
    ]
    cases = [
        case("concat", [tensor(n, 41, dtype=dtype, data=data) for data in kinds], {"dim": 0})
        for dtype in DTYPES
        for n in (1, 110)
    ]
    listed = {"kind": "values", "values": [-0.0, "nan", "inf", 0.1, 1e-40, 3]}
    cases += [case("abs", [tensor(2, 3, dtype=dtype, data=listed)]) for dtype in DTYPES]
    results = run_on_dumps(tmp_path, cases)
    assert [result["inputs"] for result in results] == [len(each["tensors"]) for each in cases]


def test_the_right_values_of_every_op_pass(tmp_path):
    ops = json.loads(tilefuzz("list", "ops", "--json").stdout)
    assert set(CALLS) == {op["name"] for op in ops if op["built_in"]}
    of_each_op = [case(op, *call[:3]) for op, call in CALLS.items()]
    drawn = tilefuzz("generate", "--seed", 1, "--cases", 300, "--max-elements", 2000).stdout
    results = run_on_dumps(tmp_path, of_each_op + lines_of(drawn))
    assert [result for result in results if "failed" in result] == []
    assert all(result["checks"] >= 1 for result in results[: len(CALLS)])


def test_the_tolerance_is_that_of_tilefuzz(tmp_path):
    # The profile allows 2^-7, the rounding to bfloat16 included.
    [path] = export(tmp_path, [case("exp", [tensor(1, data={"kind": "constant", "value": 2})])])
    rtol, atol = re.search(r"rtol=(.*), atol=(.*)\)", path.with_suffix(".py").read_text()).groups()
    assert 2**-7 <= float(rtol) + float(atol) / 7.389 < 1.01 * 2**-7


def test_ill_conditioned_rows_do_not_hide_an_error_in_the_others(tmp_path):
    x = tensor(400, 3, dtype="float32", data={"kind": "index"})
    [result] = run_on_dumps(tmp_path, [case("layer_norm", [x])])
    assert "failed" not in result
    dump = tmp_path / "test_0000/y.npy"
    np.save(dump, -np.load(dump))
    assert "not close" in in_ttnn_python(HERE / "export_on_dumps.py", tmp_path).stdout


def sharded_from(rule, strategy, grid, **fields):
    return {"buffer": "l1", "strategy": strategy, "grid": [grid], "shard_from": rule, **fields}


DERIVED_PLACEMENTS = [
    sharded_from("divide", "block", [0, 0, 1, 3], orientation="col_major"),
    sharded_from("divide", "height", [2, 2, 3, 2]),
    sharded_from("height_and_width", "block", [0, 0, 1, 1], orientation="col_major"),
    sharded_from("height_and_width", "nd", [0, 0, 1, 0]),
]
ND_AS_WIDTH = {"buffer": "l1", "strategy": "nd", "grid": [[0, 0, 0, 5]], "shard_shape": [8]}
PASSING = [
    *(case(op, *call[:3]) for op, call in CALLS.items()),
    *(
        case("to_memory_config", [tensor(2, 33, 65, layout=layout, memory=HOST)], {}, {"memory": m})
        for layout, m in PLACEMENTS
    ),
    *(
        case("to_memory_config", [tensor(64, 128, memory=m)], {}, {"memory": HOST})
        for m in DERIVED_PLACEMENTS
    ),
    case("to_memory_config", [tensor(64, 128)], {}, {"memory": DERIVED_PLACEMENTS[0]}),
    *(case("relu", [tensor(3, 5, dtype=dtype, padding=7)]) for dtype in ("bfloat16", "bfloat8_b")),
    case("add", [tensor(3, 5, dtype="int32")], {"scalar": 2}),
    case("add", [X], {"scalar": 2}),
    # TTNN gives these ND shards back as width shards.
    case("relu", [rows(1, 1, 30)], {}, {"memory": ND_AS_WIDTH}),
    case("sum", [X]),
    case("prod", [tensor(2, 3)], {"dim": [1, -2]}),
    case("relu", [tensor(2000, 2000)], shapes_only=True),
    case("matmul", [X, X]),  # Invalid, as is the next.
    case("relu", [rows(3, 5, dtype="bfloat8_b")]),
    {
        "format": 1,
        "tensors": {"x": X},
        "steps": [
            {"op": "exp", "inputs": ["x"], "output": "e"},
            {"op": "sum", "inputs": ["e"], "args": {"dim": 1}, "output": "y"},
        ],
    },
]


def test_passing_cases_pass_with_the_very_calls_of_the_adapter(tmp_path):
    logs = [tmp_path / name for name in ("adapter.log", "exported.log")]
    flags = ["--target", HERE / "ttnn_recorder.py", "--python", PYTHON, "--timeout", "2m"]
    environment = {**os.environ, "TTNN_CALL_LOG": logs[0]}
    replay = tilefuzz("replay", *export(tmp_path, PASSING), *flags, "--jobs", 1, env=environment)
    assert replay.returncode == 0, replay.stdout + replay.stderr
    process = run_tests(tmp_path, TTNN_CALL_LOG=logs[1], PYTEST_PLUGINS="ttnn_recorder")
    assert f"{len(PASSING)} passed" in process.stdout, process.stdout
    assert process.returncode == 0
    (start, *adapter), exported = (lines_of(log.read_text()) for log in logs)
    open_device = start[0]
    for index, (theirs, ours) in enumerate(zip(adapter, exported, strict=True)):
        assert ours == [open_device, *theirs], PASSING[index]


ON_DRY = {
    "embedding-loses-dims": "assert [1, 1, 1] == [1, 1, 1, 1]",
    "global-avg-pool-ignores-dtype": "DataType.FLOAT32",
    "matmul-replaces-shard-shape": "y.memory_config()",
    "unary-open-shards-take-dram-grid": "cores that the chip lacks",
    "nd-shards-internal-error": "bad optional access",
    "long-row-overflows-l1": "does not fit in L1",
    "block-shards-on-missing-cores-accepted": "DID NOT RAISE",
    "pad-empty-crashes": "died of SIGFPE",
}
ON_TTSIM = {
    "pad-float32-value-wrong": "not equal",
    "reciprocal-bfloat8-unaligned-gives-zero": "not close",
    "conv-reads-stale-memory": "not equal",
}


@pytest.mark.parametrize(
    ("reasons", "flags"),
    [
        pytest.param(ON_DRY, [], id="dry"),
        pytest.param(ON_TTSIM, SIM, marks=needs_ttsim(), id="sim"),
    ],
)
def test_findings_fail_for_their_reason(tmp_path, reasons, flags):
    cases = {path.stem: case for path, case in CORPUS.items()}
    paths = export(tmp_path, [cases[name] for name in reasons])
    process = run_tests(*flags, *(path.with_suffix(".py") for path in paths))
    outputs = re.findall(r".*?==> [^\n]*", process.stdout, re.DOTALL)
    for reason, output in zip(reasons.values(), outputs, strict=True):
        assert reason in output
        assert output.endswith(reason if "died" in reason else "failed")
    assert process.returncode == 1
