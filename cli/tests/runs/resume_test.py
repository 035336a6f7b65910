"""A run gives the same results whether it is killed and resumed, split into shards, or neither."""

import json
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

FLAGS = ["--cases", 8000, "--seed", 5, "--inject", "variance-divides-by-n,slice-keeps-shard-shape"]


def results(folder):
    summary = json.loads(Path(folder, "summary.json").read_text())
    for key in ["seconds", "shards", "shard_count", "suites"]:
        del summary[key]
    summary["cases saved"] = {
        path.name: path.read_text() for path in Path(folder, "findings").iterdir()
    }
    return summary


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory, program):
    folder = tmp_path_factory.mktemp("unbroken")
    done = subprocess.run([program, "run", *map(str, FLAGS), "--out", folder], check=False)
    assert done.returncode == 1
    assert len(results(folder)["findings"]) >= 2
    return results(folder)


def start(binary, *flags, **how):
    command = [binary, "run", *map(str, flags), "--out", "run", "--resume"]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, **how)


def wait_for_a_save():
    while not Path("run/summary.json").exists():
        time.sleep(0.01)


def test_twenty_kills_lose_nothing(binary, tilefuzz, unbroken):
    moments = random.Random(1)
    for _ in range(20):
        with start(binary, *FLAGS, "--jobs", moments.randint(1, 3)) as run:
            time.sleep(moments.uniform(0, 0.5))
            run.kill()
    tilefuzz("run", *FLAGS, "--out", "run", "--resume", status=1)
    assert results("run") == unbroken
    assert list(Path("run").rglob("*.tilefuzz-draft")) == []


def test_a_full_disk_loses_nothing(binary, tilefuzz, unbroken):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    with start(binary, *FLAGS, preexec_fn=limit_files, stderr=subprocess.PIPE, text=True) as run:
        assert "File too large" in run.communicate()[1]
    assert run.returncode == 2
    tilefuzz("run", "--out", "run", "--resume", status=1)
    assert results("run") == unbroken


def test_merged_run_shards_equal_the_unsplit_run(tilefuzz, unbroken):
    for k in range(1, 5):
        tilefuzz("run", *FLAGS, "--shard", f"{k}/4", "--out", k, status=1)
    tilefuzz("merge", 3, 1, "--out", "half", status=2)
    tilefuzz("merge", 4, "half", 2, "./2", "--out", "run", status=1)
    merged = results("run")

    def without_rules(summary):
        # A shard may meet a branch of a rule that the unbroken run's samples lack.
        keys = ["id", "op", "property", "count", "first_case", "ops"]
        findings = [[finding[key] for key in keys] for finding in summary["findings"]]
        return {
            **summary,
            "findings": findings,
            "cases saved": sorted(summary["cases saved"]),
        }

    assert without_rules(merged) == without_rules(unbroken)


def test_a_run_can_be_made_longer_but_not_shorter(tilefuzz, unbroken):
    tilefuzz("run", *FLAGS[2:], "--cases", 1001, "--out", "run", status=1)
    shorter = tilefuzz("run", *FLAGS[2:], "--cases", 1000, "--out", "run", "--resume", status=2)
    assert "has already reached 1001 cases" in shorter.stderr
    tilefuzz("run", *FLAGS, "--out", "run", "--resume", status=1)
    assert results("run")["outcomes"] == unbroken["outcomes"]


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--seed", 2], "the seed is 2, not 1"),
        (["--op", "neg"], "`ops`"),
        (["--where", "rank == 2"], "`where`"),
        (["--chip", "blackhole_p150"], "`chip`"),
        (["--inject", "max-pads-with-zero"], "`inject`"),
        (["--shard", "2/3"], "number of shards"),
    ],
)
def test_other_settings_neither_resume_nor_merge(tilefuzz, flags, named):
    shard = [] if "--shard" in flags else ["--shard", "2/2"]
    tilefuzz("run", "--cases", 10, "--shard", "1/2", "--out", "a")
    tilefuzz("run", "--cases", 10, *shard, *flags, "--out", "b")
    before = Path("a/state.json").read_bytes()
    resumed = tilefuzz("run", "--cases", 10, *shard, *flags, "--out", "a", "--resume", status=2)
    assert named in resumed.stderr
    assert Path("a/state.json").read_bytes() == before
    assert named in tilefuzz("merge", "a", "b", "--out", "c", status=2).stderr
    assert not Path("c").exists()


def test_merge_names_missing_shards_and_counts_none_twice(tilefuzz):
    for name, shard in [("a", "1/4"), ("b", "3/4"), ("again", "3/4")]:
        tilefuzz("run", "--cases", 42, "--shard", shard, "--out", name)
    merged = tilefuzz("merge", "a", "b", "--out", "ab", "--json", status=2)
    assert "missing shards 2/4, 4/4" in merged.stderr
    assert json.loads(merged.stdout)["cases"] == 21
    assert "count twice" in tilefuzz("merge", "ab", "again", "--out", "c", status=2).stderr
    assert "not the folder of a run" in tilefuzz("merge", ".", "--out", "c", status=2).stderr


def test_a_run_shard_generates_its_share_of_the_cases(tilefuzz):
    whole = tilefuzz("generate", "--cases", 20).stdout.splitlines()
    assert tilefuzz("generate", "--cases", 20, "--shard", "3/8").stdout.splitlines() == whole[2::8]
    for shard in ["0/4", "5/4", "3", "a/b"]:
        assert "is not K/N" in tilefuzz("run", "--shard", shard, status=2).stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_folder_has_one_writer_whose_interruption_finishes_the_reports(binary, tilefuzz, stop):
    with start(binary, "--time", "10m", "--jobs", 1) as run:
        try:
            wait_for_a_save()
            for resume in [[], ["--resume"]]:
                second = tilefuzz("run", "--time", "10m", "--out", "run", *resume, status=2)
                assert "in use by another run" in second.stderr
        finally:
            run.send_signal(stop)
    assert run.returncode == 130
    assert json.loads(Path("run/summary.json").read_text())["finished"] is False
    assert {"report.html", "report.md", "junit.xml"} <= {p.name for p in Path("run").iterdir()}
    assert "not finished" in tilefuzz("merge", "run", "--out", "merged", status=3).stderr


def test_the_state_does_not_grow_with_the_cases(tilefuzz):
    flags = [
        "--op",
        "var",
        "--inject",
        "variance-divides-by-n",
        "--max-elements",
        64,
        "--no-shrink",
    ]
    for cases in [4000, 16000]:
        tilefuzz("run", *flags, "--no-explain", "--cases", cases, "--out", cases, status=1)
    assert Path("16000/state.json").stat().st_size < 1.1 * Path("4000/state.json").stat().st_size
