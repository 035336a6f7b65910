"""A mistake in an op file is reported with its place, and is never blamed on a target."""

import pytest

SAME = "x: [*s] -> y: [*s]"
ANY = "lambda *tensors, **arguments: 0"


def described(signature, options=""):
    return f"tf.op({signature!r}, name='mine', {options})({ANY})"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (described("x: [n] y: [n]"), "no ->"),
        (described("x: [n -> y: [n]"), "do not match"),
        (described("x: [n] -> y: [m]"), 'unknown word "m"'),
        (described("x: [...] -> y: [n]"), "*name"),
        (described("x: [*a, *b] -> y: [*a]"), "where *a ends and *b begins"),
        (described("x: [a*b] -> y: [a]"), "sizes in `a*b`"),
        (described("x: [*a] -> y: [a]"), "both with a *"),
        (described("x: [n], z?: [m] -> y: [m]"), "only an optional input"),
        (described("x: [n] -> x: [2*n]"), "is written into it"),
        (described("x: [n] -> y: [j]", "j=tf.Int(1, 'k'), k=tf.Int('j', 9)"), "j needs k needs j"),
        (described("x: [n] -> y: [n]", "k=tf.Int(1, 'n / 2.0')"), "not a whole number"),
        (described(SAME, "k=[1, 2]"), "must be a range"),
        (described(SAME, "k=tf.Size(1, 4)"), "in the shape of no input"),
        (described(SAME, "z=tf.Tensor(data=(0, 1))"), "no tensor of that name"),
        (described(SAME, "mode=tf.Choice('a b')"), "is not a name"),
        (described(SAME, "error=tf.Exact"), "`error` has"),
        (described(SAME, "error=[tf.Exact(), tf.Exact()]"), "one for each of the 1 outputs"),
        (described(SAME, "error=tf.Sum(3, of='z')"), '"z" is not one of x'),
        (described(SAME, "error=tf.Smooth() + tf.Unchecked()"), "only Smooth and Sum"),
        (described(SAME, "ttnn=tf.Binding('os; exit')"), "is not a name"),
        (described(SAME, "ttnn=tf.Binding(supported='layout == tiled')"), 'Did you mean "tile"'),
        (f"tf.op({SAME!r}, name='mine', k=tf.Int(1, 2))(lambda x: x)", "must take x, k"),
        ("tf.unary('relu', np.abs)", "is a built-in op"),
        ("tf.unary('mine', np.abs); tf.unary('mine', np.abs, data=(0, 1))", "already described"),
        ("tf.unary('mine', np.abs, k=tf.Int(1))", "missing 1 required"),
        ("tf.config('matmull', 'config', 'Blocks')", 'Did you mean "matmul"'),
        ("tf.config('matmul', 'config', 'Blocks', h=tf.Int(1, 'wide'))", 'unknown word "wide"'),
        ("tf.config('sum', 'dim', 'Blocks')", "already has an argument named dim"),
        ("import no_such_module", "ModuleNotFoundError"),
        ("def broken(:", "SyntaxError"),
    ],
)
def test_a_mistake_has_its_file_line_and_cause(tilefuzz, write, python, line, cause):
    stderr = tilefuzz("list", "ops", "--op-file", write("ops.py", line), *python, status=2).stderr
    assert stderr.startswith("tilefuzz: ops.py:3: ")
    assert cause in stderr


def test_so_has_one_in_the_file_of_a_target(tilefuzz, write, python):
    target = write(
        "target.py",
        f"""
        {described(SAME, "k=[1]")}
        class Kernels(tf.Target):
            ops = {{"mine"}}
            def call(self, step, inputs): ...
        """,
    )
    assert "target.py:3: k is [1]" in tilefuzz("run", "--target", target, *python, status=2).stderr


def test_an_unknown_op_gets_a_near_name_and_the_page(tilefuzz, kernels):
    stderr = tilefuzz("run", "--op", "tpok", *kernels, status=2).stderr
    assert 'Did you mean "topk"?' in stderr
    assert "docs/your-op.md" in stderr


def test_a_run_that_would_call_no_described_op_is_refused(tilefuzz, write, python):
    path = write("ops.py", "tf.unary('mine', np.abs)")
    assert "model has none" in tilefuzz("run", "--op-file", path, *python, status=2).stderr
    empty = write("empty.py", "")
    assert "describes no op" in tilefuzz("run", "--op-file", empty, *python, status=2).stderr


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("raise KeyError('oops')", "raises KeyError: 'oops'"),
        ("import os; os._exit(7)", "exited with status 7"),
        ("import time; time.sleep(60)", "hangs"),
        ("return x[None]", "and its signature gives"),
        ("return x, x", "returns 2 outputs"),
        ("return None", "not an array"),
    ],
)
def test_a_failing_reference_is_an_error(fuzz, write, python, body, message):
    target = write(
        "target.py",
        f"""
        @tf.op({SAME!r})
        def mine(x):
            {body}
        class Kernels(tf.Target):
            ops = {{"mine"}}
            def call(self, step, inputs):
                return inputs[0]
        """,
    )
    summary, found = fuzz("--target", target, *python, "--timeout", "2s", cases=2, status=3)
    assert (found, summary["outcomes"]["error"]) == ([], 2)
    assert message in str(summary["errors"])


@pytest.mark.parametrize(("check", "status"), [("pass", 0), ("assert k <= x.shape[0]", 1)])
def test_a_call_is_invalid_only_if_the_reference_raises(fuzz, write, python, check, status):
    target = write(
        "target.py",
        f"""
        @tf.op("x: [n] -> y: [k]", k=tf.Int(1, "n"), error=tf.Exact())
        def first(x, k):
            {check}
            return x[:k]
        class Kernels(tf.Target):
            ops = {{"first"}}
            def call(self, step, inputs):
                return inputs[0][: step["args"]["k"]]
        """,
    )
    _, found = fuzz("--target", target, *python, "--where", "!valid", "--no-explain", status=status)
    assert [case["found"]["property"] for case in found] == ["refuses_invalid"] * status
