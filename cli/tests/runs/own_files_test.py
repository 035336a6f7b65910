"""A command replaces or deletes only what it wrote, and no saved case is dropped."""

import json
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from small_targets import case, save, summary, target

FAULT = ["--inject", "mean-divides-by-padded"]
RUN = ["run", *FAULT, "--op", "mean", "--no-explain", "--cases"]
FAILING = case([3], "mean")


@pytest.mark.parametrize("command", [[*RUN, 5], [*RUN, 5, "--resume"], ["merge", "old"]])
@pytest.mark.parametrize(
    "name", ["report.md", "summary.json", "findings/log.sequence.jsonl", "members/alice.json"]
)
def test_a_folder_with_the_users_files_in_the_way_is_refused(tilefuzz, command, name):
    tilefuzz("run", "--cases", 20, "--out", "old")
    mine = Path(save(f"d/{name}", {"name": "alice"}))
    assert f"d/{name} is in the way" in tilefuzz(*command, "--out", "d", status=2).stderr
    assert [path for path in Path("d").rglob("*") if path.is_file()] == [mine]
    assert json.loads(mine.read_text()) == {"name": "alice"}


def test_an_empty_folder_is_taken_and_one_with_other_files(tilefuzz):
    Path("empty").mkdir()
    save("other/notes.json", {})
    for folder in ("empty", "other"):
        tilefuzz("run", "--cases", 20, "--out", folder)
    assert Path("other/notes.json").read_text() == "{}\n"


@pytest.mark.parametrize("has_list", [True, False])
def test_resuming_leaves_what_the_user_has_put_there(tilefuzz, has_list):
    tilefuzz(*RUN, 20, "--out", "r", status=1)
    kept = [
        Path(save(f"r/findings/{name}", case(name="keep")))
        for name in ("keep.json", "a.sequence.jsonl")
    ]
    if not has_list:
        Path("r/.tilefuzz-files").unlink()
    tilefuzz("report", "r", "--html", "r/report.html")
    tilefuzz(*RUN, 40, "--out", "r", "--resume", status=1)
    assert summary("r")["cases"] == 40
    assert all(path.exists() for path in kept)

    Path("r/report.md").write_text("my notes")
    assert "report.md has changed" in tilefuzz(*RUN, 60, "--out", "r", "--resume", status=2).stderr
    assert Path("r/report.md").read_text() == "my notes"


WRITERS = {
    "out.json": ["shrink", "a.json", *FAULT, "-o"],
    "out.py": ["export", "a.json", "--pytest", "-o"],
    "bug.md": ["export", "a.json", "--markdown", "-o"],
    "out.jsonl": ["baseline", "--op", "relu", "--cases", 9, "-o"],
    "out.html": ["report", "r", "--html"],
    "out.xml": ["report", "r", "--junit"],
    "out.md": ["report", "r", "--markdown"],
}


@pytest.mark.parametrize(("name", "command"), WRITERS.items(), ids=WRITERS)
def test_an_output_replaces_only_an_earlier_one(tilefuzz, name, command):
    save("a.json", FAILING)
    tilefuzz("run", "--cases", 20, "--out", "r")
    Path(name).touch()
    tilefuzz(*command, name)
    tilefuzz(*command, name)
    assert Path(name).stat().st_size > 0

    save(name, case())
    save("many.jsonl", case(), case())
    Path("link.json").symlink_to("a.json")
    for other in (name, "many.jsonl", "./a.json", "link.json", "r/state.json", "r/summary.json"):
        before = Path(other).read_bytes()
        tilefuzz(*command, other, status=2)
        assert Path(other).read_bytes() == before


def test_shrink_does_not_replace_its_own_input(tilefuzz):
    tilefuzz("shrink", save("a.json", FAILING), *FAULT, "-o", "b.json")
    assert (
        "is an input of" in tilefuzz("shrink", "b.json", *FAULT, "-o", "./b.json", status=2).stderr
    )


def test_a_dump_replaces_only_a_dump(tilefuzz):
    for _ in range(2):
        tilefuzz("replay", save("a.json", case()), "--dump", "d")
    np.save("d/a/y.npy", np.arange(3))
    tilefuzz("replay", "a.json", "--dump", "d", status=2)
    assert np.load("d/a/y.npy").tolist() == [0, 1, 2]


