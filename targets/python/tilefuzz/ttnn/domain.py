"""The valid calls that TTNN means to support, so that refusing one of them is a finding.

Dtypes, layouts and ranks are those of each op's documentation in 0.59.0. Where that is silent, they
are what the op's own validation lets through on purpose.
"""

from __future__ import annotations

from tilefuzz.ttnn import op_names


def _all(*clauses: str) -> str:
    return " && ".join(f"({clause})" for clause in clauses)


def _any(*clauses: str) -> str:
    return " || ".join(f"({clause})" for clause in clauses)


def _interleaved(tensor: str = "") -> str:
    return f"{tensor}buffer != host && {tensor}strategy == interleaved"


def _if_given(tensor: str, *clauses: str) -> str:
    return _any(f"!has({tensor}rank)", _all(*clauses))


def _on_host(tensor: str) -> str:
    return f"{tensor}buffer == host && {tensor}layout == row_major && {tensor}dtype == bfloat16"


_FLOATS = "[bfloat16, float32, bfloat8_b]"
_TILE = "layout == tile"
_RANK_2_TO_4 = "rank >= 2 && rank <= 4"
_RANK_1_TO_4 = "rank >= 1 && rank <= 4"
_OWN_DTYPE = "!has(out.dtype)"
_OWN_MEMORY = "!has(out.buffer)"
_FLOAT_OUTPUT = _any(_OWN_DTYPE, "out.dtype in [bfloat16, bfloat8_b]")
_INTERLEAVED_OUTPUT = _any(_OWN_MEMORY, _interleaved("out."))
_INTERLEAVED = _all(_interleaved(), _INTERLEAVED_OUTPUT)
_SHARDED_IN_L1 = "buffer == l1 && strategy in [height, width, block] && spare_cores == 0"
_STAYS_SHARDED = _all(_SHARDED_IN_L1, _OWN_MEMORY)


def _unary(dtypes: str) -> str:
    placement = _any(_INTERLEAVED, _STAYS_SHARDED)
    return _all(f"dtype in {dtypes}", _TILE, _RANK_2_TO_4, placement, _OWN_DTYPE)


def _binary(dtypes: str, tensor_only_dtypes: str | None = None) -> str:
    dtype = f"dtype in {dtypes}"
    if tensor_only_dtypes is not None:
        dtype = _any(dtype, f"dtype in {tensor_only_dtypes} && inputs == 2")
    placement = _any(
        _all(_INTERLEAVED, _if_given("in1.", _interleaved("in1."))),
        _all(_STAYS_SHARDED, "inputs == 2 && same_memory && !broadcast"),
    )
    return _all(
        dtype,
        "same_dtype && same_layout",
        _TILE,
        _RANK_2_TO_4,
        _if_given("in1.", "in1.rank >= 2 && in1.rank <= 4"),
        placement,
        _any(_OWN_DTYPE, "dtype in [bfloat16, bfloat8_b] && out.dtype in [bfloat16, bfloat8_b]"),
    )


def _movement(*clauses: str) -> str:
    return _all(f"dtype in {_FLOATS}", _INTERLEAVED, _OWN_DTYPE, *clauses)


def _norm_parameter(tensor: str) -> str:
    return _if_given(
        tensor, f"{tensor}layout == tile && {tensor}dtype == bfloat16", _interleaved(tensor)
    )


_REDUCTION = _all(f"dtype in {_FLOATS}", _TILE, _RANK_1_TO_4, _INTERLEAVED, _OWN_DTYPE)

_MATMUL = _all(
    f"dtype in {_FLOATS} && in1.dtype in {_FLOATS} && same_layout",
    _TILE,
    _RANK_2_TO_4,
    "in1.rank >= 2 && in1.rank <= rank",
    # The right input's batch is all ones or the left input's; nothing else is broadcast.
    _any(
        "in1.batch == 1",
        "in1.rank == rank && in1.batch == batch && in1.shape[0] == shape[0]",
    ),
    _INTERLEAVED,
    _interleaved("in1."),
    _FLOAT_OUTPUT,
)

_CONV = _all(
    "dtype == bfloat16 && strategy == interleaved",
    "buffer != host || layout == row_major",
    _on_host("in1."),
    _if_given("in2.", _on_host("in2.")),
    "args.shard_layout in [auto, height]",
    _INTERLEAVED_OUTPUT,
    _FLOAT_OUTPUT,
)

_POOL = _all(
    "dtype == bfloat16 && layout == row_major",
    "w == 16 || w % 32 == 0",
    _interleaved(),
    _OWN_MEMORY,
    _OWN_DTYPE,
)

_BFLOATS = "[bfloat16, bfloat8_b]"

