"""Described ops on torch and on real TTNN, and the tests that are exported for them."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from runs import PATIENCE_SECONDS, ROOT, fuzz, tilefuzz
from ttnn_runs import DRY, PYTHON, SIM, needs_ttnn, needs_ttsim

pytestmark = needs_ttnn

EXAMPLES = ROOT / "docs/examples/my_ops.py"
KERNELS = ["--target", ROOT / "cli/tests/ops/described_kernels.py", "--python", PYTHON]
TEN_OPS = "elu hypot topk cumsum gather logsumexp stack accumulate attention bmm"

PROGRAM_CONFIG = {
    "type": "MatmulMultiCoreReuseMultiCastProgramConfig",
    "compute_with_storage_grid_size": [2, 1],
    "transpose_mcast": False,
} | dict.fromkeys(
    ("in0_block_w", "per_core_M", "per_core_N", "out_subblock_h", "out_subblock_w"), 1
)
# The shapes of the inputs, and the rest of the step.
CALLS = {
    "cumsum": ([[1, 1, 32, 40]], {"args": {"dim": -1}, "preallocated": 1000, "output": "y"}),
    "topk": ([[1, 1, 32, 64]], {"args": {"k": 8, "dim": -1}, "outputs": ["y", "i"]}),
    "attention": ([[1, 2, 32, 32], [1, 1, 32, 32], [1, 1, 32, 32]], {"output": "y"}),
    "matmul": ([[32, 64], [64, 64]], {"args": {"program_config": PROGRAM_CONFIG}, "output": "y"}),
}


@pytest.fixture(autouse=True)
def no_bytecode(monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")


def case_of(folder, op, shapes, step):
    tensors = {f"x{index}": {"shape": shape} for index, shape in enumerate(shapes)}
    steps = [{"op": op, "inputs": list(tensors), **step}]
    path = folder / f"{op}.json"
    case = {"format": 2, "tensors": tensors, "steps": steps, "expect": {"outcome": "pass"}}
    path.write_text(json.dumps(case))
    return path


def in_ttnn_python(*words):
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "targets/python")}
    return subprocess.run(
        [PYTHON, *words], env=environment, capture_output=True, text=True, timeout=PATIENCE_SECONDS
    )


def test_the_manual_shows_the_examples_and_each_is_short():
    manual = (ROOT / "docs/your-op.md").read_text()
    _, *examples = EXAMPLES.read_text().split("\n\n\n")
    assert len(examples) == len(CALLS)
    for example in examples:
        assert example.strip() in manual
        assert len(example.splitlines()) <= 15


def test_the_examples_are_sound_and_pass_on_torch(tmp_path):
    process = tilefuzz("check-op", EXAMPLES, "--cases", 100)
    assert process.returncode == 0, process.stdout + process.stderr
    flags = ["--target", "torch", "--op-file", EXAMPLES, "--op", ",".join(CALLS)]
    process, summary = fuzz(tmp_path, *flags, cases=400)
    assert process.returncode == 0, process.stdout + process.stderr
    # `--op matmul` takes the forms of matmul too.
    forms = {f"matmul_transposing_{which}" for which in ("a", "b", "both")}
    forms |= {"matmul_with_activation", "matmul_dram_sharded"}
    assert set(summary["values_by_op"]) == set(CALLS) | forms


@pytest.mark.parametrize("target", [DRY, pytest.param(SIM, marks=needs_ttsim())])
def test_the_examples_run_on_ttnn(tmp_path, target):
    paths = [case_of(tmp_path, op, *call) for op, call in CALLS.items()]
    process = tilefuzz("replay", *paths, "--op-file", EXAMPLES, *target, "--json")
    assert process.returncode == 0, process.stdout + process.stderr
    for line in process.stdout.splitlines():
        assert ("values" in json.loads(line)["checked"]) == (target is SIM)


@needs_ttsim()
def test_their_exported_tests_pass_on_the_simulator(tmp_path):
    for op, call in CALLS.items():
        flags = ["--op-file", EXAMPLES, "--pytest", "-o", tmp_path / f"test_{op}.py"]
        assert tilefuzz("export", case_of(tmp_path, op, *call), *flags).returncode == 0
    process = in_ttnn_python(
        "-m", "tilefuzz.ttnn.run_tests", "--target", "ttnn-sim", *tmp_path.glob("*.py")
    )
    assert process.returncode == 0, process.stdout + process.stderr


def test_a_saved_case_names_only_ops_of_ttnn(tmp_path):
    def outcome(function):
        path = case_of(tmp_path, "mine", [[32, 32]], {"output": "y"})
        op = {"name": "mine", "signature": "x: [*s] -> y: [*s]", "error": {}}
        descriptions = {"ops": [op | {"ttnn": {"function": function}}]}
        path.write_text(json.dumps(json.loads(path.read_text()) | {"descriptions": descriptions}))
        result = json.loads(tilefuzz("replay", path, *DRY, "--json").stdout)
        return result["outcome"], result["message"]

    assert outcome("erf") == ("pass", "")
    assert outcome("get_memory_config")[0] == "error"
    assert "has no ttnn.erff" in outcome("erff")[1]


def test_a_binding_can_make_the_call_itself(tmp_path):
    ops = tmp_path / "ops.py"
    ops.write_text(
        "import ttnn, tilefuzz as tf\n"
        "def square(x, **options): return ttnn.multiply(x, x, **options)\n"
        "tf.unary('squared', lambda x: x * x, ttnn=tf.Binding(square))\n"
    )
    path = case_of(tmp_path, "squared", [[3, 33]], {"output": "y", "memory": {"buffer": "l1"}})
    process = tilefuzz("replay", path, "--op-file", ops, *DRY)
    assert process.returncode == 0, process.stdout + process.stderr
    test = tilefuzz("export", path, "--op-file", ops, "--pytest").stdout
    assert "return ttnn.multiply(x, x, **options)" in test
    assert re.search(r"y = squared_in_ttnn\(x0, memory_config=", test)


def test_the_exported_test_of_a_planted_bug_fails_only_with_it(tmp_path, monkeypatch):
    tests = []
    for op in TEN_OPS.split():
        monkeypatch.setenv("PLANTED_BUG", op)
        folder = tmp_path / op
        flags = ["--op", op, "--where", "valid", "--no-explain", "--jobs", 1]
        fuzz(folder, *KERNELS, *flags, cases=150)
        [finding] = (folder / "run/findings").iterdir()
        tests.append(tmp_path / f"{op}.py")
        process = tilefuzz("export", finding, *KERNELS, "--pytest", "-o", tests[-1])
        assert process.returncode == 0, process.stderr
    process = in_ttnn_python(Path(__file__).with_name("export_on_kernels.py"), *tests)
    assert process.returncode == 0, process.stderr
    assert process.stdout.splitlines() == [
        line for op in TEN_OPS.split() for line in (f"{op} False passes", f"{op} True fails")
    ]
