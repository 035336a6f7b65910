"""Running sums and products, losses, and statistics over an image."""

from typing import TYPE_CHECKING, Any

import torch
import torch.nn.functional as F

import tilefuzz.torch as tf
from tilefuzz.ops.describe import SMALL, WIDE, Family, Function, Tensor

if TYPE_CHECKING:
    import ttnn

SCAN = Family("scan")
STATISTICS = Family("statistics", {"data": SMALL})

ALONG = "x: [*a, n@dim, *b] -> y: [*a, n, *b]"
_IN_EITHER_ORDER = {"reverse_order": tf.Bool(False), "positional": ["x", "dim"], "into": "out"}


def _running(scan: Function) -> Function:
    def reference(x: Tensor, dim: int, reverse_order: bool) -> Tensor:
        return scan(x.flip(dim), dim).flip(dim) if reverse_order else scan(x, dim)

    return reference


SCAN.add(
    "cumsum",
    ALONG,
    _running(torch.cumsum),
    error=tf.Sum("n", of="x"),
    dtype=True,
    **_IN_EITHER_ORDER,
)
SCAN.add(
    "cumprod",
    ALONG,
    _running(torch.cumprod),
    data=(0.875, 1.125),
    n=tf.Size(1, 256),
    dtype=True,
    **_IN_EITHER_ORDER,
)


@SCAN.op(
    "ema",
    "x: [1, b, c, t] -> y: [1, b, c, t]",
    alpha=tf.Real(0, 0.9375),
    t=tf.Size(1, 512),
    data=WIDE,
    into="out",
    error=tf.Sum(16, of="x"),
)
def ema(x: Tensor, alpha: float) -> Tensor:
    y = x.clone()
    for t in range(1, x.shape[-1]):
        y[..., t] = alpha * y[..., t - 1] + (1 - alpha) * x[..., t]
    return y


def _normalized(x: Tensor, dims: list[int]) -> Tensor:
    return (x - x.mean(dims, keepdim=True)) / x.std(dims, keepdim=True, correction=0)


_IMAGES = "x: [n, c, h, w]"
_SIDES = {"h": tf.Size(2), "w": tf.Size(2)}
STATISTICS.add(
    "var_hw",
    f"{_IMAGES} -> y: [n, c, 1, 1]",
    lambda x: x.var((2, 3), keepdim=True, correction=0),
    **_SIDES,
)
STATISTICS.add(
    "std_hw",
    f"{_IMAGES} -> y: [n, c, 1, 1]",
    lambda x: x.std((2, 3), keepdim=True, correction=0),
    **_SIDES,
)
STATISTICS.add(
    "normalize_hw", f"{_IMAGES} -> y: [n, c, h, w]", lambda x: _normalized(x, [2, 3]), **_SIDES
)
STATISTICS.add(
    "normalize_global",
    f"{_IMAGES} -> y: [n, c, h, w]",
    lambda x: _normalized(x, [0, 1, 2, 3]),
    **_SIDES,
)


def _loss(function: Function) -> Function:
    return lambda a, b, reduction: function(a, b, reduction=reduction.lower())


for name, function in {"l1_loss": F.l1_loss, "mse_loss": F.mse_loss}.items():
    for form, output, modes in (("", "*s", ["NONE"]), (" reduced", "", ["MEAN", "SUM"])):
        STATISTICS.add(
            name + form,
            f"a: [*s], b: [*s] -> y: [{output}]",
            _loss(function),
            reduction=tf.Choice(*modes, enum="LossReductionMode"),
            where="rank >= 2 && rank <= 4",
        )


def _fast_reduce_nc(x: Tensor, **options: Any) -> Tensor:
    return ttnn.experimental.fast_reduce_nc(x, dims=[1], **options)


STATISTICS.add(
    "experimental.fast_reduce_nc",
    f"{_IMAGES} -> y: [n, 1, h, w]",
    lambda x: x.sum(1, keepdim=True),
    call=_fast_reduce_nc,
    error=tf.Sum("c", of="x"),
    data=None,
)