_LIMITS = {
    **dict.fromkeys(op_names.UNARY, _unary(_BFLOATS)),
    "sigmoid": _unary("[bfloat16]"),
    "add": _binary(_BFLOATS, "[int32, uint32, uint16]"),
    "subtract": _binary(_BFLOATS, "[int32, uint16]"),
    "multiply": _binary(_BFLOATS, "[uint16]"),
    "divide": _binary("[bfloat16]"),
    **dict.fromkeys(("maximum", "minimum"), _binary("[bfloat16, float32, int32]")),
    **dict.fromkeys(("gt", "lt", "eq"), _binary(_BFLOATS, "[int32]")),
    "where": _all(
        f"dtype in {_BFLOATS} && same_dtype && same_layout && !broadcast",
        _TILE,
        _RANK_2_TO_4,
        _INTERLEAVED,
        _interleaved("in1."),
        _interleaved("in2."),
        _OWN_DTYPE,
    ),
    "typecast": _all("dtype != uint8 && out.dtype != uint8", _TILE, _RANK_1_TO_4, _INTERLEAVED),
    **dict.fromkeys(op_names.REDUCTIONS, _REDUCTION),
    **dict.fromkeys(("var", "std"), _all(_REDUCTION, "elements > out.elements")),
    "prod": _all(
        _REDUCTION,
        "dtype == bfloat16",
        "len(args.dim) == 1 && rank > 1 || len(args.dim) == rank && !args.keepdim",
    ),
    "argmax": _all(
        "dtype == bfloat16 && layout == row_major",
        "!has(args.dim) || args.dim == rank - 1",
        _RANK_1_TO_4,
        _INTERLEAVED,
        _OWN_DTYPE,
    ),
    "softmax": _all(_REDUCTION, "dtype != float32 || args.dim == rank - 1"),
    **dict.fromkeys(
        op_names.NORMS, _all(_REDUCTION, _norm_parameter("in1."), _norm_parameter("in2."))
    ),
    "matmul": _MATMUL,
    "linear": _all(
        _MATMUL,
        _if_given("in2.", f"in2.dtype in {_FLOATS} && in2.rank == 1", _interleaved("in2.")),
    ),
    **dict.fromkeys(op_names.CONVS, _CONV),
    "max_pool2d": _all(_POOL, "args.dilation[0] == 1 && args.dilation[1] == 1"),
    "avg_pool2d": _POOL,
    "global_avg_pool2d": _all(f"dtype in {_BFLOATS}", _TILE, _INTERLEAVED, _OWN_DTYPE),
    "upsample": _all("dtype == bfloat16 && layout == row_major", _INTERLEAVED, _OWN_DTYPE),
    "embedding": _all(
        "dtype == uint32 && layout == row_major && rank in [1, 2]",
        "in1.dtype == bfloat16",
        _INTERLEAVED,
        _interleaved("in1."),
        _OWN_DTYPE,
    ),
    "reshape": _movement("rank >= 1 && out.rank >= 1"),
    "expand": _movement("rank >= 1"),
    "permute": _movement("rank >= 1 && rank <= 6"),
    "transpose": _movement("rank >= 2 && rank <= 6"),
    **dict.fromkeys(op_names.TAKE_NO_MEMORY, _movement("rank >= 1", _OWN_MEMORY)),
    "slice": _movement(
        _RANK_1_TO_4,
        _any(
            "dtype == bfloat16",
            _all(*(f"rank <= {dim} || args.step[{dim}] == 1" for dim in range(4))),
        ),
    ),
    "pad": _movement(
        _RANK_1_TO_4,
        "dtype != bfloat8_b",
        # A tiled tensor grows only at the end of each dim.
        _any(
            "layout == row_major",
            _all(*(f"rank <= {dim} || args.padding[{2 * dim}] == 0" for dim in range(4))),
        ),
    ),
    "concat": _movement(_RANK_1_TO_4, "same_dtype && same_layout && same_memory"),
    "repeat": _movement("rank >= 1 && len(args.repeats) == rank"),
    "to_layout": _movement("rank >= 1"),
    "to_memory_config": _all(
        f"dtype in {_FLOATS} && rank >= 1",
        _OWN_DTYPE,
        _any(
            "strategy == interleaved && out.strategy == interleaved",
            _all(
                _TILE,
                _any(_interleaved(), _SHARDED_IN_L1),
                _any(
                    _interleaved("out."),
                    "out.buffer == l1 && out.strategy in [height, width, block]",
                ),
            ),
        ),
    ),
}

# No op documents what it does with an empty tensor.
_NOT_EMPTY = _all(
    "elements > 0 && out.elements > 0",
    *(_if_given(tensor, f"{tensor}elements > 0") for tensor in ("in1.", "in2.")),
)

DOMAIN = {op: _all(_NOT_EMPTY, limits) for op, limits in _LIMITS.items()}
