"""Translates tensors and their placements between a case's JSON and TTNN."""

import json
import math
from typing import Any

import numpy as np
import numpy.typing as npt
import torch
import ttnn

from tilefuzz.errors import InternalError, Unsupported
from tilefuzz.target import Json
from tilefuzz.ttnn import dirty_memory
from tilefuzz.ttnn.refusals import Refusal, limit_host_work

# TTNN hands torch's signed types over bit for bit.
_INTEGER_CARRIERS = {"uint32": np.int32, "int32": np.int32, "uint16": np.int16, "uint8": np.uint8}
_BLOCK_FLOATS = ("bfloat8_b", "bfloat4_b")
_BLOCK = 16
_TILE = 32
_FACE = 16
_MOST_ROWS_RETILED = 1 << 24

DTYPES = {
    name: getattr(ttnn, name)
    for name in ("bfloat16", "float32", *_BLOCK_FLOATS, *_INTEGER_CARRIERS)
}
LAYOUTS = {"tile": ttnn.TILE_LAYOUT, "row_major": ttnn.ROW_MAJOR_LAYOUT}
STRATEGIES = {
    "interleaved": ttnn.TensorMemoryLayout.INTERLEAVED,
    "height": ttnn.TensorMemoryLayout.HEIGHT_SHARDED,
    "width": ttnn.TensorMemoryLayout.WIDTH_SHARDED,
    "block": ttnn.TensorMemoryLayout.BLOCK_SHARDED,
}
_BUFFERS = {"dram": ttnn.BufferType.DRAM, "l1": ttnn.BufferType.L1}
_ORIENTATIONS = {
    "row_major": ttnn.ShardOrientation.ROW_MAJOR,
    "col_major": ttnn.ShardOrientation.COL_MAJOR,
}


def is_on_host(tensor: Any) -> bool:
    return not ttnn.is_tensor_storage_on_device(tensor)


def is_integer(tensor: Any) -> bool:
    return _name(DTYPES, tensor.dtype) in _INTEGER_CARRIERS


def limit_retiling(tensor: Any, shape: list[int]) -> None:
    """A reshape that cuts other tiles is planned on the host, for each row of each face."""
    if tensor.layout == ttnn.TILE_LAYOUT and list(tensor.shape)[-2:] != shape[-2:]:
        widths = [*list(tensor.shape)[-1:], *(shape[-1:] or [1])]
        rows = math.prod(tensor.shape) // max(1, min(_FACE, *widths))
        limit_host_work("rows of faces to retile", rows, _MOST_ROWS_RETILED)


def memory_config(memory: Json) -> Any:
    """Returns None for the host, which has no memory config."""
    strategy = memory.get("strategy", "interleaved")
    if memory["buffer"] == "host":
        if strategy != "interleaved":
            raise Refusal("a host tensor cannot be sharded")
        return None
    buffer = _BUFFERS[memory["buffer"]]
    if strategy == "interleaved" or "grid" not in memory:
        return ttnn.MemoryConfig(STRATEGIES[strategy], buffer)
    grid = ttnn.CoreRangeSet(
        [
            ttnn.CoreRange(ttnn.CoreCoord(x0, y0), ttnn.CoreCoord(x1, y1))
            for x0, y0, x1, y1 in memory["grid"]
        ]
    )
    shard, orientation = memory["shard_shape"], _ORIENTATIONS[memory["orientation"]]
    if strategy == "nd":
        return ttnn.MemoryConfig(buffer, ttnn.NdShardSpec(ttnn.Shape(shard), grid, orientation))
    if len(shard) != 2:
        raise Refusal(f"a ShardSpec takes a height and a width, not {shard}")
    return ttnn.MemoryConfig(STRATEGIES[strategy], buffer, ttnn.ShardSpec(grid, shard, orientation))


