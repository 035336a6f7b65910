"""`import` on the output of TTNN's model tracer and graph capture."""

import contextlib
import json
import sqlite3
from pathlib import Path

import pytest

DRAM = {"buffer": "dram", "strategy": "interleaved"}
SHARDS = {
    "buffer": "l1",
    "strategy": "height",
    "grid": [[0, 0, 1, 0], [0, 1, 0, 1]],
    "shard_shape": [32, 64],
    "orientation": "col_major",
}


def traced_memory(layout="INTERLEAVED", buffer="DRAM", spec="None"):
    return {
        "memory_layout": f"TensorMemoryLayout.{layout}",
        "buffer_type": f"BufferType.{buffer}",
        "shard_spec": spec,
        "hash": 2**64 - 1,
    }


def traced(shape, dtype="BFLOAT16", layout="TILE", memory=None, storage="DEVICE"):
    return {
        "type": "ttnn.Tensor",
        "original_shape": shape,
        "original_dtype": f"DataType.{dtype}",
        "layout": f"Layout.{layout}",
        "storage_type": f"StorageType.{storage}",
        "memory_config": memory or traced_memory(),
    }


def tracer(op, arguments):
    return {"operations": {op: {"configurations": [{"arguments": arguments}]}}}


def corners(x0, y0, x1, y1):
    return {"start": {"x": x0, "y": y0}, "end": {"y": float(y1), "x": x1}}


TRACED_SHARDS = traced_memory(
    "HEIGHT_SHARDED",
    "L1",
    {
        "grid": [corners(0, 0, 1, 0), corners(0, 1, 0, 1)],
        "shape": [32, 64],
        "orientation": "COL_MAJOR",
    },
)
CPP_DRAM = (
    "MemoryConfig(memory_layout=TensorMemoryLayout::INTERLEAVED,buffer_type=BufferType::DRAM)"
)
CPP_SHARDS = (
    "MemoryConfig(memory_layout=TensorMemoryLayout::HEIGHT_SHARDED,buffer_type=BufferType::L1,"
    "shard_spec=ShardSpec(grid={[(x=0,y=0) - (x=1,y=0)], [(x=0,y=1) - (x=0,y=1)]},shape={32, 64},"
    "orientation=ShardOrientation::COL_MAJOR),nd_shard_spec=NdShardSpec(shard_shape=Shape([1, 1])))"
)
# The braces really do not balance.
PYTHON_TENSOR = (
    "ttnn.Tensor(shape=Shape([3, 32, 64]), dtype=DataType.FLOAT32, layout=Layout.ROW_MAJOR, "
    "memory_config=MemoryConfig(memory_layout=TensorMemoryLayout::HEIGHT_SHARDED,"
    'buffer_type=BufferType::L1,shard_spec=ShardSpec{grid=[{"start":{"x":0,"y":0},"end":{"x":1,'
    '"y":0}, {"start":{"x":0,"y":1},"end":{"x":0,"y":1}], shape=[32, 64], '
    "orientation=ShardOrientation::COL_MAJOR}), storage_type=StorageType.DEVICE)"
)
UNPARSED_TENSOR = (
    '{"arg0": {"Tensor":{"tensor_spec":{"logical_shape":[3, 32, 64],"tensor_layout":{"dtype":'
    '"DataType::FLOAT32","memory_config":{"memory_layout":"TensorMemoryLayout::HEIGHT_SHARDED",'
    '"buffer_type":"BufferType::L1","shard_spec":{"grid":{[{"x":0,"y":0} - {"x":1,"y":0}], '
    '[{"x":0,"y":1} - {"x":0,"y":1}]},"shape":"{32, 64}","orientation":'
    '"ShardOrientation::COL_MAJOR"}},"alignment":[64]}}}}}'
)
UNRECORDED = "[ unsupported type , std::reference_wrapper<tt::stl::SmallVector<int, 8ul> const>]"


def cpp_tensor(shape, dtype="BFLOAT16", page="Tile", memory=CPP_DRAM):
    return (
        f"Tensor(storage=DeviceStorage(),tensor_spec=TensorSpec(logical_shape=Shape({shape}),"
        f"tensor_layout=TensorLayout(dtype=DataType::{dtype},"
        f"page_config=PageConfig(config={page}PageConfig()),memory_config={memory})))"
    )


