"""Functions of one element."""

from typing import TYPE_CHECKING, Any

import torch
import torch.nn.functional as F

import tilefuzz.torch as tf
from tilefuzz.ops.configs import sub_core_grids
from tilefuzz.ops.describe import (
    BELOW_ONE,
    EXACT,
    INT32_ROWS,
    ON_BLACKHOLE,
    POSITIVE,
    SAME,
    SMALL,
    WIDE,
    Family,
    Function,
    Tensor,
)

if TYPE_CHECKING:
    import ttnn

UNARY = Family("unary", {"like": "relu", "into": "output_tensor", "configs": [sub_core_grids]})
#: TTNN makes these from other ops.
COMPOSITE = Family("unary")

#: Each with the data on which it is checked, and has a backward op.
DIFFERENTIABLE: dict[str, tuple[Function, tuple[float, float]]] = {
    "acos": (torch.acos, BELOW_ONE),
    "acosh": (torch.acosh, (1.05, 100)),
    "asin": (torch.asin, BELOW_ONE),
    "asinh": (torch.asinh, WIDE),
    "atan": (torch.atan, WIDE),
    "atanh": (torch.atanh, BELOW_ONE),
    "cos": (torch.cos, (0, 6.25)),
    "cosh": (torch.cosh, (-8, 8)),
    "deg2rad": (torch.deg2rad, (-720, 720)),
    "digamma": (torch.digamma, (1, 100)),
    "erf": (torch.erf, SMALL),
    "erfc": (torch.erfc, SMALL),
    "erfinv": (torch.erfinv, BELOW_ONE),
    "exp2": (torch.exp2, WIDE),
    "expm1": (torch.expm1, (-5, 5)),
    "hardsigmoid": (F.hardsigmoid, (-5, 5)),
    "hardswish": (F.hardswish, (-5, 5)),
    "i0": (torch.i0, (-8, 8)),
    "lgamma": (torch.lgamma, POSITIVE),
    "log10": (torch.log10, (0.01, 100)),
    "log1p": (torch.log1p, (-0.9, 100)),
    "log2": (torch.log2, (0.01, 100)),
    "log_sigmoid": (F.logsigmoid, (-4, 4)),
    "rad2deg": (torch.rad2deg, WIDE),
    "sin": (torch.sin, (0, 6.25)),
    "sinh": (torch.sinh, (-8, 8)),
    "softsign": (F.softsign, WIDE),
    "square": (torch.square, WIDE),
    "tan": (torch.tan, (-1.4, 1.4)),
    "tanhshrink": (F.tanhshrink, (-5, 5)),
}
_SMOOTH: dict[str, tuple[Function, tuple[float, float]]] = {
    "cbrt": (lambda x: x.sign() * x.abs() ** (1 / 3), WIDE),
    "hardmish": (lambda x: x * (x + 2).clamp(0, 2) / 2, (-5, 5)),
    "i1": (torch.special.i1, (-8, 8)),
    "mish": (F.mish, (-5, 5)),
    "sigmoid_accurate": (torch.sigmoid, (-5, 5)),
    "swish": (F.silu, (-5, 5)),
}
for name, (function, data) in (DIFFERENTIABLE | _SMOOTH).items():
    UNARY.add(name, SAME, function, data=data)

#: These too have a backward op.
PIECEWISE: dict[str, Function] = {
    "ceil": torch.ceil,
    "floor": torch.floor,
    "frac": torch.frac,
    "relu6": F.relu6,
    "round": torch.round,
    "sign": torch.sign,
    "trunc": torch.trunc,
}
_TESTS: dict[str, Function] = {
    "identity": torch.clone,
    "isfinite": torch.isfinite,
    "isinf": torch.isinf,
    "isnan": torch.isnan,
    "isneginf": torch.isneginf,
    "isposinf": torch.isposinf,
    "logical_not": torch.logical_not,
    "signbit": torch.signbit,
    "eqz": lambda x: x == 0,
    "gez": lambda x: x >= 0,
    "gtz": lambda x: x > 0,
    "lez": lambda x: x <= 0,
    "ltz": lambda x: x < 0,
    "nez": lambda x: x != 0,
}
for name, function in (PIECEWISE | _TESTS).items():
    UNARY.add(name, SAME, function, error=EXACT)

_ANY = tf.Real(-8, 8)

#: Each with the keywords of its description. These have a backward op with the same arguments.
WITH_PARAMETERS: dict[str, tuple[Function, dict[str, Any]]] = {
    "celu": (F.celu, {"alpha": tf.Real(0.25, 4, default=1)}),
    "elu": (F.elu, {"alpha": tf.Real(0.25, 4, default=1)}),
    "hardshrink": (F.hardshrink, {"lambd": tf.Real(0, 4, default=0.5)}),
    "leaky_relu": (F.leaky_relu, {"negative_slope": tf.Real(-1, 2, default=0.01)}),
    "softshrink": (F.softshrink, {"lambd": tf.Real(0, 4, default=0.5)}),
    "softplus": (
        F.softplus,
        {"beta": tf.Real(0.5, 2, default=1), "threshold": tf.Real(5, 20, default=20)},
    ),
}
for name, (function, options) in WITH_PARAMETERS.items():
    UNARY.add(name, SAME, function, data=(-5, 5), **options)