def upload(values: npt.NDArray[Any], spec: Json, device: Any) -> Any:
    config = memory_config(spec["memory"])
    dtype, layout = DTYPES[spec["dtype"]], LAYOUTS[spec["layout"]]
    padding = float(spec["padding"]) if spec["layout"] == "tile" else 0.0
    width = values.shape[-1] if values.ndim else 1
    if padding != 0 and spec["dtype"] in _BLOCK_FLOATS and width % _BLOCK != 0 and values.size:
        tensor = dirty_memory.pad_block_float(torch.tensor(values), dtype, padding)
        return tensor if config is None else ttnn.to_device(tensor, device, memory_config=config)
    return ttnn.from_torch(
        torch.from_numpy(
            values.astype(_INTEGER_CARRIERS.get(spec["dtype"], np.float32), order="C")
        ),
        dtype,
        layout=layout,
        pad_value=None if padding == 0 else padding,
        device=None if config is None else device,
        memory_config=config,
    )


def padded_size(spec: Json) -> int:
    shape: list[int] = [1, 1, *spec["shape"]]
    *batch, height, width = shape
    side = _TILE if spec["layout"] == "tile" else 1
    return math.prod(batch) * (height + -height % side) * (width + -width % side)


def can_allocate(spec: Json, device: Any) -> bool:
    """Whether `allocate` checks all that `upload` would: only a write finds a missing core."""
    memory = spec["memory"]
    if memory["buffer"] == "host" or (spec["dtype"] in _BLOCK_FLOATS and spec["layout"] != "tile"):
        return False
    is_l1 = memory["buffer"] == "l1"
    size = device.compute_with_storage_grid_size() if is_l1 else device.dram_grid_size()
    return all(x1 < size.x and y1 < size.y for _, _, x1, y1 in memory.get("grid", ()))


def allocate(spec: Json, device: Any) -> Any:
    """Makes a device tensor without the cost of filling it."""
    return ttnn.allocate_tensor_on_device(
        ttnn.Shape(spec["shape"]),
        DTYPES[spec["dtype"]],
        LAYOUTS[spec["layout"]],
        device,
        memory_config(spec["memory"]),
    )


def download(tensor: Any) -> npt.NDArray[Any]:
    values = ttnn.to_torch(tensor)
    if not is_integer(tensor):
        return np.array(values.to(torch.float32).numpy())
    return np.array(values.numpy()).astype(_name(DTYPES, tensor.dtype)).astype(np.int64)


def describe(tensor: Any) -> Json:
    host = {"buffer": "host", "strategy": "interleaved"}
    return {
        "shape": list(tensor.shape),
        "padded_shape": list(tensor.padded_shape),
        "dtype": _name(DTYPES, tensor.dtype),
        "layout": _name(LAYOUTS, tensor.layout),
        "memory": host if is_on_host(tensor) else _describe_memory(tensor.memory_config()),
    }


def describe_requested_memory(config: Any) -> Json:
    """Such a config may leave the shards to the op."""
    if config.is_sharded() and config.shard_spec is None and config.nd_shard_spec is None:
        return {
            "buffer": _name(_BUFFERS, config.buffer_type),
            "strategy": _name(STRATEGIES, config.memory_layout),
        }
    return _describe_memory(config)


def _describe_memory(config: Any) -> Json:
    buffer = "dram" if config.buffer_type == ttnn.BufferType.DRAM else "l1"
    if not config.is_sharded():
        return {"buffer": buffer, "strategy": "interleaved"}
    # TTNN fills in both kinds of spec where they are equivalent, and remembers which was given.
    if config.nd_shard_spec is not None and (
        config.memory_layout not in STRATEGIES.values()
        or config.shard_spec is None
        or json.loads(config.to_json())["created_with_nd_shard_spec"]
    ):
        strategy, spec, shard = "nd", config.nd_shard_spec, config.nd_shard_spec.shard_shape
    elif config.shard_spec is not None:
        spec = config.shard_spec
        strategy, shard = _name(STRATEGIES, config.memory_layout), spec.shape
    else:
        raise InternalError("the tensor is sharded but has no shard spec")
    return {
        "buffer": buffer,
        "strategy": strategy,
        "grid": [[r.start.x, r.start.y, r.end.x, r.end.y] for r in spec.grid.ranges()],
        "shard_shape": list(shard),
        "orientation": _name(_ORIENTATIONS, spec.orientation),
    }


def _name(table: dict[str, Any], value: Any) -> str:
    for name, entry in table.items():
        if entry == value:
            return name
    raise Unsupported(f"TTNN gave {value}, which is not one of {', '.join(table)}")
