"""`tilefuzz record`, on TTNN's mock device."""

import json
import sys

import pytest

from runs import tilefuzz
from ttnn_runs import DRY, PYTHON, needs_ttnn
from user_programs import cases_of, ops_of, write

OPEN = "device = ttnn.open_device(device_id=0, l1_small_size=32768)\n"


def record(folder, code, *flags):
    program = write(folder / "model.py", OPEN + code)
    out = folder / "calls.jsonl"
    return tilefuzz("record", "-o", out, "--target", "ttnn-dry", *flags, "--", PYTHON, program), out


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    code = """
x = upload(device, torch.linspace(-3, 5, 64 * 96).reshape(64, 96))
w = upload(device, torch.full([96, 32], 0.5))
small = upload(device, torch.arange(32.0).reshape(1, 32))
lofi = ttnn.WormholeComputeKernelConfig(math_fidelity=ttnn.MathFidelity.LoFi)
y = ttnn.matmul(ttnn.relu(x), w, compute_kernel_config=lofi, core_grid=ttnn.CoreGrid(x=2, y=2))
z = ttnn.subtract(input_tensor_b=y, input_tensor_a=small)
ttnn.layer_norm(z, bias=ttnn.neg(small), weight=small)
z[:32]
ttnn.relu(x)
ttnn.concat([upload(device, torch.zeros(32, 0), layout=ttnn.ROW_MAJOR_LAYOUT)] * 2, dim=0)
print("after the crash")
"""
    return record(tmp_path_factory.mktemp("recorded"), code)


@needs_ttnn
def test_the_call_that_kills_the_program_is_the_last_case(recorded):
    process, out = recorded
    assert process.returncode == 128 + 8, process.stderr
    assert "died of SIGFPE" in process.stderr
    assert "after the crash" not in process.stdout
    assert ops_of(cases_of(out)[-1]) == ["concat"]
    shrunk = tilefuzz("shrink", out, *DRY)
    assert shrunk.returncode == 0, shrunk.stderr
    assert "SIGFPE" in json.loads(shrunk.stdout)["found"]["message"]


@needs_ttnn
def test_a_call_keeps_its_chain_configs_and_data(recorded):
    cases = {ops_of(case)[-1]: case for case in cases_of(recorded[1])}
    assert {"relu", "matmul", "subtract", "neg", "layer_norm", "slice", "concat"} <= set(cases)
    case = cases["subtract"]
    assert ops_of(case) == ["relu", "matmul", "subtract"]
    assert case["source"].startswith("model.py:14: ttnn.subtract")
    relu, matmul, subtract = case["steps"]
    assert matmul["args"]["compute_kernel_config"]["math_fidelity"] == "LoFi"
    assert matmul["args"]["core_grid"]["x"] == 2
    assert (matmul["inputs"][0], subtract["inputs"][1]) == (relu["output"], matmul["output"])
    data = {name: tensor["data"] for name, tensor in case["tensors"].items()}
    assert (data[relu["inputs"][0]]["low"], data[relu["inputs"][0]]["high"]) == (-3, 5)
    assert data[matmul["inputs"][1]] == {"kind": "constant", "value": 0.5}
    assert data[subtract["inputs"][0]]["values"] == list(range(32))
    assert ops_of(case["call"]["alone"]) == ["subtract"]


@needs_ttnn
def test_around_takes_each_distinct_call_alone(recorded):
    generated = tilefuzz("generate", "--around", recorded[1], "--cases", 40, *DRY)
    cases = [json.loads(line) for line in generated.stdout.splitlines()]
    unchanged = [ops_of(case) for case in cases if case["call"].get("change") == "nothing"]
    assert unchanged[:3] == [["relu"], ["matmul"], ["subtract"]]
    assert unchanged.count(["relu"]) == 1


@needs_ttnn
def test_an_upload_is_saved_only_if_it_fails_and_calls_with_no_case_are_named(tmp_path):
    code = """
x = upload(device, torch.zeros(32, 32))
ttnn.allocate_tensor_on_device(x.spec, device)
upload(device, torch.zeros(16384, 8192), memory_config=ttnn.L1_MEMORY_CONFIG)
"""
    process, out = record(tmp_path, code, "--chip", "blackhole_p150")
    assert process.returncode == 1
    assert "left out 1 of ttnn.allocate_tensor_on_device: tilefuzz has no such op" in process.stderr
    (case,) = cases_of(out)
    assert case["chip"] == "blackhole_p150"
    assert [x["shape"] for x in case["tensors"].values()] == [[16384, 8192]]


def test_a_command_with_no_calls_is_no_success_and_gets_its_words_as_they_are(tmp_path):
    words = ["-c", "import sys; print(sys.argv[1:])", "--json", "$HOME; 'a b'"]
    process = tilefuzz("record", "-o", tmp_path / "calls.jsonl", "--", sys.executable, *words)
    assert process.returncode == 3
    assert process.stdout == f"{words[2:]}\n"
    assert "0 TTNN calls saved" in process.stderr


@pytest.mark.parametrize(
    ("out", "command", "message"),
    [
        ("mine.jsonl", sys.executable, "is not replaced"),
        ("calls.json", sys.executable, "must end in .jsonl"),
        ("calls.jsonl", "model.py", "put `python` before it"),
    ],
)
def test_bad_usage_loses_nothing(tmp_path, out, command, message):
    (tmp_path / "mine.jsonl").write_text("mine\n")
    process = tilefuzz("record", "-o", out, "--", command, cwd=tmp_path)
    assert process.returncode == 2
    assert message in process.stderr
    assert [(x.name, x.read_text()) for x in tmp_path.iterdir()] == [("mine.jsonl", "mine\n")]