def start(name, *arguments):
    return {"node_type": "function_start", "params": {"name": name}, "arguments": arguments}


def end(name, *connections):
    return {"node_type": "function_end", "params": {"name": name}, "connections": connections}


ROWS = traced([3, 32, 64], "FLOAT32", "ROW_MAJOR", TRACED_SHARDS)


@pytest.mark.parametrize(
    "trace",
    [
        tracer("ttnn.mul", {"arg0": ROWS, "arg1": 0.5}),
        json.dumps(tracer("ttnn.mul_", {"arg1": 0.5, "arg0": ROWS}), sort_keys=True, indent=2),
        tracer(
            "ttnn::mul", [{"UnparsedElement": {"element_info": UNPARSED_TENSOR}}, {"arg1": "0.5"}]
        ),
        [
            start(
                "ttnn::mul", "\0", cpp_tensor([3, 32, 64], "FLOAT32", "RowMajor", CPP_SHARDS), "0.5"
            ),
            end("ttnn::mul"),
        ],
        [
            {
                "name": "ttnn.mul",
                "arguments": {"0": PYTHON_TENSOR, "1": "0.5"},
                "input_tensor_ids": [],
            }
        ],
    ],
)
def test_every_trace_format_keeps_the_dtype_layout_and_shards(imported, output_shapes, trace):
    (case,), _ = imported(trace)
    (tensor,) = case["tensors"].values()
    assert (tensor["dtype"], tensor["layout"], tensor["memory"]) == ("float32", "row_major", SHARDS)
    assert (case["steps"][0]["op"], case["steps"][0]["args"]) == ("multiply", {"scalar": 0.5})
    assert output_shapes() == [[3, 32, 64]]


def test_a_ttnn_call_keeps_its_requests_and_names_what_it_drops(imported, output_shapes):
    arguments = {
        "arg0": traced([96, 32]),
        "arg1": traced([32, 64], "BFLOAT8_B"),
        "bias": traced([1, 64]),
        "dtype": {"type": "DataType", "repr": "DataType.FLOAT32"},
        "memory_config": TRACED_SHARDS,
        "activation": "mish",
        "program_config": None,
    }
    (case,), _ = imported(tracer("ttnn.linear", arguments))
    assert (case["steps"][0]["dtype"], case["steps"][0]["memory"]) == ("float32", SHARDS)
    assert case["source"] == "trace: ttnn.linear #0, without activation"
    assert output_shapes() == [[96, 64]]

    arguments["memory_config"] = traced_memory("WIDTH_SHARDED", "L1", None)
    (case,), _ = imported(tracer("ttnn.linear", arguments))
    assert "memory" not in case["steps"][0]
    assert "without its memory_config" in case["source"]

    (case,), _ = imported(tracer("ttnn.linear", arguments | {"activation": "gelu"}))
    assert case["steps"][0]["op"] == "linear_with_activation"


def test_a_config_is_kept_however_it_was_printed(imported):
    def args_of(**given):
        arguments = {"arg0": traced([64, 64]), "arg1": traced([64, 64])} | given
        (case,), _ = imported(tracer("ttnn.matmul", arguments))
        return case["steps"][0].get("args", {}), case["source"]

    kind = "MatmulMultiCoreReuseProgramConfig"
    fields = {"in0_block_w": 2, "per_core_M": 1, "per_core_N": 2}
    printed = ",".join(f"{key}={value}" for key, value in fields.items())
    kept = {"program_config": {"type": kind, "compute_with_storage_grid_size": [8, 4], **fields}}
    for config in (
        f"{kind}(compute_with_storage_grid_size=8-4,{printed})",
        f"{kind}(compute_with_storage_grid_size=(x=8,y=4),{printed})",
        {"type": kind, "compute_with_storage_grid_size": {"x": 8, "y": 4}, **fields},
    ):
        assert args_of(program_config=config) == (kept, "trace: ttnn.matmul #0")
    for keyword, lost in {
        "program_config": "MatmulNewProgramConfig(per_core_M=1)",
        "compute_kernel_config": "<WormholeComputeKernelConfig object at 0x7f846cd116e0>",
    }.items():
        assert args_of(**{keyword: lost}) == ({}, f"trace: ttnn.matmul #0, without {keyword}")


