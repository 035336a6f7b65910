"""The commands, driven as a user or a script drives them."""

import json
import shlex
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[3]
FAULT = "mean-divides-by-padded"


def lines_of(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def case(shape=(3, 41), op="mean", **more):
    steps = [{"op": op, "inputs": ["x"], "output": "y"}]
    return {"format": 1, "tensors": {"x": {"shape": shape}}, "steps": steps} | more


def save(path, *cases):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(json.dumps(c) + "\n" for c in cases))
    return path


def test_a_clean_run_leaves_its_summary_under_runs(tilefuzz):
    summary = json.loads(tilefuzz("run", "--cases", 200, "--json").stdout)
    assert summary["cases"] == sum(summary["outcomes"].values()) == 200
    assert (summary["target"], summary["findings"]) == ("model", [])
    [saved] = Path("runs").glob("*/summary.json")
    assert json.loads(saved.read_text()) == summary


def test_a_finding_comes_with_a_command_that_replays_it(tilefuzz):
    flags = ["--op", "mean", "--inject", FAULT, "--cases", 50, "--out", "it's a rün"]
    done = tilefuzz("run", *flags, status=1)
    command = next(line for line in done.stdout.splitlines() if line.startswith("    $ "))
    _, _, *words = shlex.split(command)
    assert "values broke" in tilefuzz(*words, status=1).stdout
    assert json.loads(Path(words[-1]).read_text())["found"]["faults"] == [FAULT]
    tilefuzz("replay", "it's a rün")  # `found` switches nothing on.


def test_a_run_does_not_overwrite_another(tilefuzz):
    tilefuzz("run", "--cases", 20, "--out", "out")
    before = Path("out/summary.json").read_text()
    assert "holds a run" in tilefuzz("run", "--cases", 30, "--out", "out", status=2).stderr
    assert Path("out/summary.json").read_text() == before


def test_generate_prints_the_cases_that_run_tries(tilefuzz):
    flags = ["--op", "mean,relu", "--seed", 5, "--cases", 60]
    Path("cases.jsonl").write_text(tilefuzz("generate", *flags).stdout)
    replayed = lines_of(tilefuzz("replay", "cases.jsonl", "--json", "--inject", FAULT, status=1))
    run = tilefuzz("run", *flags, "--inject", FAULT, "--json", "--no-shrink", status=1)
    summary = json.loads(run.stdout)
    outcomes = [result["outcome"] for result in replayed]
    assert summary["outcomes"] == {name: outcomes.count(name) for name in summary["outcomes"]}
    assert summary["findings"][0]["first_case"] == outcomes.index("fail")


def test_an_interrupted_run_keeps_its_findings(tilefuzz, binary):
    words = [binary, "run", "--op", "mean", "--inject", FAULT, "--time", "10m", "--out", "out"]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
        next(line for line in run.stderr if b"fails" in line)
        run.send_signal(signal.SIGINT)
        run.communicate()
    assert run.returncode == 130
    finding = json.loads(Path("out/summary.json").read_text())["findings"][0]
    tilefuzz("replay", Path("out") / finding["path"], "--inject", FAULT, status=1)


def test_replay_reports_in_path_order_and_goes_on_after_a_bad_file(tilefuzz):
    save("cases/b/z.json", case())
    save("cases/a.jsonl", case(), case(shape=[-1]), case(op="relu", name="third"))
    Path("cases/b/cut.json").write_text(json.dumps(case())[:40])
    done = tilefuzz("replay", "cases", "--json", "--jobs", 2, status=2)
    results = lines_of(done)
    assert [result["case"] for result in results] == ["a-1", "third", "z"]
    assert results[1]["output"]["padded_shape"] == [32, 64]
    assert "a.jsonl:2: tensors.x.shape[0]: -1" in done.stderr
    assert "cut.json: tensors.x" in done.stderr


def test_a_jsonl_file_may_have_a_bom_crlf_blank_lines_and_comments(tilefuzz):
    line = json.dumps(case())
    Path("a.jsonl").write_bytes(f"\ufeff{line}\r\n\r\n// note\r\n{line}".encode())
    results = lines_of(tilefuzz("replay", "a.jsonl", "--json"))
    assert [result["case"] for result in results] == ["a-1", "a-4"]


@pytest.mark.parametrize(
    ("expect", "status"),
    [
        ({"outcome": "pass", "shape": [], "padded_shape": [32, 32]}, 0),
        ({"outcome": "refused"}, 1),
        ({"shape": [1]}, 1),
        ({"padded_shape": [32, 64]}, 1),
    ],
)
def test_replay_checks_a_case_against_its_expectation(tilefuzz, expect, status):
    [result] = lines_of(
        tilefuzz("replay", save("a.json", case(expect=expect)), "--json", status=status)
    )
    assert result["as_expected"] == (status == 0)


def test_lines_of_cases_in_a_json_file_are_named_as_the_cause(tilefuzz):
    Path("lines.json").write_text(tilefuzz("generate", "--cases", 2).stdout)
    assert "must be named .jsonl" in tilefuzz("replay", "lines.json", status=2).stderr


def test_checking_nothing_is_not_success(tilefuzz):
    Path("empty").mkdir()
    assert "no case was checked" in tilefuzz("replay", "empty", status=3).stderr
    tilefuzz("run", "--cases", 50, "--shapes-only", "--properties", "values", status=3)


