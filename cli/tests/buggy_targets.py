"""NumPy targets with one bug each, whose conditions `explain` has to find."""

from pathlib import Path

TEMPLATE = """
import numpy as np
import tilefuzz


def right(op, xs, args):
    x = xs[0]
    if op == "add":
        return x + (xs[1] if len(xs) > 1 else np.asarray(args["scalar"]).astype(x.dtype))
    if op == "sum":
        dims = tuple(args["dim"]) if x.ndim else None
        return x.sum(dims, np.float64, keepdims=args["keepdim"])
    if op == "matmul":
        return np.matmul(x.astype(np.float64), xs[1])
    if op == "embedding":
        return xs[1][x]
    if op == "transpose":
        return np.swapaxes(x, *args["dims"]) if x.ndim else x
    return np.maximum(x, 0)


class Tensor:
    def __init__(self, values, spec):
        self.values = np.asarray(values)
        self.shape = self.values.shape
        self.rank = len(self.shape)
        self.h, self.w = (1, 1, *self.shape)[-2:]
        self.layout, self.dtype = spec["layout"], spec["dtype"]
        self.strategy = spec["memory"]["strategy"]
        self.spec = spec


class Buggy(tilefuzz.Target):
    ops = {{"{op}"}}
    domain = "!integer"

    def upload(self, values, spec):
        if values.dtype != np.float32 and "{op}" != "embedding":
            raise ValueError("only floats")
        return Tensor(values, spec)

    def download(self, tensor):
        return tensor.values

    def call(self, step, inputs):
        x, y, args = inputs[0], inputs[-1], step["args"]
        if "{op}" == "sum" and any(not -max(x.rank, 1) <= d < max(x.rank, 1) for d in args["dim"]):
            raise ValueError("no such dim")
        with np.errstate(all="ignore"):
            out = np.array(right(step["op"], [t.values for t in inputs], args))
            if {condition}:
                {mistake}
        return Tensor(out, x.spec)
"""

WRONG = "out = np.where(np.isfinite(out), out, 0) * -3 - 1e9"
REFUSES = "raise RuntimeError('unsupported configuration')"
GAINS_A_DIM = "out = out[None]"
LOSES_LAST_COLUMN = "out[..., -1] = 0"


def write_target(folder, op, condition, mistake=WRONG):
    text = TEMPLATE.format(op=op, condition=condition, mistake=mistake)
    path = Path(folder) / "buggy.py"
    path.write_text(text.replace('"!integer"', "{}") if op == "embedding" else text)
    return path


# By name: the op, the bug's condition in Python, the mistake, and the rule without its op.
BUGS = {
    "threshold": ("relu", "x.w > 100", WRONG, "w > 100"),
    "window": ("relu", "40 <= x.h < 57", WRONG, "h >= 40 && h <= 56"),
    "volume": ("relu", "x.values.size > 3000", WRONG, "elements > 3000"),
    "residue": ("relu", "x.w % 32 == 17", WRONG, "w % 32 == 17"),
    "odd_modulus": ("relu", "x.w % 7 == 3 and x.rank > 2", WRONG, "rank > 2 && w % 7 == 3"),
    "large_modulus": ("relu", "x.w % 17 == 5", WRONG, "w % 17 == 5"),
    "difference": ("relu", "x.rank > 1 and x.h - x.w > 10", WRONG, "h - w > 10"),
    "unaligned": (
        "relu",
        "x.layout == 'tile' and x.rank > 1 and x.h % 32",
        GAINS_A_DIM,
        "layout == tile && h % 32 != 0",
    ),
    "one_value": ("relu", "x.w == 77", WRONG, "w == 77"),
    "taller": ("transpose", "x.h > x.w and x.rank > 1", WRONG, "h > w"),
    "square": ("relu", "x.rank > 1 and x.h == x.w", REFUSES, "h == w"),
    "broadcast": ("add", "x.rank and y.rank and x.w != y.w", WRONG, "w != in1.w"),
    "last_dim": (
        "sum",
        "x.rank and (-1 in args['dim'] or x.rank - 1 in args['dim']) and args['keepdim']",
        GAINS_A_DIM,
        "args.keepdim && rank - 1 in args.dim",
    ),
    "inner_dim": ("matmul", "x.w % 16 and y.w > 32", GAINS_A_DIM, "w % 16 != 0 && in1.w > 32"),
    "either": (
        "relu",
        "x.dtype == 'float32' and x.strategy == 'block' or x.rank == 5",
        WRONG,
        "(rank == 5 || (dtype == float32 && strategy == block))",
    ),
    "either_shared": (
        "relu",
        "x.layout == 'row_major' and (x.w > 200 or x.h % 32 == 1 and x.rank > 1)",
        WRONG,
        "layout == row_major && (w > 200 || h % 32 == 1)",
    ),
    "rows": (
        "embedding",
        "x.layout == 'row_major' and x.h > 64 and x.w < 32",
        GAINS_A_DIM,
        "layout == row_major && h > 64 && w < 32",
    ),
    "large_squares": ("relu", "x.h == x.w > 70", WRONG, "h > 70 && h == w"),
    "many_planes": ("relu", "x.values.size > 60 * x.h * x.w", GAINS_A_DIM, "batch > 60"),
}
