"""Batch, group and residual norms, the fused softmaxes, and the configs of norms and softmax."""

from typing import TYPE_CHECKING, Any

import torch
import torch.nn.functional as F

import tilefuzz.torch as tf
from tilefuzz.ops.configs import compute_kernel
from tilefuzz.ops.describe import SMALL, TILES, Family, Function, Tensor

if TYPE_CHECKING:
    import ttnn

NORMALIZATION = Family("normalization", {"data": SMALL, "configs": [compute_kernel]})

EPSILON = tf.Real(1e-12, 0.125, default=1e-5)
_PER_CHANNEL = "[1, c, 1, 1]"
_AFFINE = f"weight?: {_PER_CHANNEL}, bias?: {_PER_CHANNEL} -> y: [n, c, h, w]"


def affine(y: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    y = y if weight is None else y * weight
    return y if bias is None else y + bias


@NORMALIZATION.op(
    "batch_norm",
    f"x: [n, c, h, w], running_mean: {_PER_CHANNEL}, running_var: {_PER_CHANNEL}, {_AFFINE}",
    running_var=tf.Tensor(data=(0.125, 4)),
    eps=EPSILON,
    positional=["x"],
    into="output",
)
def batch_norm(
    x: Tensor, running_mean: Tensor, running_var: Tensor, weight: Tensor, bias: Tensor, eps: float
) -> Tensor:
    statistics = running_mean.flatten(), running_var.flatten()
    return affine(F.batch_norm(x, *statistics, eps=eps), weight, bias)


@NORMALIZATION.op(
    "batch_norm training",
    f"x: [n, c, h, w], {_AFFINE}",
    training=True,
    eps=EPSILON,
    w=tf.Size(4),
    into="output",
)
def batch_norm_training(
    x: Tensor, weight: Tensor, bias: Tensor, training: bool, eps: float
) -> Tensor:
    return affine(F.batch_norm(x, None, None, training=training, eps=eps), weight, bias)


@NORMALIZATION.op(
    "group_norm",
    "x: [n, 1, pixels, num_groups*c] -> y: [n, 1, pixels, num_groups*c]",
    num_groups=tf.Choice(1, 2, 4, 8, 16, 32),
    pixels=tf.Size(4),
    epsilon=EPSILON,
    use_welford=tf.Bool(False),
    inplace=False,
    where="buffer == dram && layout == tile && w % 32 == 0 && !has(out.buffer)",
    reshards=True,
)
def group_norm(x: Tensor, num_groups: int, epsilon: float, **_: Any) -> Tensor:
    return F.group_norm(x.transpose(1, 3), num_groups, eps=epsilon).transpose(1, 3)


def _norm_configs(op: str) -> None:
    tf.config(
        op,
        "program_config",
        "LayerNormDefaultProgramConfig",
        percent=20,
        when="strategy == interleaved",
        legacy_reduction=tf.Bool(False),
        legacy_rsqrt=tf.Bool(False),
        precision=[{"when": "args.program_config.legacy_rsqrt", "approximation": [2**-4, 0]}],
    )
    tf.config(
        op,
        "program_config",
        "LayerNormShardedMultiCoreProgramConfig",
        percent=20,
        when=_IN_SHARDS.format("width, block"),
        compute_with_storage_grid_size=_GRID_OF_SHARDS,
        **_BLOCK_OF_SHARD,
        inplace=False,
    )


_IN_SHARDS = (
    "buffer == l1 && strategy in [{}] && layout == tile && cores == grid_w * grid_h "
    "&& spare_cores == 0 && !has(out.buffer)"
)
_GRID_OF_SHARDS = tf.Grid(size=("grid_w", "grid_h"))
_BLOCK_OF_SHARD: dict[str, Any] = {
    "block_h": tf.Int("shard_h / 32", "shard_h / 32"),
    "block_w": tf.Int("shard_w / 32", "shard_w / 32"),
    "subblock_w": tf.Divisor("block_w", most=4),
}


def _rms_norm(x: Tensor, shape: list[int], eps: float) -> Tensor:
    return x * torch.rsqrt(x.square().mean(-1, keepdim=True) + eps)


def _with_residual(norm: Function) -> Function:
    def reference(
        x: Tensor, residual: Tensor, weight: Tensor, bias: Tensor, epsilon: float
    ) -> Tensor:
        return affine(norm(x + residual, x.shape[-1:], eps=epsilon), weight, bias)

    return reference


def _in_two_steps(op: str) -> Function:
    """On one device there is nothing to gather between them."""

    def call(x: Tensor, epsilon: float, **options: Any) -> Tensor:
        statistics = getattr(ttnn, f"{op}_pre_all_gather")(x)
        return getattr(ttnn, f"{op}_post_all_gather")(x, statistics, epsilon=epsilon, **options)

    return call


def _plain(norm: Function) -> Function:
    return lambda x, epsilon: norm(x, x.shape[-1:], eps=epsilon)


for name, function in {"layer_norm": F.layer_norm, "rms_norm": _rms_norm}.items():
    _norm_configs(name)
    NORMALIZATION.add(
        f"{name} with_residual",
        "x: [*a, w], residual: [*a, w], weight?: [w], bias?: [w] -> y: [*a, w]",
        _with_residual(function),
        w=tf.Size(4),
        epsilon=EPSILON,
        positional=["x"],
        keywords={"residual": "residual_input_tensor"},
        configs=[compute_kernel, _norm_configs],
    )
    NORMALIZATION.add(
        f"{name}_post_all_gather",
        "x: [1, 1, h, w] -> y: [1, 1, h, w]",
        _plain(function),
        call=_in_two_steps(name),
        where="dtype != float32",
        w=tf.Size(multiple_of=32),
        epsilon=EPSILON,
    )


def _softmax_config(op: str) -> None:
    tf.config(
        op,
        "program_config",
        "SoftmaxShardedMultiCoreProgramConfig",
        when=_IN_SHARDS.format("height") + " && tile_aligned",
        compute_with_storage_grid_size=_GRID_OF_SHARDS,
        **_BLOCK_OF_SHARD,
    )


def _masked_softmax(x: Tensor, mask: Tensor, scale: float) -> Tensor:
    return torch.softmax(x * scale + mask, -1)


def _attention_softmax(x: Tensor, attention_mask: Tensor, head_size: int) -> Tensor:
    return _masked_softmax(x, attention_mask, head_size**-0.5)


NORMALIZATION.add(
    "softmax_in_place",
    "x: [*a, w] -> x: [*a, w]",
    lambda x: x.softmax(-1),
    memory_config=False,
    where="rank >= 2 && rank <= 4",
    configs=[compute_kernel, _softmax_config],
)
_SCORES = "x: [b, n, h, w], {}: [b, 1, 1, w] -> {}: [b, n, h, w]"
_SCALED = {"scale": tf.Real(0.03125, 2), "positional": ["x", "scale", "mask"]}
NORMALIZATION.add("scale_mask_softmax", _SCORES.format("mask", "y"), _masked_softmax, **_SCALED)
NORMALIZATION.add(
    "scale_mask_softmax_in_place",
    _SCORES.format("mask", "x"),
    _masked_softmax,
    memory_config=False,
    **_SCALED,
)
for name, output in {"attention_softmax": "y", "attention_softmax_": "x"}.items():
    NORMALIZATION.add(
        f"transformer.{name}",
        _SCORES.format("attention_mask", output),
        _attention_softmax,
        head_size=tf.Choice(64, 32, 128),
        positional=["x"],
        memory_config=output == "y",
        formats={"x": TILES},
        configs=[],
    )
