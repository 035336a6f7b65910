"""The ops on complex tensors, which TTNN holds as a real and an imaginary tensor."""

from typing import TYPE_CHECKING, Any

import torch

import tilefuzz.torch as tf
from tilefuzz.ops.backward import gradient_of
from tilefuzz.ops.describe import EXACT, SMALL, Family, Function, Tensor

if TYPE_CHECKING:
    import ttnn

COMPLEX = Family("complex", {"data": SMALL})

_PARTS = "re: [*s], im: [*s]"
_BOTH = "y_re: [*s], y_im: [*s]"


def _call(op: str) -> Function:
    """The last two inputs make a complex tensor, and so do two before them."""

    def call(*tensors: Tensor, **options: Any) -> Tensor:
        *grad, real, imaginary = tensors
        grad = [ttnn.complex_tensor(*grad)] if len(grad) == 2 else grad
        asks_for_memory = "memory_config" in options
        options.setdefault("memory_config", ttnn.DRAM_MEMORY_CONFIG)
        y = getattr(ttnn, op)(*grad, ttnn.complex_tensor(real, imaginary), **options)
        if op == "conj" and asks_for_memory:
            # As documented, the config places only the imaginary part.
            return ttnn.to_memory_config(y.real, y.imag.memory_config()), y.imag
        y = y[0] if isinstance(y, list) else y
        return y if isinstance(y, ttnn.Tensor) else (y.real, y.imag)

    return call


def _polar(re: Tensor, im: Tensor) -> tuple[Tensor, Tensor]:
    return re * im.cos(), re * im.sin()


def _conj(re: Tensor, im: Tensor) -> tuple[Tensor, Tensor]:
    return re.clone(), -im


_TO_REAL: dict[str, Function] = {
    "real": lambda re, im: re.clone(),
    "imag": lambda re, im: im.clone(),
    "angle": lambda re, im: torch.atan2(im, re),
}
for name, function in _TO_REAL.items():
    COMPLEX.add(name, f"{_PARTS} -> y: [*s]", function, call=_call(name))
    COMPLEX.add(
        f"{name}_bw",
        f"grad: [*s], {_PARTS} -> {_BOTH}",
        gradient_of(function),
        call=_call(f"{name}_bw"),
    )

_TESTS: dict[str, Function] = {
    "is_real": lambda re, im: im == 0,
    "is_imag": lambda re, im: re == 0,
}
for name, function in _TESTS.items():
    COMPLEX.add(name, f"{_PARTS} -> y: [*s]", function, call=_call(name), error=EXACT, data=None)


def _gradient_of_both(forward: Function) -> Function:
    return lambda g_re, g_im, re, im: gradient_of(forward)((g_re, g_im), re, im)


for name, function in {"polar": _polar, "conj": _conj}.items():
    # For polar, the first part is a radius.
    first = {"re": tf.Tensor(data=(0.125, 2))}
    COMPLEX.add(name, f"{_PARTS} -> {_BOTH}", function, call=_call(name), **first)
    COMPLEX.add(
        f"{name}_bw",
        f"g_re: [*s], g_im: [*s], {_PARTS} -> {_BOTH}",
        _gradient_of_both(function),
        call=_call(f"{name}_bw"),
        **first,
    )