def test_a_ttnn_conv_takes_a_flat_input_and_a_prepared_weight(imported, output_shapes):
    arguments = {
        "input_tensor": traced([1, 1, 2 * 6 * 8, 16]),
        "weight_tensor": traced([1, 1, 144, 32], "BFLOAT8_B"),
        "bias_tensor": traced([1, 1, 1, 32], storage="HOST"),
        **{"in_channels": 16, "out_channels": 32, "batch_size": 2},
        **{"input_height": 6, "input_width": 8, "kernel_size": [3, 3], "padding": [1, 1, 0, 0]},
        "conv_config": {"repr": "Conv2dConfig(shard_layout=TensorMemoryLayout::BLOCK_SHARDED)"},
    }
    (case,), _ = imported(tracer("ttnn.conv2d", arguments))
    assert case["steps"][0]["args"]["shard_layout"] == "block"
    assert output_shapes() == [[1, 1, 2 * 6 * 6, 32]]


def test_cores_that_only_a_larger_chip_has_move_the_case_there(imported):
    spec = {"grid": [corners(0, 9, 0, 9)], "shape": [32, 32], "orientation": "ROW_MAJOR"}
    tensor = traced([32, 32], memory=traced_memory("WIDTH_SHARDED", "L1", spec))
    (case,), _ = imported(tracer("ttnn.relu", {"arg0": tensor}))
    assert case["chip"] == "blackhole_p150"


def test_a_capture_gives_its_outermost_calls_once(imported, output_shapes):
    x = cpp_tensor([2, 3, 40])
    relu = [start("ttnn::relu", x), start("ttnn::neg", x), end("ttnn::neg"), end("ttnn::relu")]
    nodes = [
        {"node_type": "tensor", "params": {"shape": "Shape([2, 40])"}},
        start("ttnn::exp", x),  # It threw, and so has no end.
        *relu,
        *relu,
        *[start("ttnn::sum", x, UNRECORDED, "0", CPP_DRAM), end("ttnn::sum", 0)],
        *[start("ttnn::slice", x, UNRECORDED, UNRECORDED), end("ttnn::slice", 0)],
    ]
    cases, left_out = imported({"graph": nodes})
    assert [case["steps"][0]["op"] for case in cases] == ["exp", "relu", "sum"]
    assert cases[2]["steps"][0]["memory"] == DRAM
    assert output_shapes()[2] == [2, 40]
    assert left_out == [
        ("ttnn::relu", "it repeats an earlier call"),
        ("ttnn::slice", "slice_start was not recorded by TTNN"),
    ]


def traced_call(op, *arguments, **keywords):
    """As `pytest --trace-params` writes it, with Python's words for what is not finite."""
    arguments = [{"position": i, "value": value} for i, value in enumerate(arguments)]
    return json.dumps({"operation_name": op, "args": arguments, "kwargs": keywords})


@pytest.mark.parametrize("value", ["-inf", "inf", "nan"])
def test_a_traced_call_may_hold_inf_or_nan(tilefuzz, value):
    call = traced_call("ttnn.pad", traced([2, 3]), [[0, 0], [0, 1]], value=float(value))
    Path("NaN.json").write_text(call.replace("{", '{"note": "an \\" Infinity", ', 1))
    [step] = json.loads(tilefuzz("import", "NaN.json").stdout)["steps"]
    assert (step["op"], step["args"]) == ("pad", {"padding": [[0, 0], [0, 1]], "value": value})


@pytest.mark.parametrize("op", ["ttnn.max_pool2d", "ttnn.avg_pool2d"])
def test_a_pool_may_have_its_padding_for_four_sides(tilefuzz, op):
    def imported_with(padding):
        x = traced([1, 1, 64, 32], layout="ROW_MAJOR")
        Path("t.json").write_text(traced_call(op, x, 1, 8, 8, 32, [5, 5], [1, 1], padding))
        return tilefuzz("import", "t.json")

    assert json.loads(imported_with([1, 1, 2, 2]).stdout)["steps"][0]["args"]["padding"] == [1, 2]
    assert "its padding is uneven" in imported_with([1, 0, 2, 2]).stderr


def test_a_graph_reports_database_points_to_the_file_that_can_be_imported(tilefuzz):
    with contextlib.closing(sqlite3.connect("db.sqlite")) as database:
        database.execute("create table operations (name text)")
    assert "graph_capture.python_io.json" in tilefuzz("import", "db.sqlite", status=2).stderr
