"""What a user may write by hand: odd names, extreme sizes, and targets that offer very little."""

import json
import resource
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

PLAIN_TARGET = """
import numpy as np
import tilefuzz

class Plain(tilefuzz.Target):
    ops = {"relu", "subtract", "multiply", "gt", "embedding", "typecast"}

    def call(self, step, inputs):
        return {
            "relu": lambda x: np.maximum(x, 0),
            "subtract": np.subtract,
            "multiply": np.multiply,
            "gt": np.greater,
            "embedding": lambda indices, table: table[indices],
            "typecast": lambda x: x,
        }[step["op"]](*inputs)
"""


def constant(value, dtype="bfloat16", shape=(2,)):
    return {"shape": shape, "dtype": dtype, "data": {"kind": "constant", "value": value}}


def step(op, inputs, output="y", **fields):
    return {"op": op, "inputs": list(inputs), "output": output, **fields}


def case(tensors, *steps, **fields):
    return {"format": 1, "tensors": tensors, "steps": steps, **fields}


def relu(x, **fields):
    return case({"x": x}, step("relu", "x"), **fields)


def save(*cases):
    Path("cases.jsonl").write_text("".join(json.dumps(each) + "\n" for each in cases))
    return "cases.jsonl"


def python_target(source):
    Path("target.py").write_text(source)
    return "--target", "target.py", "--python", sys.executable, "--jobs", "1"


@pytest.fixture
def on_plain_target(tilefuzz):
    def replay(one, status=0):
        done = tilefuzz("replay", save(one), "--json", *python_target(PLAIN_TARGET), status=status)
        return json.loads(done.stdout)

    return replay


@pytest.fixture
def in_one_gibibyte(binary):
    def replay(*cases):
        done = subprocess.run(
            [binary, "replay", save(*cases), "--json", "--jobs", "1"],
            capture_output=True,
            check=False,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)),
        )
        if b"AddressSanitizer" in done.stderr:
            pytest.skip("AddressSanitizer needs more address space")
        return done.returncode, [json.loads(line)["outcome"] for line in done.stdout.splitlines()]

    return replay


@pytest.mark.parametrize(
    "one",
    [
        pytest.param(
            case({"a": constant(2_000_000_001, "int32")}, step("multiply", "aa")),
            id="a product beyond 2^53",
        ),
        pytest.param(
            case(
                {"a": constant(0, "uint8"), "b": constant(1, "uint8")},
                step("subtract", "ab", "c"),
                step("relu", "c"),
            ),
            id="an unwrapped integer in a chain",
        ),
        pytest.param(
            case({"a": constant(1)}, step("gt", "aa", "c"), step("subtract", "cc")),
            id="a comparison as a number",
        ),
        pytest.param(
            case(
                {"a": constant(1, "uint32"), "t": {"shape": [3, 4]}},
                step("gt", "aa", "c"),
                step("embedding", "ct"),
            ),
            id="a comparison as indices",
        ),
        pytest.param(
            case({"a": constant(2.5)}, step("relu", "a", dtype="int32")),
            id="an integer output of a float op",
        ),
    ],
)
def test_a_plain_target_need_not_store_dtypes(on_plain_target, one):
    result = on_plain_target(one)
    assert result["outcome"] == "pass"
    assert "values" in result["checked"]


def test_a_plain_typecast_must_still_truncate(on_plain_target):
    one = case({"a": constant(2.5)}, step("typecast", "a", dtype="int32"))
    assert on_plain_target(one, status=1)["property"] == "values"


@pytest.mark.parametrize(("index", "outcome"), [(2, "pass"), (3, "refused"), (-4, "refused")])
def test_an_index_outside_the_table_may_be_refused(on_plain_target, index, outcome):
    one = case({"i": constant(index, "int32"), "t": {"shape": [3, 4]}}, step("embedding", "it"))
    assert on_plain_target(one)["outcome"] == outcome


def test_an_empty_tensor_takes_no_memory(in_one_gibibyte):
    assert in_one_gibibyte(relu({"shape": [0, 2**31 - 1], "layout": "row_major"})) == (0, ["pass"])


def test_a_case_too_large_for_the_machine_is_an_error_and_the_next_runs(in_one_gibibyte):
    cases = relu({"shape": [2**13, 2**14]}), relu({"shape": [2]})
    assert in_one_gibibyte(*cases) == (3, ["error", "pass"])


@pytest.mark.parametrize("command", [["replay"], ["corpus", "add"]])
def test_many_large_tensors_are_past_the_limit(tilefuzz, command):
    steps = [step("relu", "x", f"y{i}") for i in range(4)]
    done = tilefuzz(*command, save(case({"x": {"shape": [2**13, 2**14]}}, *steps)), status=2)
    assert "steps[3]: with the tensors before it: 671,088,640 elements" in done.stderr


