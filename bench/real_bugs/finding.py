"""Decides whether a case has found a reported bug."""

import json
import re
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Case = dict[str, Any]
#: A line of `replay --json`.
Verdict = dict[str, Any]


@dataclass(frozen=True)
class Release:
    """One version of the library under test."""

    binary: Path
    flags: tuple[str, ...]

    def generate(self, *words: str) -> tuple[list[Case], str]:
        """Returns the cases, and the complaint if the command failed."""
        done = self._run("generate", *words)
        cases = [json.loads(line) for line in done.stdout.splitlines()]
        return cases, done.stderr if done.returncode else ""

    def replay(self, cases: Sequence[Case], *flags: str) -> list[Verdict]:
        with tempfile.TemporaryDirectory() as folder:
            path = write_cases(Path(folder, "cases.jsonl"), cases)
            done = self._run("replay", str(path), "--json", "--jobs", "1", *flags)
        verdicts = [json.loads(line) for line in done.stdout.splitlines()]
        if len(verdicts) != len(cases):
            raise RuntimeError(f"{len(verdicts)} of {len(cases)} cases ran:\n{done.stderr}")
        return verdicts

    def meeting(self, condition: str, cases: Sequence[Case]) -> list[int]:
        """The positions of the cases whose last step meets the condition. None of them is run."""
        if not cases:
            return []
        with tempfile.TemporaryDirectory() as folder:
            numbered = (case | {"name": str(i)} for i, case in enumerate(cases))
            write_cases(Path(folder, "cases.jsonl"), numbered)
            sweep = Path(folder, "sweep.json")
            sweep.write_text(json.dumps({"format": 2, "corpus": "cases.jsonl", "where": condition}))
            selected, complaint = self.generate(str(sweep), "--cases", str(len(cases)))
        if complaint:
            raise RuntimeError(complaint)
        return [int(case["name"]) for case in selected]

    def _run(self, *words: str) -> subprocess.CompletedProcess[str]:
        command = [str(self.binary), *words, *self.flags]
        return subprocess.run(command, capture_output=True, text=True, check=False)


@dataclass(frozen=True)
class Bug:
    failing: Release
    fixed: Release
    #: The report's own calls: one for each way in which it says that the bug shows.
    cases: Sequence[Case]
    #: What the report says that a call needs in order to meet the bug, as an expression.
    trigger: str
    needs_earlier_call: bool = False


@dataclass(frozen=True)
class Judge:
    """Which failures a way of testing notices."""

    flags: tuple[str, ...] = ()
    lowest_pcc: float | None = None

    def notices(self, verdict: Verdict) -> bool:
        if verdict["outcome"] != "fail":
            return False
        if self.lowest_pcc is None or verdict["property"] != "values":
            return True
        if pcc := re.search(r"the PCC is (\S+)", verdict["message"]):
            return float(pcc[1]) < self.lowest_pcc
        # A constant has no PCC. A sweep lets that pass, unless the output is zeros.
        return re.search(r", got -?0$", verdict["message"], re.MULTILINE) is not None


@dataclass(frozen=True)
class Search:
    #: How many of the cases meet the trigger, and how many of those were run.
    triggering: int
    tried: int
    #: No case before this one finds the bug.
    index: int
    #: How that case fails, if it finds the bug.
    message: str = ""

    @property
    def found(self) -> bool:
        return bool(self.message)

    @property
    def cut_short(self) -> bool:
        return not self.found and self.tried < self.triggering


def write_cases(path: Path, cases: Iterable[Case]) -> Path:
    path.write_text("".join(json.dumps(case) + "\n" for case in cases))
    return path


def symptom(message: str) -> str:
    """What went wrong, without the sizes, the places, or whether the call was supported."""
    line = message.partition("\n")[0]
    line = re.sub(r"^.*\b(Refusal|InternalError|OutOfMemory): |^in \w+: ", "", line)
    return re.sub(r"\[[^]]*\]|-?\d+", "#", line)


