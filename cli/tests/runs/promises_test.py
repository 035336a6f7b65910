"""Over random targets, flags and sequences of commands: status 0 is never false, and no file of the
user's changes. The target itself notes what it was asked, and when it went wrong.
"""

import json
import random
import subprocess
from pathlib import Path

import pytest
from small_targets import case, save, target

OPS = ["relu", "neg", "abs"]
LIBRARY = """
import os, random
import numpy as np
import tilefuzz

def note(name, op):
    with open(name, "a") as log:
        print(op, file=log)

def call(step, x, y):
    op = step["op"]
    is_plain = x.size and x.dtype == np.float32 and "dtype" not in step and np.abs(x).max() < 50
    if not is_plain or not ({when}):
        note("checked.log", op)
        return y
    if {kind!r} == "unable":
        raise tilefuzz.Unsupported("no compiler")
    if not ({excused}):
        note("wrong.log", op)
    if {kind!r} == "crashing":
        os.abort()
    return y[None] if {kind!r} == "misshapen" else y - 1000
"""
WHEN = ["True", "op == 'neg'", "x.ndim == 2", "x.ndim > 2 and op != 'abs'", "sum(x.shape) % 7 == 3"]
FLAKY = "random.random() < 0.1"
USERS_FILES = ["notes.md", "calls.jsonl", "mine/report.md", "mine/findings/a.json", "known/a.json"]


class Session:
    def __init__(self, binary, seed):
        self.binary, self.random = binary, random.Random(seed)
        self.flags = target("import lib; y = lib.call(step, x, y)", OPS)
        self.users_files = {}
        for name in USERS_FILES:
            self.write_as_user(name)
        self.runs = {}  # The flags of each, by its folder.
        self.change_library()

    def write_as_user(self, name):
        save(name, *[case([2, 3], name=Path(name).stem)] * (2 if name.endswith("l") else 1))
        self.users_files[name] = Path(name).read_bytes()

    def change_library(self):
        kinds = ["right", "right", "wrong", "misshapen", "flaky", "crashing", "unable"]
        self.kind = self.random.choice(kinds)
        self.when = {"right": "False", "flaky": FLAKY}.get(self.kind, self.random.choice(WHEN))

    def command(self, *words, excused=None):
        """Calls that went wrong in the same way under `excused`, a kind and a condition, may."""
        is_alike = excused and (excused[0] == self.kind or "flaky" in (excused[0], self.kind))
        condition = ("True" if excused[1] == FLAKY else excused[1]) if is_alike else "False"
        Path("lib.py").write_text(LIBRARY.format(kind=self.kind, when=self.when, excused=condition))
        for log in ("wrong.log", "checked.log"):
            Path(log).write_text("")
        done = subprocess.run([self.binary, *map(str, words)], capture_output=True, check=False)
        assert done.returncode in {0, 1, 2, 3}, (words, done.stderr)
        assert {name: Path(name).read_bytes() for name in self.users_files} == self.users_files, (
            words
        )
        return done.returncode

    def check(self, *words, named=(), excused=None):
        status = self.command(*words, *self.flags, excused=excused)
        if status == 0:
            assert Path("wrong.log").read_text() == "", (self.kind, self.when, words)
            if not excused:
                assert set(Path("checked.log").read_text().split()) >= set(named), words
                assert Path("checked.log").read_text(), words
        return status

    def draw_flags(self):
        choose = self.random.choice
        named = choose([[], [], OPS, ["neg"], ["abs", "relu"]])
        flags = ["--cases", choose([1, 3, 12, 30]), "--seed", choose([1, 2]), "--max-elements", 64]
        flags += ["--op", ",".join(named)] if named else []
        flags += choose([[], [], ["--where", "rank > 1"], ["--shard", "2/3"], ["--time", "5s"]])
        return [*flags, *choose([["--no-shrink"], ["--no-explain"]])], named

    def run(self):
        flags, named = self.draw_flags()
        out = self.random.choice(["a", "b", "c", "mine", "."])
        if self.check("run", *flags, "--out", out, named=named) != 2:
            self.runs[out] = (flags, named)
            self.write_as_user(f"{out}/findings/kept.json")

    def resume(self):
        out, (flags, named) = self.random.choice([*self.runs.items(), ("absent", ([], []))])
        if flags:
            self.check("run", *flags, "--out", out, "--resume", named=named)
        else:
            assert self.command("run", "--out", out, "--resume") == 2

    def known_then_change(self):
        flags, named = self.draw_flags()
        out, then = f"k{self.random.getrandbits(30)}", (self.kind, self.when)
        if self.check("run", *flags, "--out", out, named=named) == 1:
            assert self.command("known", "add", out, "--known", "known/a.json") == 2
            assert self.command("known", "add", out, "--known", f"{out}.json") == 0
            self.change_library()
            self.check("run", *flags, "--known", f"{out}.json", excused=then)

    def baseline_then_change(self):
        flags, _ = self.draw_flags()
        out, then = (
            self.random.choice(["b.jsonl", "b.jsonl", "calls.jsonl"]),
            (self.kind, self.when),
        )
        if self.command("baseline", *flags, *self.flags, "-o", out) == 0:
            self.change_library()
            excused = None if then[0] in {"right", "unable"} else (self.kind, then[1])
            self.check("replay", out, excused=excused)

    def replay(self):
        named = self.random.choice([[], ["relu"], ["relu", "neg"]])
        self.check(
            "replay", "calls.jsonl", *(["--op", ",".join(named)] if named else []), named=named
        )

    def write_something(self):
        out = self.random.choice([*self.users_files, "new.json", "mine"])
        run = self.random.choice([*self.runs, "absent"])
        self.command(
            *self.random.choice(
                [
                    ["export", "known/a.json", "--pytest", "-o", out],
                    ["shrink", "known/a.json", *self.flags, "-o", out],
                    ["report", run, self.random.choice(["--html", "--junit", "--markdown"]), out],
                    ["merge", run, "--out", out],
                    ["corpus", "add", "calls.jsonl", "--corpus", "known"],
                ]
            )
        )


@pytest.mark.parametrize("seed", range(24))
def test_status_0_is_never_wrong_and_the_users_files_survive(binary, seed, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    session = Session(binary, seed)
    steps = [session.run, session.resume, session.known_then_change, session.baseline_then_change]
    steps += [
        session.replay,
        session.write_something,
        session.write_something,
        session.change_library,
    ]
    session.run()
    for _ in range(7):
        session.random.choice(steps)()
    assert all(json.loads(Path(out, "summary.json").read_text()) for out in session.runs)
