"""The properties that need no reference, from both sides."""

import pytest

TARGET = """
tf.without_reference("double", "x: [*s] -> y: [*s]", error=tf.Exact(), ttnn=tf.Binding(into="out"))
tf.config("double", "plan", "Plan", unroll=tf.Int(1, 4))

class Kernels(tf.Target):
    ops = {{"double"}}
    takes_preallocated_outputs = True

    def upload(self, values, spec):
        self.spec = spec if self.spec is None else self.spec
        return values

    def begin_case(self, chip, *, program_cache):
        self.spec = None

    def call(self, step, inputs):
        x, spec = inputs[0], self.spec
        y = 2 * x
        {bug}
        return y
"""


@pytest.mark.parametrize(
    ("bug", "broken"),
    [
        ("pass", None),
        ("if spec['memory']['strategy'] == 'block': y = -y", "placement_independent"),
        ("if spec['layout'] == 'row_major': y = -y", "placement_independent"),
        ("if step['args'].get('plan', {}).get('unroll') == 3: y = -y", "config_independent"),
        ("if 'into' in step: y = y + step['into'][0]", "preallocation_independent"),
        ("if spec['layout'] == 'row_major': raise tf.OutOfMemory", "fits"),
    ],
)
def test_an_op_must_agree_with_itself(fuzz, write, python, bug, broken):
    target = write("target.py", TARGET.format(bug=bug))
    flags = ["--target", target, *python, "--where", "!block_float", "--no-explain"]
    _, found = fuzz(*flags, cases=150, status=1 if broken else 0)
    assert {case["found"]["property"] for case in found} == ({broken} if broken else set())


@pytest.mark.parametrize(("factor", "status"), [("1 + 2**-23", 0), ("1.25", 1)])
def test_a_built_in_op_may_differ_by_its_roundings(fuzz, write, python, factor, status):
    target = write(
        "target.py",
        f"""
        class Kernels(tf.Target):
            ops = {{"tanh"}}
            def upload(self, values, spec):
                self.factor = {factor} if spec["memory"]["buffer"] == "l1" else 1
                return values
            def call(self, step, inputs):
                return np.tanh(inputs[0]) * self.factor
        """,
    )
    flags = ["--target", target, *python, "--no-explain", "--where", "!has(out.dtype)"]
    fuzz(*flags, "--properties", "placement_independent", cases=60, status=status)


SHARDING_TARGET = """
class Kernels(tf.Target):
    ops = {{"neg"}}
    chooses_shards = True
    domain = "rank == 2 && layout == row_major && !empty && strategy == height"

    def upload(self, values, spec):
        return values, spec["dtype"], spec["memory"]

    def call(self, step, inputs):
        x, dtype, memory = inputs[0]
        shards = {{"grid": [[0, 0, 0, 0]], "shard_shape": x.shape, "orientation": {orientation}}}
        return -x, dtype, step["memory"] | shards

    def download(self, tensor):
        return tensor[0]

    def describe(self, tensor):
        x, dtype, memory = tensor
        placed = {{"dtype": dtype, "layout": "row_major", "memory": memory}}
        return {{"shape": x.shape, "padded_shape": x.shape}} | placed
"""


@pytest.mark.parametrize(
    ("orientation", "status"), [("memory['orientation']", 0), ("'row_major'", 1)]
)
def test_shards_that_the_op_chooses_keep_the_orientation(fuzz, write, python, orientation, status):
    target = write("target.py", SHARDING_TARGET.format(orientation=orientation))
    where = "open_shards && !integer && !has(out.dtype) && rank == 2 && layout == row_major"
    flags = ["--target", target, *python, "--where", f"{where} && strategy == height"]
    _, found = fuzz(*flags, "--no-shrink", cases=30, status=status)
    for case in found:
        assert "lose the orientation" in case["found"]["message"]
        assert "grid" not in case["steps"][0]["memory"]
