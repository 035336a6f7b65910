"""Tilizing, untilizing, resharding and copying, each called directly."""

from typing import TYPE_CHECKING, Any

import torch

import tilefuzz.torch as tf
from tilefuzz.ops.configs import sub_core_grids
from tilefuzz.ops.describe import EXACT, ROWS, SAME, TILES, Family, Tensor

if TYPE_CHECKING:
    import ttnn

LAYOUT = Family("layout", {"error": EXACT, "dtypes": "any"})

_MULTICORE = {"use_multicore": tf.Bool(True), "configs": [sub_core_grids]}
_TO_TILES = {"y": tf.Tensor(layout="tile"), "formats": {"x": ROWS}, **_MULTICORE}
_TO_ROWS = {"y": tf.Tensor(layout="row_major"), "formats": {"x": TILES}, **_MULTICORE}
_MATRICES = "x: [*a, h, w] -> y: [*a, h, w]"


def _copy(x: Tensor, **_: Any) -> Tensor:
    return x.clone()


LAYOUT.add("tilize", _MATRICES, _copy, where="tile_aligned", **_TO_TILES)
LAYOUT.add("tilize_with_zero_padding", _MATRICES, _copy, **_TO_TILES)
LAYOUT.add("untilize", _MATRICES, _copy, **_TO_ROWS)


def _tilize_with_val_padding(x: Tensor, more_tiles: list[int], **options: Any) -> Tensor:
    *batch, height, width = x.shape
    sides = [
        (side + 31) // 32 * 32 + 32 * more
        for side, more in zip((height, width), more_tiles, strict=True)
    ]
    return ttnn.tilize_with_val_padding(x, [*batch, *sides], 1.0, **options)


LAYOUT.add(
    "tilize_with_val_padding",
    _MATRICES,
    _copy,
    call=_tilize_with_val_padding,
    more_tiles=tf.List(down=tf.Int(0, 2), across=tf.Int(0, 2)),
    **_TO_TILES | {"dtypes": "floats"},
)


def _untilize_with_unpadding(x: Tensor, kept: list[int], **options: Any) -> Tensor:
    ends = [size - 1 for size in [*list(x.shape)[:-2], *kept]]
    return ttnn.untilize_with_unpadding(x, ends, **options)


LAYOUT.add(
    "untilize_with_unpadding",
    "x: [*a, h, w] -> y: [*a, rows, columns]",
    lambda x, kept, use_multicore: x[..., : kept[0], : kept[1]],
    call=_untilize_with_unpadding,
    kept=tf.List(rows=tf.Int(1, "h"), columns=tf.Int(1, "w")),
    where="rank <= 4",
    **_TO_ROWS,
)

_IN_L1 = "{0}buffer == l1 && {0}strategy in [height, width, block] && {0}spare_cores == 0"
_RESHARDING = {"memory_config": "required", "like": "anywhere", "reshards": True}
LAYOUT.add(
    "interleaved_to_sharded",
    SAME,
    _copy,
    call=lambda x, memory_config: ttnn.interleaved_to_sharded(x, memory_config),
    where=f"rank >= 2 && strategy == interleaved && {_IN_L1.format('out.')}",
    **_RESHARDING,
)
LAYOUT.add(
    "sharded_to_interleaved",
    SAME,
    _copy,
    where=f"rank >= 2 && {_IN_L1.format('')} && out.buffer != host && out.strategy == interleaved",
    **_RESHARDING,
)
LAYOUT.add(
    "reshard",
    SAME,
    _copy,
    call=lambda x, memory_config: ttnn.reshard(x, memory_config),
    where=f"rank >= 2 && {_IN_L1.format('')} && {_IN_L1.format('out.')}",
    **_RESHARDING,
)

LAYOUT.add("clone", SAME, _copy, dtype=True)
LAYOUT.add("assign", SAME, _copy, memory_config="required", into="output_tensor")
LAYOUT.add(
    "copy",
    "x: [*s], y: [*s] -> y: [*s]",
    lambda x, y: x.clone(),
    memory_config=False,
)
# Each frees its input, so it gets a copy.
LAYOUT.add("move", SAME, _copy, call=lambda x, **options: ttnn.move(ttnn.clone(x), **options))
LAYOUT.add(
    "reallocate",
    SAME,
    _copy,
    call=lambda x, **options: ttnn.reallocate(ttnn.clone(x), **options),
)
LAYOUT.add(
    "fill_implicit_tile_padding",
    SAME,
    _copy,
    fill_value=tf.Real(-100, 100),
    dtypes="floats",
    memory_config=False,
    where="rank >= 2",
)


@LAYOUT.op(
    "bitcast",
    SAME,
    call=lambda x, **options: ttnn.bitcast(x, ttnn.uint32, **options),
    dtypes="integers",
    data=(0, 30000),
    y=tf.Tensor(dtype="uint32"),
    where="dtype == int32",
)
def bitcast(x: Tensor) -> Tensor:
    return x.clone()


QUANTIZATION = Family(
    "quantization", {"scale": tf.Choice(0.5, 0.125, 2.0), "zero_point": tf.Int(-8, 8)}
)
QUANTIZATION.add(
    "quantize",
    SAME,
    lambda x, scale, zero_point: torch.round(x / scale + zero_point),
    data=(-10, 10),
    y=tf.Tensor(dtype="int32"),
    positional=["x", "scale", "zero_point"],
)
QUANTIZATION.add(
    "dequantize",
    SAME,
    lambda x, scale, zero_point: (x - zero_point).double() * scale,
    dtypes="integers",
    data=(0, 100),
    y=tf.Tensor(dtype="bfloat16"),
    positional=["x", "scale", "zero_point"],
    where="dtype == int32",
)
QUANTIZATION.add(
    "requantize",
    SAME,
    lambda x, scale, zero_point: (x - zero_point) * round(scale * 8) + 1,
    call=lambda x, scale, zero_point, **options: ttnn.requantize(
        x, scale, zero_point, 0.125, 1, **options
    ),
    dtypes="integers",
    data=(0, 7),
    scale=tf.Choice(0.5, 0.125),
    error=EXACT,
    y=tf.Tensor(dtype="int32"),
    where="dtype == int32",
)
