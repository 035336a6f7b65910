"""How fast runs on TTNN are. Each starts from an empty kernel cache, and needs idle cores.

calls:          on ttnn-sim, the distinct calls whose values were read, beside an earlier tilefuzz
compile-ahead:  the cases of one device with two cores, beside those with one
own-share:      on ttnn-dry, the processor time that is not TTNN's
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
sys.path[:0] = [str(HERE.parent), str(HERE.parents[1] / "targets/python")]

from timing import BINARY, cache_without_kernels, least_cost_of  # noqa: E402

from tilefuzz.ttnn.installation import Installation  # noqa: E402
from tilefuzz.ttnn.releases import TESTED  # noqa: E402

PYTHON = Installation(TESTED).python
#: Runs a command where `--target ttnn` opens ttsim, which then stands for a card.
WITH_SIMULATOR_AS_DEVICE = """
import os, sys
from tilefuzz.ttnn.cardless import attach
attach.attach("ttnn-sim", {})
os.execv(sys.argv[1], sys.argv[1:])
"""


@dataclass(frozen=True)
class Run:
    summary: dict[str, Any]
    cpu_seconds: float
    ttnn_seconds: float
    distinct_calls: int


def run(command: Sequence[object], cores: Sequence[int]) -> Run:
    """Call it in a new process, whose children's time is then that of the run."""
    os.sched_setaffinity(0, cores)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        log = folder / "requests.jsonl"
        variables = {
            "XDG_CACHE_HOME": cache_without_kernels(folder / "cache", TESTED),
            "PYTHONPATH": f"{HERE / 'observer'}:{HERE.parents[1] / 'targets/python'}",
            "TILEFUZZ_BENCH_LOG": log,
        }
        done = subprocess.run(
            [*map(str, command), "--no-shrink", "--json", "--out", folder / "run"],
            env=os.environ | {key: str(value) for key, value in variables.items()},
            capture_output=True,
            text=True,
        )
        if not done.stdout:
            raise RuntimeError(done.stderr)
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        lines = [json.loads(line) for line in log.read_text().splitlines()]
    return Run(
        json.loads(done.stdout),
        usage.ru_utime + usage.ru_stime,
        sum(line["ttnn_seconds"] for line in lines),
        len({json.dumps(line["read"], sort_keys=True) for line in lines if "read" in line}),
    )


def side_by_side(*runs: tuple[Sequence[object], Sequence[int]]) -> list[Run]:
    pools = [ProcessPoolExecutor(1) for _ in runs]
    started = [pool.submit(run, *each) for pool, each in zip(pools, runs, strict=True)]
    return [each.result() for each in started]


def calls(options: argparse.Namespace, flags: list[str], cores: list[int]) -> None:
    flags = ["run", "--target", "ttnn-sim", "--jobs", "1", "--time", f"{options.seconds}s", *flags]
    runs = side_by_side(
        ([options.before, *flags], cores[:1]), ([options.binary, *flags], cores[1:])
    )
    print("| tilefuzz | Processor seconds | Cases | Distinct calls | Findings |")
    print("|---|---|---|---|---|")
    for name, each in zip(("Before", "Now"), runs, strict=True):
        cells = [each.summary["cases"], each.distinct_calls, len(each.summary["findings"])]
        print(f"| {name} | {each.cpu_seconds:.0f} | {' | '.join(map(str, cells))} |")
    before, now = (each.distinct_calls / each.cpu_seconds for each in runs)
    print(f"{now / before:.2f} times the distinct calls for each processor second")


def compile_ahead(options: argparse.Namespace, flags: list[str], cores: list[int]) -> None:
    command = [PYTHON, "-B", "-c", WITH_SIMULATOR_AS_DEVICE, options.binary, "run", *flags]
    command += ["--target", "ttnn", "--python", PYTHON, "--timeout", "30s"]
    # A simulator, unlike a card, takes minutes over the large tensors of shapes-only cases.
    command += ["--where", "!shapes_only", "--cases", options.cases or 60]
    print("| Cores | Jobs | Cases a second | Ratio |\n|---|---|---|---|")
    rates = []
    for count, jobs in ((1, 1), (2, 1), (2, 2)):
        (each,) = side_by_side(([*command, "--jobs", jobs], cores[:count]))
        rates.append(each.summary["cases"] / each.summary["seconds"])
        print(f"| {count} | {jobs} | {rates[-1]:.2f} | {rates[-1] / rates[0]:.2f} |", flush=True)


def own_share(options: argparse.Namespace, flags: list[str], cores: list[int]) -> None:
    importing = least_cost_of(PYTHON, "-c", "import torch, ttnn").cpu_seconds
    flags = ["run", "--target", "ttnn-dry", "--jobs", "1", *flags]
    flags += ["--cases", str(options.cases or 3000)]
    binaries = {"Before": options.before, "Now": options.binary}
    wanted = {name: binary for name, binary in binaries.items() if binary}
    runs = side_by_side(*(([x, *flags], [cores[i]]) for i, x in enumerate(wanted.values())))
    print("| tilefuzz | Processor seconds | Of which TTNN's | Own share |\n|---|---|---|---|")
    for name, each in zip(wanted, runs, strict=True):
        ttnn = importing + each.ttnn_seconds
        print(
            f"| {name} | {each.cpu_seconds:.1f} | {ttnn:.1f} | {1 - ttnn / each.cpu_seconds:.0%} |"
        )


def main() -> None:
    benchmarks = {"calls": calls, "compile-ahead": compile_ahead, "own-share": own_share}
    parser = argparse.ArgumentParser(
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="Other flags, such as --seed and --op, go to `tilefuzz run`.",
    )
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--binary", type=lambda path: Path(path).absolute(), default=BINARY)
    parser.add_argument("--before", type=lambda path: Path(path).absolute(), help="its binary")
    parser.add_argument("--seconds", type=int, default=300, help="for `calls`")
    parser.add_argument("--cases", type=int, help="for the others")
    options, flags = parser.parse_known_args()
    if options.benchmark == "calls" and not options.before:
        parser.error("`calls` needs --before")
    benchmarks[options.benchmark](options, flags, sorted(os.sched_getaffinity(0))[:2])


if __name__ == "__main__":
    main()
