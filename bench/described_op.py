"""The cases a second of a described elementwise op on a NumPy target, and of the built-in one."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import BINARY

TARGET = Path(__file__).with_name("described_relu_target.py")


def cases_per_second(op: str, cases: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--target", str(TARGET), "--python", sys.executable, "--op", op, "--jobs", "1"]
        command = [str(BINARY), "run", *flags, "--cases", str(cases), "--out", f"{folder}/run"]
        subprocess.run(command, check=True, capture_output=True)
        seconds: float = json.loads(Path(folder, "run/summary.json").read_text())["seconds"]
    return cases / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=3000)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    ratios = []
    for _ in range(options.rounds):
        built_in, described = (
            cases_per_second(op, options.cases) for op in ("relu", "described_relu")
        )
        ratios.append(described / built_in)
        print(f"built in {built_in:,.0f}/s, described {described:,.0f}/s: {ratios[-1]:.2f}")
    print(f"The median ratio is {statistics.median(ratios):.2f}")


if __name__ == "__main__":
    main()
