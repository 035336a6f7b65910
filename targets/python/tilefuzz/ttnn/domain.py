"""The valid calls that TTNN means to support, so that refusing one of them is a finding.

The installed release's docstrings take priority. Where they are silent, the defaults here apply:
they are what each op's own validation deliberately accepts.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from tilefuzz.ttnn import op_names
from tilefuzz.ttnn.conditions import (
    all_of,
    any_of,
    if_given,
    in_formats,
    interleaved,
    one_of,
    sharded,
)
from tilefuzz.ttnn.docstrings import LAYOUTS, Docstring, Format

_BFLOATS = ("bfloat16", "bfloat8_b")
_FLOATS = (*_BFLOATS, "float32")
_TILE = ("tile",)
_ROW_MAJOR = ("row_major",)
_2D = ("height", "width", "block")

_32_BIT_INTEGER = "dtype in [int32, uint32]"
_RANK_1_TO_4 = "rank >= 1 && rank <= 4"
_DEFAULT_DTYPE = "!has(out.dtype)"
_DEFAULT_MEMORY = "!has(out.buffer)"
_INTERLEAVED_OUTPUT = any_of(_DEFAULT_MEMORY, interleaved("out."))
_INTERLEAVED = all_of(interleaved(), _INTERLEAVED_OUTPUT)
_SHARDED_IN_L1 = all_of(sharded({"l1": _2D}), "spare_cores == 0")
_STAYS_SHARDED = all_of(_SHARDED_IN_L1, "layout == tile", _DEFAULT_MEMORY)


class _OpDoc(Docstring):
    """A docstring that is expected to name its op's dtypes, and remembers if it did not."""

    lacks_dtypes = False

    def formats_or(self, default: Format, tensor: str = "input") -> list[Format]:
        if formats := self.formats(tensor):
            return formats
        if dtypes := self.dtypes_after("Supported dtypes:"):
            return [Format(dtypes, default.layouts)]
        self.lacks_dtypes = True
        return [default]

    def if_says(self, pattern: str, clause: str, otherwise: str = "false") -> str:
        """`clause` if the docstring says so."""
        return clause if self.says(pattern) else otherwise


def _unary(doc: _OpDoc) -> str:
    return all_of(
        in_formats(doc.formats_or(Format(_BFLOATS, _TILE))),
        doc.if_says("BFLOAT8_B.{0,12} is supported only for approx", "!block_float", "true"),
        any_of(_INTERLEAVED, _STAYS_SHARDED),
        _DEFAULT_DTYPE,
    )


def _binary(doc: _OpDoc) -> str:
    formats = doc.formats_or(Format(_BFLOATS, _TILE))

    def anywhere(tensor: str) -> str:
        # TTNN has no row-major tensor below rank 2 in shards of several rows, and says so.
        layout = "" if tensor == "out." else tensor
        exists = f"!({tensor}rank < 2 && {layout}layout == row_major && {tensor}shard_h > 1)"
        return any_of(
            interleaved(tensor), all_of(sharded({"l1": _2D, "dram": _2D}, tensor), exists)
        )

    placement = doc.if_says(
        "interleaved or sharded.*in DRAM or L1. A and B are independent",
        all_of(
            anywhere(""),
            if_given("in1.", anywhere("in1.")),
            any_of(_DEFAULT_MEMORY, anywhere("out.")),
        ),
        any_of(
            all_of(_INTERLEAVED, "same_layout", if_given("in1.", interleaved("in1."))),
            all_of(_STAYS_SHARDED, "inputs == 2 && same_layout && same_memory && !broadcast"),
        ),
    )
    return all_of(
        in_formats(formats),
        if_given("in1.", in_formats(formats, "in1.")),
        any_of(
            "same_dtype",
            doc.if_says("may mix float-family", "!integer && !in1.integer"),
            doc.if_says(
                "one operand is float-family and the other is INT32 or UINT32",
                any_of(f"!integer && in1.{_32_BIT_INTEGER}", f"{_32_BIT_INTEGER} && !in1.integer"),
            ),
        ),
        doc.if_says(
            r"scalar type is \[-16777216, 16777216\]",
            "inputs == 2 || args.scalar >= -16777216 && args.scalar <= 16777216",
            "true",
        ),
        "!broadcast || out.rank <= 5",
        placement,
        any_of(_DEFAULT_DTYPE, all_of(one_of("dtype", _BFLOATS), one_of("out.dtype", _BFLOATS))),
    )


