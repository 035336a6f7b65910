"""The adapter on real TTNN.

The dry device's tests must run if TILEFUZZ_REQUIRE_TTNN=1. Those of the mock device need the newest
release set up, and those of the simulator need TILEFUZZ_TTSIM to name its library.
"""

import contextlib
import json
import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

import tilefuzz
from tilefuzz.ttnn import setup
from tilefuzz.ttnn.domain import DOMAIN
from tilefuzz.ttnn.rig import folders
from ttnn_calls import CALLS, HOST, PLACEMENTS, X, rows, tensor

# Runs in TTNN's own Python. Each job gets a fresh child and is answered by a line on stdout.
SUPERVISOR = """
import json, os, sys
import numpy as np
import tilefuzz.ttnn

kind = tilefuzz.ttnn.load(sys.argv[1], json.loads(sys.argv[2]))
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
def start(release, name, options, **environment):
    python = setup.release_folder(release) / "env/bin/python"
    required = release == setup.RIG_RELEASE and os.environ.get("TILEFUZZ_REQUIRE_TTNN") == "1"
    if not python.exists() and not required:
        pytest.skip(f"TTNN {release} is not set up; see docs/ttnn.md")
    with subprocess.Popen(
        [python, "-B", "-c", SUPERVISOR, name, json.dumps(options)],
        env={**os.environ, **environment, "PYTHONPATH": str(Path(tilefuzz.__file__).parents[1])},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def run(op, *inputs, asks=None, **args):
            step = {"op": op, "args": args, **(asks or {})}
            print(json.dumps([step, inputs]), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield run


@pytest.fixture(scope="module")
def dry():
    with start(setup.RIG_RELEASE, "ttnn-dry", {}) as run:
        yield run


@pytest.fixture(scope="module")
def mock():
    with start(setup.MOCK_RELEASE, "ttnn-dry", {}) as run:
        yield run


def start_simulator(**environment):
    if "TILEFUZZ_TTSIM" not in os.environ:
        pytest.skip("TILEFUZZ_TTSIM does not name a ttsim library")
    options = {"ttsim": os.environ["TILEFUZZ_TTSIM"]}
    return start(setup.RIG_RELEASE, "ttnn-sim", options, **environment)


@pytest.fixture(scope="module")
def sim():
    with start_simulator() as run:
        yield run


@pytest.fixture
def starved_add(tmp_path):
    """An environment, with its own kernel cache, in which add's reader and writer do nothing."""
    rig = tmp_path / folders.rig_folder().relative_to(folders.rig_folder().parents[2])
    rig.mkdir(parents=True)
    for name in ("home", "simulator", "firmware", "ready"):
        (rig / name).symlink_to(folders.rig_folder() / name)
    (rig.parent / folders.preload_library().name).symlink_to(folders.preload_library())
    kernels = tmp_path / "ttnn/cpp/ttnn/operations/eltwise/binary_ng/device/kernels_ng/dataflow"
    kernels.mkdir(parents=True)
    for role in ("reader", "writer"):
        (kernels / f"{role}_interleaved_no_bcast.cpp").write_text("void kernel_main() {}\n")
    return {"XDG_CACHE_HOME": str(tmp_path), "TT_METAL_KERNEL_PATH": str(tmp_path)}


