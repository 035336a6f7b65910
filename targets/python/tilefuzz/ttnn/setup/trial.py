"""Opens a target's device and checks its health, to learn whether what was installed works."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

import tilefuzz.ttnn
from tilefuzz.errors import Unavailable

_MOST_SECONDS = 900
_LAST_LINES = 5


def failure(environment: Path, target: str, options: Mapping[str, str]) -> str | None:
    """Why the target does not work with the environment's Python, or None if it does."""
    command = [str(environment / "bin/python"), "-B", "-m", __name__, target, json.dumps(options)]
    variables = {**os.environ, "PYTHONPATH": str(Path(tilefuzz.__file__).parents[1])}
    try:
        answer = subprocess.run(
            command,
            env=variables,
            cwd=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=_MOST_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    if answer.returncode == 0:
        return None
    last_lines = answer.stdout.strip().splitlines()[-_LAST_LINES:]
    return "\n".join(last_lines) or f"Python ended with status {answer.returncode}"


def _try(name: str, options: Mapping[str, str]) -> None:
    try:
        target = tilefuzz.ttnn.load(name, options)()
        target.check_health()
        target.close()
    except Unavailable as error:
        sys.exit(str(error))
    os._exit(0)  # As a worker does.


if __name__ == "__main__":
    _try(sys.argv[1], json.loads(sys.argv[2]))
