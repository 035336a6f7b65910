"""Drives the tilefuzz binary, for the tests of whole runs."""

import json
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

ROOT = Path(__file__).parents[3]
BINARY = Path(os.environ.get("TILEFUZZ", ROOT / "build/tilefuzz")).absolute()
PATIENCE_SECONDS = 300

_TARGET = """\
import ctypes, os, pathlib, signal, subprocess, sys, time
import numpy as np
import tilefuzz

HERE = pathlib.Path(__file__).parent
{on_import}

class Relu(tilefuzz.Target):
    ops = {{"relu"}}

    def check_health(self):
        if (HERE / "wedged").exists():
            raise RuntimeError("the card is wedged")

    def call(self, step, inputs):
        x = inputs[0]
        y = np.maximum(x, 0) if x.flags.writeable else x
        if {when}:
            {fault}
        return y
"""

WIDE = "x.ndim > 0 and x.shape[-1] > 40 and x.size > 0"


def relu_target(folder, fault="pass", when=WIDE, on_import=""):
    """The flags for a relu that runs the line `fault` when the condition holds."""
    path = folder / "relu.py"
    path.write_text(_TARGET.format(fault=fault, when=when, on_import=textwrap.dedent(on_import)))
    return ["--target", path, "--python", sys.executable]


def command(*words):
    return [str(word) for word in (BINARY, *words)]


def tilefuzz(*words, **options):
    return subprocess.run(
        command(*words), capture_output=True, text=True, timeout=PATIENCE_SECONDS, **options
    )


def fuzz(folder, *flags, cases=60):
    """Returns the finished process and the run's summary."""
    out = folder / "run"
    process = tilefuzz("run", "--seed", 1, "--cases", cases, "--out", out, *flags)
    assert (out / "summary.json").exists(), process.stderr
    return process, json.loads((out / "summary.json").read_text())


def replay(folder, widths, *flags):
    """Replays a relu of each width. Returns the finished process and the results."""
    cases = [
        {
            "format": 1,
            "tensors": {"x": {"shape": [2, width]}},
            "steps": [{"op": "relu", "inputs": ["x"], "output": "y"}],
        }
        for width in widths
    ]
    path = folder / "cases.jsonl"
    path.write_text("".join(json.dumps(case) + "\n" for case in cases))
    process = tilefuzz("replay", path, "--json", *flags)
    return process, [json.loads(line) for line in process.stdout.splitlines()]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