def test_a_huge_case_needs_shapes_only(tilefuzz):
    save("a.json", case(shape=[20000, 20000]))
    assert "--shapes-only" in tilefuzz("replay", "a.json", status=2).stderr
    tilefuzz("replay", "a.json", "--shapes-only")


def test_chip_overrides_the_cases_own(tilefuzz):
    wide = case(op="relu", shape=[32, 32], expect={"outcome": "pass"})
    grid = {"buffer": "l1", "strategy": "height", "grid": [[10, 0, 10, 0]], "shard_shape": [32, 32]}
    wide["tensors"]["x"]["memory"] = grid
    tilefuzz("replay", save("a.json", wide), status=1)
    tilefuzz("replay", "a.json", "--chip", "blackhole_p150")


def test_dump_writes_each_tensor_inside_its_folder(tilefuzz):
    save("a.json", case(op="relu", name="../../up"))
    tilefuzz("replay", "a.json", "--dump", "deep/dump")
    [folder] = Path("deep/dump").iterdir()
    x, y = np.load(folder / "x.npy"), np.load(folder / "y.npy")
    assert (x.shape, x.dtype) == ((3, 41), np.float32)
    assert np.array_equal(y, np.maximum(x, 0))


def test_shrink_needs_a_case_that_fails(tilefuzz):
    save("a.json", case())
    assert "does not fail" in tilefuzz("shrink", "a.json", "-o", "b.json", status=1).stderr
    assert not Path("b.json").exists()
    tilefuzz("shrink", "a.json", "-o", "b.json", "--inject", FAULT)
    assert np.prod(json.loads(Path("b.json").read_text())["tensors"]["x"]["shape"]) <= 2


def test_the_corpus_takes_a_case_once_and_overwrites_none(tilefuzz):
    save("all.jsonl", case(name="a"), case(name="twin"), case(name="a", op="sum"))
    added = lines_of(tilefuzz("corpus", "add", "all.jsonl", "--json"))
    assert [entry["added"] for entry in added] == [True, False, True]
    assert len(list(Path("corpus/cases").iterdir())) == 2


def test_show_marks_the_shards_that_have_no_core(tilefuzz):
    picture = tilefuzz("show", ROOT / "corpus/cases/faults/surplus-shards-dropped.json").stdout
    assert "INVALID" in picture
    assert "NO CORE" in picture


def test_show_draws_tiles_with_their_padding(tilefuzz):
    picture = tilefuzz("show", save("a.json", case(op="relu"))).stdout
    assert "| bank 0    | bank 1    |" in picture
    assert "| 3x32*     | 3x9*      |" in picture


def test_score_measures_us_beside_the_baselines(tilefuzz):
    flags = ["--inject", "variance-divides-by-n", "--cases", 600, "--seeds", 1, "--json"]
    [score] = json.loads(tilefuzz("score", *flags).stdout)["faults"]
    assert (score["found"], score["property"], score["elements"]) == (True, "values", 1)
    assert not score["baselines"]["sweep"]["found"]


@pytest.mark.parametrize(
    ("topic", "name"),
    [
        ("ops", "conv2d"),
        ("faults", FAULT),
        ("chips", "wormhole_n300"),
        ("properties", "fits"),
        ("features", "shard_h"),
    ],
)
def test_list(tilefuzz, topic, name):
    assert name in [row["name"] for row in json.loads(tilefuzz("list", topic, "--json").stdout)]


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (["rum"], 'Did you mean "run"'),
        (["run", "--sed", "1"], 'Did you mean "--seed"'),
        (["shrink", "case.json", "--injct", FAULT], 'Did you mean "--inject"'),
        (["diff", "a", "--taget", "torch", "b"], 'Did you mean "--target"'),
        (["score", "--sead", "1"], 'Did you mean "--seed"'),
        (["known", "ad"], 'Did you mean "add"'),
        (["known", "add", "run", "--known", "ttnn"], "name your own file"),
        (
            ["replay", "x.json", "--known", "lost.json", "--target", "ttnn-sim"],
            "lost.json: No such",
        ),
        (["run", "--op", "rleu"], 'Did you mean "relu"'),
        (["run", "--inject", "conv-never-slice"], 'Did you mean "conv-never-slices"'),
        (["run", "--properties", "value"], 'Did you mean "values"'),
        (["run", "--chip", "wormhole"], "wormhole_n150"),
        (["run", "--op", "ttnn.exp"], 'Did you mean "exp"'),
        (["run", "--seed", "dtae"], 'Did you mean "date"'),
        (["replay", "x.json", "--dump", "d", "--shapes-only"], "no values to write"),
        (["run", "--time", "soon"], "90s"),
        (["run", "--cases", "-1"], "whole number"),
        (["run", "--where", "rank == 9"], "`rank == 9`"),
        (["run", "--target", "torch", "--inject", FAULT], "only the model"),
        (["replay", "missing.json"], "missing.json: No such file"),
    ],
)
def test_bad_usage_names_its_cause(tilefuzz, words, hint):
    assert hint in tilefuzz(*words, status=2).stderr
    assert not Path("runs").exists()
