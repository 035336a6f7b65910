"""`explain`, and the cases that `--where` draws for its rules."""

import json
import re
import sys
from pathlib import Path

import pytest
from buggy_targets import BUGS, LOSES_LAST_COLUMN, REFUSES, WRONG, write_target

FAULTS = Path(__file__).parents[3] / "corpus/cases/faults"

WORDS = ("condition", "range", "cures", "irrelevant", "workaround")
# One call in four, by nothing that a rule can name.
BY_HASH = "x.values.size > 2 and __import__('zlib').crc32(repr(x.shape).encode()) % 4 == 0"


def on_target(op, condition, mistake=WRONG):
    return [
        "--target",
        write_target(".", op, condition, mistake),
        "--python",
        sys.executable,
    ]


def save(case, path="case.json"):
    Path(path).write_text(json.dumps(case))
    return path


def relu_case(shape, **tensor):
    steps = [{"op": "relu", "inputs": ["x"], "output": "y"}]
    return {"format": 1, "tensors": {"x": {"shape": shape, **tensor}}, "steps": steps}


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def explain(tilefuzz, *words):
    return json.loads(tilefuzz("explain", *words, "--json").stdout)


def share_that_fails(tilefuzz, rule, *target):
    flags = ["--where", rule, "--cases", 200, "--seed", 5, "--no-shrink", "--json"]
    return json.loads(tilefuzz("run", *flags, *target, status=1).stdout)["outcomes"]["fail"] / 200


def clauses(rule):
    return sorted(re.split(r" && | (\|\|) ", re.sub("[()]", "", rule)), key=str)


@pytest.mark.parametrize("bug", BUGS)
def test_finds_the_condition_of_a_bug(tilefuzz, bug):
    op, condition, mistake, rule = BUGS[bug]
    target = on_target(op, condition, mistake)
    rule = f"op == {op} && {rule}"
    (case,) = lines(tilefuzz("generate", *target, "--where", rule, "--cases", 1))
    found = explain(tilefuzz, save(case), *target, "--max-elements", 16384, "--budget", 1200)
    assert clauses(found["condition"]) == clauses(rule)
    assert found["inside"]["failed"] >= 0.95 * found["inside"]["cases"] > 50
    assert found["outside"]["passed"] >= 0.95 * found["outside"]["cases"] > 50
    (verdict,) = lines(tilefuzz("replay", save(found["nearest_pass"]), *target, "--json"))
    assert verdict["outcome"] == "pass"


def test_a_bug_that_data_can_hide_gets_a_rule_that_is_not_exact(tilefuzz):
    target = on_target("relu", "x.w > 64", LOSES_LAST_COLUMN)
    found = explain(tilefuzz, save(relu_case([9, 70])), *target, "--budget", 1000)
    assert found["condition"].startswith("op == relu && w > 64 && ")
    assert found["approximate"]
    assert share_that_fails(tilefuzz, found["condition"], *target) >= 0.9


@pytest.mark.parametrize(
    "fault",
    [
        "mean-divides-by-padded",
        "conv-pads-input-channels-only",
        "shard-op-runs-on-spare-cores",
        "split-reports-padded-rows",
    ],
)
def test_a_slow_targets_budget_gives_a_short_rule_that_holds(tilefuzz, fault):
    found = explain(tilefuzz, FAULTS / f"{fault}.json", "--inject", fault, "--budget", 400)
    assert found["experiments"] <= 400
    assert 1 <= len(re.findall(r"&&|\|\|", found["condition"])) <= 4
    assert share_that_fails(tilefuzz, found["condition"], "--inject", fault) >= 0.9


def test_a_conv_is_explained_in_its_own_words(tilefuzz):
    fault = "conv-channels-from-padding"
    found = explain(tilefuzz, FAULTS / f"{fault}.json", "--inject", fault, "--budget", 400)
    assert re.fullmatch(r"op == conv\dd && out_channels % 32 != 0", found["condition"])
    assert "out_channels 32 in place of 1" in found["cures"]
    assert "channels" in found["irrelevant"]
    assert not re.search(r"\b[hw]\b", json.dumps([found[key] for key in WORDS]))