def _where(doc: _OpDoc) -> str:
    return all_of(
        in_formats(doc.formats_or(Format(_BFLOATS, _TILE))),
        "same_dtype && same_layout",
        "!broadcast || out.rank <= 4",
        _INTERLEAVED,
        interleaved("in1."),
        interleaved("in2."),
        _DEFAULT_DTYPE,
    )


def _typecast(doc: _OpDoc) -> str:
    formats = doc.formats_or(Format((*_FLOATS, "bfloat4_b", "int32", "uint32", "uint16"), _TILE))
    keeps_layout = (
        all_of(one_of("layout", each.layouts), one_of("out.dtype", each.dtypes)) for each in formats
    )
    # A row of a shard has to be aligned in both dtypes.
    in_shards = all_of(sharded(doc.shardings()), "shard_w % 16 == 0")
    elsewhere = any_of(in_shards, doc.if_says("on the host or", "buffer == host"))
    return all_of(
        in_formats(formats),
        any_of(*keeps_layout),
        any_of(_INTERLEAVED, all_of(elsewhere, _DEFAULT_MEMORY)),
    )


def _reduction(doc: _OpDoc) -> str:
    stays_sharded = all_of(
        sharded(doc.shardings()),
        doc.if_says("Not supported:.* sharded ROW_MAJOR", "layout == tile", "true"),
        doc.if_says(
            "Not supported:.* other than -1 / -2",
            "len(args.dim) == 1 && args.dim[0] >= rank - 2",
            "true",
        ),
        _DEFAULT_MEMORY,
    )
    return all_of(
        in_formats(doc.formats_or(Format(_FLOATS, _TILE))),
        "rank >= 1",
        any_of(_INTERLEAVED, stays_sharded),
        _DEFAULT_DTYPE,
    )


def _variance(doc: _OpDoc) -> str:
    return all_of(_reduction(doc), "elements > out.elements")


def _prod(doc: _OpDoc) -> str:
    one_dim = all_of(
        "len(args.dim) == 1",
        doc.if_says("Dim-based reductions do not support BFLOAT4_B", "dtype != bfloat4_b", "true"),
    )
    return all_of(
        in_formats(doc.formats_or(Format(("bfloat16",), _TILE))),
        any_of(one_dim, "len(args.dim) == rank && !args.keepdim"),
        _RANK_1_TO_4,
        _INTERLEAVED,
        _DEFAULT_DTYPE,
    )


def _argmax(doc: _OpDoc) -> str:
    def takes(pattern: str, clause: str) -> str:
        return all_of(one_of("dtype", doc.dtypes_after(pattern)), clause)

    return all_of(
        any_of(
            "dtype == bfloat16 && layout == row_major && (!has(args.dim) || args.dim == rank - 1)",
            takes(r"\*dim=None\*.*?dtypes:", "!has(args.dim) && layout == row_major"),
            takes(r"rank-1\*.*?ROW_MAJOR input:", "args.dim == rank - 1 && layout == row_major"),
            takes(r"rank-1\*.*?TILE input:", "args.dim == rank - 1 && layout == tile"),
            takes(r"= rank-2\*.*?:", "args.dim == rank - 2"),
            takes(r"< rank-2\*.*?:", "args.dim < rank - 2"),
        ),
        "rank >= 1",
        _INTERLEAVED,
        _DEFAULT_DTYPE,
    )


def _softmax(doc: _OpDoc) -> str:
    stays_sharded = all_of(sharded(doc.shardings()), _DEFAULT_MEMORY)
    return all_of(
        in_formats(doc.formats_or(Format(_FLOATS, _TILE))),
        "rank >= 1",
        any_of(_INTERLEAVED, doc.if_says("must be on-device, interleaved", "false", stays_sharded)),
        _DEFAULT_DTYPE,
    )


