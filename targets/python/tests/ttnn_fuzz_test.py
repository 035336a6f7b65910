"""The whole product on real TTNN: it finds a known bug, and the corpus's bugs stay found."""

import json
import math
import re
from pathlib import Path

import pytest

from runs import ROOT, fuzz, tilefuzz
from ttnn_runs import CORPUS, DRY, RELEASE, SIM, cases_in, needs_ttnn, needs_ttsim

KNOWN = (ROOT / f"corpus/known/ttnn-{RELEASE}.json").read_text()
BUG_OF_CASE = {
    Path(entry["case"]).stem: entry["id"]
    for entry in json.loads(re.sub(r"(?m)^//.*", "", KNOWN))["issues"]
    if "case" in entry
}
on_each_target = pytest.mark.parametrize(
    "flags",
    [
        pytest.param(DRY, marks=needs_ttnn, id="dry"),
        pytest.param(SIM, marks=needs_ttsim(), id="sim"),
    ],
)


def replay(paths, *flags):
    process = tilefuzz("replay", *paths, "--json", "--jobs", 1, *flags)
    results = [json.loads(line) for line in process.stdout.splitlines()]
    assert len(results) == len(paths) > 0, process.stderr
    return results


def found_with(flags, cases):
    return [path for path, case in cases.items() if case["found"]["target"] in flags]


@needs_ttnn
def test_a_run_finds_and_shrinks_the_dims_that_embedding_loses(tmp_path):
    flags = [*DRY, "--op", "embedding", "--properties", "shape", "--jobs", 1]
    process, summary = fuzz(tmp_path, *flags, cases=300)
    assert process.returncode == 1, process.stderr
    assert "has 1 of them; add `--known ttnn`" in process.stdout + process.stderr
    [finding] = summary["findings"]
    assert (finding["op"], finding["reproduces"]) == ("embedding", "always")
    case = json.loads((tmp_path / "run" / finding["path"]).read_text())
    [step] = case["steps"]
    assert len(case["tensors"][step["inputs"][0]]["shape"]) == 3
    assert sum(math.prod(tensor["shape"]) for tensor in case["tensors"].values()) <= 4


@on_each_target
def test_each_finding_still_fails_and_is_known_as_its_own_bug(flags):
    paths = found_with(flags, CORPUS)
    # A bug that reads stray memory does not show every time.
    for _ in range(5):
        results = dict(zip(paths, replay(paths, *flags, "--known", "ttnn"), strict=True))
        failed = {
            path.stem: x.get("known") for path, x in results.items() if x["outcome"] == "fail"
        }
        assert failed == {name: BUG_OF_CASE[name] for name in failed}
        paths = [path for path in paths if path.stem not in failed]
        if not paths:
            break
    assert paths == []


@on_each_target
def test_the_findings_on_earlier_releases_stay_fixed(flags):
    results = replay(found_with(flags, cases_in("regressions")), *flags)
    assert [result["case"] for result in results if result["outcome"] in ("fail", "error")] == []


@on_each_target
def test_calls_that_only_look_wrong_do_not_fail(flags):
    path = Path(__file__).with_name("right_calls") / f"{flags[1]}.jsonl"
    process = tilefuzz("replay", path, *flags, "--jobs", 1)
    assert process.returncode == 0, process.stdout + process.stderr


@needs_ttnn
def test_the_adapter_is_not_what_fails(tmp_path):
    def case(tensors, op, **args):
        step = {"op": op, "inputs": list(tensors), "args": args, "output": "y"}
        return {"format": 1, "shapes_only": True, "tensors": tensors, "steps": [step]}

    on_host = {"memory": {"buffer": "host"}}
    cases = [
        case({"x": {"shape": [2, 3]}}, "prod", dim=[1, -2]),
        case({"x": {"shape": [1 << 23, 1], **on_host}}, "to_layout", layout="row_major"),
        case({"x": {"shape": [1, 4000, 4000, 1]}, "w": {"shape": [1, 1, 3, 3]}}, "conv2d"),
        case({"x": {"shape": [5000, 5000]}}, "reshape", shape=[-1]),
    ]
    paths = [tmp_path / f"{index}.json" for index in range(len(cases))]
    for path, each in zip(paths, cases, strict=True):
        path.write_text(json.dumps(each))
    all_dims, *too_much_host_work = replay(paths, *DRY)
    assert all_dims["outcome"] == "pass"
    for result in too_much_host_work:
        assert result["outcome"] == "error"
        assert "on the host are over" in result["message"]


def test_the_known_issues_name_every_case():
    assert CORPUS
    assert BUG_OF_CASE.keys() == {path.stem for path in CORPUS}
