"""The ops whose torch call in ops/bindings/ is written for one valid call only, or lets an invalid
one through. Each is a function of its inputs and its arguments by name.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

Op = Callable[..., Tensor]


def _prod(x: Tensor, *, dim: list[int], keepdim: bool) -> Tensor:
    # torch multiplies along one dim at a time, so a sum checks the list and gives the shape.
    shape = x.sum(dim, keepdim=keepdim).shape
    for axis in dim:
        x = x.prod(axis, keepdim=True)
    return x.reshape(shape)


def _layer_norm(
    x: Tensor, weight: Tensor | None = None, bias: Tensor | None = None, *, epsilon: float
) -> Tensor:
    return functional.layer_norm(x, x.shape[-1:], weight, bias, epsilon)


def _rms_norm(
    x: Tensor, weight: Tensor | None = None, bias: Tensor | None = None, *, epsilon: float
) -> Tensor:
    y = functional.rms_norm(x, x.shape[-1:], weight, epsilon)
    if bias is None:
        return y
    if bias.shape != x.shape[-1:]:
        raise ValueError("the bias does not fit the last dim")
    return y + bias


def _linear(a: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return a @ weight if bias is None else a @ weight + bias


def _embedding(indices: Tensor, table: Tensor, *, layout: str) -> Tensor:
    # The result for an index outside the table is not judged, but the call is valid.
    return functional.embedding(indices.clamp(0, len(table) - 1), table)


def _slice(x: Tensor, *, begin: list[int], end: list[int], step: list[int]) -> Tensor:
    ranges = []
    for size, *bounds, stride in zip(x.shape, begin, end, step, strict=True):
        first, last = (bound + size if bound < 0 else bound for bound in bounds)
        if not 0 <= first <= last <= size:
            raise IndexError("the slice is out of range")
        ranges.append(slice(first, last, stride))
    return x[tuple(ranges)]


def _pad(x: Tensor, *, padding: list[list[int]], value: float) -> Tensor:
    # functional.pad refuses to leave a dim empty.
    sides = list(zip(x.shape, padding, strict=True))
    y = x.new_full([before + size + after for size, (before, after) in sides], value)
    y[tuple(slice(before, before + size) for size, (before, _) in sides)] = x
    return y


def _repeat(x: Tensor, *, repeats: list[int]) -> Tensor:
    # torch checks only the output's sizes, so it misses this along an empty dim.
    if any(count < 0 for count in repeats):
        raise ValueError("a count is negative")
    return x.repeat(repeats)


_SAME_IN_TORCH = (
    *("add", "subtract", "multiply", "divide", "maximum", "minimum", "gt", "lt", "eq"),
    *("sum", "mean", "var", "std", "argmax"),
)

OPS: dict[str, Op] = {
    **{name: getattr(torch, name) for name in _SAME_IN_TORCH},
    "max": torch.amax,
    "min": torch.amin,
    "prod": _prod,
    "layer_norm": _layer_norm,
    "rms_norm": _rms_norm,
    "linear": _linear,
    "embedding": _embedding,
    "transpose": lambda x, dims: x.transpose(*dims),
    "slice": _slice,
    "pad": _pad,
    "repeat": _repeat,
    "to_memory_config": lambda x: x,
}
