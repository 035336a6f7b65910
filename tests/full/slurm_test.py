"""deploy/slurm on a real one-node cluster, which the test starts on 127.0.0.1 and stops."""

import getpass
import json
import os
import socket
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

ROOT = Path(__file__).parents[2]
BINARY = os.environ.get("TILEFUZZ", str(ROOT / "build/tilefuzz"))

CONFIG = """
ClusterName=tilefuzz
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={home}/munge.socket,cred_expire=5
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=ALL Default=YES State=UP
"""


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, output_of("squeue")
        time.sleep(0.1)


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.socket()) for _ in range(count)]
        for each in sockets:
            each.bind(("127.0.0.1", 0))
        return [each.getsockname()[1] for each in sockets]


@pytest.fixture
def cluster(monkeypatch):
    with ExitStack() as stack:
        # Short, because it holds a socket.
        home = Path(stack.enter_context(TemporaryDirectory(prefix="slurm")))
        host = socket.gethostname().split(".")[0]
        config = CONFIG.format(host=host, ports=free_ports(2), user=getpass.getuser(), home=home)
        (home / "slurm.conf").write_text(config)
        (home / "munge.key").write_bytes(os.urandom(128))
        (home / "munge.key").chmod(0o600)
        monkeypatch.setenv("SLURM_CONF", str(home / "slurm.conf"))

        def start(program, *arguments):
            daemon = stack.enter_context(subprocess.Popen([f"/usr/sbin/{program}", *arguments]))
            stack.callback(daemon.terminate)

        files = [f"--{kind}-file={home}/munge.{kind}" for kind in ("key", "pid", "seed")]
        start("munged", "--foreground", "--force", f"--socket={home}/munge.socket", *files)
        wait_until((home / "munge.socket").exists, 30)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        stack.callback(output_of, "scancel", "--partition=all")
        wait_until(lambda: output_of("sinfo", "--noheader", "--format=%T") == "idle", 60)
        yield


@pytest.mark.usefixtures("cluster")
def test_an_array_with_a_requeued_task_gives_one_merged_report(tmp_path):
    folder = tmp_path / "the night's run"
    flags = ["--cases", "60000", "--inject", "variance-divides-by-n", "--jobs", "1"]
    submit = [ROOT / "deploy/slurm/submit", "4", folder, *flags]
    env = {**os.environ, "TILEFUZZ": BINARY}
    array, merge = subprocess.check_output(submit, text=True, env=env, cwd=tmp_path).split()

    wait_until((folder / "shard-2/summary.json").exists)
    subprocess.run(["scontrol", "requeue", f"{array}_2"], check=True)
    wait_until(lambda: output_of("squeue", f"--jobs={merge}", "--noheader") == "")

    assert "from case" in (folder / "shard-2.log").read_text()
    summary = json.loads((folder / "merged/summary.json").read_text())
    assert (summary["cases"], summary["shards"], summary["finished"]) == (60000, [1, 2, 3, 4], True)
    assert {op for finding in summary["findings"] for op in finding["ops"]} == {"var", "std"}
    assert summary["findings"][0]["id"] in (folder / "merged/report.html").read_text()
    assert "ExitCode=1:0" in output_of("scontrol", "show", "job", merge)


@pytest.mark.usefixtures("cluster")
def test_a_task_near_its_time_limit_requeues_only_itself(tmp_path):
    submit = [ROOT / "deploy/slurm/submit", "2", tmp_path, "--time", "20s", "--jobs", "1"]
    env = {**os.environ, "TILEFUZZ": BINARY}
    array, merge = subprocess.check_output(submit, text=True, env=env, cwd=tmp_path).split()

    # The last task is the one whose job id is the array's.
    wait_until(lambda: all((tmp_path / f"shard-{k}/summary.json").exists() for k in (1, 2)))
    subprocess.run(["scancel", "--batch", "--signal=USR1", f"{array}_2"], check=True)
    wait_until(lambda: output_of("squeue", f"--jobs={merge}", "--noheader") == "")

    resumed = ["from case" in (tmp_path / f"shard-{k}.log").read_text() for k in (1, 2)]
    assert resumed == [False, True]
    assert "ExitCode=0:0" in output_of("scontrol", "show", "job", merge)
