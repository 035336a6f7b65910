"""A NumPy target of relu, neg and abs with a line of the test's own in it, and cases for it."""

import json
import sys
import xml.etree.ElementTree as ET
from pathlib import Path

TEMPLATE = """
import itertools, os, pathlib, random, time, uuid
import numpy as np
import tilefuzz

OPS = {{"relu": lambda x: np.maximum(x, 0), "neg": np.negative, "abs": np.abs}}
CALLS = itertools.count(1)

# How often this was called, by any worker. A flaky bug seeds its luck with it.
def count():
    with open("count", "ab") as file:
        file.write(b".")
        return file.tell()

class Kernels(tilefuzz.Target):
    ops = set({ops!r})
    {attribute}

    def call(self, step, inputs):
        op, x, n = step["op"], inputs[0], next(CALLS)
        y = OPS[op](x)
        {line}
        return y
"""
WRONG = "y = y + 77"


def target(line="pass", ops=("relu",), name="t.py", attribute=""):
    """Writes the file, and returns the flags that choose it."""
    Path(name).write_text(TEMPLATE.format(line=line, ops=list(ops), attribute=attribute))
    return ["--target", name, "--python", sys.executable, "--jobs", 1]


def case(shape=(1,), op="relu", **more):
    steps = [{"op": op, "inputs": ["x"], "output": "y"}]
    return {"format": 1, "tensors": {"x": {"shape": list(shape)}}, "steps": steps} | more


def save(path, *documents):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(json.dumps(each) + "\n" for each in documents))
    return path


def summary(folder):
    return json.loads(Path(folder, "summary.json").read_text())


def junit_errors(folder):
    errors = ET.parse(Path(folder, "junit.xml")).iter("error")
    return " ".join(error.get("message") for error in errors)
