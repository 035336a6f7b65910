"""The `fuzz_op` fixture."""

import sys

from ttnn_runs import needs_ttnn
from user_programs import CONFTEST, run_pytest, write

IMPORTS = "import numpy as np, pytest, tilefuzz as tf\n"


def run(folder, code, *words):
    write(folder / "test_ops.py", code, IMPORTS)
    return run_pytest(folder, *words, python=sys.executable)


def test_a_finding_fails_the_test_and_nothing_else_does(tmp_path):
    code = """
    def test_right(fuzz_op):
        fuzz_op("mean", cases=300, target="model")

    def test_wrong(fuzz_op):
        fuzz_op("mean", cases=300, inject="mean-divides-by-padded")

    def test_unchecked(fuzz_op):
        fuzz_op("mean", cases=0, target="model")

    def test_misspelt(fuzz_op):
        fuzz_op("meen", target="model")
    """
    process = run(tmp_path, code, "--numprocesses", 2)
    assert "3 failed, 1 passed" in process.stdout
    assert "test_ops.py::test_right: 300 cases of mean on model" in process.stdout
    for text in ("= ttnn.mean(", "$ tilefuzz replay ", "Did you mean"):
        assert text in process.stdout


def test_a_description_is_fuzzed_on_the_project_s_target(tmp_path):
    target = """
    class Kernels(tf.Target):
        ops = {"double", "triple"}

        def call(self, step, inputs):
            return inputs[0] * 2
    """
    write(tmp_path / "kernels.py", target, "import tilefuzz as tf\n")
    (tmp_path / ".tilefuzz.json").write_text('{"target": "kernels.py"}')
    code = """
    @tf.op("x: [*s] -> y: [*s]")
    def double(x):
        return 2 * x

    @tf.op("x: [*s] -> y: [*s]")
    def triple(x):
        return 3 * x

    @pytest.mark.parametrize("op", [double, triple])
    def test_op(fuzz_op, op):
        fuzz_op(op, cases=40, properties="values")
    """
    process = run(tmp_path, code)
    assert "FAILED test_ops.py::test_op[triple]" in process.stdout
    assert "1 failed, 1 passed" in process.stdout


def test_a_baseline_is_recorded_only_when_asked_and_then_gates(tmp_path):
    code = """
    def test_mean(fuzz_op):
        fuzz_op("mean", cases=200, baseline="mean.jsonl", target="model")
    """
    assert "record it with" in run(tmp_path, code).stdout
    assert "1 skipped" in run(tmp_path, code, "--tilefuzz-record-baselines").stdout
    assert "1 passed" in run(tmp_path, code).stdout
    broken = run(tmp_path, code.replace('target="model"', 'inject="mean-divides-by-padded"'))
    assert "Broke: " in broken.stdout
    assert "1 failed" in broken.stdout


def test_a_card_that_the_process_holds_is_not_opened(tmp_path):
    (tmp_path / "cards").mkdir()
    (tmp_path / "cards/0").touch()
    conftest = """
    import pathlib, tilefuzz.ttnn.card as card
    card.FOLDER = pathlib.Path(__file__).with_name("cards")
    """
    write(tmp_path / "conftest.py", conftest, "")
    code = """
    HELD = []

    def test_opens_the_card():
        HELD.append(open("cards/0"))

    def test_comes_first(fuzz_op):
        assert not HELD

    def test_holds_it(fuzz_op):
        with open("cards/0"):
            fuzz_op("relu", target="ttnn")
    """
    process = run(tmp_path, code)
    assert "tilefuzz will not open the card: this process has opened" in process.stdout
    assert "1 failed, 2 passed" in process.stdout


@needs_ttnn
def test_ttnn_is_fuzzed_beside_a_test_that_has_the_device(tmp_path):
    (tmp_path / "conftest.py").write_text(CONFTEST)
    code = """
    def test_embedding(device, fuzz_op):
        ttnn.relu(upload(device, torch.zeros(32, 32)))
        fuzz_op("embedding", cases=20, where="rank == 3")
    """
    write(tmp_path / "test_ops.py", code)
    process = run_pytest(tmp_path, "--tilefuzz-target", "ttnn-dry")
    assert process.returncode == 1
    for text in ("= ttnn.embedding(", "the output's shape is", "which computes no values"):
        assert text in process.stdout