@pytest.mark.parametrize(("passes", "has_rule"), [("x.w % 101 == 100", True), (BY_HASH, False)])
def test_a_rule_is_shown_only_if_nine_in_ten_fail(tilefuzz, passes, has_rule):
    target = on_target("relu", f"x.layout == 'tile' and not ({passes})")
    found = explain(tilefuzz, save(relu_case([2])), *target, "--budget", 400)
    assert found["condition"] == ("op == relu && layout == tile" if has_rule else "")
    assert "layout row_major in place of tile" in found["cures"]
    assert "layout" not in found["irrelevant"]


def test_a_rule_of_five_conditions_is_not_shown(tilefuzz):
    formats = "x.layout == 'tile' and x.strategy == 'interleaved' and len(x.shape) == 2"
    target = on_target("relu", f"{formats} and x.w % 2 == 1 and x.h % 2 == 0")
    found = explain(tilefuzz, save(relu_case([2, 3])), *target, "--budget", 400)
    assert (found["condition"], found["branches"]) == ("", [])
    assert {"layout", "w", "h"} <= {cure.split()[0] for cure in found["cures"]}


def test_no_condition_only_says_which_calls_are_accepted(tilefuzz):
    path = write_target(".", "relu", "x.w > 40")
    text = path.read_text().replace('"!integer"', '"!integer && dtype != float32"')
    refusal = (
        "        if inputs[0].dtype == 'float32':\n            raise ValueError('no float32')\n"
    )
    path.write_text(text.replace("        x, y, args =", refusal + "        x, y, args ="))
    target = ["--target", path, "--python", sys.executable]
    found = explain(tilefuzz, save(relu_case([3, 90])), *target, "--budget", 400)
    assert found["condition"] == "op == relu && w > 40"


def test_a_rare_branch_is_found_as_the_mirror_of_another(tilefuzz):
    target = on_target("relu", "x.w == 333 or x.h == 333")
    found = explain(tilefuzz, save(relu_case([333])), *target, "--budget", 600)
    assert found["condition"] == "op == relu && (w == 333 || h == 333)"


def test_each_branch_has_its_smallest_case(tilefuzz):
    target = on_target("relu", "x.w > 40 or x.rank > 4")
    found = explain(tilefuzz, save(relu_case([3, 90])), *target)
    shapes = [next(iter(b["case"]["tensors"].values()))["shape"] for b in found["branches"]]
    assert [b["condition"] for b in found["branches"]] == [
        "op == relu && w > 40",
        "op == relu && rank > 4",
    ]
    assert shapes == [[41], [1, 1, 1, 1, 1]]
    assert not found["approximate"]


def test_another_bug_in_the_op_stays_out_of_the_rule(tilefuzz):
    mistake = f"if x.rank == 3: {REFUSES}\n{' ' * 16}{WRONG}"
    target = on_target("relu", "x.w > 40 or x.rank == 3", mistake)
    found = explain(tilefuzz, save(relu_case([3, 90])), *target, "--budget", 600)
    assert found["condition"] == "op == relu && w > 40"


@pytest.mark.parametrize(
    ("condition", "workaround", "shape"),
    [
        (
            "x.w > 40 and x.layout == 'tile'",
            "layout row_major in place of tile",
            [5, 70, 90],
        ),
        (
            "x.w > 40 and x.dtype != 'float32'",
            "dtype float32 in place of bfloat16",
            [5, 70, 90],
        ),
        ("x.w % 32", "w 96 in place of 90", [5, 70, 96]),
    ],
)
def test_the_nearest_pass_is_near_the_users_case(tilefuzz, condition, workaround, shape):
    case = save(relu_case([5, 70, 90]))
    found = explain(tilefuzz, case, *on_target("relu", condition), "--budget", 400)
    assert found["workaround"] == workaround
    assert found["nearest_pass"]["tensors"]["x"]["shape"] == shape


