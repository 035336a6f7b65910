"""The `fuzz_op` fixture. It runs the program, so a crash of TTNN spares the test process."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

import pytest

from tilefuzz import program
from tilefuzz.descriptions.declare import DECLARED
from tilefuzz.pytest_plugin import targets
from tilefuzz.target import Json

#: Of a test's `user_properties`: what was checked, and where.
PROPERTY = "tilefuzz"

_DEFAULT_CASES = 100
_FOUND = 1
# Those that `replay` takes too.
_OF_TARGET = (
    "target",
    "chip",
    "python",
    "ttnn",
    "ttsim",
    "op_file",
    "inject",
    "timeout",
    "reset_command",
    "properties",
    "shapes_only",
)


def _fail(text: str) -> NoReturn:
    pytest.fail(text, pytrace=False)


def _tilefuzz(*words: object) -> subprocess.CompletedProcess[str]:
    # An op file may import what pytest has put on the path.
    added = [
        x
        for x in sys.path
        if x and not x.startswith((sys.prefix, sys.base_prefix)) and "-packages" not in x
    ]
    return subprocess.run(
        ["tilefuzz", *map(str, words)],
        executable=program.path(),
        env=program.environment() | {"PYTHONPATH": os.pathsep.join(added)},
        capture_output=True,
        text=True,
        errors="replace",
    )


def _name_and_files(op: str | Callable[..., object]) -> tuple[str, list[str]]:
    """The files are those of this process that describe the op, or a config of it."""
    own = [x for x in DECLARED.ops if op in (x.json["name"], x.reference and x.reference.function)]
    if not own and not isinstance(op, str):
        mistakes = "".join(f"\n{mistake}" for mistake in DECLARED.mistakes)
        _fail(f"{op!r} is neither the name of an op nor decorated with tilefuzz.op{mistakes}")
    name = str(own[-1].json["name"] if own else op)
    described = own[-1:] + [x for x in DECLARED.configs if x.json["op"] == name]
    return name, list(dict.fromkeys(x.place.rpartition(":")[0] for x in described))


class Fuzzer:
    def __init__(self, request: pytest.FixtureRequest, folder: Path) -> None:
        self._request, self._folder = request, folder

    def __call__(
        self,
        op: str | Callable[..., object],
        /,
        *,
        baseline: str | os.PathLike[str] | None = None,
        **flags: object,
    ) -> None:
        """`op` is as for --op, or a description. The keywords are flags of `tilefuzz run`.

        With a `baseline`, which lies relative to the test's file, its cases are replayed instead.
        """
        flags = self._with_defaults(op, flags)
        if baseline is None:
            self._run(flags)
        elif self._request.config.getoption("tilefuzz_record_baselines"):
            self._record(self._request.path.parent / baseline, flags)
        else:
            self._replay(self._request.path.parent / baseline, flags)

    def _with_defaults(self, op: str | Callable[..., object], given: Json) -> Json:
        option = self._request.config.getoption
        name, files = _name_and_files(op)
        target = given.get("target") or option("tilefuzz_target")
        target = target or ("model" if "inject" in given else targets.default_for_fuzzing())
        if target == "ttnn" and (reason := targets.why_card_is_taken()):
            _fail(
                f"tilefuzz will not open the card: {reason}. Run this test in a session "
                "of its own, or give --tilefuzz-target ttnn-sim."
            )
        defaults = {
            "op": name,
            "op_file": files,
            "chip": option("tilefuzz_chip") or None,
            "cases": None if "time" in given else _DEFAULT_CASES,
            "jobs": 1 if "PYTEST_XDIST_WORKER" in os.environ else None,
            "no_explain": True,
        }
        return defaults | given | {"target": target}

    def _note(self, flags: Json, line: str) -> None:
        caveat = ", which computes no values" if flags["target"] == "ttnn-dry" else ""
        self._request.node.user_properties.append(
            (PROPERTY, f"{line} on {flags['target']}{caveat}")
        )

    def _run(self, flags: Json) -> None:
        out = Path(flags.get("out") or tempfile.mkdtemp(prefix="run-", dir=self._folder))
        done = _tilefuzz("run", "--json", *program.flags_of(flags | {"out": out}))
        summary = json.loads(done.stdout or "{}")
        if summary:
            self._note(flags, f"{summary['cases']} cases of {flags['op']}")
        new = [x for x in summary.get("findings", ()) if x["status"] == "new"]
        if done.returncode == _FOUND and new:
            where = f"{summary['target']} {summary['target_version']}".strip()
            findings = "\n\n".join(self._describe(x, out, flags) for x in new)
            _fail(
                f"{flags['op']} on {where}: {new[0]['message'].splitlines()[0]}\n\n"
                f"{findings}\n\nThe report is {out / 'report.html'}"
            )
        if done.returncode != 0:
            _fail(done.stderr)

    def _describe(self, finding: Json, out: Path, flags: Json) -> str:
        case = out / finding["path"]
        python = {name: flags.get(name) for name in ("op_file", "python")}
        exported = _tilefuzz("export", case, "--pytest", *program.flags_of(python))
        body = exported.stdout.rpartition("(device):\n")[2] or exported.stderr
        # What follows the first empty line compares values.
        calls = textwrap.dedent(body).strip().partition("\n\n")[0]
        replay = [
            "tilefuzz",
            "replay",
            str(case),
            *program.flags_of({x: flags.get(x) for x in _OF_TARGET}),
        ]
        lines = [calls, "", finding["message"], f"$ {shlex.join(replay)}"]
        return (
            f"{finding['id']}, in {finding['count']} of the cases. The smallest:\n"
            + textwrap.indent("\n".join(lines), "    ")
        )

    def _record(self, path: Path, flags: Json) -> None:
        done = _tilefuzz("baseline", *program.flags_of(flags | {"out": path}))
        if done.returncode != 0:
            _fail(done.stderr)
        pytest.skip(f"recorded {path} on {flags['target']}; keep it in git")

    def _replay(self, path: Path, flags: Json) -> None:
        if not path.exists():
            _fail(f"{path} does not exist; record it with `pytest --tilefuzz-record-baselines`")
        done = _tilefuzz(
            "replay", path, *program.flags_of({x: flags.get(x) for x in (*_OF_TARGET, "jobs")})
        )
        self._note(flags, f"{path.name} replayed")
        if done.returncode != 0:
            _fail(done.stdout + done.stderr)
