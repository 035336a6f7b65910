"""What the tests on real TTNN share. They use what `tilefuzz setup-ttnn` has installed."""

import json
import os

import pytest

from runs import ROOT
from tilefuzz.ttnn import releases
from tilefuzz.ttnn.installation import Installation

RELEASE = releases.TESTED
INSTALLATION = Installation(RELEASE)
PYTHON = INSTALLATION.python

# With a timeout that a slow machine cannot reach.
DRY = ["--target", "ttnn-dry", "--timeout", "2m"]
SIM = ["--target", "ttnn-sim"]

needs_ttnn = pytest.mark.skipif(
    not PYTHON.exists() and os.environ.get("TILEFUZZ_REQUIRE_TTNN") != "1",
    reason=f"TTNN {RELEASE} is not set up; see docs/ttnn.md",
)


def cases_in(folder):
    paths = sorted(ROOT.glob(f"corpus/*/{folder}/*.json"))
    return {path: json.loads(path.read_text()) for path in paths}


CORPUS = cases_in("ttnn")


def needs_ttsim(architecture="wormhole"):
    parts = (PYTHON, INSTALLATION.sfpi, INSTALLATION.ttsim(architecture))
    return pytest.mark.skipif(
        not all(part.exists() for part in parts),
        reason=f"ttnn-sim is not set up for {architecture.title()}; see docs/ttnn.md",
    )
