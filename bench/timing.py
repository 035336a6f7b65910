"""Runs a command, and says what it cost."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

BINARY = Path(__file__).parents[1] / "build/tilefuzz"


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_bytes: int


def cost_of(*words: object) -> Cost:
    """Raises unless the command succeeds, so that no figure is that of a run which gave up."""
    command = [str(word) for word in words]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr is not None
        complaint = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise RuntimeError(f"{' '.join(command)} gave {process.returncode}:\n{complaint}")
    wall_seconds = time.perf_counter() - start
    return Cost(usage.ru_utime + usage.ru_stime, wall_seconds, usage.ru_maxrss * 1024)


def least_cost_of(*words: object, times: int = 3) -> Cost:
    """Other work on the machine only ever adds time."""
    return min((cost_of(*words) for _ in range(times)), key=lambda cost: cost.cpu_seconds)


def cache_without_kernels(folder: Path, release: str) -> Path:
    """A cache folder with the release as `setup-ttnn` leaves it."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
    installation = Path("tilefuzz", f"ttnn-{release}")
    (folder / installation).mkdir(parents=True)
    for part in (cache / installation).iterdir():
        if part.name != "kernels":
            (folder / installation / part.name).symlink_to(part)
    return folder
