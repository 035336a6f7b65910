"""The gate of docs/ci.md, on TTNN's mock device."""

from pathlib import Path

from runs import tilefuzz
from ttnn_runs import DRY, PYTHON, needs_ttnn

BROKEN_PAD = ["--target", Path(__file__).with_name("ttnn_broken_pad.py"), "--python", PYTHON]


@needs_ttnn
def test_a_baseline_passes_the_same_pad_and_fails_a_broken_one(tmp_path):
    baseline = tmp_path / "pad.jsonl"
    saved = tilefuzz("baseline", *DRY, "--op", "pad", "--cases", 60, "-o", baseline)
    assert saved.returncode == 0, saved.stderr
    same = tilefuzz("replay", baseline, *DRY)
    assert same.returncode == 0, same.stdout + same.stderr
    broken = tilefuzz("replay", baseline, *BROKEN_PAD, "--timeout", "2m")
    assert broken.returncode == 1, broken.stderr
    assert "was pass, and now shape broke" in broken.stdout
