"""Ops on images in NHWC: the configs of convs, transposed convs, and more pools and resamplings."""

from typing import TYPE_CHECKING, Any

import torch
import torch.nn.functional as F

import tilefuzz.torch as tf
from tilefuzz.ops.configs import compute_kernel
from tilefuzz.ops.describe import EXACT, ROWS, SMALL, Family, Function, Tensor

if TYPE_CHECKING:
    import ttnn

CONV = Family("conv", {"formats": {"x": ROWS}, "reshards": True, "dtype": True})
POOL = Family("pool", {"formats": {"x": ROWS}, "reshards": True})


def _conv_configs(op: str) -> None:
    compute_kernel(op, "compute_config")
    tf.config(
        op,
        "conv_config",
        "Conv2dConfig",
        percent=30,
        act_block_h_override=tf.Int(0, "min(256, max(32, out.h / 2048 * 32))", multiple_of=32),
        config_tensors_in_dram=tf.Bool(False),
        enable_act_double_buffer=tf.Bool(False),
        enable_weights_double_buffer=tf.Bool(False),
        reshard_if_not_optimal=tf.Bool(False),
        transpose_shards=tf.Bool(False),
    )


def _slice_config(op: str, keyword: str, kinds: list[str]) -> None:
    tf.config(
        op,
        keyword,
        "Conv2dSliceConfig",
        percent=20,
        when="buffer == dram && strategy == interleaved && !has(out.buffer) && rank >= 3",
        slice_type=tf.Choice(*kinds, enum="Conv2dSliceConfig.SliceTypeEnum"),
        num_slices=tf.Int(1, "min(8, max(1, min(out.h, image_w) / 32))"),
    )


for name in ("conv2d", "conv1d"):
    _conv_configs(name)
_slice_config("conv1d", "slice_config", ["DRAMSliceWidth"])
for name, keyword in {
    "conv2d": "slice_config",
    "max_pool2d": "dram_slice_config",
    "avg_pool2d": "dram_slice_config",
}.items():
    _slice_config(name, keyword, ["DRAMSliceHeight", "DRAMSliceWidth"])


def _on_images(function: Function, x: Tensor, *arguments: Any, **options: Any) -> Tensor:
    """Calls a function of torch, which has the channels first."""
    return function(x.movedim(-1, 1), *arguments, **options).movedim(1, -1)


def _pixel_rows(images: Tensor) -> Tensor:
    return images.flatten(0, -2)[None, None]


def _on_host(weight: Tensor) -> Tensor:
    """A conv takes a weight on the device as already prepared."""
    return ttnn.from_device(weight)


def _sizes(x: Tensor, weight: Tensor) -> dict[str, Any]:
    return {
        "input_tensor": x,
        "weight_tensor": _on_host(weight),
        "device": x.device(),
        "batch_size": x.shape[0],
        "in_channels": x.shape[-1],
    }


def _call_transposed(x: Tensor, weight: Tensor, groups: int, **options: Any) -> Tensor:
    return ttnn.conv_transpose2d(
        **_sizes(x, weight),
        input_height=x.shape[1],
        input_width=x.shape[2],
        out_channels=weight.shape[1] * groups,
        kernel_size=list(weight.shape)[2:],
        groups=groups,
        **options,
    )


_WEIGHT_IN_ROWS = {"x": ROWS, "weight": ROWS}
_SIDE = tf.Size(1, 5)
CONV.add(
    "conv_transpose2d",
    "x: [n, h, w, groups*c], weight: [groups*c, o, kh, kw] -> "
    "y: [1, 1, n * ((h-1)*sh - 2*ph + kh) * ((w-1)*sw - 2*pw + kw), groups*o]",
    lambda x, weight, **options: _pixel_rows(_on_images(F.conv_transpose2d, x, weight, **options)),
    call=_call_transposed,
    groups=tf.Int(1, 64),
    **{"kh": _SIDE, "kw": _SIDE},
    stride=tf.List(sh=tf.Int(1, 3), sw=tf.Int(1, 3)),
    padding=tf.List(ph=tf.Int(0, "(kh - 1) / 2"), pw=tf.Int(0, "(kw - 1) / 2")),
    error=tf.Sum("c * kh * kw", of=("x", "weight")),
    work="n*h*w*groups*c*o*kh*kw",
    formats=_WEIGHT_IN_ROWS,
    configs=[_conv_configs],
)


