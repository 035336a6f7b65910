"""How soon the fuzzer finds bugs that were reported in TTNN and then fixed, beside a sweep.

The fuzzer is given only the op and the release. Every release in bugs.json must be set up with
`tilefuzz setup-ttnn --release`. docs/measurements.md has the method.
"""

import argparse
import dataclasses
import functools
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import typical_sweep
from finding import Bug, Case, Judge, Release, Search, search, symptom, symptoms_of, write_cases

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent))

from timing import cache_without_kernels  # noqa: E402

#: How many cases are searched.
MOST_CASES = {"ttnn-dry": 20_000, "ttnn-sim": 1_000}
#: About as many cases as cost what starting the target does.
BATCH = {"ttnn-dry": 64, "ttnn-sim": 5}


@dataclass(frozen=True)
class Report:
    """An entry of bugs.json."""

    report: int
    op: str
    target: str
    failing: str
    fixed: str
    title: str
    trigger: str
    needs_earlier_call: bool = False

    def bug(self, binary: Path) -> Bug:
        failing, fixed = (
            Release(binary, ("--target", self.target, "--ttnn", release))
            for release in (self.failing, self.fixed)
        )
        paths = sorted(HERE.glob(f"cases/{self.op}-{self.report}*.json"))
        cases = [json.loads(path.read_text()) for path in paths]
        return Bug(failing, fixed, cases, self.trigger, self.needs_earlier_call)


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    #: Whether the command ended within its limit, and reported the bug's symptom.
    found: bool


def reports() -> list[Report]:
    return [Report(**entry) for entry in json.loads((HERE / "bugs.json").read_text())]


