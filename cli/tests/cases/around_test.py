"""`--around`: cases near the calls of a model."""

import json
from pathlib import Path

import pytest

CALLS = {
    "pooling": ("mean", [[1, 49, 64]], {"dim": [1]}),
    "projection": ("linear", [[1, 40, 64], [64, 96], [96]], {}),
    "heads": ("reshape", [[1, 40, 64]], {"shape": [1, 40, 2, 32]}),
}


def write_calls(calls):
    lines = []
    for name, (op, shapes, args) in calls.items():
        tensors = {f"t{i}": {"shape": shape} for i, shape in enumerate(shapes)}
        step = {"op": op, "inputs": list(tensors), "args": args, "output": "y"}
        lines.append(json.dumps({"format": 1, "name": name, "tensors": tensors, "steps": [step]}))
    Path("calls.jsonl").write_text("\n".join(lines))


@pytest.fixture
def around(tilefuzz):
    write_calls(CALLS)

    def run(*flags, cases=300):
        done = tilefuzz("generate", "--around", "calls.jsonl", "--cases", cases, *flags)
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run


def test_the_saved_calls_come_first_and_then_nearby_cases(around):
    cases = around()
    assert [case["source"] for case in cases[:3]] == [f"around {name}: unchanged" for name in CALLS]
    firsts = [case["tensors"]["t0"] for case in cases if case["steps"][0]["op"] == "mean"]
    same_shape = [x for x in firsts if x["shape"] == [1, 49, 64]]
    assert {x["dtype"] for x in same_shape} >= {"bfloat16", "float32", "bfloat8_b"}
    assert {x["layout"] for x in same_shape} == {"tile", "row_major"}
    assert {x["memory"]["strategy"] for x in same_shape} >= {"interleaved", "height", "block"}
    assert all(len({x["shape"][dim] for x in firsts}) > 2 for dim in range(3))
    assert any("memory" in case["steps"][0] for case in cases)


def test_the_source_names_the_call_and_just_what_changed(around):
    cases = around()
    calls = {case["steps"][0]["op"]: (name, case) for name, case in zip(CALLS, cases, strict=False)}
    for case in cases[3:]:
        name, call = calls[case["steps"][0]["op"]]
        assert case["source"].startswith(f"around {name}: ")
        for key, tensor in case["tensors"].items():
            for part in ("shape", "dtype", "layout", "memory"):
                changed = tensor[part] != call["tensors"][key][part]
                assert (f" {key}.{part} " in case["source"]) == changed


def test_a_case_depends_on_the_seed_and_not_on_the_count(around):
    assert around(cases=40) == around()[:40]
    assert around("--seed", 2, cases=40)[3:] != around(cases=40)[3:]


def test_around_respects_op_where_and_shapes_only(around):
    where = "dtype == float32 && strategy == width && h % 32 == 5"
    for case in around("--op", "linear", "--where", where, "--shapes-only", cases=10):
        x = case["tensors"]["t0"]
        assert (case["steps"][0]["op"], case["shapes_only"]) == ("linear", True)
        assert (x["dtype"], x["memory"]["strategy"], x["shape"][1] % 32) == ("float32", "width", 5)


def test_a_large_call_runs_without_values_or_scaled_down(around):
    write_calls({"head": ("matmul", [[197, 768], [768, 50257]], {})})
    cases = around("--max-elements", 20000, cases=60)
    assert cases[0]["shapes_only"]
    assert cases[0]["tensors"]["t1"]["shape"] == [768, 50257]
    shapes = [x["shape"] for c in cases if not c["shapes_only"] for x in c["tensors"].values()]
    assert len(shapes) > 20
    assert max(height * width for height, width in shapes) <= 20000


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--op", "exp"], "none of the 3 cases"),
        (["--where", "rank == 5"], "meets `rank == 5`"),
        (["--around", "missing.json"], "tilefuzz: around: missing.json"),
    ],
)
def test_filters_or_files_that_give_no_case_are_bad_usage(tilefuzz, flags, cause):
    write_calls(CALLS)
    assert cause in tilefuzz("generate", "--around", "calls.jsonl", *flags, status=2).stderr


def test_a_run_is_clean_on_the_device_model_and_names_the_call_a_fault_breaks(tilefuzz):
    write_calls(CALLS)
    run = ["run", "--around", "calls.jsonl", "--cases", 200, "--jobs", 1, "--json"]
    assert json.loads(tilefuzz(*run).stdout)["outcomes"]["pass"] > 180
    done = tilefuzz(*run, "--inject", "mean-divides-by-padded", "--out", "out", status=1)
    finding = json.loads(done.stdout)["findings"][0]
    assert "around pooling" in json.loads(Path("out", finding["path"]).read_text())["source"]
