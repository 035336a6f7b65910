"""The backward ops. Each reference is torch's autograd on the forward function."""

from typing import TYPE_CHECKING, Any

import torch
import torch.nn.functional as F

import tilefuzz.torch as tf
from tilefuzz.ops import unary
from tilefuzz.ops.describe import (
    EXACT,
    POSITIVE,
    SMALL,
    TILES,
    UINT32_ROWS,
    WIDE,
    Family,
    Function,
    Tensor,
)

if TYPE_CHECKING:
    import ttnn

BACKWARD = Family("backward")


def gradient_of(forward: Function) -> Function:
    """Takes the output's gradient and the inputs. Gives a gradient for each input."""

    def gradients(grad: Tensor, *tensors: Tensor, **arguments: Any) -> Tensor:
        with torch.enable_grad():
            leaves = [tensor.detach().requires_grad_() for tensor in tensors]
            output = forward(*leaves, **arguments)
            found = torch.autograd.grad(output, leaves, grad, materialize_grads=True)
        return [each.detach() for each in found]

    return gradients


def _add(name: str, inputs: str, forward: Function, data: object, /, **options: Any) -> None:
    """For an elementwise function of the inputs, which have one letter each."""
    path, space, form = name.partition(" ")
    tensors = ", ".join(f"{input}: [*s]" for input in inputs)
    gradients = ", ".join(f"d{input}: [*s]" for input in inputs)
    BACKWARD.add(
        f"{path}_bw{space}{form}",
        f"grad: [*s], {tensors} -> {gradients}",
        gradient_of(forward),
        data=data,
        grad=tf.Tensor(data=SMALL),
        returns_list=len(inputs) == 1,
        **options,
    )


_OF_ONE: dict[str, tuple[Function, tuple[float, float]]] = {
    "abs": (torch.abs, WIDE),
    "assign": (torch.clone, WIDE),
    "exp": (torch.exp, (-5, 5)),
    "fill": (lambda x: x * 0, WIDE),
    "fill_zero": (lambda x: x * 0, WIDE),
    "gelu": (F.gelu, (-4, 4)),
    "log": (torch.log, POSITIVE),
    "logit": (torch.logit, (0.05, 0.95)),
    "multigammaln": (lambda x: torch.mvlgamma(x, 4), (3, 20)),
    "neg": (torch.neg, WIDE),
    "reciprocal": (torch.reciprocal, POSITIVE),
    "relu": (torch.relu, WIDE),
    "rsqrt": (torch.rsqrt, POSITIVE),
    "selu": (F.selu, (-4, 4)),
    "sigmoid": (torch.sigmoid, (-4, 4)),
    "silu": (F.silu, (-4, 4)),
    "sqrt": (torch.sqrt, POSITIVE),
    "tanh": (torch.tanh, SMALL),
}
for name, (function, data) in (unary.DIFFERENTIABLE | _OF_ONE).items():
    _add(name, "x", function, data)
for name, function in unary.PIECEWISE.items():
    _add(name, "x", function, WIDE, error=EXACT)
for name, (function, options) in unary.WITH_PARAMETERS.items():
    _add(name, "x", function, (-4, 4), **options)


def _clamp(x: Tensor, low: float, high: float) -> Tensor:
    return x.clamp(low, high)


_BOUNDS: dict[str, Any] = {
    "low": tf.Real(-8, 4),
    "high": tf.Real("low + 1", 8),
    "keywords": {"low": "min", "high": "max"},
    "error": EXACT,
}
_add("clamp", "x", _clamp, WIDE, **_BOUNDS)
_add("clip", "x", _clamp, WIDE, **_BOUNDS)
_add("hardtanh", "x", lambda x, low, high: F.hardtanh(x, low, high), WIDE, **_BOUNDS)
_add(
    "threshold",
    "x",
    F.threshold,
    WIDE,
    threshold=tf.Real(-8, 8),
    value=tf.Real(-8, 8),
    positional=["grad", "x", "threshold", "value"],
    error=EXACT,
)
_add("logiteps", "x", torch.logit, (-0.25, 1.25), eps=tf.Real(0.03125, 0.25))
_add("polygamma", "x", lambda x, n: x.polygamma(n), (1, 10), n=tf.Int(1, 9))
_add("pow", "x", lambda x, exponent: x**exponent, POSITIVE, exponent=tf.Real(0, 4))
_add("rpow", "x", lambda x, exponent: exponent**x, SMALL, exponent=tf.Real(0.25, 8))
_add("rdiv", "x", lambda x, scalar: scalar / x, POSITIVE, scalar=tf.Real(0.25, 8))
_add("div_no_nan", "x", lambda x, scalar: x / scalar, WIDE, scalar=tf.Real(0.25, 8))

