"""However a run ends, it leaves no process and no file behind."""

import contextlib
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from runs import PATIENCE_SECONDS, command, relu_target, wait_until

# Starts a daemon, and then sleeps in native code without giving up the interpreter's lock.
HANG = (
    "subprocess.run('setsid sleep 600 &', shell=True); (HERE / 'ready').touch(); "
    "ctypes.PyDLL(None).sleep(600)"
)


def processes_of(folder):
    """Those that have inherited this test's TMPDIR."""
    pids = []
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with contextlib.suppress(OSError):
            if f"TMPDIR={folder}/tmp\0".encode() in environment.read_bytes():
                pids.append(int(environment.parent.name))
    return pids


@contextlib.contextmanager
def running(folder, *flags):
    """Starts a run as a terminal would, and at the end checks that nothing is left of it."""
    (folder / "tmp").mkdir()
    process = subprocess.Popen(
        command("run", "--seed", 1, "--time", "10m", "--jobs", 2, "--out", folder / "run", *flags),
        env={**os.environ, "TMPDIR": f"{folder}/tmp"},
        start_new_session=True,
    )
    try:
        wait_until((folder / "ready").exists)
        # A process that is in the middle of an exec shows no environment.
        wait_until(lambda: len(processes_of(folder)) >= 4)
        yield process
        process.wait(PATIENCE_SECONDS)
        wait_until(lambda: not processes_of(folder) and not any((folder / "tmp").iterdir()))
    finally:
        process.kill()


@pytest.mark.parametrize("where", ["fault", "on_import"])
def test_sigkill_while_the_target_hangs(tmp_path, where):
    with running(tmp_path, *relu_target(tmp_path, **{where: HANG})) as process:
        process.kill()


def test_sigkill_while_the_reset_command_hangs(tmp_path):
    reset = f"touch '{tmp_path}/ready'; sleep 600"
    flags = relu_target(tmp_path, "os.abort()")
    with running(tmp_path, *flags, "--reset-command", reset) as process:
        process.kill()


def test_ctrl_c_is_no_crash(tmp_path):
    flags = relu_target(tmp_path, "(HERE / 'ready').touch(); time.sleep(0.1)")
    with running(tmp_path, *flags) as process:
        os.killpg(process.pid, signal.SIGINT)
    summary = json.loads((tmp_path / "run/summary.json").read_text())
    assert summary["outcomes"]["fail"] == summary["outcomes"]["error"] == 0
    assert process.returncode == 130
