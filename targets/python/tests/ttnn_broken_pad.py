"""A target: TTNN's mock device, with a `pad` that adds a column to unaligned tensors."""

import sys

import tilefuzz.ttnn


class BrokenPad(tilefuzz.ttnn.load("ttnn-dry", {})):
    pass


def broken_pad(x, padding, *arguments, pad=sys.modules["ttnn"].pad, **keywords):
    if padding and len(x.shape) > 0 and x.shape[-1] % 32 != 0:
        *outer, (before, after) = padding
        padding = [*outer, (before, after + 1)]
    return pad(x, padding, *arguments, **keywords)


sys.modules["ttnn"].pad = broken_pad