def test_a_global_pool_takes_a_flat_input(tilefuzz):
    x = {"shape": [1, 1, 12, 1], "dtype": "float32", "data": {"kind": "index"}}
    pool = step("global_avg_pool2d", "x", args={"input_size": [2, 2, 3]})
    tilefuzz("replay", save(case({"x": x}, pool, name="flat")), "--dump", "dump")
    assert np.load("dump/flat/y.npy") == pytest.approx(np.reshape([2.5, 8.5], (2, 1, 1, 1)))


def test_the_expected_shape_is_checked_on_a_call_that_is_not_judged(tilefuzz):
    add = step("add", "x", args={"scalar": 2.5})
    one = case({"x": constant(1, "int32")}, add, expect={"shape": [3]})
    assert "expected shape [3], got [2]" in tilefuzz("replay", save(one), status=1).stdout


def test_cases_with_the_same_name_are_dumped_to_separate_folders(tilefuzz):
    cases = [relu(constant(value), name="größe") for value in (1, 2)]
    tilefuzz("replay", save(*cases), "--dump", "dump")
    assert np.load("dump/größe/y.npy").tolist() == [1, 1]
    assert np.load("dump/größe~2/y.npy").tolist() == [2, 2]


def test_a_long_name_is_cut_between_characters(tilefuzz):
    tilefuzz("replay", save(relu(constant(1), name="形" * 200)), "--dump", "dump")
    assert [folder.name.split("-")[0] for folder in Path("dump").iterdir()] == ["形" * 33]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_lines_in_a_wide_encoding_get_one_message(tilefuzz, encoding):
    path = Path(save(*[relu(constant(1))] * 3))
    path.write_text(path.read_text(), encoding=encoding)
    assert tilefuzz("replay", path, status=2).stderr.count("UTF-16") == 1


@pytest.mark.parametrize("document", [relu(constant(1)), [relu(constant(1))] * 3])
def test_indented_json_in_a_jsonl_file_gets_one_message(tilefuzz, document):
    Path("cases.jsonl").write_text(json.dumps(document, indent=2))
    stderr = tilefuzz("replay", "cases.jsonl", status=2).stderr
    assert "cases.jsonl:1: a .jsonl file has a whole case on each line" in stderr
    assert "1 not replayed" in stderr


def test_the_last_line_counts_what_was_not_replayed(tilefuzz):
    done = tilefuzz("replay", save(relu(constant(1)), {"format": 3}), status=2)
    assert done.stderr.endswith("1 of 1 cases as expected on model; 1 not replayed\n")


@pytest.mark.parametrize(("one", "status"), [(relu(constant(1)), 3), ({"format": 3}, 2)])
def test_a_bad_file_outranks_a_target_that_does_not_start(tilefuzz, one, status):
    done = tilefuzz("replay", save(one), *python_target("import no_such_module"), status=status)
    assert "no_such_module" in done.stderr


def test_an_interrupt_with_nothing_to_save_gives_130(binary):
    with subprocess.Popen([binary, "generate", "--cases", "1e9"], stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        run.send_signal(signal.SIGINT)
        assert run.wait() == 130


@pytest.mark.parametrize(("buffer", "has_cells"), [("dram", True), ("host", False)])
def test_only_a_device_tensor_is_drawn_in_cells(tilefuzz, buffer, has_cells):
    x = {"shape": [3, 40], "memory": {"buffer": buffer}}
    picture = tilefuzz("show", save(relu(x))).stdout
    assert "logical [3, 40], padded [32, 64]" in picture
    assert ("3x8*" in picture) == has_cells


def test_names_may_be_pasted_as_ttnn_prints_them(tilefuzz):
    memory = {"buffer": "BufferType::L1", "strategy": "TensorMemoryLayout.WIDTH_SHARDED"}
    memory |= {"grid": [[0, 0, 0, 0]], "shard_shape": [2, 8]}
    x = {"shape": [2, 8], "dtype": "DataType.FLOAT32", "layout": "Layout.ROW_MAJOR"}
    step = {"op": "ttnn.relu", "inputs": ["x"], "output": "y"}
    case = {"format": 1, "tensors": {"x": {**x, "memory": memory}}, "steps": [step]}
    Path("pasted.jsonl").write_text("/* From a log. */\n" + json.dumps(case))
    output = json.loads(tilefuzz("replay", "pasted.jsonl", "--json").stdout)["output"]
    assert (output["dtype"], output["layout"]) == ("float32", "row_major")