def _call_with_relu(x: Tensor, weight: Tensor, **options: Any) -> Tensor:
    config = options.pop("conv_config", None) or ttnn.Conv2dConfig()
    config.activation = ttnn.UnaryWithParam(ttnn.UnaryOpType.RELU)
    options |= _sizes(x, weight) | {"out_channels": weight.shape[0], "conv_config": config}
    if len(x.shape) == 3:
        return ttnn.conv1d(input_length=x.shape[1], kernel_size=weight.shape[2], **options)
    kernel = list(weight.shape)[2:]
    return ttnn.conv2d(
        input_height=x.shape[1], input_width=x.shape[2], kernel_size=kernel, **options
    )


def _conv_with_relu(x: Tensor, weight: Tensor, groups: int) -> Tensor:
    conv = F.conv1d if x.dim() == 3 else F.conv2d
    return _pixel_rows(_on_images(conv, x, weight, groups=groups)).relu()


for name, (image, kernel, pixels, sides) in {
    "conv1d": ("w", "kw", "(w-kw+1)", {"kw": tf.Size(1, "min(w, 7)")}),
    "conv2d": (
        *("h, w", "kh, kw", "(h-kh+1)*(w-kw+1)"),
        {"kh": tf.Size(1, "min(h, 5)"), "kw": tf.Size(1, "min(w, 5)")},
    ),
}.items():
    taps = kernel.replace(", ", "*")
    CONV.add(
        f"{name} with_relu",
        f"x: [n, {image}, groups*c], weight: [groups*o, c, {kernel}] "
        f"-> y: [1, 1, n*{pixels}, groups*o]",
        _conv_with_relu,
        call=_call_with_relu,
        groups=tf.Int(1, 2048),
        error=tf.Sum(f"c*{taps}", of=("x", "weight")),
        work=f"n*{pixels}*groups*c*o*{taps}",
        formats=_WEIGHT_IN_ROWS,
        configs=[_conv_configs],
        **sides,
    )


def _call_adaptive(op: str) -> Function:
    def call(x: Tensor, **options: Any) -> Tensor:
        n, h, w, c = x.shape
        return getattr(ttnn, op)(ttnn.reshape(x, [1, 1, n * h * w, c]), n, h, w, c, **options)

    return call


def _adaptive(pool: Function) -> Function:
    return lambda x, output_size: _pixel_rows(_on_images(pool, x, output_size))


for name, error in {
    "adaptive_avg_pool2d": tf.Sum("h*w", of="x"),
    "adaptive_max_pool2d": EXACT,
}.items():
    POOL.add(
        name,
        "x: [n, h, w, c] -> y: [1, 1, n*oh*ow, c]",
        _adaptive(getattr(F, name)),
        call=_call_adaptive(name),
        output_size=tf.List(oh=tf.Int(1, "h"), ow=tf.Int(1, "w")),
        error=error,
        where="size.h % args.output_size[0] == 0 && size.w % args.output_size[1] == 0",
    )

POOL.add(
    "upsample bilinear",
    "x: [n, h, w, c] -> y: [n, h*sh, w*sw, c]",
    lambda x, **options: _on_images(F.interpolate, x, **options),
    scale_factor=tf.List(sh=tf.Int(1, 4), sw=tf.Int(1, 4)),
    mode="bilinear",
    data=SMALL,
    # A weight is the fraction of a coordinate, which may be in the thousands.
    error=tf.Sum(4, of="x") + tf.Smooth(absolute=2**-10),
    where="w % 32 == 0",
)
POOL.add(
    "upsample by_halves",
    "x: [n, h, w, c] -> y: [n, h*halves/2, w*halves/2, c]",
    lambda x, halves: _on_images(F.interpolate, x, scale_factor=halves / 2),
    call=lambda x, halves, **options: ttnn.upsample(x, halves / 2, **options),
    halves=tf.Choice(3, 5, 1),
    **{"h": tf.Size(2), "w": tf.Size(2)},
    error=EXACT,
)
POOL.add(
    "grid_sample",
    "x: [n, h, w, c], grid: [n, oh, ow, 2] -> y: [n, oh, ow, c]",
    lambda x, grid, **options: _on_images(F.grid_sample, x, grid, **options),
    mode=tf.Choice("bilinear"),
    align_corners=tf.Bool(False),
    data=SMALL,
    grid=tf.Tensor(data=(-1, 1)),
    error=tf.Sum(4, of="x") + tf.Smooth("grid", absolute=2**-10),
    formats={"x": ROWS, "grid": ROWS},
    where="w % 32 == 0",
)
POOL.add(
    "rotate",
    "x: [n, s, s, c] -> y: [n, s, s, c]",
    lambda x, angle: torch.rot90(x, round(angle / 90), (1, 2)),
    angle=tf.Choice(90.0, 180.0, 270.0, 0.0),
    error=EXACT,
    where="w % 16 == 0",
)