def _norm(doc: _OpDoc) -> str:
    # A row-major weight or bias has to be cut into rows of 32, and a case's has rank 1.
    parameters = doc.formats_or(Format(("bfloat16",), _TILE), "weight")
    # Its validation wants the shards to fill a rectangle of cores, and be no larger than need be.
    stays_sharded = all_of(
        sharded(doc.shardings()),
        "spare_cores == 0 && cores == grid_w * grid_h",
        "(shard_w - 32) * shards_across < padded_w",
        "(shard_h - 32) * shards_down < tiles * 1024 / padded_w",
        _DEFAULT_MEMORY,
    )
    return all_of(
        in_formats(doc.formats_or(Format(_FLOATS, _TILE))),
        *(
            if_given(
                tensor,
                in_formats(parameters, tensor),
                f"{tensor}layout == tile || w == 32",
                interleaved(tensor),
            )
            for tensor in ("in1.", "in2.")
        ),
        "rank >= 1",
        "!(in1.layout != in2.layout)",
        any_of(_INTERLEAVED, stays_sharded),
        _DEFAULT_DTYPE,
    )


def _matmul(doc: _OpDoc) -> str:
    floats = Format(_FLOATS, _TILE)
    # Which sharded inputs it takes depends on a program config, and a case has none.
    return all_of(
        in_formats(doc.formats_or(floats, "input_tensor_a")),
        in_formats(doc.formats_or(floats, "input_tensor_b"), "in1."),
        "rank <= 4 && in1.rank <= 4",
        any_of(
            "in1.rank >= 2 && in1.rank <= rank && in1.batch == 1",
            "rank >= 2 && in1.rank == rank && in1.batch == batch && in1.shape[0] == shape[0]",
            doc.if_says("at least 1-dimensional", "rank == 1 && in1.rank <= 2 || in1.rank == 1"),
            doc.if_says("first input is reused", "rank >= 3 && in1.rank == rank && batch == 1"),
        ),
        _INTERLEAVED,
        interleaved("in1."),
        any_of(_DEFAULT_DTYPE, one_of("out.dtype", _FLOATS)),
    )


def _linear(doc: _OpDoc) -> str:
    bias = in_formats(doc.formats_or(Format(_FLOATS, _TILE), "bias"), "in2.")
    is_one_row = "in2.rank == 1 || in2.rank >= 2 && in2.rank <= rank && in2.rows == 1"
    return all_of(
        _matmul(doc),
        if_given("in2.", bias, is_one_row, "in2.w <= in1.w", interleaved("in2.")),
    )


def _conv(doc: _OpDoc) -> str:
    def on_host(title: str, tensor: str) -> str:
        formats = doc.formats_or(Format(("bfloat16",), _ROW_MAJOR), f"{title}_tensor (host)")
        return if_given(tensor, f"{tensor}buffer == host", in_formats(formats, tensor))

    outputs = doc.formats_or(Format(_BFLOATS, _TILE), "output")
    return all_of(
        in_formats(doc.formats_or(Format(("bfloat16",), LAYOUTS))),
        "strategy == interleaved",
        on_host("weights", "in1."),
        on_host("bias", "in2."),
        "args.shard_layout in [auto, height]",
        _INTERLEAVED_OUTPUT,
        any_of(_DEFAULT_DTYPE, *(one_of("out.dtype", each.dtypes) for each in outputs)),
    )


def _pool(_: _OpDoc) -> str:
    return all_of("dtype == bfloat16", interleaved(), _DEFAULT_MEMORY, _DEFAULT_DTYPE)


def _movement(*clauses: str) -> str:
    return all_of(
        any_of(one_of("dtype", _FLOATS), _32_BIT_INTEGER), _INTERLEAVED, _DEFAULT_DTYPE, *clauses
    )


def _slice(_: _OpDoc) -> str:
    unit_steps = all_of(*(f"rank <= {dim} || args.step[{dim}] == 1" for dim in range(4)))
    return _movement(_RANK_1_TO_4, any_of("!block_float", unit_steps))


