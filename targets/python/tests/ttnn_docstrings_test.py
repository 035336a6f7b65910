"""How docstrings define the supported calls. Needs no TTNN: the samples only mimic its format."""

import json
import sys

import pytest

from runs import tilefuzz
from tilefuzz.ttnn.docstrings import Docstring, Format
from tilefuzz.ttnn.domain import read_domain
from ttnn_calls import CALLS, sharded

TABLE = """
    Does something to each element.

    Note:
        .. list-table::
           :header-rows: 1

           * - Dtypes
             - Layouts
             - Ranks
           * - FLOAT32, FP4, UINT8 (widened to UINT16),
               INT32
             - ROW_MAJOR, TILE
             - 2, 3
           * - FP4
             - TILE
             - 2
           * - BFLOAT8_B
               - TILE_LAYOUT

        - A list that is no part of the table.
"""
TWO_TENSORS = """
    .. list-table:: weight and bias
        * - layout
          - dtype
        * - ROW_MAJOR
          - FLOAT32

    .. list-table:: Input Tensor
        * - dtype
          - layout
        * - BFLOAT16
          - TILE

    Memory Support:
        - Interleaved: DRAM and L1
        - Sharded (L1): Height and ND
        - Width Sharded: DRAM and L1
        - Not supported: block sharded in L1
"""
GARBLED = TABLE.replace("ROW_MAJOR, TILE", "any")


def test_a_table_gives_each_row_that_a_case_can_have():
    assert Docstring(TABLE).formats() == [
        Format(("float32", "int32", "uint8"), ("tile", "row_major"), (2, 3)),
        Format(("bfloat8_b",), ("tile",)),
    ]


def test_each_tensor_has_its_own_table():
    doc = Docstring(TWO_TENSORS)
    assert doc.formats() == [Format(("bfloat16",), ("tile",))]
    assert doc.formats("weight") == [Format(("float32",), ("row_major",))]
    assert doc.formats("output") == []


def test_the_list_of_memories_gives_only_what_is_supported():
    assert Docstring(TWO_TENSORS).shardings() == {
        "l1": ("height", "nd", "width"),
        "dram": ("width",),
    }
    assert Docstring(TABLE).shardings() == {}


def test_a_list_of_dtypes_ends_with_its_capitals():
    doc = Docstring("In rows:\n  INT32/FLOAT32 only. Never UINT8.")
    assert doc.dtypes_after("in rows") == ("float32", "int32")
    assert doc.dtypes_after("in tiles") == ()


@pytest.mark.parametrize("text", [None, "Says nothing.", GARBLED, TABLE.replace("* -", "*")])
def test_a_table_that_cannot_be_read_is_reported(text):
    unread = read_domain({"relu": text, "neg": TABLE}).unread
    assert "relu" in unread
    assert "neg" not in unread


def test_every_op_has_a_domain_without_any_docstring():
    assert set(read_domain({}).conditions) == set(CALLS)


def claims(folder, op, docstring, tensors, **args):
    """For each input, whether a refusal of it is a finding."""
    target = folder / "refuses.py"
    target.write_text(
        "import tilefuzz\n"
        "from tilefuzz.ttnn.domain import read_domain\n"
        "class Refuses(tilefuzz.Target):\n"
        f"    ops = {{{op!r}}}\n"
        f"    domain = {{{op!r}: read_domain({ {op: docstring}!r}).conditions[{op!r}]}}\n"
        "    def call(self, step, inputs):\n"
        "        raise ValueError\n"
    )
    step = {"op": op, "inputs": ["x"], "args": args, "output": "y"}
    cases = [
        {"format": 1, "tensors": {"x": {"shape": [32, 32], **x}}, "steps": [step]} for x in tensors
    ]
    path = folder / "cases.jsonl"
    path.write_text("".join(json.dumps(case) + "\n" for case in cases))
    process = tilefuzz("replay", path, "--json", "--target", target, "--python", sys.executable)
    return [json.loads(line)["outcome"] == "fail" for line in process.stdout.splitlines()]


@pytest.mark.parametrize(
    ("docstring", "expected"),
    [(TABLE, [False, True, False]), (GARBLED, [True, False, False]), (None, [True, False, False])],
)
def test_a_table_replaces_the_default_formats(tmp_path, docstring, expected):
    rows = {"dtype": "float32", "layout": "row_major"}
    tensors = [{"dtype": "bfloat16"}, rows, {**rows, "shape": [32]}]
    assert claims(tmp_path, "relu", docstring, tensors) == expected


def test_the_list_of_memories_widens_the_domain(tmp_path):
    tensors = [{"memory": sharded(kind, [[0, 0, 0, 0]], [32, 32])} for kind in ("height", "block")]
    assert claims(tmp_path, "sum", TWO_TENSORS, tensors, dim=[-1]) == [True, False]
