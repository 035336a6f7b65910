"""PyTorch agrees with every reference."""

import json
import os

import pytest

from runs import fuzz, replay, tilefuzz


@pytest.fixture(autouse=True)
def _needs_torch(tmp_path):
    process, _ = replay(tmp_path, [1], "--target", "torch")
    if process.returncode == 3 and os.environ.get("TILEFUZZ_REQUIRE_TTNN") != "1":
        pytest.skip(process.stderr.strip())


def test_every_op_passes(tmp_path):
    ops = [op["name"] for op in json.loads(tilefuzz("list", "ops", "--json").stdout)]
    # Naming the ops makes it an error if torch lacks one.
    process, summary = fuzz(tmp_path, "--target", "torch", "--op", ",".join(ops), cases=20_000)
    assert summary["findings"] == []
    assert summary["outcomes"]["error"] == 0
    assert summary["outcomes"]["pass"] > 15_000
    assert summary["outcomes"]["refused"] > 0
    assert process.returncode == 0


def test_meta_tensors_refuse_what_real_ones_do(tmp_path):
    _, summary = fuzz(tmp_path, "--target", "torch", "--shapes-only", cases=3000)
    assert summary["findings"] == []
    assert summary["outcomes"]["error"] == 0
    assert summary["outcomes"]["refused"] > 0
