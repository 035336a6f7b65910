"""`import` on tables of ATen calls, as torch-ttnn writes them, and on bad files."""

import json
from pathlib import Path

import pytest

IMAGE = "Tensor<[2, 4, 10, 12]> self = ?"


def table(op, *calls):
    rows = (f"|  {i} | {',<br>'.join(call.split('; '))} | Done |\n" for i, call in enumerate(calls))
    return (
        f"### aten.{op}\n|    | ATen Input Variations | Status |\n|---:|:--|:--|\n{''.join(rows)}"
    )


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
        ("linalg_svd.default", IMAGE, "no such op"),
        ("topk.default", IMAGE, "k is missing"),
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


HEADS = "Tensor<[1, 12, 41, 64]>"


@pytest.mark.parametrize(
    ("op", "call", "step"),
    [
        ("pow.Tensor_Scalar", f"{IMAGE},<br>number exponent = 3.0", ("pow", {"exponent": 3})),
        ("ge.Scalar", f"{IMAGE},<br>number other = 2", ("ge_scalar", {"scalar": 2})),
        (
            "cumsum.default",
            f"{IMAGE},<br>int dim = 1",
            ("cumsum", {"dim": 1, "reverse_order": False}),
        ),
        ("arange.default", "number end = 41", ("arange", {"start": 0, "step": 1})),
        (
            "native_batch_norm.default",
            f"{IMAGE},<br>bool training = True,<br>float eps = 0.001",
            ("batch_norm_training", {"eps": 0.001, "training": True}),
        ),
        (
            "_scaled_dot_product_flash_attention.default",
            f"{HEADS} query = ?,<br>{HEADS} key = ?,<br>{HEADS} value = ?",
            ("scaled_dot_product_attention_scaled", {"is_causal": False, "scale": 0.125}),
        ),
    ],
)
def test_a_call_becomes_a_shipped_op(tilefuzz, op, call, step):
    Path("model.md").write_text(
        f"### aten.{op}\n| | ATen Input Variations |\n|--|--|\n| 0 | {call} |"
    )
    [made] = json.loads(tilefuzz("import", "model.md").stdout)["steps"]
    assert (made["op"], made["args"]) == step
