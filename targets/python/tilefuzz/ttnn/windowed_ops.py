"""Convolutions and pools, which TTNN wants with their sizes as numbers and some inputs reshaped."""

import math
from typing import Any

import ttnn

from tilefuzz.errors import InternalError
from tilefuzz.ttnn import tensors
from tilefuzz.ttnn.call import Call
from tilefuzz.ttnn.refusals import Refusal, classified, limit_host_work

# TTNN lists every padded pixel on the host, and spreads a grouped weight over all channels there
# unless the conv is depthwise, of one dim and without a bias.
_MOST_PIXELS = 1 << 23
_MOST_WEIGHTS = 1 << 26


def conv(call: Call) -> Any:
    rank = 4 if call.op == "conv2d" else 3
    weight, bias = call.inputs[1], call.optional_input(2)
    if len(weight.shape) != rank or (bias is not None and len(bias.shape) != 1):
        raise Refusal(f"{call.op} takes a weight of rank {rank} and a bias of rank 1")
    if not all(tensors.is_on_host(tensor) for tensor in (weight, bias) if tensor is not None):
        raise Refusal(f"ttnn.{call.op} takes a weight or bias on the device as already prepared")
    batch, *size, channels = _input_shape(call, rank)
    out_channels, _, *kernel = weight.shape
    _limit_pixels(call, batch, size)
    tensors.limit_retiling(call.x, [batch * math.prod(size), channels])
    is_depthwise = call.args["groups"] == channels == out_channels
    is_1d = call.op == "conv1d" or size[0] == kernel[0] == 1
    spread_over = 1 if is_depthwise and is_1d and bias is None else channels
    limit_host_work("weights", out_channels * spread_over * math.prod(kernel), _MOST_WEIGHTS)
    sizes = (
        {"input_height": size[0], "input_width": size[1], "kernel_size": kernel}
        if call.op == "conv2d"
        else {"input_length": size[0], "kernel_size": kernel[0]}
    )

    config = ttnn.Conv2dConfig()
    if call.args["shard_layout"] != "auto":
        config.shard_layout = tensors.STRATEGIES[call.args["shard_layout"]]
    return call.run(
        input_tensor=call.x,
        weight_tensor=weight,
        bias_tensor=None if bias is None else _reshape(bias, [1, 1, 1, *bias.shape], "bias"),
        device=call.device,
        batch_size=batch,
        in_channels=channels,
        out_channels=out_channels,
        conv_config=config,
        **sizes,
        **{name: call.unsigned(name) for name in ("stride", "padding", "dilation", "groups")},
    )


def pool(call: Call) -> Any:
    *size, channels = _input_shape(call, 4)
    _limit_pixels(call, size[0], size[1:])
    names = ["kernel", "stride", "padding", *(["dilation"] if call.op == "max_pool2d" else [])]
    window = map(call.unsigned, names)
    return call.run(call.x, *size, channels, *window, ceil_mode=call.args["ceil_mode"])


def global_pool(call: Call) -> Any:
    is_flat = "input_size" in call.args
    return call.run(_reshape(call.x, _input_shape(call, 4), "input") if is_flat else call.x)


def _limit_pixels(call: Call, batch: int, size: list[int]) -> None:
    padding = call.unsigned("padding")
    margins = padding if isinstance(padding, list) else [padding]
    padded = (length + 2 * margin for length, margin in zip(size, margins, strict=False))
    limit_host_work("pixels", batch * math.prod(padded), _MOST_PIXELS)


def _input_shape(call: Call, rank: int) -> list[int]:
    """The batch, the spatial sizes and the channels, whether or not x is flat."""
    shape = list(call.x.shape)
    if "input_size" in call.args:
        shape = [*call.unsigned("input_size"), *shape[-1:]]
    if len(shape) != rank:
        raise Refusal(f"{call.op} takes an input of rank {rank}, or a flat one with its input_size")
    return shape


def _reshape(tensor: Any, shape: list[int], role: str) -> Any:
    """Names this extra call in its errors, which would otherwise be taken for the op's."""
    if list(tensor.shape) == shape:
        return tensor
    tensors.limit_retiling(tensor, shape)
    try:
        with classified():
            return ttnn.reshape(tensor, shape)
    except (Refusal, InternalError) as error:
        raise type(error)(f"in ttnn.reshape of the {role}: {error}") from None
