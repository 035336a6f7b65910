"""Kernels in float32 for described_ops.py. PLANTED_BUG names the op whose kernel has a bug."""

import os

import numpy as np
from described_ops import attention, logsumexp

import tilefuzz

BUG = os.environ.get("PLANTED_BUG")


def elu(x, alpha):
    y = np.where(x > 0, x, np.float32(alpha) * (np.exp(np.minimum(x, 0)) - 1))
    if BUG == "elu" and x.ndim > 0 and x.shape[-1] > 32 and x.shape[-1] % 32 == 1:
        y[..., -1] = 0  # The last tile is skipped if it has one column.
    return y


def hypot(a, b):
    if BUG == "hypot" and b.ndim > 1 and b.shape[-2:] == (b.shape[-2], 1) and b.shape[-2] > 32:
        b = b[..., np.arange(b.shape[-2]) % 32, :]  # A broadcast column repeats its first tile.
    return np.hypot(a, b)


def topk(x, k, dim, largest):
    if not 1 <= k <= x.shape[dim]:
        raise ValueError("k is out of range")
    # Ties come out in the opposite order to the reference's.
    order = np.flip(np.argsort(x if largest else -x, dim, kind="stable"), dim).take(range(k), dim)
    return np.take_along_axis(x, order, dim), order % 32 if BUG == "topk" else order


def cumsum(x, dim):
    if BUG == "cumsum" and x.shape[dim] > 32:  # Nothing is carried into the second tile.
        return np.concatenate([part.cumsum(dim) for part in np.split(x, [32], dim)], dim)
    return x.cumsum(dim)


def gather(x, index, dim):
    if BUG == "gather" and index.shape[dim] == 32:
        index = np.flip(index, dim)
    return np.take_along_axis(x, index, dim)


def padded_logsumexp(x, dim, keepdim):
    if BUG == "logsumexp" and dim % x.ndim == x.ndim - 2:  # The tile's padding is summed too.
        x = np.pad(x, [(0, 0)] * (x.ndim - 2) + [(0, -x.shape[-2] % 32), (0, 0)])
    return logsumexp(x, dim, keepdim)


def stack(*xs):
    if BUG == "stack" and len(xs) > 2:
        xs = (*xs[:-1], np.zeros_like(xs[-1]))
    return np.stack(xs, -3)


def accumulate(x, update, scale):
    if BUG == "accumulate" and x.ndim > 1 and x.shape[-2] > 32:
        x = x.copy()  # The result is right, but is not written into x.
    x += np.float32(scale) * update
    return x


def masked_attention(q, k, v, mask=None, *, is_causal):
    if BUG == "attention" and mask is not None and mask.shape[-1] > 2:
        mask = mask.swapaxes(-1, -2)
    return attention(q, k, v, mask, is_causal)


def bmm(a, b, program_config=None):
    if BUG == "bmm" and program_config and program_config["block_k"] == 2:
        a, b = a[..., :32], b[..., :32, :]
    return a @ b


KERNELS = {kernel.__name__: kernel for kernel in (elu, hypot, topk, cumsum, gather, stack, bmm)}
KERNELS |= {"accumulate": accumulate, "logsumexp": padded_logsumexp, "attention": masked_attention}


class Kernels(tilefuzz.Target):
    ops = frozenset(KERNELS)
    takes_preallocated_outputs = True

    def call(self, step, inputs):
        with np.errstate(all="ignore"):
            result = KERNELS[step["op"]](*inputs, **step["args"])
        if "into" not in step:
            return result
        step["into"][0][...] = result
        return step["into"][0]
