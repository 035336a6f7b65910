"""Runs the binary, which TILEFUZZ names, in a scratch folder."""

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
