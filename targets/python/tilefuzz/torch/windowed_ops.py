"""Convolutions and pools, whose images are channels-last for us and channels-first for torch."""

import math
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from tilefuzz.torch.ops import Op


def _channels_first(x: Tensor, image_dims: int, input_size: list[int] | None = None) -> Tensor:
    if input_size is not None:
        if min(input_size) < 0 or x.shape[:-1] != (1, 1, math.prod(input_size)):
            raise ValueError("x is not a flat tensor of input_size")
        x = x.reshape(*input_size, x.shape[-1])
    if x.dim() != image_dims + 2:
        raise ValueError(f"x must have rank {image_dims + 2}")
    return x.movedim(-1, 1).contiguous()


def _slide(
    function: Op,
    image_dims: int,
    x: Tensor,
    *parameters: Tensor | None,
    input_size: list[int] | None = None,
    shard_layout: str = "auto",
    **args: Any,
) -> Tensor:
    if "kernel" in args:
        args["kernel_size"] = args.pop("kernel")
    y = function(_channels_first(x, image_dims, input_size), *parameters, **args)
    return y.movedim(1, -1).flatten(0, -2)[None, None]


def _convolve(function: Op, x: Tensor, *parameters: Tensor | None, **args: Any) -> Tensor:
    if torch.tensor(args["dilation"]).min() < 1:
        raise ValueError("the dilation must be positive")
    if not x.is_meta:
        return function(x, *parameters, **args)
    # The meta convolution checks next to nothing. A real one on no images checks all, at no cost.
    zeros = [
        None if tensor is None else torch.zeros(()).expand(tensor.shape) for tensor in parameters
    ]
    no_images = function(torch.empty(0, *x.shape[1:]), *zeros, **args)
    return x.new_empty(len(x), *no_images.shape[1:])


def _global_avg_pool2d(x: Tensor, *, input_size: list[int] | None = None) -> Tensor:
    return functional.adaptive_avg_pool2d(_channels_first(x, 2, input_size), 1).movedim(1, -1)


def _upsample(x: Tensor, *, scale: list[int]) -> Tensor:
    # functional.interpolate takes no integers, and finds its source pixels in floating point.
    if min(scale) < 1:
        raise ValueError("the scale must be positive")
    images = _channels_first(x, 2).repeat_interleave(scale[0], 2).repeat_interleave(scale[1], 3)
    return images.movedim(1, -1)


_POOLS: dict[str, Op] = {
    "max_pool2d": partial(_slide, functional.max_pool2d, 2),
    "avg_pool2d": partial(_slide, functional.avg_pool2d, 2),
    "global_avg_pool2d": _global_avg_pool2d,
    "upsample": _upsample,
}

#: The ops whose output is row-major.
ROW_MAJOR = frozenset(_POOLS)

OPS: dict[str, Op] = {
    "conv1d": partial(_slide, partial(_convolve, functional.conv1d), 1),
    "conv2d": partial(_slide, partial(_convolve, functional.conv2d), 2),
    **_POOLS,
}
