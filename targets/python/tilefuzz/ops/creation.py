"""The ops that make a tensor from nothing. The input only lends its shape, dtype and layout."""

from typing import TYPE_CHECKING, Any

import torch

import tilefuzz.torch as tf
from tilefuzz.ops.describe import EXACT, ROWS, SAME, Family, Function, Tensor

if TYPE_CHECKING:
    import ttnn

CREATION = Family("creation", {"error": EXACT, "where": "rank >= 1", "reshards": True})

_FILL = {"fill_value": tf.Real(-100, 100)}
_RANDOM = {"error": tf.Unchecked()}


def _shaped_like(op: str) -> Function:
    def call(x: Tensor, **options: Any) -> Tensor:
        like = {"dtype": x.dtype, "layout": x.layout, "device": x.device()}
        shape = x.shape if op.startswith("rand") else list(x.shape)
        return getattr(ttnn, op)(shape, **like | options)

    return call


_FROM_SHAPE: dict[str, tuple[Function, dict[str, Any]]] = {
    "zeros": (torch.zeros_like, {}),
    "ones": (torch.ones_like, {}),
    "full": (torch.full_like, _FILL),
    "moreh_full": (torch.full_like, {**_FILL, "where": "rank >= 2"}),
    "empty": (torch.zeros_like, _RANDOM),
    "rand": (torch.zeros_like, _RANDOM),
    "randn": (torch.zeros_like, _RANDOM),
}
for name, (function, options) in _FROM_SHAPE.items():
    CREATION.add(name, SAME, function, call=_shaped_like(name), **options)

CREATION.add("zeros_like", SAME, torch.zeros_like, into="optional_tensor", dtype=True)
CREATION.add("ones_like", SAME, torch.ones_like, into="optional_tensor", dtype=True)
CREATION.add("full_like", SAME, torch.full_like, into="optional_tensor", dtype=True, **_FILL)
CREATION.add("moreh_full_like", SAME, torch.full_like, where="rank >= 2", **_FILL)
CREATION.add("empty_like", SAME, torch.zeros_like, **_RANDOM)
CREATION.add("bernoulli", SAME, torch.zeros_like, data=(0, 1), **_RANDOM)
CREATION.add("uniform", "x: [*s] -> x: [*s]", torch.zeros_like, **_RANDOM)


def _arange(x: Tensor, start: int, step: int) -> Tensor:
    return start + step * torch.arange(len(x), dtype=x.dtype)


def _call_arange(x: Tensor, start: int, step: int, **options: Any) -> Tensor:
    end = start + step * x.shape[0]
    like = {"dtype": x.dtype, "layout": x.layout, "device": x.device()}
    return ttnn.arange(start, end, step, **like, **options)


def _call_moreh_arange(x: Tensor, start: int, step: int, **options: Any) -> Tensor:
    end = start + step * x.shape[0]
    in_rows = x.layout == ttnn.ROW_MAJOR_LAYOUT
    y = ttnn.moreh_arange(
        start, end, step, x.device(), untilize_out=in_rows, dtype=x.dtype, **options
    )
    return ttnn.reshape(y, x.shape)


for name, call in {"arange": _call_arange, "moreh_arange": _call_moreh_arange}.items():
    CREATION.add(
        name, "x: [n] -> y: [n]", _arange, call=call, start=tf.Int(-100, 100), step=tf.Int(1, 8)
    )


def _corner(x: Tensor, rows: int, columns: int, inside: float = 1, outside: float = 0) -> Tensor:
    y = torch.full_like(x, outside)
    y[..., :rows, :columns] = inside
    return y


def _call_fill_rm(x: Tensor, rows: int, columns: int, **options: Any) -> Tensor:
    values = [options.pop(key) for key in ("inside", "outside") if key in options]
    op = ttnn.fill_rm if values else ttnn.fill_ones_rm
    return op(*x.shape, rows, columns, x, *values, **options)


_LEVELS = {"inside": tf.Real(-8, 8), "outside": tf.Real(-8, 8)}
for name, levels in {"fill_ones_rm": {}, "fill_rm": _LEVELS}.items():
    CREATION.add(
        name,
        "x: [n, c, h, w] -> y: [n, c, h, w]",
        _corner,
        call=_call_fill_rm,
        rows=tf.Int(1, "h"),
        columns=tf.Int(1, "w"),
        formats={"x": ROWS},
        where="tile_aligned",
        **levels,
    )
