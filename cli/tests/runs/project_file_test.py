""".tilefuzz.json: settings for every command."""

import json
import sys
from pathlib import Path

import pytest

TARGET = """
import tilefuzz

class Kernels(tilefuzz.Target):
    ops = {"neg"}

    def call(self, step, inputs):
        return -inputs[0]
"""


@pytest.fixture
def project(tilefuzz):
    Path("kernels.py").write_text(TARGET)
    settings = json.dumps({"target": "kernels.py", "python": sys.executable})
    # As an editor on Windows saves it.
    Path(".tilefuzz.json").write_bytes(f"\ufeff// Ours.\r\n{settings}\r\n".encode())


def target_of_run(tilefuzz, *words):
    return json.loads(tilefuzz("run", "--cases", 20, "--json", *words).stdout)["target"]


def test_flags_and_sweeps_override_it(tilefuzz, project):
    assert target_of_run(tilefuzz) == "kernels.py"
    assert target_of_run(tilefuzz, "--target", "model") == "model"
    Path("plain.json").write_text('{"format": 1}')
    Path("model.json").write_text('{"format": 1, "target": "model"}')
    assert target_of_run(tilefuzz, "plain.json") == "kernels.py"
    assert target_of_run(tilefuzz, "model.json") == "model"
    listed = json.loads(tilefuzz("list", "settings", "--json").stdout)
    assert [row["name"] for row in listed] == ["target", "python"]


def test_it_is_found_above_only_inside_a_checkout(tilefuzz, project, tmp_path, monkeypatch):
    Path("inner").mkdir()
    monkeypatch.chdir("inner")
    assert target_of_run(tilefuzz) == "model"
    (tmp_path / ".git").mkdir()
    assert target_of_run(tilefuzz) == "kernels.py"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"traget": "ttnn-dry"}', 'Did you mean "target"'),
        ('{"target": "ttnn-dri"}', "target: "),
        ('{"cases": 5}', "cases"),
        ("target = 1", "JSON"),
    ],
)
def test_a_bad_one_is_named(tilefuzz, text, message):
    Path(".tilefuzz.json").write_text(text)
    error = tilefuzz("run", "--cases", 1, status=2).stderr
    assert ".tilefuzz.json" in error
    assert message in error
