"""A call of each op, and some placements, that TTNN gets right."""

from tilefuzz.ttnn import op_names


def tensor(*shape, **fields):
    memory = {"buffer": "dram", "strategy": "interleaved"}
    defaults = {"dtype": "bfloat16", "layout": "tile", "padding": 0, "memory": memory}
    return {"shape": shape, **defaults, **fields}


def rows(*shape, **fields):
    return tensor(*shape, layout="row_major", **fields)


def case(op, inputs, args=None, asks=None, **fields):
    tensors = {f"x{index}": spec for index, spec in enumerate(inputs)}
    step = {"op": op, "inputs": list(tensors), "args": args or {}, "output": "y", **(asks or {})}
    return {"format": 1, "tensors": tensors, "steps": [step], **fields}


def sharded(strategy, grid, shard, buffer="l1", orientation="row_major"):
    placement = {"buffer": buffer, "strategy": strategy, "orientation": orientation}
    return {**placement, "grid": grid, "shard_shape": shard}


HOST = {"buffer": "host", "strategy": "interleaved"}
X = tensor(2, 3, 40)
IMAGE = rows(2, 8, 6, 32)
WINDOW = {"stride": [2, 1], "padding": [1, 0]}
CONV = {"groups": 1, "shard_layout": "auto"}
POOL = {**WINDOW, "kernel": [3, 2], "ceil_mode": False}

# For each op: inputs, arguments, what is asked of the output, and the shape that torch gives.
CALLS = {
    **dict.fromkeys(op_names.UNARY, ([X], {}, {}, [2, 3, 40])),
    **dict.fromkeys(op_names.BINARY, ([X, X], {}, {}, [2, 3, 40])),
    **dict.fromkeys(
        (*op_names.REDUCTIONS, "prod"), ([X], {"dim": [-2], "keepdim": False}, {}, [2, 40])
    ),
    **dict.fromkeys(op_names.NORMS, ([X, tensor(40)], {"epsilon": 1e-5}, {}, [2, 3, 40])),
    "max_pool2d": ([IMAGE], {**POOL, "dilation": [1, 1]}, {}, [1, 1, 40, 32]),
    "avg_pool2d": ([IMAGE], POOL, {}, [1, 1, 40, 32]),
    "where": ([X, X, X], {}, {}, [2, 3, 40]),
    "typecast": ([X], {}, {"dtype": "float32"}, [2, 3, 40]),
    "argmax": ([rows(2, 3, 40)], {"dim": None, "keepdim": False}, {}, []),
    "softmax": ([X], {"dim": -1}, {}, [2, 3, 40]),
    "matmul": ([X, tensor(40, 7)], {}, {"dtype": "bfloat8_b"}, [2, 3, 7]),
    "linear": ([X, tensor(40, 7), tensor(7)], {}, {}, [2, 3, 7]),
    "conv2d": (
        [IMAGE, rows(5, 32, 3, 2, memory=HOST), rows(5, memory=HOST)],
        {**WINDOW, **CONV, "dilation": [1, 1]},
        {"dtype": "bfloat8_b"},
        [1, 1, 40, 5],
    ),
    "conv1d": (
        [rows(1, 1, 18, 32), rows(5, 32, 3, memory=HOST)],
        {**CONV, "stride": 2, "padding": 0, "dilation": 1, "input_size": [2, 9]},
        {},
        [1, 1, 8, 5],
    ),
    "global_avg_pool2d": ([tensor(2, 8, 6, 32)], {}, {}, [2, 1, 1, 32]),
    "upsample": ([IMAGE], {"scale": [2, 3]}, {}, [2, 16, 18, 32]),
    "embedding": ([rows(2, 5, dtype="uint32"), rows(9, 32)], {"layout": "tile"}, {}, [2, 5, 32]),
    "reshape": ([X], {"shape": [-1, 8]}, {}, [30, 8]),
    "expand": ([tensor(1, 3, 40)], {"shape": [2, -1, 40]}, {}, [2, 3, 40]),
    "permute": ([X], {"dims": [2, 0, 1]}, {}, [40, 2, 3]),
    "transpose": ([X], {"dims": [-1, 1]}, {}, [2, 40, 3]),
    "squeeze": ([tensor(1, 3, 40)], {"dim": 0}, {}, [3, 40]),
    "unsqueeze": ([X], {"dim": 1}, {}, [2, 1, 3, 40]),
    "slice": ([X], {"begin": [1, 0, 2], "end": [2, 3, -2], "step": [1, 2, 1]}, {}, [1, 2, 36]),
    "pad": ([rows(3, 40)], {"padding": [[1, 0], [2, 4]], "value": 1}, {}, [4, 46]),
    "concat": ([X, X], {"dim": 1}, {}, [2, 6, 40]),
    "repeat": ([X], {"repeats": [1, 2, 3]}, {}, [2, 6, 120]),
    "to_layout": ([X], {"layout": "row_major"}, {}, [2, 3, 40]),
    "to_memory_config": ([X], {}, {"memory": HOST}, [2, 3, 40]),
}

PLACEMENTS = [
    ("tile", sharded("block", [[0, 0, 1, 2]], [64, 32], orientation="col_major")),
    ("tile", sharded("height", [[4, 4, 4, 4], [0, 0, 0, 0]], [64, 96])),
    ("tile", sharded("nd", [[0, 0, 1, 0]], [1, 32, 32])),
    ("tile", sharded("width", [[0, 0, 2, 0]], [128, 32], buffer="dram")),
    ("row_major", sharded("height", [[0, 0, 2, 0]], [23, 65])),
    ("row_major", {"buffer": "l1", "strategy": "interleaved"}),
]
