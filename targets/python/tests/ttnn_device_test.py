"""The adapter on real TTNN: on its mock device, and on ttsim where that is set up."""

import contextlib
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import runs
import tilefuzz
from ttnn_calls import CALLS, HOST, PLACEMENTS, X, case, tensor
from ttnn_runs import PYTHON, RELEASE, needs_ttnn, needs_ttsim

pytestmark = needs_ttnn

# Runs in TTNN's own Python. Each job gets a fresh child and is answered by a line on stdout.
SUPERVISOR = """
import json, os, sys
import numpy as np
import tilefuzz.ttnn

kind = tilefuzz.ttnn.load(sys.argv[1], {})
answers = os.fdopen(os.dup(1), "w", buffering=1)
os.dup2(2, 1)

def answer(step, inputs):
    target = kind()
    target.check_health()
    target.begin_case("wormhole_n150", program_cache=True)
    try:
        output = target.call(step, [
            target.upload(
                np.resize(spec["values"], spec["shape"]) if "values" in spec
                else np.broadcast_to(np.float32(0), spec["shape"]), spec)
            for spec in inputs
        ])
        values = target.download(output).tolist() if target.computes_values else None
        return {**target.describe(output), "values": values, "version": target.version}
    except Exception as error:
        return {"error": type(error).__name__, "message": str(error)}
    finally:
        target.close()

for line in sys.stdin:
    if os.fork() == 0:
        print(json.dumps(answer(*json.loads(line))), file=answers)
        os._exit(0)
    if status := os.waitstatus_to_exitcode(os.wait()[1]):
        print(json.dumps({"status": status}), file=answers)
"""


@contextlib.contextmanager
def start(name):
    with subprocess.Popen(
        [PYTHON, "-B", "-c", SUPERVISOR, name],
        env={**os.environ, "PYTHONPATH": str(Path(tilefuzz.__file__).parents[1])},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def run(op, *inputs, memory=None):
            step = {"op": op, "args": {}, "ttnn": f"ttnn.{op}(*inputs)"}
            if memory is not None:
                step.update(memory=memory, ttnn=f"ttnn.{op}(*inputs, device, memory_config)")
            print(json.dumps([step, inputs]), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield run


@pytest.fixture(scope="module")
def no_values():
    with start("ttnn-dry") as run:
        yield run


@pytest.fixture(scope="module", params=[pytest.param("ttnn-sim", marks=needs_ttsim())])
def sim(request):
    with start(request.param) as run:
        yield run


def replay(folder, calls):
    """The results on the mock device of (op, inputs, arguments, what is asked of the output)."""
    path = folder / "cases.jsonl"
    path.write_text("".join(json.dumps(case(*call)) + "\n" for call in calls))
    process = runs.tilefuzz("replay", path, "--target", "ttnn-dry", "--json")
    return [json.loads(line) for line in process.stdout.splitlines()]


def test_each_op_gives_the_shape_of_torch_and_what_was_asked(tmp_path):
    results = replay(tmp_path, [(op, *call[:3]) for op, call in CALLS.items()])
    for (_, _, asks, shape), result in zip(CALLS.values(), results, strict=True):
        assert result["output"]["shape"] == shape, result
        assert {key: result["output"][key] for key in asks} == asks


@pytest.mark.parametrize(("layout", "memory"), PLACEMENTS)
def test_a_placement_is_described_as_it_was_asked_for(no_values, layout, memory):
    x = tensor(2, 33, 65, layout=layout, memory=HOST)
    assert no_values("to_device", x, memory=memory)["memory"] == memory


def test_a_request_that_cannot_be_passed_on_is_refused(tmp_path):
    calls = {
        "no dtype parameter": ("relu", [X], {}, {"dtype": "float32"}),
        "no memory_config parameter": ("unsqueeze", [X], {"dim": 0}, {"memory": {"buffer": "l1"}}),
        "between the host and the device": ("relu", [X], {}, {"memory": HOST}),
        "no negative repeats": ("repeat", [X], {"repeats": [1, 1, -1]}),
    }
    for reason, result in zip(calls, replay(tmp_path, calls.values()), strict=True):
        assert result["outcome"] == "refused"
        assert reason in result["message"]


def test_a_tensor_larger_than_l1_is_out_of_memory(no_values):
    x = tensor(8192, 8192, memory={"buffer": "l1", "strategy": "interleaved"})
    assert no_values("relu", x)["error"] == "OutOfMemory"


def test_circular_buffers_clash_with_tensors_that_fill_l1(no_values):
    tiles_in_a_bank = 664
    x = tensor(64 * 32, tiles_in_a_bank // 2 * 32, memory={"buffer": "l1"})
    output = no_values("relu", x)
    assert output["error"] == "OutOfMemory"
    assert "clash" in output["message"]


def test_the_version_names_the_release_and_the_device(no_values):
    assert no_values("relu", X)["version"] == f"{RELEASE} on the mock device"


@pytest.mark.parametrize(("layout", "memory"), PLACEMENTS)
def test_values_survive_each_placement(sim, layout, memory):
    values = list(range(251))
    x = tensor(2, 33, 65, layout=layout, memory=memory, values=values, padding=-7)
    output = sim("from_device", x)
    assert output["values"] == np.resize(values, x["shape"]).tolist()


@pytest.mark.parametrize(
    ("dtype", "value"), [("uint32", 2**32 - 1), ("uint16", 65535), ("bfloat8_b", 2.0**-20)]
)
def test_values_survive_their_dtype_and_large_padding(sim, dtype, value):
    x = tensor(3, dtype=dtype, values=[value], padding=4096)
    assert sim("from_device", x)["values"] == [value] * 3


def test_a_matmul_over_many_cores_is_right(sim):
    values = np.resize([1, 0, -1, 2, 0], (130, 70))
    a = tensor(130, 70, values=values.ravel().tolist())
    b = tensor(70, 130, values=values.T.ravel().tolist())
    assert sim("matmul", a, b)["values"] == (values @ values.T).tolist()