@pytest.fixture(params=["dry", "mock"])
def no_values(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("op", sorted(DOMAIN))
def test_each_op_gives_the_shape_of_torch_and_what_was_asked(no_values, op):
    inputs, args, asks, shape = CALLS[op]
    output = no_values(op, *inputs, asks=asks, **args)
    assert output.get("shape") == shape, output
    assert {key: output[key] for key in asks} == asks


@pytest.mark.parametrize(("layout", "memory"), PLACEMENTS)
def test_a_placement_is_described_as_it_was_asked_for(no_values, layout, memory):
    x = tensor(2, 33, 65, layout=layout, memory=HOST)
    assert no_values("to_memory_config", x, asks={"memory": memory})["memory"] == memory


@pytest.mark.parametrize(
    ("op", "asks", "reason"),
    [
        ("relu", {"dtype": "float32"}, "no dtype parameter"),
        ("unsqueeze", {"memory": {"buffer": "l1"}}, "no memory_config parameter"),
        ("relu", {"memory": HOST}, "between the host and the device"),
    ],
)
def test_a_request_that_cannot_be_passed_on_is_refused(no_values, op, asks, reason):
    output = no_values(op, X, asks=asks, dim=0)
    assert output["error"] == "Refusal"
    assert reason in output["message"]


def test_a_tensor_larger_than_l1_is_out_of_memory(no_values):
    x = tensor(8192, 8192, memory={"buffer": "l1", "strategy": "interleaved"})
    assert no_values("relu", x)["error"] == "OutOfMemory"


@pytest.mark.parametrize(("device", "tiles_in_a_bank"), [("dry", 668), ("mock", 664)])
def test_circular_buffers_clash_with_tensors_that_fill_l1(request, device, tiles_in_a_bank):
    x = tensor(64 * 32, tiles_in_a_bank // 2 * 32, memory={"buffer": "l1"})
    output = request.getfixturevalue(device)("relu", x)
    assert output["error"] == "OutOfMemory"
    assert "clash" in output["message"]


def test_the_version_names_the_release_and_the_device(dry):
    assert dry("relu", X)["version"] == "0.59.0 on a dry device"


def test_the_dry_device_shows_known_bugs(dry):
    indices, table = rows(2, 2, 2, dtype="uint32"), rows(9, 32)
    assert dry("embedding", indices, table, layout="row_major")["shape"] == [2, 2, 32]
    assert dry("global_avg_pool2d", tensor(2, 7, 7, 40))["shape"] == [2, 1, 1, 64]
    assert dry("transpose", tensor(2, 0, 40), dims=[1, 2]) == {"status": -signal.SIGFPE}
    assert dry("concat", rows(40), rows(40), dim=0)["error"] == "InternalError"
    assert dry("transpose", tensor(40), dims=[0, 0])["error"] == "InternalError"


@pytest.mark.parametrize(("layout", "memory"), PLACEMENTS)
def test_values_survive_each_placement(sim, layout, memory):
    values = list(range(251))
    x = tensor(2, 33, 65, layout=layout, memory=memory, values=values, padding=-7)
    output = sim("to_memory_config", x, asks={"memory": HOST})
    assert output["values"] == np.resize(values, x["shape"]).tolist()


@pytest.mark.parametrize(
    ("dtype", "value"), [("uint32", 2**32 - 1), ("uint16", 65535), ("bfloat8_b", 2.0**-20)]
)
def test_values_survive_their_dtype_and_large_padding(sim, dtype, value):
    x = tensor(3, dtype=dtype, values=[value], padding=4096)
    assert sim("to_memory_config", x, asks={"memory": HOST})["values"] == [value] * 3


def test_a_matmul_over_many_cores_is_right(sim):
    values = np.resize([1, 0, -1, 2, 0], (130, 70))
    a = tensor(130, 70, values=values.ravel().tolist())
    b = tensor(70, 130, values=values.T.ravel().tolist())
    assert sim("matmul", a, b)["values"] == (values @ values.T).tolist()


def test_a_kernel_that_the_package_lacks_is_not_a_finding(sim):
    assert sim("add", X, X)["error"] == "Unsupported"


def test_a_hang_ends_the_worker_and_says_so(capfd, starved_add):
    x = tensor(1, values=[1])
    with start_simulator(**starved_add) as sim:
        assert sim("add", x, x) == {"status": 1}
    assert "the device hangs" in capfd.readouterr().err


def test_the_simulator_shows_known_bugs(sim):
    padded = sim("pad", tensor(1, values=[1]), padding=[[0, 32]], value=7)["values"]
    assert padded == [1] + [7] * 31 + [0]
    # Over the 40 real elements every magnitude would be 1.
    normalised = sim("layer_norm", tensor(32, 40, values=[2, 4]), epsilon=1e-5)["values"]
    assert abs(normalised[0][0]) < 0.2
    table = rows(65, 32, values=np.arange(65).repeat(32).tolist())
    for count, is_right in [(64, True), (65, False)]:
        indices = rows(count, 1, dtype="uint32", values=list(range(count)))
        found = np.array(sim("embedding", indices, table, layout="row_major")["values"])
        assert (found[:, 0, 0].tolist() == list(range(count))) == is_right
