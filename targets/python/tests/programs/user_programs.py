"""Runs programs and tests as users write them, in the Python that has TTNN."""

import json
import os
import subprocess
import textwrap

from runs import BINARY, PATIENCE_SECONDS, ROOT
from ttnn_runs import PYTHON

IMPORTS = """\
import os, signal
import pytest, torch, ttnn

def upload(device, values, dtype=ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, **more):
    return ttnn.from_torch(values, dtype, layout=layout, device=device, **more)

"""

CONFTEST = """\
import pytest, ttnn

@pytest.fixture
def device_params():
    return {"l1_small_size": 32768}

@pytest.fixture
def device(device_params):
    print("the conftest opens the device")
    device = ttnn.open_device(device_id=0, **device_params)
    yield device
    ttnn.close_device(device)
"""

ENVIRONMENT = {
    "PYTHONPATH": str(ROOT / "targets/python"),
    "PYTHONDONTWRITEBYTECODE": "1",
    "TILEFUZZ": str(BINARY),
}


def write(path, code, imports=IMPORTS):
    path.write_text(imports + textwrap.dedent(code))
    return path


def in_python(folder, *words, python=PYTHON):
    environment = {key: x for key, x in os.environ.items() if not key.startswith("PYTEST_")}
    return subprocess.run(
        [python, *map(str, words)],
        cwd=folder,
        env=environment | ENVIRONMENT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=PATIENCE_SECONDS,
    )


def run_pytest(folder, *words, python=PYTHON):
    return in_python(folder, "-m", "pytest", "-p", "tilefuzz.pytest_plugin", *words, python=python)


def cases_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def ops_of(case):
    return [step["op"] for step in case["steps"]]
