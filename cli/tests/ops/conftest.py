"""Fixtures for op files and the Python targets that run their ops."""

import json
import sys
import textwrap
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def no_bytecode(monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")


@pytest.fixture
def python():
    return ["--python", sys.executable]


@pytest.fixture
def kernels(python):
    return ["--target", HERE / "described_kernels.py", *python]


@pytest.fixture
def write(binary):
    """Writes a Python file whose third line is the first of `text`."""

    def write(name, text):
        Path(name).write_text("import numpy as np\nimport tilefuzz as tf\n" + dedented(text))
        return name

    return write


@pytest.fixture
def fuzz(tilefuzz):
    """Returns the run's summary and the cases of its findings."""

    def fuzz(*flags, status, cases=200):
        tilefuzz("run", "--cases", cases, "--jobs", 1, "--out", "run", *flags, status=status)
        found = [json.loads(path.read_text()) for path in sorted(Path("run").glob("findings/*"))]
        return json.loads(Path("run/summary.json").read_text()), found

    return fuzz


def dedented(text):
    return textwrap.dedent(text).lstrip("\n")
