"""`import`, on traces written the way that torch-ttnn and TTNN's tools write them."""

import contextlib
import json
import sqlite3
from pathlib import Path

import pytest

IMAGE = "Tensor<[2, 4, 10, 12]> self = ?"
DRAM = {"buffer": "dram", "strategy": "interleaved"}
SHARDS = {
    "buffer": "l1",
    "strategy": "height",
    "grid": [[0, 0, 1, 0], [0, 1, 0, 1]],
    "shard_shape": [32, 64],
    "orientation": "col_major",
}


def table(op, *calls):
    rows = (f"|  {i} | {',<br>'.join(call.split('; '))} | Done |\n" for i, call in enumerate(calls))
    return (
        f"### aten.{op}\n|    | ATen Input Variations | Status |\n|---:|:--|:--|\n{''.join(rows)}"
    )


@pytest.fixture
def imported(tilefuzz):
    def run(trace):
        text = trace if isinstance(trace, str) else json.dumps(trace)
        Path("trace").write_bytes(text.encode())
        done = tilefuzz("import", "trace", "--json")
        Path("cases.jsonl").write_text(done.stdout)
        cases = [json.loads(line) for line in done.stdout.splitlines()]
        account = json.loads(done.stderr)
        left_out = [(g["op"], g["reason"]) for g in account["left_out"] for _ in g["calls"]]
        assert (len(cases), len(cases) + len(left_out)) == (account["imported"], account["calls"])
        return cases, left_out

    return run


@pytest.fixture
def output_shapes(tilefuzz):
    def run():
        lines = tilefuzz("replay", "cases.jsonl", "--json").stdout.splitlines()
        results = [json.loads(line) for line in lines]
        assert {result["outcome"] for result in results} == {"pass"}
        return [result["output"]["shape"] for result in results]

    return run


@pytest.mark.parametrize(
    ("op", "call", "steps", "shape"),
    [
        ("relu_.default", IMAGE, "relu", [2, 4, 10, 12]),
        ("mul.Tensor", "Tensor<[3]> self = ?; Tensor other = -1e-05", "multiply", [3]),
        ("rsub.Scalar", "Tensor<[3]> self = ?; number other = 1.0", "subtract", [3]),
        (
            "convolution.default",
            "Tensor<[2, 4, 10, 12]> input = ?; Tensor<[6, 2, 3, 1]> weight = ?; "
            "Optional[Tensor]<[6]> bias = ?; List[int] stride = [2, 1]; "
            "List[int] padding = [1, 0]; bool transposed = False; int groups = 2",
            "conv2d",
            [1, 1, 2 * 5 * 12, 6],
        ),
        (
            "convolution.default",
            "Tensor<[1, 4, 9]> input = ?; Tensor<[6, 4, 3]> weight = ?; Optional[Tensor] bias = ?",
            "conv1d",
            [1, 1, 7, 6],
        ),
        (
            "max_pool2d_with_indices.default",
            f"{IMAGE}; List[int] kernel_size = [3]; List[int] stride = []; bool ceil_mode = True",
            "max_pool2d",
            [1, 1, 2 * 4 * 4, 4],
        ),
        (
            "_adaptive_avg_pool2d.default",
            f"{IMAGE}; List[int] output_size = [5, 3]",
            "avg_pool2d",
            [1, 1, 30, 4],
        ),
        (
            "addmm.default",
            "Tensor<[7]> self = ?; Tensor<[2, 5]> mat1 = ?; Tensor<[5, 7]> mat2 = ?",
            "linear",
            [2, 7],
        ),
        ("mean.dim", f"{IMAGE}; Optional[List[int]] dim = [-1, -2]", "mean", [2, 4]),
        (
            "slice.Tensor",
            f"{IMAGE}; int dim = 3; Optional[int] start = -5; "
            "Optional[int] end = 9223372036854775807; int step = 2",
            "slice",
            [2, 4, 10, 3],
        ),
        ("select.int", f"{IMAGE}; int dim = 1; int index = -1", "slice squeeze", [2, 10, 12]),
        (
            "split.Tensor",
            f"{IMAGE}; int split_size = 3; int dim = 1",
            "slice slice",
            [2, 1, 10, 12],
        ),
        (
            "constant_pad_nd.default",
            f"{IMAGE}; List[int] pad = [1, 2, -3, 0]",
            "slice pad",
            [2, 4, 7, 15],
        ),
        ("cat.default", "List[Tensor] tensors = [<[2, 3]>, <[0]>, <[4, 3]>]", "concat", [6, 3]),
        (
            "embedding.default",
            "Tensor<[9, 4]> weight = ?; Tensor<[2]> indices = ?",
            "embedding",
            [2, 4],
        ),
        (
            "native_layer_norm.default",
            "Tensor<[2, 8]> input = ?; List[int] normalized_shape = [8]; "
            "Optional[Tensor] weight = ?; Optional[Tensor]<[8]> bias = ?; float eps = 1e-05",
            "layer_norm",
            [2, 8],
        ),
        (
            "masked_fill.Scalar",
            "Tensor<[2, 5]> self = ?; Tensor<[1, 5]> mask = ?; number value = -inf",
            "where",
            [2, 5],
        ),
    ],
)
def test_an_aten_call_gives_torchs_output_shape(imported, output_shapes, op, call, steps, shape):
    (case,), _ = imported(table(op, call))
    assert [step["op"] for step in case["steps"]] == steps.split()
    assert case["source"].startswith(f"trace: aten.{op} #0")
    assert output_shapes() == [shape]