def kept(path: Path, compute: Callable[[], Any], *, again: bool = False) -> Any:
    """Computes a result once, so that an interrupted benchmark goes on where it was."""
    if again or not path.exists():
        result = compute()
        unfinished = path.with_suffix(".part")
        unfinished.write_text(json.dumps(result, default=dataclasses.asdict))
        unfinished.replace(path)
    return json.loads(path.read_text())


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(
    command: list[str], release: str, limit: float, has_found: Callable[[str], bool]
) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        cache = cache_without_kernels(Path(folder), release)
        start, cpu_start = time.monotonic(), _cpu_seconds()
        with subprocess.Popen(
            [*command, "--jobs", "1", "--json"],
            cwd=folder,
            env=os.environ | {"XDG_CACHE_HOME": str(cache)},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as process:
            try:
                found = has_found(process.communicate(timeout=limit)[0])
            except subprocess.TimeoutExpired:
                process.terminate()
                process.communicate()
                found = False
        return Timing(time.monotonic() - start, _cpu_seconds() - cpu_start, found)


def time_fuzzer(report: Report, release: Release, seed: int, found: Search, limit: float) -> Timing:
    def has_found(summary: str) -> bool:
        messages = [finding["message"] for finding in json.loads(summary)["findings"]]
        return symptom(found.message) in map(symptom, messages)

    command = [str(release.binary), "run", *release.flags, "--op", report.op, "--seed", str(seed)]
    command += ["--cases", str(found.index + 1), "--no-shrink"]
    return timed(command, report.failing, limit, has_found)


def time_sweep(
    report: Report, release: Release, cases: list[Case], found: Search, limit: float
) -> Timing:
    def has_found(verdicts: str) -> bool:
        return symptom(json.loads(verdicts.splitlines()[-1])["message"]) == symptom(found.message)

    with tempfile.TemporaryDirectory() as folder:
        path = write_cases(Path(folder, "sweep.jsonl"), cases[: found.index + 1])
        command = [str(release.binary), "replay", str(path), *release.flags]
        return timed([*command, *typical_sweep.JUDGE.flags], report.failing, limit, has_found)


def fuzzer_cases(report: Report, release: Release, seed: int) -> list[Case]:
    count = str(MOST_CASES[report.target])
    cases, complaint = release.generate("--op", report.op, "--seed", str(seed), "--cases", count)
    if complaint:
        raise RuntimeError(complaint)
    return cases


def measure(report: Report, approach: str, options: argparse.Namespace) -> tuple[bool, str]:
    """Whether the approach finds the bug in time, and its cell in the table."""
    bug = report.bug(options.before if approach == "before" else options.binary)
    out: Path = options.out / f"seed-{options.seed}"
    out.mkdir(parents=True, exist_ok=True)
    symptoms = kept(out / f"{report.report}-symptoms.json", lambda: sorted(symptoms_of(bug)))
    is_sweep = approach == "sweep"

    @functools.cache
    def cases() -> list[Case]:
        if not is_sweep:
            return fuzzer_cases(report, bug.failing, options.seed)
        form = bug.cases[0]["steps"][-1]["op"]
        path = out / f"{form}-sweep.json"
        points = kept(path, lambda: typical_sweep.cases(options.binary, form, options.seed))
        return list(points[: MOST_CASES[report.target]])

    def look(tried: int = 0) -> Search:
        judge = typical_sweep.JUDGE if is_sweep else Judge()
        batch, seconds = BATCH[report.target], options.search_seconds
        result = search(
            bug, set(symptoms), cases(), judge, batch=batch, seconds=seconds, tried=tried
        )
        if result.found:
            write_cases(out / f"{report.report}-{approach}-case.json", [cases()[result.index]])
        return result

    path = out / f"{report.report}-{approach}-search.json"
    found = Search(**kept(path, look))
    if found.cut_short and options.go_on:
        found = Search(**kept(path, functools.partial(look, found.tried), again=True))
    if not found.found:
        return False, f"Not in {found.index:,}{', cut short' if found.cut_short else ''}"
    if options.no_timing:
        return True, f"{found.index + 1:,}"

    def clock() -> Timing:
        if is_sweep:
            return time_sweep(report, bug.failing, cases(), found, options.seconds)
        return time_fuzzer(report, bug.failing, options.seed, found, options.seconds)

    timing = Timing(**kept(out / f"{report.report}-{approach}-timing.json", clock))
    cost = f"{timing.seconds:.0f} s ({timing.cpu_seconds:.0f})"
    if not timing.found:
        return False, f"No: case {found.index + 1:,} finds it, but had not in {cost}"
    return True, f"{found.index + 1:,} in {cost}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("reports", nargs="*", type=int, help="tt-metal's numbers (default: all)")
    add("--out", type=Path, required=True, help="keeps each result, and the cases that found a bug")
    add("--binary", type=Path, default=HERE.parents[1] / "build/tilefuzz")
    add("--before", type=Path, help="an earlier tilefuzz, to measure in place of the sweep")
    add("--seed", type=int, default=7001)
    add("--seconds", type=float, default=600, help="the limit of a timed run")
    add("--search-seconds", type=float, default=600, help="that of looking for the first case")
    add("--go-on", action="store_true", help="with the searches that were cut short")
    add("--approach", choices=["before", "tilefuzz", "sweep"], help="default: two of them")
    add("--no-timing", action="store_true", help="count the cases only")
    options = parser.parse_args()
    options.binary = options.binary.absolute()
    if options.before:
        options.before = options.before.absolute()
    elif options.approach == "before":
        parser.error("that approach needs --before")
    if unknown := set(options.reports) - {report.report for report in reports()}:
        parser.error(f"bugs.json has no report {min(unknown)}")
    chosen = [each for each in reports() if not options.reports or each.report in options.reports]
    both = ["before", "tilefuzz"] if options.before else ["tilefuzz", "sweep"]
    totals = dict.fromkeys([options.approach] if options.approach else both, 0)

    print(f"| Report | Op | Bug | Target | Fails, passes | {' | '.join(totals)} |")
    print("|---" * (5 + len(totals)) + "|")
    for report in chosen:
        row = [str(report.report), f"`{report.op}`", report.title, report.target]
        row.append(f"{report.failing}, {report.fixed}")
        for approach in totals:
            found, cell = measure(report, approach, options)
            totals[approach] += found
            row.append(cell)
        print(f"| {' | '.join(row)} |", flush=True)
    for approach, total in totals.items():
        print(f"{approach} finds {total} of {len(chosen)}")


if __name__ == "__main__":
    main()
