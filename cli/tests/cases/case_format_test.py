"""The schema and the manual of the case format match what the program does."""

import copy
import json
import re
import runpy
from pathlib import Path

import jsonschema
import numpy as np
import pytest

ROOT = Path(__file__).parents[3]
SCHEMA = json.loads((ROOT / "corpus/case.schema.json").read_text())
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)


def blocks_of_manual(language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / "docs/cases.md").read_text(), re.DOTALL)


EXAMPLE, CHIP = map(json.loads, blocks_of_manual("json"))


def saved(case):
    Path("case.json").write_text(json.dumps(case))
    return "case.json"


def test_the_schema_is_valid_and_names_every_op(tilefuzz):
    VALIDATOR.check_schema(SCHEMA)
    ops = json.loads(tilefuzz("list", "ops", "--json").stdout)
    step = SCHEMA["$defs"]["step"]
    with_rules = [op for call in step["allOf"] for op in call["if"]["properties"]["op"]["enum"]]
    assert sorted(with_rules) == sorted(op["name"] for op in ops if op["built_in"])
    named = SCHEMA["else"]["properties"]["steps"]["items"]["properties"]["op"]["enum"]
    assert set(named) > {op["name"] for op in ops}


def test_generated_cases_satisfy_the_schema(tilefuzz):
    lines = tilefuzz("generate", "--seed", "1", "--cases", "400").stdout.splitlines()
    assert len(lines) == 400
    for line in lines:
        VALIDATOR.validate(json.loads(line))


def test_corpus_cases_satisfy_the_schema():
    corpus = ROOT / "corpus/cases"
    texts = [path.read_text() for path in corpus.rglob("*.json")]
    texts += [line for path in corpus.rglob("*.jsonl") for line in path.read_text().splitlines()]
    assert texts
    for text in texts:
        VALIDATOR.validate(json.loads(text))


def test_the_examples_of_the_manual_pass(tilefuzz, tmp_path):
    VALIDATOR.validate(EXAMPLE)
    (tmp_path / "chip.json").write_text(json.dumps(CHIP))
    assert tilefuzz("replay", saved(EXAMPLE)).stdout.startswith("pass")
    assert tilefuzz("replay", saved(EXAMPLE), "--chip", "chip.json").stdout.startswith("pass")


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("format", 3),
        ("stale_memory", 1000),
        ("chip", "blackhole_p150_0x10"),
        ("title", "unknown"),
        ("chip", "grayskull"),
        ("steps", []),
        ("expect.outcome", "fail"),
        ("tensors.x.shape", [2, -1]),
        ("tensors.x.shape", [2.5]),
        ("tensors.x.shape", [2**31]),
        ("tensors.x.shape", [1] * 9),
        ("tensors.x.dtype", "bf17"),
        ("tensors.x.padding", "zero"),
        ("tensors.x.memory", {"strategy": "height", "shard_shape": [32, 64]}),
        ("tensors.x.memory", {"grid": [[0, 0, 3, 0]]}),
        ("tensors.x.memory.shard_from", "divide"),
        ("tensors.x.memory.grid", [[0, 0, 3]]),
        ("tensors.x.data", {"kind": "constant"}),
        ("tensors.x.data", {"kind": "spiked", "values": [], "dim": [0], "count": 1}),
        ("tensors.x.data.value", 1),
        ("tensors.x.data.seed", 2**53),
        ("steps[0].op", "expp"),
        ("steps[0].op", "typecast"),
        ("steps[0].op", "reshape"),
        ("steps[0].inputs", ["x", "x"]),
        ("steps[0].args", {"dim": 1}),
        ("steps[1].args.keepdim", 1),
        ("steps[1].output", ""),
    ],
)
def test_the_schema_and_the_program_refuse_a_broken_case(tilefuzz, field, value):
    *parents, last = (int(key) if key.isdigit() else key for key in re.findall(r"\w+", field))
    case = place = copy.deepcopy(EXAMPLE)
    for key in parents:
        place = place[key]
    place[last] = value
    assert not VALIDATOR.is_valid(case)
    result = tilefuzz("replay", saved(case), status=2)
    assert f"case.json: {field.rpartition('.')[0] or field}" in result.stderr


def bits(values):
    """Tells -0 from 0, but no NaN from another."""
    return np.where(np.isnan(values), 0, values).astype(values.dtype).tobytes(), np.isnan(
        values
    ).tobytes()


EDGES = [0.1, -0.0, 1.00390625, 255.5, -2.9, 1e-40, 2**31, 2**32 + 5, 3.4e38, 1e300, "nan", "-inf"]
TENSORS = {
    "uniform": ([3, 5, 37], {"kind": "uniform", "low": -70.3, "high": 300, "seed": 2**53 - 1}),
    "whole": ([40], {"kind": "uniform", "low": -9, "high": 9, "whole": True, "seed": 0}),
    "tiny": ([9, 20], {"kind": "uniform", "low": -1e-37, "high": 1e-37, "seed": 3}),
    "seed_from_its_name": ([2, 17], {"kind": "uniform"}),
    "normal": ([33, 33], {"kind": "normal", "seed": 2**32 + 7}),
    "constant": ([], {"kind": "constant", "value": -2.7}),
    "index": ([70, 70], {"kind": "index"}),
    "special": ([50, 41], {"kind": "special", "seed": 5}),
    "values": ([6, 2], {"kind": "values", "values": EDGES}),
    "empty": ([2, 0], {"kind": "normal"}),
    "spiked": ([3, 5, 37], {"kind": "spiked", "values": [9, -0.3], "dim": [-1, 1, 4], "count": 7}),
    "all_spikes": ([20], {"kind": "spiked", "values": [1, 2, 3], "dim": [], "count": 0}),
}


@pytest.mark.parametrize("dtype", SCHEMA["$defs"]["dtype"]["enum"])
def test_the_numpy_in_the_manual_gives_the_inputs_bit_for_bit(tilefuzz, tmp_path, dtype):
    assert {data["kind"] for _, data in TENSORS.values()} == set(
        SCHEMA["$defs"]["data"]["properties"]["kind"]["enum"]
    )
    (tmp_path / "manual.py").write_text(blocks_of_manual("python")[0])
    manual = runpy.run_path(tmp_path / "manual.py")
    case = {"format": 2, "name": "data", "tensors": {}, "steps": []}
    for name, (shape, data) in TENSORS.items():
        case["tensors"][name] = {"shape": shape, "dtype": dtype, "data": data}
        case["steps"].append(
            {"op": "to_memory_config", "inputs": [name], "memory": {}, "output": f"{name}_copy"}
        )
    tilefuzz("replay", saved(case), "--dump", tmp_path)
    for name, (shape, data) in TENSORS.items():
        dumped = np.load(tmp_path / "data" / f"{name}.npy")
        expected = manual["tensor"](name, shape, dtype, data)
        assert (dumped.shape, dumped.dtype) == (expected.shape, expected.dtype), name
        assert bits(dumped) == bits(expected), name
