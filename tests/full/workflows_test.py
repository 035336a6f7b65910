"""The GitHub workflows, by actionlint from conda-forge."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
PREFIX = ROOT / "build/actionlint"


def test_actionlint_accepts_the_workflows():
    if not PREFIX.exists():
        create = ["micromamba", "create", "-qy", "-p", PREFIX, "-c", "conda-forge", "actionlint"]
        subprocess.run(create, check=True)
    workflows = sorted(ROOT.glob(".github/workflows/*.yml"))
    assert len(workflows) == 2
    subprocess.run([PREFIX / "bin/actionlint", *workflows], check=True, cwd=ROOT)
