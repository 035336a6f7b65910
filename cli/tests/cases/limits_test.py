"""Each stated limit: input at the limit is accepted; input past it gets an error with the limit."""

import json
from pathlib import Path

import pytest

RELU = {"op": "relu", "inputs": ["x"], "output": "y"}


def case(shape=(2,), steps=(RELU,), **x):
    tensors = {"x": {"shape": shape, **x}}
    return {"format": 1, "tensors": tensors, "steps": steps, "shapes_only": True}


def one_step(op, inputs, shape=(2,), **args):
    return case(shape, [{"op": op, "inputs": inputs, "args": args, "output": "y"}])


def sharded(grid):
    return case(memory={"buffer": "l1", "strategy": "width", "grid": grid, "shard_from": "divide"})


def nested(depth):
    return [nested(depth - 1)] if depth > 0 else 0


CASES = {
    "rank": (8, lambda n: case([1] * n)),
    "dim": (2**31 - 1, lambda n: case([n])),
    "argument": (2**31 - 1, lambda n: one_step("sum", ["x"], dim=-n)),
    "dim of an output": (2**31 - 1, lambda n: one_step("pad", ["x"], padding=[[n - 2, 0]])),
    "elements": (2**40, lambda n: case([2**20, 2**20 + n - 2**40])),
    "steps": (64, lambda n: case(steps=[{**RELU, "output": f"y{i}"} for i in range(n)])),
    "inputs": (256, lambda n: one_step("concat", ["x"] * n, dim=0)),
    "core": (1023, lambda n: sharded([[0, 0, n, n]])),
    "rectangles": (4096, lambda n: sharded([[i % 64, i // 64] * 2 for i in range(n)])),
    "rectangles of every core": (4096, lambda n: sharded([[0, 0, 1023, 1023]] * n)),
    "nesting": (32, lambda n: {**case(), "x_note": nested(n - 1)}),
    "keys": (4096, lambda n: {**case(), "x_note": dict.fromkeys(range(n))}),
}


def write(name, document):
    Path(name).write_text(json.dumps(document))
    return name


def names(done, limit):
    return str(limit) in done.stderr.replace(",", "")


@pytest.mark.parametrize("what", CASES)
def test_a_limit_of_a_case(tilefuzz, what):
    limit, make = CASES[what]
    # No chip holds the largest, and running out of memory checks nothing.
    relu = write("small.json", case())
    tilefuzz("replay", write("at.json", make(limit)), relu, "--jobs", 1)
    tilefuzz("show", "at.json")
    assert names(tilefuzz("replay", write("past.json", make(limit + 1)), status=2), limit)


@pytest.mark.parametrize("command", [["replay"], ["shrink"], ["explain"], ["export", "--pytest"]])
@pytest.mark.parametrize(
    ("limit", "one"),
    [
        (2**27, case([2**27 + 1], layout="row_major")),
        (2**30, case([2**20 + 1, 1, 1])),
        (2**36, one_step("matmul", ["x", "x"], [4097, 4097])),
    ],
)
def test_a_limit_on_values_suggests_shapes_only(tilefuzz, command, limit, one):
    done = tilefuzz(*command, write("past.json", {**one, "shapes_only": False}), status=2)
    assert names(done, limit)
    assert "--shapes-only" in done.stderr
    tilefuzz("replay", "past.json", "--shapes-only")


def test_a_case_past_a_limit_is_bad_input_in_a_corpus_too(tilefuzz):
    write("past.json", {**case([2**14, 2**13 + 1]), "shapes_only": False})
    write("sweep.json", {"format": 1, "corpus": "past.json"})
    done = tilefuzz("run", "sweep.json", status=2)
    assert names(done, 2**27)
    assert "corpus: past: " in done.stderr
    tilefuzz("run", "sweep.json", "--shapes-only")


@pytest.mark.parametrize(
    "words",
    [
        "replay big.json",
        "replay big.jsonl",
        "run big.json",
        "run --known big.json",
        "run --chip big.json",
        "run --around big.json",
        "import big.json",
    ],
)
def test_a_file_past_64_mebibytes(tilefuzz, words):
    for name in "big.json", "big.jsonl":
        with Path(name).open("wb") as file:
            file.truncate(2**26 + 1)
    assert "limit of 64 MiB" in tilefuzz(*words.split(), status=2).stderr


@pytest.mark.parametrize(
    ("limit", "make"),
    [
        (200, lambda n: "(" * (n - 1) + "true" + ")" * (n - 1)),
        (200, lambda n: "w" + " + 1" * (n - 2) + " > 0"),
        (65536, lambda n: ("true" + " && true" * 8000).ljust(n)),
    ],
)
def test_a_limit_of_an_expression(tilefuzz, limit, make):
    tilefuzz("generate", "--cases", 1, "--no-steering", "--where", make(limit))
    assert names(tilefuzz("generate", "--where", make(limit + 1), status=2), limit)


def test_the_limit_on_suites(tilefuzz):
    sweep = {"format": 1, "cases": 0, "suites": [{}] * 1000}
    tilefuzz("generate", write("at.json", sweep))
    sweep["suites"].append({})
    assert names(tilefuzz("generate", write("past.json", sweep), status=2), 1000)


def test_the_limit_on_known_issues(tilefuzz):
    known = {"format": 1, "issues": [{"id": "a", "condition": "true", "property": "fits"}] * 10000}
    tilefuzz("replay", write("case.json", case()), "--known", write("at.json", known))
    known["issues"].append({})
    done = tilefuzz("replay", "case.json", "--known", write("past.json", known), status=2)
    assert names(done, 10000)


def test_a_known_issue_is_added_before_a_great_many_brackets(tilefuzz):
    flags = "--op mean --inject mean-divides-by-padded --cases 60 --no-explain --out run"
    tilefuzz("run", *flags.split(), status=1)
    write("known.json", {"format": 1, "issues": [], "x_lists": [[]] * 100_000})
    tilefuzz("known", "add", "run")
    known = json.loads(Path("known.json").read_text())
    assert (known["issues"][0]["property"], len(known["x_lists"])) == ("values", 100_000)


@pytest.mark.parametrize(
    ("words", "limit"),
    [
        ("run --jobs 1025", 1024),
        (f"run --max-elements {2**27 + 1}", 2**27),
        (f"run --seed {2**53}", 2**53 - 1),
        (f"run --cases {2**53 + 2}", 2**53),
        ("run --cases nan", 2**53),
        ("run --shard 1/100001", 100000),
        ("run --time 8761h", "a year"),
        ("run --timeout inf", "a year"),
        ("score --seeds 1001", 1000),
        ("explain case.json --budget 10000001", 10**7),
    ],
)
def test_a_limit_of_a_flag(tilefuzz, words, limit):
    assert names(tilefuzz(*words.split(), status=2), limit)