def symptoms_of(bug: Bug) -> set[str]:
    """Raises unless the report's cases go wrong on the one release, and right on the other."""
    if len(bug.failing.meeting(bug.trigger, bug.cases)) != len(bug.cases):
        raise ValueError(f"a case of the report does not meet the trigger {bug.trigger}")
    before, after = bug.failing.replay(bug.cases), bug.fixed.replay(bug.cases)
    for old, new in zip(before, after, strict=True):
        if old["as_expected"] or old["outcome"] == "error":
            raise ValueError(f"{old['case']} does not fail before the fix: {old['message']}")
        if not new["as_expected"]:
            raise ValueError(f"{new['case']} does not pass after the fix: {new['message']}")
    return {symptom(old["message"]) for old in before}


def steps_of(case: Case, begin: int, end: int) -> Case | None:
    """Those steps as a case, or None if they read the output of an earlier one."""
    steps = case["steps"][begin:end]
    read = {name for step in steps for name in step["inputs"] if name}
    made = {name for step in steps for name in step.get("outputs") or [step["output"]]}
    if not read - made <= case["tensors"].keys():
        return None
    tensors = {name: tensor for name, tensor in case["tensors"].items() if name in read}
    return case | {"tensors": tensors, "steps": steps}


def _triggering(bug: Bug, cases: Sequence[Case]) -> dict[int, set[int]]:
    """For each case that meets the trigger, the steps at which it does."""
    places, beginnings = [], []
    for index, case in enumerate(cases):
        for step in range(len(case["steps"])):
            if not bug.needs_earlier_call or (step > 0 and steps_of(case, step, step + 1)):
                places.append((index, step))
                beginnings.append(steps_of(case, 0, step + 1) or case)
    steps: dict[int, set[int]] = {}
    for position in bug.failing.meeting(bug.trigger, beginnings):
        index, step = places[position]
        steps.setdefault(index, set()).add(step)
    return steps


def _first_cured(bug: Bug, failures: Sequence[tuple[Case, int]], judge: Judge) -> int | None:
    """Of cases that fail at a step, the position of the first that the fix cures."""
    if not failures:
        return None
    # A refusal cures only a bug that consists in accepting the call.
    cured = bug.cases[0]["expect"]["outcome"]
    beginnings = [steps_of(case, 0, step + 1) or case for case, step in failures]
    for position, verdict in enumerate(bug.fixed.replay(beginnings, *judge.flags)):
        case, step = failures[position]
        if (verdict["outcome"], verdict["step"]) != (cured, step):
            continue
        if bug.needs_earlier_call:
            alone = steps_of(case, step, step + 1) or case
            if bug.failing.replay([alone], *judge.flags)[0]["outcome"] != "pass":
                continue
        return position
    return None


def search(
    bug: Bug,
    symptoms: set[str],
    cases: Sequence[Case],
    judge: Judge,
    *,
    batch: int = 64,
    seconds: float = 600,
    tried: int = 0,
) -> Search:
    """Looks for the first case that fails like the report at its trigger, and that the fix cures.

    A case that never meets the trigger cannot count, so it is not run. The others are run in
    growing batches, and no batch is begun after `seconds`. The first `tried` of them are skipped.
    """
    steps = _triggering(bug, cases)
    waiting = sorted(steps)
    deadline = time.monotonic() + seconds
    while tried < len(waiting) and time.monotonic() < deadline:
        indices = waiting[tried : tried + max(batch, tried // 2)]
        verdicts = bug.failing.replay([cases[i] for i in indices], *judge.flags)
        alike = [
            (i, verdict)
            for i, verdict in zip(indices, verdicts, strict=True)
            if judge.notices(verdict)
            and verdict["step"] in steps[i]
            and symptom(verdict["message"]) in symptoms
        ]
        first = _first_cured(bug, [(cases[i], verdict["step"]) for i, verdict in alike], judge)
        if first is not None:
            index, verdict = alike[first]
            return Search(len(waiting), waiting.index(index) + 1, index, verdict["message"])
        tried += len(indices)
    return Search(len(waiting), tried, [*waiting, len(cases)][tried])
