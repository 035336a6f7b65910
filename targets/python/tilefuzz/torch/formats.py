"""Rounds float32 and int64 tensors to what each dtype stores."""

import torch
from torch.nn import functional

#: Of each block float.
MAGNITUDE_BITS = {"bfloat8_b": 7, "bfloat4_b": 3}

_INTEGER_BITS = {"uint8": 8, "uint16": 16, "uint32": 32, "int32": 32}
_BLOCK_SIZE = 16


def wrapped(values: torch.Tensor, dtype: str) -> torch.Tensor:
    """Wraps integers into the range of an integer dtype, and leaves all else as it is."""
    if dtype not in _INTEGER_BITS or values.is_floating_point() or values.is_meta:
        return values
    if dtype == "int32":
        return values.int().long()
    return values.long() & ((1 << _INTEGER_BITS[dtype]) - 1)


def stored(values: torch.Tensor, dtype: str) -> torch.Tensor:
    if dtype in _INTEGER_BITS:
        return wrapped(values.long(), dtype)
    values = values.float()
    if dtype == "float32" or values.is_meta or values.numel() == 0:
        return values
    if dtype == "bfloat16":
        return values.bfloat16().float()
    rows = values.reshape(-1, values.shape[-1] if values.dim() else 1)
    width = rows.shape[1]
    padded = functional.pad(rows, (0, -width % _BLOCK_SIZE))
    blocks = _with_shared_exponent(padded.reshape(-1, _BLOCK_SIZE), MAGNITUDE_BITS[dtype])
    return blocks.reshape(padded.shape)[:, :width].reshape(values.shape)


def _with_shared_exponent(blocks: torch.Tensor, magnitude_bits: int) -> torch.Tensor:
    bits = blocks.contiguous().view(torch.int32)
    exponents = (bits >> 23) & 0xFF
    shared = exponents.amax(1, keepdim=True)
    significands = torch.where(exponents == 0, 0, (bits & 0x7FFFFF) | 0x800000)
    aligned = significands >> (shared - exponents).clamp(max=24)
    codes = (aligned.double() / 2 ** (24 - magnitude_bits)).round().clamp(max=2**magnitude_bits - 1)
    steps = (shared - 127 - (magnitude_bits - 1)).double().exp2()
    return (codes * steps).float().copysign(blocks)
