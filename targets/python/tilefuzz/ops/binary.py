"""Functions of two or three elements: of tensors that broadcast, of a scalar, and in place."""

from typing import TYPE_CHECKING, Any

import torch
import torch.nn.functional as F

import tilefuzz.torch as tf
from tilefuzz.ops.configs import sub_core_grids
from tilefuzz.ops.describe import (
    BROADCAST,
    EXACT,
    INT32_TILES,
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

BINARY = Family(
    "binary", {"like": "add", "into": "output_tensor", "dtype": True, "configs": [sub_core_grids]}
)
#: These take no dtype and no preallocated output.
PLAIN = Family("binary")
IN_PLACE = Family("in_place", {"memory_config": False, "configs": [sub_core_grids]})
BITWISE = Family("bitwise", {"dtypes": "integers", "error": EXACT, "into": "output_tensor"})
TERNARY = Family("ternary", {"into": "output_tensor", "data": SMALL})

_SAME_SHAPES = "a: [*s], b: [*s] -> y: [*s]"
_OVERWRITES = "a: [*s], b: [*s|1] -> a: [*s]"
_DIVISOR = {"data": WIDE, "b": tf.Tensor(data=(0.5, 8))}

Table = dict[str, tuple[Function, dict[str, Any]]]

#: Each of these also exists in place.
_WITH_IN_PLACE: Table = {
    "bias_gelu": (lambda a, b: F.gelu(a + b), {"data": SMALL}),
    "ge": (torch.ge, {"error": EXACT}),
    "le": (torch.le, {"error": EXACT}),
    "ne": (torch.ne, {"error": EXACT}),
    "ldexp": (lambda a, b: a * 2**b, {"data": (-8, 8)}),
    "logaddexp": (torch.logaddexp, {"data": WIDE}),
    "logaddexp2": (torch.logaddexp2, {"data": WIDE}),
    "logical_and": (torch.logical_and, {"error": EXACT}),
    "logical_or": (torch.logical_or, {"error": EXACT}),
    "logical_xor": (torch.logical_xor, {"error": EXACT}),
    "squared_difference": (lambda a, b: (a - b) ** 2, {"data": WIDE}),
    "rsub": (torch.rsub, {"data": WIDE, "configs": []}),
}
_OF_BUILT_IN_OPS: Table = {
    "add": (torch.add, {"data": WIDE}),
    "subtract": (torch.subtract, {"data": WIDE}),
    "multiply": (torch.multiply, {"data": WIDE}),
    "divide": (torch.divide, _DIVISOR),
    "eq": (torch.eq, {"error": EXACT}),
    "gt": (torch.gt, {"error": EXACT}),
    "lt": (torch.lt, {"error": EXACT}),
}
_OTHERS: Table = {
    "div": (torch.div, _DIVISOR),
    "remainder": (torch.remainder, _DIVISOR),
    "xlogy": (torch.xlogy, {"data": WIDE, "b": tf.Tensor(data=POSITIVE)}),
}


def _with_scalar(function: Function) -> Function:
    return lambda x, scalar: function(x, x.new_tensor(scalar))


def _add_scalar_form(family: Family, name: str, function: Function, **options: Any) -> None:
    low, high = options.pop("b").json["data"] if "b" in options else (-4, 4)
    scalar = {"scalar": tf.Real(low, high), "positional": ["x", "scalar"]}
    family.add(f"{name} scalar", SAME, _with_scalar(function), **scalar, **options)


for name, (function, options) in (_WITH_IN_PLACE | _OTHERS).items():
    BINARY.add(name, BROADCAST, function, **options)
    _add_scalar_form(BINARY, name, function, **options)
for name, (function, options) in (_WITH_IN_PLACE | _OF_BUILT_IN_OPS).items():
    IN_PLACE.add(f"{name}_", _OVERWRITES, function, **options)

for name, function in {"fmod": torch.fmod, "floor_div": torch.floor_divide}.items():
    PLAIN.add(name, BROADCAST, function, **_DIVISOR)
    _add_scalar_form(PLAIN, name, function, **_DIVISOR)

BINARY.add(
    "div rounded", BROADCAST, torch.div, rounding_mode=tf.Choice("floor", "trunc"), **_DIVISOR
)
BINARY.add("pow tensor", BROADCAST, torch.pow, data=SMALL, a=tf.Tensor(data=POSITIVE), configs=[])
PLAIN.add("atan2", _SAME_SHAPES, torch.atan2, data=WIDE)
PLAIN.add("hypot", BROADCAST, torch.hypot, data=WIDE)
PLAIN.add("div_no_nan", _SAME_SHAPES, lambda a, b: torch.where(b == 0, 0, a / b), data=WIDE)
# The step depends on the dtype, and is within the output's rounding.
PLAIN.add("nextafter", _SAME_SHAPES, torch.nextafter, data=WIDE)
PLAIN.add(
    "isclose", _SAME_SHAPES, torch.isclose, error=EXACT, rtol=0.0, atol=tf.Choice(0.0, 0.5, 2.0)
)
PLAIN.add(
    "outer",
    "a: [*s|1, m], b: [*s|1, n] -> y: [*s, m, n]",
    lambda a, b: a[..., None] * b[..., None, :],
    data=WIDE,
)
PLAIN.add(
    "prelu",
    "x: [n, c, *s], weight: [c] -> y: [n, c, *s]",
    F.prelu,
    data=WIDE,
    where="rank <= 4",
)
_add_scalar_form(PLAIN, "prelu", F.prelu, data=WIDE)
for name, function in {"addalpha": torch.add, "subalpha": torch.sub}.items():
    PLAIN.add(name, BROADCAST, function, data=WIDE, alpha=tf.Real(-4, 4), into="output_tensor")


@PLAIN.op("clamped_silu_glu", _SAME_SHAPES, data=(-5, 5), limit=tf.Real(0.5, 8))
def clamped_silu_glu(a: Tensor, b: Tensor, limit: float) -> Tensor:
    return F.silu(a.clamp(max=limit)) * b.clamp(-limit, limit)


@PLAIN.op(
    "situ_glu",
    _SAME_SHAPES,
    data=(-5, 5),
    beta1=tf.Real(1, 30),
    beta2=tf.Real(1, 30),
    where=ON_BLACKHOLE,
)
def situ_glu(a: Tensor, b: Tensor, beta1: float, beta2: float) -> Tensor:
    return beta1 * torch.tanh(a / beta1) * torch.sigmoid(a) * beta2 * torch.tanh(b / beta2)


def _bcast(a: Tensor, b: Tensor, math_op: Any, **options: Any) -> Tensor:
    along = "H" * (b.shape[-2] == 1) + "W" * (b.shape[-1] == 1)
    return ttnn.bcast(a, b, math_op, getattr(ttnn.BcastOpDim, along), **options)


def _arithmetic(a: Tensor, b: Tensor, math_op: str) -> Tensor:
    return {"ADD": a + b, "SUB": a - b, "MUL": a * b}[math_op]


for name, shape in {"bcast": "1, w", "bcast columns": "h, 1"}.items():
    PLAIN.add(
        name,
        f"a: [n, c, h, w], b: [n, c, {shape}] -> y: [n, c, h, w]",
        _arithmetic,
        math_op=tf.Choice("ADD", "SUB", "MUL", enum="BcastOpMath"),
        data=WIDE,
        call=_bcast,
        into="output_tensor",
    )

_FUSED = tf.Choice("none", "relu", "abs", "neg")


def _fused_call(op: str) -> Function:
    def call(a: Tensor, b: Tensor, on_a: str, on_b: str, on_y: str, **options: Any) -> Tensor:
        keywords = ("input_tensor_a_activations", "input_tensor_b_activations", "activations")
        for keyword, activation in zip(keywords, (on_a, on_b, on_y), strict=True):
            if activation != "none":
                options[keyword] = [getattr(ttnn.UnaryOpType, activation.upper())]
        return getattr(ttnn, op)(a, b, **options)

    return call


def _fused_reference(op: str) -> Function:
    def reference(a: Tensor, b: Tensor, on_a: str, on_b: str, on_y: str) -> Tensor:
        def activate(x: Tensor, activation: str) -> Tensor:
            return x if activation == "none" else getattr(torch, activation)(x)

        return activate(getattr(torch, op)(activate(a, on_a), activate(b, on_b)), on_y)

    return reference


for name in ("add", "subtract", "multiply"):
    BINARY.add(
        f"{name} with_activations",
        BROADCAST,
        _fused_reference(name),
        call=_fused_call(name),
        data=WIDE,
        **dict.fromkeys(("on_a", "on_b", "on_y"), _FUSED),
    )

_BITS = {"data": (0, 65536)}
_SHIFT = {"data": (0, 256), "b": tf.Tensor(data=(0, 8))}
_BITWISE: Table = {
    "bitwise_and": (torch.bitwise_and, _BITS),
    "bitwise_or": (torch.bitwise_or, _BITS),
    "bitwise_xor": (torch.bitwise_xor, _BITS),
    "bitwise_left_shift": (torch.bitwise_left_shift, _SHIFT),
    "bitwise_right_shift": (torch.bitwise_right_shift, _SHIFT),
    "logical_left_shift": (torch.bitwise_left_shift, _SHIFT),
    "logical_right_shift": (torch.bitwise_right_shift, _SHIFT),
}
for name, (function, options) in _BITWISE.items():
    BITWISE.add(name, BROADCAST, function, configs=[sub_core_grids], **options)
    BITWISE.add(
        f"{name} scalar",
        SAME,
        _with_scalar(function),
        data=options["data"],
        scalar=tf.Int(0, 7 if "shift" in name else 255),
        positional=["x", "scalar"],
    )
BITWISE.add("bitwise_not", SAME, torch.bitwise_not, formats={"x": INT32_TILES})
BITWISE.add("gcd", BROADCAST, torch.gcd, data=(0, 30000))
BITWISE.add("lcm", BROADCAST, torch.lcm, data=(0, 16))

_THREE = "a: [*s|1], b: [*s|1], c: [*s|1] -> y: [*s]"
TERNARY.add("addcmul", _THREE, torch.addcmul, value=tf.Real(-4, 4, default=1))
TERNARY.add(
    "addcdiv", _THREE, torch.addcdiv, value=tf.Real(-4, 4, default=1), c=tf.Tensor(data=(0.5, 8))
)
TERNARY.add("lerp", _THREE, torch.lerp)
TERNARY.add("lerp scalar", BROADCAST, torch.lerp, weight=tf.Real(-1, 2))
TERNARY.add("mac", _THREE, lambda a, b, c: a * b + c)
TERNARY.add(
    "snake_beta",
    "x: [*a, h, w], alpha: [w], beta: [w] -> y: [*a, h, w]",
    lambda x, alpha, beta: x + torch.sin(alpha * x) ** 2 / beta,
    beta=tf.Tensor(data=(0.5, 4)),
)