@pytest.mark.parametrize(
    ("op", "call", "reason"),
    [
        ("topk.default", IMAGE, "no such op"),
        ("relu.default", "Tensor<[1, (s0 - 1)//2]> self = ?", "self has a symbolic size"),
        ("relu.default", "Tensor self = ?", "self has no shape"),
        ("relu.default", "Tensor<[1, 1, 1, 1, 1, 1, 1, 1, 1]> self = ?", "rank over the limit"),
        ("relu.default", "Tensor<[2000000, 2000000]> self = ?", "over the limit"),
        ("relu.default", "[2, 3]", "not written as"),
        ("mean.dim", f"{IMAGE}, int dim = 1", "not written as"),
        ("mul.Scalar", f"{IMAGE}; number<s0 >= 21> other = ?", "other has a symbolic size"),
        ("slice.Tensor", f"{IMAGE}; Optional[int]<s0> end = ?", "end has a symbolic size"),
        ("view.default", f"{IMAGE}; List[int] size = [2, <s0>]", "size has a symbolic size"),
        ("view.default", f"{IMAGE}; List[int] size = [7]", "no valid case"),
        ("add.Tensor", f"{IMAGE}; Tensor other = 1; number alpha = 2", "alpha"),
        ("convolution.default", f"{IMAGE}; bool transposed = True", "transposed"),
        ("mean.dim", f"{IMAGE} | int dim = 1", "does not fit the header"),
    ],
)
def test_an_aten_call_is_left_out_with_its_reason(imported, op, call, reason):
    cases, ((name, why),) = imported(table(op, call))
    assert (cases, name) == ([], f"aten.{op}")
    assert reason in why


def test_stderr_counts_and_names_the_calls_left_out(tilefuzz):
    lost = "Tensor self = ?"
    Path("t.md").write_text(table("relu.default", lost, lost, IMAGE, lost))
    assert tilefuzz("import", "t.md").stderr == (
        "t.md: 4 calls, 1 imported, 3 left out\n"
        "  left out 3 of aten.relu.default (#0-1, #3): self has no shape in the trace\n"
    )


def test_a_call_past_the_limits_for_values_is_shapes_only(imported, output_shapes):
    cases, _ = imported(table("neg.default", "Tensor<[256008, 1024]> self = ?", IMAGE))
    assert [case["shapes_only"] for case in cases] == [True, False]
    assert output_shapes()[0] == [256008, 1024]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "# Notes\n\n| a | b |\n|--|--|\n| 1 | 2 |\n\n" + text.replace("\n", "\n\n"),
        lambda text: text.replace("_", "\\_").replace("[", "\\[").replace("<br>", " <br /> "),
        lambda text: text.replace("<[", "&lt;[").replace("]>", "]&gt;").replace("###", "##"),
        lambda text: text.replace("\n|", "\n").replace("|\n", "\n").replace("\n    |", "\n No |"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(imported, save):
    text = table("_softmax.default", f"{IMAGE}; int dim = 1") + table(
        "t.default", "Tensor self = ?"
    )
    expected = imported(text)
    assert imported(save(text)) == expected
    assert expected[0][0]["steps"][0]["args"] == {"dim": 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no known format"),
        ("# A model\n", "no known format"),
        ('{"format": 1}', "no known format"),
        ('{"operations": {"ttnn.add": ', "not valid"),
        ('{"operations": {"ttnn.add": {}}}', "ttnn.add.configurations: is missing"),
        (table("relu.default", IMAGE).split("\n", 1)[1], "line 1: this table needs a heading"),
        ('[{"node_type": "capture_start"}]', "python_io.json"),
    ],
)
def test_a_bad_file_is_named_and_the_others_are_imported(tilefuzz, text, cause):
    Path("bad").write_text(text)
    Path("good").write_text(table("relu.default", IMAGE))
    done = tilefuzz("import", "bad", "good", status=2)
    assert done.stderr.startswith("tilefuzz: bad: ")
    assert cause in done.stderr
    assert len(done.stdout.splitlines()) == 1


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
def test_every_spelling_keeps_the_dtype_layout_and_shards(imported, output_shapes, trace):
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
        "activation": "gelu",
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
def test_a_traced_call_imports_with_a_number_that_json_lacks(tilefuzz, value):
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
