"""`tilefuzz export`, as far as it can be tested without torch and TTNN."""

import ast
import json
import re
from pathlib import Path

import pytest

HOSTILE = (
    "\"\"\"''' `a` ``` <script>boom()</script> | ]]> \\\n\rboom()\x00\x1b[2J\u202e coding: hex"
)
NAMES = ["torch", "ttnn", "class", "device", "expected", "uniform", "x", "torch_x", "1", HOSTILE]


def save(tensors, steps, **fields):
    case = {"format": 1, "tensors": tensors, "steps": steps, **fields}
    Path("case.json").write_text(json.dumps(case))
    return "case.json"


def one_call(op="relu", step=None, **fields):
    steps = [{"op": op, "inputs": ["x"], "output": "y", **(step or {})}]
    return save({"x": {"shape": [2, 41]}}, steps, **fields)


def hostile_case():
    found = dict.fromkeys(
        ("target", "version", "message", "rule", "evidence", "workaround"), HOSTILE
    )
    return save(
        {name: {"shape": [2, 41]} for name in NAMES},
        [{"op": "concat", "inputs": NAMES, "args": {"dim": 0}, "output": "list"}],
        name=HOSTILE,
        source=HOSTILE,
        found={**found, "property": "values", "faults": [HOSTILE], "seed": {"free": 1}},
    )


def test_names_and_messages_are_escaped_in_python(tilefuzz):
    code = tilefuzz("export", hostile_case(), "--pytest").stdout
    module = ast.parse(code.encode())
    assert "boom()" in code
    names = [node for node in ast.walk(module.body[-1]) if isinstance(node, ast.Name)]
    assigned = [node.id for node in names if isinstance(node.ctx, ast.Store)]
    assert len(set(assigned)) == len(assigned) == 2 * (len(NAMES) + 1) + 1
    assert not set(assigned) & {"torch", "ttnn", "device", "uniform", "list"}
    assert "boom" not in {node.id for node in names}


def test_names_and_messages_are_escaped_in_markdown(tilefuzz):
    report = tilefuzz("export", hostile_case(), "--markdown").stdout
    assert not re.search("[\x00-\x08\x0b-\x1f\u202e]", report)
    prose = re.sub(r"^(`{3,})\w*\n.*?^ {0,3}\1`*$", "", report, flags=re.DOTALL | re.MULTILINE)
    assert "&lt;script&gt;" in prose
    assert "<" not in prose
    assert "``" not in prose
    rows = [line for line in prose.splitlines() if line.startswith("|")]
    assert {len(re.findall(r"(?<!\\)\|", row)) for row in rows} == {3}


@pytest.mark.parametrize("form", ["--pytest", "--markdown"])
def test_a_name_that_is_not_utf8_is_spelled_out(tilefuzz, form):
    path = Path(one_call()).rename("caf\udce9.json")
    assert "xe9" in tilefuzz("export", path, form).stdout


def test_every_op_is_exported_and_only_what_is_used_is_defined(tilefuzz):
    for op in json.loads(tilefuzz("list", "ops", "--json").stdout):
        Path("c.json").write_text(tilefuzz("generate", "--op", op["name"], "--cases", 1).stdout)
        code = tilefuzz("export", "c.json", "--pytest").stdout
        assert "does not know" not in code
        for node in ast.parse(code).body[:-1]:
            if isinstance(node, ast.FunctionDef):
                assert code.count(node.name) > 1


def test_a_request_that_ttnn_cannot_take_skips(tilefuzz):
    code = tilefuzz("export", one_call(step={"dtype": "float32"}), "--pytest").stdout
    assert 'pytest.skip("ttnn.relu has no dtype parameter")' in code


@pytest.mark.parametrize(
    ("broken", "line"),
    [
        ("round_trip", "ttnn.to_torch(x)"),
        ("padding_independent", "pad_value=1000.0"),
        ("cache_independent", "device.disable_and_clear_program_cache()"),
    ],
)
def test_the_property_that_broke_adds_its_own_check(tilefuzz, broken, line):
    assert line not in tilefuzz("export", one_call(), "--pytest").stdout
    code = tilefuzz("export", one_call(found={"property": broken}), "--pytest").stdout
    assert line in code
    ast.parse(code)


def test_a_bug_report_includes_the_saved_failure(tilefuzz):
    found = {
        "target": "ttnn-dry",
        "version": "0.81.1",
        "property": "shape",
        "message": "too flat",
        "rule": "op == relu && w > 40",
        "evidence": "All failed.",
        "workaround": "w 40",
    }
    tilefuzz("export", one_call(found=found), "--markdown", "-o", "report.md")
    report = Path("report.md").read_text()
    assert [text for text in found.values() if text not in report] == []
    Path("again.json").write_text(re.search("```json\n(.*?)```", report, re.DOTALL)[1])
    tilefuzz("replay", "again.json")


def test_a_report_finds_the_rule_if_a_target_is_named(tilefuzz):
    case = one_call("mean", {"args": {"dim": -1}})
    report = tilefuzz("export", case, "--markdown", "--inject", "mean-divides-by-padded").stdout
    assert "elements are wrong" in report
    assert "It fails when\n\n```text\nop == mean" in report
    assert "replay case.json --inject mean-divides-by-padded" in report
    assert "does not fail" in tilefuzz("export", case, "--markdown", "--target", "model").stdout


@pytest.mark.parametrize("flags", [[], ["--pytest", "--markdown"]])
def test_exactly_one_format_flag_is_required(tilefuzz, flags):
    assert (
        "one of --pytest and --markdown" in tilefuzz("export", one_call(), *flags, status=2).stderr
    )
