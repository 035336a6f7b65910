"""Fixtures that run the binary, which TILEFUZZ names, in a scratch folder."""

import json
import os
import subprocess
from pathlib import Path

import pytest

BINARY = Path(os.environ.get("TILEFUZZ", Path(__file__).parents[2] / "build/tilefuzz")).resolve()


@pytest.fixture(scope="session")
def program():
    return str(BINARY)


@pytest.fixture
def binary(program, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return program


@pytest.fixture
def tilefuzz(binary):
    def run(*words, status=0):
        command = [binary, *map(str, words)]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def imported(tilefuzz):
    def run(trace):
        text = trace if isinstance(trace, str) else json.dumps(trace)
        Path("trace").write_bytes(text.encode())
        done = tilefuzz("import", "trace", "--json")
        Path("cases.jsonl").write_text(done.stdout)
        cases = [json.loads(line) for line in done.stdout.splitlines()]
        summary = json.loads(done.stderr)
        left_out = [(g["op"], g["reason"]) for g in summary["left_out"] for _ in g["calls"]]
        assert (len(cases), len(cases) + len(left_out)) == (summary["imported"], summary["calls"])
        return cases, left_out

    return run


@pytest.fixture
def output_shapes(tilefuzz):
    def run():
        lines = tilefuzz("replay", "cases.jsonl", "--json").stdout.splitlines()
        results = [json.loads(line) for line in lines]
        assert {result["outcome"] for result in results} == {"pass"}
        return [result["output"]["shape"] for result in results]

    return run
