"""`check-op` passes sound descriptions, and says what is wrong with others."""

import json
from pathlib import Path

import pytest

SUM = "@tf.op('x: [*a, n] -> y: [*a]', {})\ndef total(x): return x.sum(-1)"


def test_the_ten_kinds_are_sound(tilefuzz, python):
    path = Path(__file__).with_name("described_ops.py")
    reports = json.loads(tilefuzz("check-op", path, *python, "--cases", 100, "--json").stdout)
    assert len(reports) == 10
    for report in reports:
        assert report["sound"]
        assert report["caught"] > 0.9 * report["spoiled"] > 100
    assert reports[-1]["configs"]["Blocks"] > 20


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (SUM.format("error=tf.Exact()"), "A right output fails `values`"),
        (SUM.format("error=tf.Smooth(relative=0.3)"), "Wrong outputs pass too often (scale: "),
        (SUM.format("requires='n < 0'"), "Valid calls can not be drawn"),
        (SUM.replace("x.sum(-1)", "x.sum(0)").format(""), "and its signature gives"),
        (SUM.replace("x.sum(-1)", "x[..., 1]").format(""), "raises IndexError"),
        ("tf.unary('asin', np.arcsin, data=(2, 3))", "Most elements cannot be judged"),
        (
            "@tf.op('x: [n], z?: [n] -> y: [n]', z=tf.OnlyIf('n < 0'))\ndef f(x, z): return x",
            "No call has z.",
        ),
        ("tf.config('matmul', 'config', 'Blocks', h=tf.Int(2, 1))", "No call has a Blocks"),
        (
            "@tf.op('x: [n] -> y: [n], i: [n]', error=[tf.Exact(), tf.IndexInto('x', 'y')])\n"
            "def f(x): return np.sort(x), np.argsort(-x)",
            "do not select y from x",
        ),
    ],
)
def test_an_unsound_description_is_told_why(tilefuzz, write, python, text, fault):
    path = write("ops.py", text)
    stdout = tilefuzz("check-op", path, *python, "--cases", 60, status=1).stdout
    assert "NOT SOUND" in stdout
    assert fault in stdout


def test_the_example_of_a_fault_is_small(tilefuzz, write, python):
    path = write("ops.py", SUM.replace("x.sum(-1)", "x[..., 1]").format(""))
    [report] = json.loads(tilefuzz("check-op", path, *python, "--json", status=1).stdout)
    assert [each["shape"] for each in report["faults"][0]["case"]["tensors"].values()] == [[1]]
