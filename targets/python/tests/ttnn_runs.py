"""What the tests of the whole product on real TTNN share."""

import json
import os

import pytest

from runs import ROOT
from tilefuzz.ttnn import setup

PYTHON = setup.release_folder(setup.RIG_RELEASE) / "env/bin/python"
CORPUS = {
    path: json.loads(path.read_text()) for path in sorted(ROOT.glob("corpus/cases/ttnn/*.json"))
}

# With a timeout that a slow machine cannot reach.
DRY = ["--target", "ttnn-dry", "--timeout", "2m"]

needs_ttnn = pytest.mark.skipif(
    not PYTHON.exists() and os.environ.get("TILEFUZZ_REQUIRE_TTNN") != "1",
    reason=f"TTNN {setup.RIG_RELEASE} is not set up; see docs/ttnn.md",
)
