"""`import --stream`, to which the Python package sends the calls that it records."""

import json
import subprocess
from pathlib import Path

CHIP_FILE = Path(__file__).parents[3] / "core/chips/blackhole_p150.json"


def convert(binary, op, *args, chip=None, **kwargs):
    call = {"op": op, "args": args, "kwargs": kwargs, "chip": chip}
    line = json.dumps(call | {"number": 0, "name": f"{op}-0", "source": "model.py:1"})
    command = [binary, "import", "--stream"]
    done = subprocess.run(command, input=line, capture_output=True, text=True, check=True)
    return json.loads(done.stdout)


def test_a_call_may_name_a_chip_but_not_a_file(binary):
    def on(chip):
        return convert(binary, "ttnn.relu", {"shape": [2, 3]}, chip=chip)

    assert on(CHIP_FILE.stem)["case"]["chip"] == "blackhole_p150"
    assert "must be a chip's name" in on(str(CHIP_FILE))["left_out"]


def test_a_call_is_left_out_only_if_its_output_is_too_large_even_for_shapes(binary):
    def outer_product(size):
        return convert(binary, "ttnn.matmul", {"shape": [size, 1]}, {"shape": [1, size]})

    assert outer_product(1 << 16)["case"]["shapes_only"]
    assert "over the limit" in outer_product(1 << 21)["left_out"]


def test_a_call_becomes_another_form_of_its_op_only_if_it_asks_for_that(binary):
    # As a plain product its output would be over the limit.
    a, b = {"shape": [1 << 21, 1]}, {"shape": [1, 1 << 21]}
    assert "case" not in convert(binary, "ttnn.matmul", a, b)
    asked = convert(binary, "ttnn.matmul", a, b, transpose_a=True, transpose_b=True)
    assert [step["op"] for step in asked["case"]["steps"]] == ["matmul_transposing_both"]