def _pad(doc: _OpDoc) -> str:
    only_behind = all_of(*(f"rank <= {dim} || args.padding[{2 * dim}] == 0" for dim in range(8)))
    on_host = all_of("buffer == host && !block_float && !integer", _DEFAULT_MEMORY, _DEFAULT_DTYPE)
    return all_of(
        doc.if_says("Any rank of tensor is supported", "rank >= 1", _RANK_1_TO_4),
        any_of(
            _movement("!block_float", any_of("layout == row_major", only_behind)),
            doc.if_says("pad will be performed on host", all_of(on_host, "layout == row_major")),
        ),
    )


# Those whose docstrings say nothing of dtypes, layouts, ranks or memories.
_UNDOCUMENTED = {
    "global_avg_pool2d": all_of(
        in_formats([Format(_BFLOATS, _TILE)]), _INTERLEAVED, _DEFAULT_DTYPE
    ),
    "upsample": all_of("dtype == bfloat16 && layout == row_major", _INTERLEAVED, _DEFAULT_DTYPE),
    "embedding": all_of(
        "dtype == uint32 && layout == row_major && rank in [1, 2]",
        "in1.dtype == bfloat16",
        _INTERLEAVED,
        interleaved("in1."),
        _DEFAULT_DTYPE,
    ),
    "reshape": _movement("rank >= 1 && out.rank >= 1"),
    "expand": _movement("rank >= 1"),
    "permute": _movement("rank >= 1 && rank <= 6"),
    "transpose": _movement("rank >= 2 && rank <= 6"),
    **dict.fromkeys(("squeeze", "unsqueeze"), _movement("rank >= 1", _DEFAULT_MEMORY)),
    "concat": _movement(_RANK_1_TO_4, "same_dtype && same_layout && same_memory"),
    "repeat": _movement("rank >= 1 && len(args.repeats) == rank"),
    "to_layout": _movement("rank >= 1"),
    "to_memory_config": all_of(
        one_of("dtype", _FLOATS),
        "rank >= 1",
        _DEFAULT_DTYPE,
        any_of(
            "strategy == interleaved && out.strategy == interleaved",
            all_of(
                "layout == tile",
                any_of(interleaved(), _SHARDED_IN_L1),
                any_of(interleaved("out."), sharded({"l1": _2D}, "out.")),
            ),
        ),
    ),
}

_DOCUMENTED: dict[str, Callable[[_OpDoc], str]] = {
    **dict.fromkeys(op_names.UNARY, _unary),
    **dict.fromkeys(op_names.BINARY, _binary),
    **dict.fromkeys(op_names.REDUCTIONS, _reduction),
    **dict.fromkeys(("var", "std"), _variance),
    **dict.fromkeys(op_names.NORMS, _norm),
    **dict.fromkeys(op_names.CONVS, _conv),
    **dict.fromkeys(op_names.POOLS, _pool),
    "where": _where,
    "typecast": _typecast,
    "prod": _prod,
    "argmax": _argmax,
    "softmax": _softmax,
    "matmul": _matmul,
    "linear": _linear,
    "slice": _slice,
    "pad": _pad,
}
#: Those that the TTNN targets have.
OPS = (*_UNDOCUMENTED, *_DOCUMENTED)
# conv1d's docstring says that it is a conv2d of height 1, and leaves the tables to that.
_DOCUMENTED_BY = {"conv1d": "conv2d"}

# No op documents what it does with an empty tensor.
NOT_EMPTY = all_of("!empty && !out.empty", *(f"!in{index}.empty" for index in range(1, 8)))


def elementwise(docstring: str | None, like: str) -> str:
    """For a shipped op that runs on the same device op as `like`."""
    return _DOCUMENTED[like](_OpDoc(docstring))


@dataclass(frozen=True)
class Domain:
    conditions: dict[str, str]
    #: The ops whose table of dtypes is missing or not understood. They get the dtypes and layouts
    #: written out here.
    unread: list[str]


def read_domain(docstrings: Mapping[str, str | None]) -> Domain:
    """`docstrings` are those of TTNN's functions, by name."""
    limits, unread = dict(_UNDOCUMENTED), []
    for op, limits_of in _DOCUMENTED.items():
        doc = _OpDoc(docstrings.get(_DOCUMENTED_BY.get(op, op)))
        limits[op] = limits_of(doc)
        if doc.lacks_dtypes:
            unread.append(op)
    return Domain({op: all_of(NOT_EMPTY, each) for op, each in limits.items()}, unread)