UNARY.add("selu", SAME, F.selu, data=(-5, 5))
UNARY.add("logit", SAME, torch.logit, data=(0.05, 0.95))
UNARY.add("logit clamped", SAME, torch.logit, data=(-0.5, 1.5), eps=tf.Real(0.01, 0.25))
UNARY.add(
    "round decimals",
    SAME,
    lambda x, decimals: torch.round(x, decimals=decimals),
    data=(-100, 100),
    decimals=tf.Int(-1, 3),
)
UNARY.add("rpow", SAME, lambda x, exponent: exponent**x, data=SMALL, exponent=tf.Real(0.25, 8))
UNARY.add("rdiv", SAME, lambda x, value: value / x, data=POSITIVE, value=tf.Real(0.25, 8))
UNARY.add(
    "softcap",
    SAME,
    lambda x, beta: beta * torch.tanh(x / beta),
    data=(-60, 60),
    beta=tf.Real(1, 50),
    where=ON_BLACKHOLE,
)


@UNARY.op("xielu", SAME, data=(-5, 5), alpha_p=tf.Real(0.25, 2), alpha_n=tf.Real(0.25, 2))
def xielu(x: Tensor, alpha_p: float, alpha_n: float) -> Tensor:
    below = alpha_n * (torch.expm1(x.clamp(max=-1e-6)) - x)
    return torch.where(x > 0, alpha_p * x * x, below) + x / 2


@UNARY.op("alt_complex_rotate90", "x: [*a, 2*n] -> y: [*a, 2*n]", error=EXACT)
def times_i(x: Tensor) -> Tensor:
    return torch.stack([-x[..., 1::2], x[..., 0::2]], -1).flatten(-2)


def _chain(x: Tensor, **options: Any) -> Tensor:
    kinds = (ttnn.UnaryOpType.NEG, ttnn.UnaryOpType.RELU, ttnn.UnaryOpType.SQUARE)
    return ttnn.unary_chain(x, [ttnn.UnaryWithParam(kind) for kind in kinds], **options)


UNARY.add("unary_chain", SAME, lambda x: (-x).relu() ** 2, data=WIDE, call=_chain)

_SELECTING: dict[str, tuple[Function, dict[str, Any]]] = {
    "fill": (torch.full_like, {"fill_value": _ANY}),
    "heaviside": (lambda x, value: torch.heaviside(x, x.new_tensor(value)), {"value": _ANY}),
    "relu_max": (
        lambda x, upper_limit: x.clamp(0, upper_limit),
        {"upper_limit": tf.Real(0, 8)},
    ),
    "relu_min": (
        lambda x, lower_limit: x.clamp(min=lower_limit),
        {"lower_limit": tf.Real(0, 8)},
    ),
    "threshold": (F.threshold, {"threshold": _ANY, "value": _ANY}),
    "hardtanh": (F.hardtanh, {"min_val": _ANY, "max_val": tf.Real("min_val", 8)}),
}
for name, (function, options) in _SELECTING.items():
    UNARY.add(name, SAME, function, error=EXACT, **options)


def _clamp(x: Tensor, low: float, high: float) -> Tensor:
    return x.clamp(low, high)


for name in ("clamp", "clip"):
    COMPOSITE.add(
        name,
        SAME,
        _clamp,
        error=EXACT,
        low=_ANY,
        high=tf.Real("low", 8),
        keywords={"low": "min", "high": "max"},
    )
    COMPOSITE.add(
        f"{name} tensors",
        "x: [*s], low: [*s], high: [*s] -> y: [*s]",
        _clamp,
        error=EXACT,
    )

COMPOSITE.add("logical_not_", "x: [*s] -> x: [*s]", torch.logical_not, error=EXACT)
COMPOSITE.add("multigammaln", SAME, lambda x: torch.mvlgamma(x, 4), data=(1.6, 20))
COMPOSITE.add("polygamma", SAME, lambda x, k: x.polygamma(k), data=(1, 10), k=tf.Int(1, 10))
COMPOSITE.add(
    "pow",
    SAME,
    lambda x, exponent: x**exponent,
    data=POSITIVE,
    exponent=tf.Real(-4, 8),
    positional=["x", "exponent"],
    into="output_tensor",
)
COMPOSITE.add(
    "pow whole",
    SAME,
    lambda x, exponent: x**exponent,
    data=(-4, 4),
    exponent=tf.Int(0, 8),
    positional=["x", "exponent"],
    into="output_tensor",
)
COMPOSITE.add(
    "polyval",
    SAME,
    lambda x, coeffs: (coeffs[0] * x + coeffs[1]) * x + coeffs[2],
    data=(0, 4),
    coeffs=tf.List(c2=tf.Int(0, 4), c1=tf.Int(0, 4), c0=tf.Int(1, 4)),
)
COMPOSITE.add(
    "plus_one",
    "x: [*s] -> x: [*s]",
    lambda x: x + 1,
    dtypes="integers",
    data=(0, 100),
    error=EXACT,
    memory_config=False,
    formats={"x": INT32_ROWS},
    where="rank >= 1 && rank <= 4",
)

for name, activation in {
    "glu": torch.sigmoid,
    "reglu": F.relu,
    "geglu": F.gelu,
    "swiglu": F.silu,
}.items():

    def gated_by(gate: Function) -> Function:
        return lambda x: x.chunk(2, -1)[0] * gate(x.chunk(2, -1)[1])

    COMPOSITE.add(
        name,
        "x: [n, c, h, 2*w] -> y: [n, c, h, w]",
        gated_by(activation),
        data=SMALL,
        where="size.w % 32 == 0",
    )