_OF_TWO: dict[str, tuple[Function, tuple[float, float]]] = {
    "add": (torch.add, WIDE),
    "atan2": (torch.atan2, WIDE),
    "bias_gelu": (lambda a, b: F.gelu(a + b), SMALL),
    "div": (torch.div, POSITIVE),
    "fmod": (torch.fmod, (0.5, 8)),
    "hypot": (torch.hypot, WIDE),
    "ldexp": (lambda a, b: a * 2**b, (-4, 4)),
    "logaddexp": (torch.logaddexp, (-4, 4)),
    "logaddexp2": (torch.logaddexp2, (-4, 4)),
    "max": (torch.maximum, WIDE),
    "min": (torch.minimum, WIDE),
    "mul": (torch.mul, WIDE),
    "remainder": (torch.remainder, (0.5, 8)),
    "rsub": (torch.rsub, WIDE),
    "squared_difference": (lambda a, b: (a - b) ** 2, WIDE),
    "sub": (torch.sub, WIDE),
    "xlogy": (torch.xlogy, POSITIVE),
}
for name, (function, data) in _OF_TWO.items():
    _add(name, "ab", function, data)
_add("addalpha", "ab", torch.add, WIDE, alpha=tf.Real(-4, 4, default=1))
_add("subalpha", "ab", torch.sub, WIDE, alpha=tf.Real(-4, 4, default=1))
_add("lerp", "abc", torch.lerp, SMALL)
for name, function in {"addcmul": torch.addcmul, "addcdiv": torch.addcdiv}.items():
    _add(name, "abc", function, (0.5, 4), value=tf.Real(-4, 4), keywords={"value": "alpha"})


@BACKWARD.op(
    "where_bw",
    "grad: [*s], condition: [*s], a: [*s], b: [*s] -> da: [*s], db: [*s]",
    error=EXACT,
    data=SMALL,
)
def where_bw(grad: Tensor, condition: Tensor, a: Tensor, b: Tensor) -> Tensor:
    return gradient_of(lambda x, y: torch.where(condition != 0, x, y))(grad, a, b)


BACKWARD.add(
    "concat_bw",
    "grad: [*p, (m+n)@dim, *q], a: [*p, m, *q], b: [*p, n, *q] -> da: [*p, m, *q], db: [*p, n, *q]",
    gradient_of(lambda a, b, dim: torch.cat([a, b], dim)),
    error=EXACT,
    where="rank == 4",
)
BACKWARD.add(
    "repeat_bw",
    "grad: [n, 1, h, w], x: [1, 1, h, w] -> dx: [1, 1, h, w]",
    lambda grad, x: grad.sum(0, keepdim=True),
    call=lambda grad, x, **options: ttnn.repeat_bw(grad, x, [grad.shape[0], 1, 1, 1], **options),
    n=tf.Size(2),
    error=tf.Sum("n", of="grad"),
    returns_list=True,
)
BACKWARD.add(
    "prod_bw",
    "grad: [1, c, h, w], x: [n, c, h, w] -> dx: [n, c, h, w]",
    gradient_of(lambda x, dim: x.prod(dim, keepdim=True)),
    dim=0,
    n=tf.Size(1, 4),
    data=(0.5, 2),
    returns_list=True,
)


@BACKWARD.op(
    "embedding_bw",
    "indices: [b, s], weight: [v, d], grad: [1, 1, b*s, d] -> dweight: [1, 1, v, d]",
    indices=tf.Indices("v"),
    weight=tf.Tensor(dtypes="floats"),
    error=tf.Sum("b*s", of="grad"),
    formats={"indices": UINT32_ROWS, "weight": TILES, "grad": TILES},
    where="size.s % 32 == 0 && size.d % 32 == 0 && size.v % 32 == 0",
)
def embedding_bw(indices: Tensor, weight: Tensor, grad: Tensor) -> Tensor:
    [summed] = gradient_of(lambda table: F.embedding(indices.flatten(), table))(grad[0, 0], weight)
    return summed[None, None]
