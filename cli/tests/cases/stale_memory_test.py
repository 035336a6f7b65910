"""What free memory holds is part of a case."""

import json
import sys
from pathlib import Path

TARGET = """
import numpy as np
import tilefuzz

class Leaky(tilefuzz.Target):
    ops = {"relu", "abs"}

    def fill_free_memory(self, value):
        self.stale = value

    def call(self, step, inputs):
        if step["op"] == "abs":
            return np.abs(inputs[0]) + 1
        y = np.maximum(inputs[0], 0) + self.stale
        self.stale = 7  # What the next case would find, were its memory not filled.
        return y
"""


def leaky(text=TARGET):
    Path("leaky.py").write_text(text)
    return ["--target", "leaky.py", "--python", sys.executable, "--jobs", 1]


def save(path="a.json", op="relu", **more):
    steps = [{"op": op, "inputs": ["x"], "output": "y"}]
    case = {"format": 2, "tensors": {"x": {"shape": [2, 3]}}, "steps": steps}
    Path(path).write_text(json.dumps(case | more))
    return path


def test_a_case_finds_its_own_stale_memory_and_none_of_the_case_before(tilefuzz):
    cases = [save("a.json", stale_memory=1000), save("b.json")]
    said = tilefuzz("replay", *cases, *leaky(), status=1)
    assert "free memory: all 1000" in said.stdout
    assert "1 of 2 cases as expected" in said.stderr


def test_stale_memory_needs_format_2(tilefuzz):
    said = tilefuzz("replay", save(format=1, stale_memory=1), status=2).stderr
    assert 'stale_memory: needs "format": 2' in said


def test_shrinking_keeps_stale_memory_only_where_it_matters(tilefuzz):
    needed = json.loads(tilefuzz("shrink", save(stale_memory="nan"), *leaky()).stdout)
    assert (needed["format"], needed["stale_memory"]) == (2, "nan")
    spare = json.loads(tilefuzz("shrink", save(op="abs", stale_memory="nan"), *leaky()).stdout)
    assert (spare["format"], "stale_memory" in spare) == (1, False)


def test_stale_memory_is_generated_only_if_the_target_can_fill_memory(tilefuzz):
    def drawn(*flags):
        lines = tilefuzz("generate", "--cases", 200, *flags).stdout.splitlines()
        return sum("stale_memory" in json.loads(line) for line in lines)

    assert 30 < drawn(*leaky()) < 70
    assert drawn(*leaky(), "--where", "stale_memory") == 200
    assert drawn(*leaky(), "--shapes-only") == 0
    assert drawn(*leaky(TARGET.replace("fill_free_memory", "other"))) == 0
    assert drawn() == 0


def test_a_rule_names_stale_memory(tilefuzz):
    rule = tilefuzz("explain", save(stale_memory=1000), *leaky(), "--json")
    assert "stale_memory" in json.loads(rule.stdout)["condition"]


def test_the_corpus_tells_cases_apart_by_stale_memory(tilefuzz):
    tilefuzz("corpus", "add", save("a.json"), save("b.json", stale_memory=1), "--corpus", "kept")
    assert len(list(Path("kept").rglob("*.json"))) == 2


def test_an_exported_test_fills_memory_first(tilefuzz):
    test = tilefuzz("export", save(stale_memory=-1000), "--pytest").stdout
    assert "def fill_free_memory(" in test
    assert "(device):\n    fill_free_memory(device, -1000.0)\n" in test
    assert "fill_free_memory" not in tilefuzz("export", save(), "--pytest").stdout
