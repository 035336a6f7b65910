"""The ops that cut, join, shift and mask."""

from typing import TYPE_CHECKING, Any

import torch

import tilefuzz.torch as tf
from tilefuzz.ops.describe import EXACT, ROWS, Family, Tensor

if TYPE_CHECKING:
    import ttnn

MOVEMENT = Family("movement", {"error": EXACT, "dtypes": "any"})

_ALONG = "x: [*a, n@dim, *b]"

# The number of outputs is fixed, so each has a form.
for count, form in {2: "", 3: " in_three", 4: " in_four"}.items():
    for name, size in {"split": "split_size", "chunk": "ceil_div(n, chunks)"}.items():
        pieces = [size] * (count - 1) + [f"n - {count - 1}*{size}"]
        outputs = ", ".join(f"y{i}: [*a, {piece}, *b]" for i, piece in enumerate(pieces))
        options: dict[str, Any] = (
            {"split_size": tf.Int(f"ceil_div(n, {count})", f"(n - 1) / {count - 1}")}
            if name == "split"
            else {"chunks": count, "requires": f"{pieces[-1]} > 0", "memory_config": False}
        )
        MOVEMENT.add(
            name + form,
            f"{_ALONG} -> {outputs}",
            getattr(torch, name)
            if name == "chunk"
            else lambda x, split_size, dim: x.split(split_size, dim),
            n=tf.Size(count),
            positional=["x", "split_size" if name == "split" else "chunks"],
            **options,
        )

MOVEMENT.add(
    "roll",
    f"{_ALONG} -> y: [*a, n, *b]",
    lambda x, shifts, dim: x.roll(shifts, dim),
    shifts=tf.Int("-2*n", "2*n"),
    positional=["x", "shifts", "dim"],
)
MOVEMENT.add(
    "repeat_interleave",
    f"{_ALONG} -> y: [*a, n*repeats, *b]",
    lambda x, repeats, dim: x.repeat_interleave(repeats, dim),
    repeats=tf.Int(1, 8),
    positional=["x", "repeats", "dim"],
)
MOVEMENT.add(
    "narrow",
    "x: [n, *b] -> y: [length, *b]",
    lambda x, dim, start, length: x.narrow(dim, start, length),
    dim=0,
    start=0,
    length=tf.Int(1, "n"),
    memory_config=False,
    where="buffer == dram && rank >= 3",
)
MOVEMENT.add(
    "stack",
    "xs[m]: [*s] -> y: [m, *s]",
    lambda xs, dim: torch.stack(xs, dim),
    dim=0,
    memory_config=False,
    dtypes="floats",
    where="same_dtype && same_layout && sharded_inputs == 0 && rank >= 1 && rank <= 4",
)
for name, function in {"tril": torch.tril, "triu": torch.triu}.items():
    MOVEMENT.add(
        name,
        "x: [*a, h, w] -> y: [*a, h, w]",
        function,
        diagonal=tf.Int("-h", "w", default=0),
        dtypes="floats",
    )
MOVEMENT.add(
    "view",
    "x: [a, b, h, w] -> y: [b, a, h, w]",
    lambda x: x.reshape(x.shape[1], x.shape[0], *x.shape[2:]),
    call=lambda x: ttnn.view(x, [x.shape[1], x.shape[0], x.shape[2], x.shape[3]]),
    memory_config=False,
)
MOVEMENT.add(
    "reshape_on_device",
    "x: [a, b, h, w] -> y: [a, b, w, h]",
    lambda x: x.reshape(*x.shape[:2], x.shape[3], x.shape[2]),
    call=lambda x, **options: ttnn.reshape_on_device(x, *_swapped(list(x.shape)), **options),
    where="tile_aligned",
)
MOVEMENT.add(
    "unsqueeze_to_4D",
    "x: [h, w] -> y: [1, 1, h, w]",
    lambda x: x[None, None],
    memory_config=False,
)
MOVEMENT.add(
    "experimental.broadcast_to",
    "x: [*s|1], like: [*s] -> y: [*s]",
    lambda x, like: x.expand_as(like),
    call=lambda x, like, **options: ttnn.experimental.broadcast_to(x, like.shape, **options),
    where="rank == 4 && in1.rank == 4",
)


def _swapped(shape: list[int]) -> list[int]:
    return [*shape[:2], shape[3], shape[2]]


@MOVEMENT.op(
    "fold",
    "x: [n, h*stride_h, w*stride_w, c] -> y: [n, h, w, c*stride_h*stride_w]",
    stride_h=tf.Int(1, 4),
    stride_w=tf.Int(1, 4),
    positional=["x", "stride_h", "stride_w"],
    memory_config=False,
    reshards=True,
    formats={"x": ROWS},
)
def fold(x: Tensor, stride_h: int, stride_w: int) -> Tensor:
    windows = x.unflatten(2, (-1, stride_w)).unflatten(1, (-1, stride_h))
    return windows.transpose(2, 3).flatten(3)
