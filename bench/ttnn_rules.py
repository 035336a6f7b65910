"""Explains a random sample of the findings on ttnn-dry, and tests each rule on new cases."""

import argparse
import json
import random
import subprocess
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]


def answer(binary: Path, *words: object) -> Any:
    command = [str(binary), *map(str, words), "--target", "ttnn-dry", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if not done.stdout:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout)


def failures_inside(binary: Path, rule: str, cases: int, seed: int) -> tuple[int, int]:
    """How many new cases that meet the rule fail, and how many ran."""
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--cases", cases, "--seed", seed, "--jobs", 1, "--no-shrink", "--out", folder]
        summary = answer(binary, "run", "--where", rule, *flags)
    return summary["outcomes"]["fail"], summary["cases"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "build/tilefuzz")
    parser.add_argument("--findings", type=int, default=30)
    parser.add_argument("--cases", type=int, default=100, help="for each rule")
    parser.add_argument("--seed", type=int, default=7201)
    options = parser.parse_args()
    paths = [
        path
        for path in sorted(ROOT.glob("corpus/*/ttnn/*.json"))
        if json.loads(path.read_text())["found"]["target"] == "ttnn-dry"
    ]
    rules = precise = 0
    for path in random.Random(options.seed).sample(paths, options.findings):
        rule = answer(options.binary, "explain", path, "--time", "2m")["condition"]
        if not rule:
            print(f"{path.stem}: no rule", flush=True)
            continue
        failed, cases = failures_inside(options.binary, rule, options.cases, options.seed)
        rules += 1
        precise += 10 * failed >= 9 * cases
        print(f"{path.stem}: {failed} of {cases} fail where {rule}", flush=True)
    print(f"{rules} of {options.findings} have a rule; in {precise}, 90% of new cases fail")


if __name__ == "__main__":
    main()