def test_stdout_may_be_named_as_the_output_and_is_appended_to(binary):
    with Path(save("log", "first")).open("a") as log:
        export = [binary, "export", save("a.json", case()), "--pytest", "-o", "/dev/stdout"]
        subprocess.run(export, stdout=log, check=True)
    assert Path("log").read_text().startswith('"first"\n"""A TTNN test')


@pytest.fixture
def two_runs(tilefuzz):
    tilefuzz(*RUN, 20, "--out", "a", status=1)
    tilefuzz(
        "run",
        "--inject",
        "argmax-keeps-rank-4",
        "--op",
        "argmax",
        "--cases",
        20,
        "--no-explain",
        "--out",
        "b",
        status=1,
    )


def ids_in(path):
    return {entry["id"].partition("-")[0] for entry in json.loads(Path(path).read_text())["issues"]}


@pytest.mark.usefixtures("two_runs")
def test_known_add_through_a_symlink_is_atomic_and_keeps_the_mode(binary, tilefuzz):
    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1024, 1024))

    tilefuzz("known", "add", "a", "--known", "shared.json")
    Path("shared.json").chmod(0o664)
    Path("link.json").symlink_to("shared.json")
    add = [binary, "known", "add", "b", "--known", "link.json"]
    assert subprocess.run(add, preexec_fn=fill_the_disk, check=False).returncode == 2
    assert ids_in("shared.json") == {"mean"}
    subprocess.run(add, check=True)
    assert ids_in("shared.json") == {"mean", "argmax"}
    assert Path("link.json").is_symlink()
    assert Path("shared.json").stat().st_mode & 0o777 == 0o664


def at_once(*commands):
    processes = [subprocess.Popen(words, stdout=subprocess.DEVNULL) for words in commands]
    assert [process.wait() for process in processes] == [0] * len(commands)


@pytest.mark.usefixtures("two_runs")
def test_concurrent_adds_lose_nothing(binary):
    for width in range(1, 5):
        save(f"{width}.json", case([width], name="same"))
    for round_ in range(30):
        at_once(*([binary, "known", "add", run, "--known", f"k/{round_}.json"] for run in "ab"))
        assert ids_in(f"k/{round_}.json") == {"mean", "argmax"}
        corpus = ["--corpus", f"c/{round_}"]
        at_once(*([binary, "corpus", "add", f"{width}.json", *corpus] for width in range(1, 5)))
        assert len(list(Path(f"c/{round_}").iterdir())) == 4


@pytest.mark.parametrize("name", ["state", "summary"])
def test_whatever_corpus_add_saves_is_replayed(tilefuzz, name):
    tilefuzz("run", "--cases", 20, "--out", "run")
    for corpus in ("c", "run"):
        tilefuzz("corpus", "add", save(f"{name}.json", FAILING), "--corpus", corpus)
        assert "0 of 1 cases" in tilefuzz("replay", corpus, *FAULT, status=1).stderr


def test_a_corpus_is_read_through_links_once(tilefuzz):
    save("c/passes.json", case())
    save("elsewhere/fails.json", FAILING)
    Path("c/more").symlink_to("../elsewhere")
    Path("c/loop").symlink_to(".")
    assert "1 of 2 cases" in tilefuzz("replay", "c", *FAULT, status=1).stderr
    tilefuzz("run", save("s.json", {"format": 1, "corpus": "c"}), *FAULT, "--no-shrink", status=1)
    shutil.rmtree("elsewhere")
    assert "c/more: No such" in tilefuzz("replay", "c", status=2).stderr


def test_corpus_add_keeps_a_new_expectation_and_refuses_a_contrary_one(tilefuzz):
    def add(status=0, **more):
        return tilefuzz(
            "corpus", "add", save("a.json", case(**more)), "--corpus", "c", status=status
        )

    add()
    assert "Added" in add(expect={"shape": [2]}).stdout
    tilefuzz("replay", "c", status=1)
    assert "Already there" in add(expect={"shape": [2]}).stdout
    assert "a different `expect`" in add(expect={"shape": [1]}, status=2).stderr


def test_an_extension_may_be_in_capitals(tilefuzz):
    shutil.copy(Path(__file__).parents[3] / "core/chips/wormhole_n150.json", "chip.JSON")
    tilefuzz("replay", save("a.json", case()), "--chip", "chip.JSON", *target(name="T.PY"))
    tilefuzz("replay", save("b.json", case(chip="chip.JSON")))
    tilefuzz("run", save("s.json", {"format": 1, "chip": "chip.JSON", "cases": 20}))
