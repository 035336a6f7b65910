"""How time and memory grow with the size of a case, the length of a file and the number of jobs."""

import argparse
import json
import math
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from timing import BINARY, Cost, cost_of, least_cost_of

Shapes = list[list[int]]

# For each op, the shapes of its inputs and its output when it has this many rows of 128.
SHAPES: dict[str, Callable[[int], Shapes]] = {
    "relu": lambda rows: [[rows, 128], [rows, 128]],
    "add": lambda rows: [[rows, 128], [rows, 128], [rows, 128]],
    "softmax": lambda rows: [[rows, 128], [rows, 128]],
    "mean": lambda rows: [[rows, 128], [rows]],
    "matmul": lambda rows: [[rows, 128], [128, 128], [rows, 128]],
    "embedding": lambda rows: [[rows], [1000, 128], [rows, 128]],
    "conv2d": lambda rows: [[1, rows // 10, 40, 32], [32, 32, 3, 3], [rows // 10 - 2, 38, 32]],
}


def case_of(op: str, rows: int) -> str:
    inputs = SHAPES[op](rows)[:-1]
    tensors: dict[str, Any] = {f"x{i}": {"shape": shape} for i, shape in enumerate(inputs)}
    if op == "embedding":
        tensors["x0"]["dtype"] = "uint32"
    step: dict[str, Any] = {"op": op, "inputs": list(tensors), "output": "y"}
    if op == "mean":
        step["args"] = {"dim": [-1]}  # That of millions of elements is too uncertain to judge.
    return json.dumps({"format": 1, "tensors": tensors, "steps": [step]}) + "\n"


class Benchmarks:
    """Each public method prints one figure, or one table."""

    def __init__(self, binary: Path, folder: Path) -> None:
        self._binary = binary
        self._folder = folder

    def _replay(self, line: str, copies: int, *flags: object, times: int = 3) -> Cost:
        path = self._folder / "cases.jsonl"
        with path.open("w") as file:
            file.writelines(line for _ in range(copies))
        return least_cost_of(self._binary, "replay", path, "--jobs", 1, *flags, times=times)

    def _run(self, cases: int, jobs: int, *flags: object) -> Cost:
        out = tempfile.mkdtemp(dir=self._folder)
        return cost_of(self._binary, "run", "--cases", cases, "--jobs", jobs, "--out", out, *flags)

    def start_up(self) -> None:
        wall = min(self._replay(case_of("relu", 1), 1, times=1).wall_seconds for _ in range(20))
        print(f"Start-up, with one small case: {wall * 1000:.1f} ms")

    def shapes_only(self) -> None:
        cases = 100_000
        rates = [cases / self._run(cases, 1, "--shapes-only").cpu_seconds for _ in range(5)]
        print(f"Shapes only: {min(rates):,.0f} to {max(rates):,.0f} cases a CPU second, in 5 runs")

    def long_file(self) -> None:
        """Comes early, since a child's peak memory counts from that of this process."""
        for lines in (10_000, 1_000_000):
            cost = self._replay(case_of("relu", 1), lines, times=1)
            print(f"{lines:,} lines: {cost.cpu_seconds:.1f} s, {cost.peak_bytes / 1e6:.1f} MB")

    def sizes(self) -> None:
        print("| Op | 1.3e5 elements | 1.3e6 | 1.3e7 | Worst growth | Bytes an element |")
        print("|---|---|---|---|---|---|")
        for op, shapes in SHAPES.items():
            costs = [self._replay(case_of(op, rows), 1, times=2) for rows in (10**3, 10**4, 10**5)]
            small, medium, large = (cost.cpu_seconds * 1000 for cost in costs)
            elements = sum(map(math.prod, shapes(10**5)))
            print(
                f"| `{op}` | {small:.0f} ms | {medium:.0f} ms | {large:.0f} ms "
                f"| {max(medium / small, large / medium):.1f} "
                f"| {costs[-1].peak_bytes / elements:.0f} |"
            )

    def bandwidth(self) -> None:
        """At the least, a relu of bfloat16 costs what it takes to copy two bytes an element."""
        for rows, copies in ((100, 5000), (100_000, 3)):
            cost = self._replay(case_of("relu", rows), copies, "--properties", "shape,values")
            source, copy = bytearray(b"ab") * (rows * 128), memoryview(bytearray(rows * 256))
            copy[:] = source
            start = time.process_time()
            for _ in range(10 * copies):
                copy[:] = source
            limit = (time.process_time() - start) / 10
            print(
                f"relu of {rows * 128:,}: {cost.cpu_seconds / copies * 1e6:,.0f} us, "
                f"{cost.cpu_seconds / limit:.0f} times a copy of its bytes "
                f"at {len(source) * copies / limit / 1e9:.0f} GB/s"
            )

    def two_jobs(self) -> None:
        """In wall time, so it needs two idle cores."""
        gains = [
            self._run(30_000, 1).wall_seconds / self._run(30_000, 2).wall_seconds for _ in range(3)
        ]
        print(f"Two jobs: {statistics.median(gains):.2f} times as fast as one")


def main() -> None:
    names = [name for name in vars(Benchmarks) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=names)
    parser.add_argument("--binary", type=Path, default=BINARY)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in [args.only] if args.only else names:
            getattr(Benchmarks(args.binary, Path(folder)), name)()


if __name__ == "__main__":
    main()
