"""Sorting, and the ops that read or write at indices."""

from typing import TYPE_CHECKING, Any

import tilefuzz.torch as tf
from tilefuzz.ops.configs import sub_core_grids
from tilefuzz.ops.describe import (
    EXACT,
    INT32_ROWS,
    ROWS,
    UINT32_ROWS,
    UINT32_TILES,
    WIDE,
    Family,
    Tensor,
)

if TYPE_CHECKING:
    import ttnn

SORTING = Family("sorting", {"error": [EXACT, tf.IndexInto("x", gives="values")]})
INDEXING = Family("indexing", {"error": EXACT})


@SORTING.op(
    "sort",
    "x: [*a, n@dim, *b] -> values: [*a, n, *b], indices: [*a, n, *b]",
    descending=tf.Bool(False),
    stable=tf.Bool(False),
    dtypes="any",
    where="rank <= 4",
)
def sort(x: Tensor, descending: bool, stable: bool, dim: int = -1) -> Tensor:
    return tuple(x.sort(dim=dim, descending=descending, stable=stable))


@SORTING.op(
    "topk",
    "x: [*a, n@dim, *b] -> values: [*a, k, *b], indices: [*a, k, *b]",
    k=tf.Int(1, "n"),
    largest=tf.Bool(True),
    positional=["x", "k"],
    where="rank <= 4 && args.k <= 2048",
    configs=[sub_core_grids],
)
def topk(x: Tensor, k: int, largest: bool, dim: int = -1) -> Tensor:
    return tuple(x.topk(k, dim, largest))


_GATHER: dict[str, Any] = {
    "index": tf.Indices("n"),
    "positional": ["x", "dim", "index"],
    "dtypes": "any",
    "into": "out",
    "formats": {"index": UINT32_TILES},
    "configs": [sub_core_grids],
}
INDEXING.add(
    "gather",
    "x: [*a, n@dim, *b], index: [*a, m, *b] -> y: [*a, m, *b]",
    lambda x, index, dim: x.gather(dim, index),
    **_GATHER,
)
# The indices may be shorter than the input along any dim.
_SHORTER: dict[str, Any] = {"dim": -1} | {
    part: tf.Size(1, whole) for part, whole in zip("ijkl", "pqrs", strict=True)
}
INDEXING.add(
    "gather from_part",
    "x: [p, q, r, s, n], index: [i, j, k, l, m] -> y: [i, j, k, l, m]",
    lambda x, index, dim: x.gather(dim, index),
    **_SHORTER,
    **_GATHER,
)
INDEXING.add(
    "tosa_gather",
    "x: [b, n, c], index: [b, m] -> y: [b, m, c]",
    lambda x, index: x.gather(1, index[..., None].expand(-1, -1, x.shape[2])),
    index=tf.Indices("n"),
    formats={"index": UINT32_TILES},
)


def _scatter(x: Tensor, index: Tensor, src: Tensor, dim: int) -> Tensor:
    """As in torch on the CPU, of two writes to one element the later one stays."""
    return x.scatter(dim, index, src)


_WHOLE = "x: [*a, n@dim, *b], index: [*a, m, *b], src: [*a, m, *b] -> y: [*a, n, *b]"
_PART = "x: [p, q, r, s, n], index: [i, j, k, l, m], src: [i, j, k, l, m] -> y: [p, q, r, s, n]"
_SCATTER: dict[str, Any] = {
    "index": tf.Indices("n"),
    "src": tf.Tensor(dtypes="floats"),
    "positional": ["x", "dim", "index", "src"],
    "formats": {"index": INT32_ROWS, "x": ROWS, "src": ROWS},
    "configs": [sub_core_grids],
}
INDEXING.add("scatter", _WHOLE, _scatter, n=tf.Size(0), m=tf.Size("min(n, 1)", "n"), **_SCATTER)
INDEXING.add(
    "scatter into_part",
    _PART,
    _scatter,
    m=tf.Size(1, "n"),
    **_SHORTER,
    **_SCATTER,
)
INDEXING.add(
    "scatter_add",
    _WHOLE,
    lambda x, index, src, dim: x.scatter_add(dim, index, src),
    m=tf.Size(1, "n"),
    error=tf.Sum("m + 1", of="src") + tf.Smooth("x"),
    data=WIDE,
    **_SCATTER,
)
INDEXING.add(
    "tosa_scatter",
    "x: [b, n, c], index: [b, m], src: [b, m, c] -> y: [b, n, c]",
    lambda x, index, src: x.scatter(1, index[..., None].expand_as(src), src),
    m=tf.Size(1, "n"),
    **{key: _SCATTER[key] for key in ("index", "src", "formats")},
)

for name, formats in {"index_fill": {}, "index_fill_new": {"x": ROWS}}.items():
    INDEXING.add(
        name,
        "x: [*a, n@dim, *b], index: [m] -> y: [*a, n, *b]",
        lambda x, index, dim, value: x.index_fill(dim, index, value),
        index=tf.Indices("n"),
        m=tf.Size(1, "n"),
        value=tf.Real(-100, 100),
        positional=["x", "dim", "index", "value"],
        negative_dims=False,
        formats={"index": UINT32_ROWS} | formats,
    )


@INDEXING.op(
    "indexed_fill",
    "x: [n, c, h, w], index: [1, 1, 1, m], rows: [m, c, h, w] -> y: [n, c, h, w]",
    index=tf.Indices("n"),
    m=tf.Size(1, "n"),
    rows=tf.Tensor(dtypes="floats"),
    positional=["index", "x", "rows"],
    formats={"index": UINT32_ROWS, "x": ROWS, "rows": ROWS},
)
def indexed_fill(x: Tensor, index: Tensor, rows: Tensor) -> Tensor:
    return x.index_copy(0, index.flatten(), rows)


@INDEXING.op(
    "moreh_getitem",
    "x: [n, c, h, w], index: [m] -> y: [m, c, h, w]",
    call=lambda x, index, **options: ttnn.moreh_getitem(x, [index], [0], **options),
    index=tf.Indices("n"),
    formats={"index": INT32_ROWS, "x": ROWS},
)
def getitem(x: Tensor, index: Tensor) -> Tensor:
    return x[index]


# TTNN gives four coordinates for each element, of which only the first `count` are set.
@INDEXING.op(
    "nonzero",
    "x: [1, 1, 1, n] -> count: [1, 1, 1, 1], indices: [1, 1, 1, 4*n]",
    call=lambda x, **options: _first_count(*ttnn.nonzero(x, **options), **options),
    error=[EXACT, tf.Unchecked()],
    count=tf.Tensor(dtype="uint32"),
    indices=tf.Tensor(dtype="uint32"),
    formats={"x": ROWS},
)
def nonzero(x: Tensor) -> Tensor:
    return x.count_nonzero().reshape(1, 1, 1, 1), x.new_zeros(1, 1, 1, 4 * x.numel())


def _first_count(counts: Tensor, indices: Tensor, **options: Any) -> Tensor:
    return ttnn.slice(counts, [0, 0, 0, 0], [1, 1, 1, 1], **options), indices
