"""A target to adapt: `tilefuzz run --target docs/examples/numpy_target.py`.

It stands in for a library of kernels that pads float32 rows to the width of a tile. Replace the
bodies of `upload`, `call` and `download` with calls into your own.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

import tilefuzz

TILE_WIDTH = 32


@dataclass
class Tensor:
    """Whatever your library calls a tensor. The fuzzer only hands it back to you."""

    padded: npt.NDArray[np.float32]
    shape: tuple[int, ...]


def padded_to_tiles(values: npt.NDArray[Any], padding: float = 0) -> Tensor:
    rows = np.atleast_1d(values).astype(np.float32)
    sides = [(0, 0)] * (rows.ndim - 1) + [(0, -rows.shape[-1] % TILE_WIDTH)]
    return Tensor(np.pad(rows, sides, constant_values=padding), values.shape)


class MyKernels(tilefuzz.Target):
    ops = frozenset({"relu", "add", "mean"})
    version = "1.0"
    # The valid calls that must work. Any other may be refused, but must not give a wrong answer.
    domain = "dtype in [bfloat16, float32, bfloat8_b, bfloat4_b] && rank >= 1"

    def upload(self, values: npt.NDArray[Any], spec: dict[str, Any]) -> Tensor:
        if values.dtype != np.float32:
            raise ValueError("only floats are supported")  # An exception is a refusal.
        if values.size > 2**24:
            raise tilefuzz.OutOfMemory("the tensor is too large", "dram")
        return padded_to_tiles(values, spec["padding"])

    def call(self, step: dict[str, Any], inputs: list[Any]) -> Tensor:
        x, args = inputs[0], step["args"]
        if step["op"] == "relu":
            return Tensor(np.maximum(x.padded, 0), x.shape)
        if step["op"] == "add":
            b = np.float32(args["scalar"]) if "scalar" in args else self.download(inputs[1])
            return padded_to_tiles(self.download(x) + b)
        dims = tuple(args["dim"])
        return padded_to_tiles(self.download(x).mean(dims, keepdims=args["keepdim"]))

    def download(self, tensor: Tensor) -> npt.NDArray[np.float32]:
        width = tensor.shape[-1] if tensor.shape else 1
        return tensor.padded[..., :width].reshape(tensor.shape)