@pytest.mark.parametrize("budget", [1, 24, 100])
def test_a_small_budget_is_kept_and_confirms_no_rule(tilefuzz, budget):
    words = [FAULTS / "tilize-raises-rank.json", "--inject", "tilize-raises-rank"]
    found = explain(tilefuzz, *words, "--budget", budget)
    said = tilefuzz("explain", *words, "--budget", budget).stdout
    assert found["experiments"] <= budget
    if budget == 100:
        assert found["condition"] == "op == relu && layout == tile && rank == 1"
        assert found["condition"] in said
    else:
        assert found["condition"] == ""
        assert "No short rule" in said
        assert "op ==" not in said


def test_the_same_case_gives_the_same_rule(tilefuzz):
    words = [
        FAULTS / "mean-divides-by-padded.json",
        "--inject",
        "mean-divides-by-padded",
    ]
    assert explain(tilefuzz, *words, "--budget", 300) == explain(tilefuzz, *words, "--budget", 300)


def test_a_chain_is_explained_at_the_step_that_fails(tilefuzz):
    case = relu_case([7, 40])
    case["steps"] += [
        {"op": "argmax", "inputs": ["y"], "args": {"dim": 0}, "output": "z"},
        {"op": "typecast", "inputs": ["z"], "dtype": "float32", "output": "f"},
    ]
    found = explain(tilefuzz, save(case), "--inject", "argmax-keeps-rank-4", "--budget", 500)
    assert found["condition"] == "op == argmax && out.rank < 4"


def test_a_case_that_passes_has_no_rule(tilefuzz):
    assert "does not fail" in tilefuzz("explain", save(relu_case([3])), status=1).stderr


def test_score_tests_rules_in_other_runs(tilefuzz):
    faults = "surplus-shards-dropped,reduce-key-on-padded-shape"
    done = tilefuzz("score", "--explain", FAULTS, "--inject", faults, "--cases", 2000, "--json")
    invalid, two_steps = json.loads(done.stdout)["faults"]
    assert "surplus_shards" in invalid["condition"]
    assert invalid["inside"]["failed"] >= 190
    assert not two_steps["explained"]


@pytest.mark.parametrize(
    ("where", "outcomes", "steps"),
    [
        ("op == matmul && w > 3", {"pass"}, {1}),
        ("op == matmul && !valid", {"refused"}, {1}),
        ("op == relu && surplus_shards", {"refused"}, {1}),
        ("op == relu && w == 0", {"pass"}, {1}),
        ("op == relu && steps < 3", {"pass"}, {1, 2}),
    ],
)
def test_where_draws_plain_calls_unless_it_asks_for_others(tilefuzz, where, outcomes, steps):
    drawn = tilefuzz("generate", "--where", where, "--cases", 40, "--max-elements", 2000)
    Path("cases.jsonl").write_text(drawn.stdout)
    assert {len(case["steps"]) for case in lines(drawn)} == steps
    assert {v["outcome"] for v in lines(tilefuzz("replay", "cases.jsonl", "--json"))} == outcomes


def test_where_reaches_a_size_that_is_seldom_drawn(tilefuzz):
    drawn = tilefuzz("generate", "--where", "op == relu && shape[-3] == 123", "--cases", 5)
    assert [next(iter(c["tensors"].values()))["shape"][-3] for c in lines(drawn)] == [123] * 5


def test_where_draws_a_rare_branch_too(tilefuzz):
    drawn = tilefuzz("generate", "--where", "op == relu && (w == 777 || rank > 1)", "--cases", 100)
    shapes = [next(iter(case["tensors"].values()))["shape"] for case in lines(drawn)]
    assert any(shape[-1] == 777 for shape in shapes)
