"""Describes the arguments of a TTNN call, and the data that a program uploads."""

import enum
from collections.abc import Iterator, Mapping
from typing import Any

import torch
import ttnn

from tilefuzz.errors import InternalError, Unsupported
from tilefuzz.recording.converter import number
from tilefuzz.target import Json
from tilefuzz.ttnn import tensors
from tilefuzz.ttnn.cardless import chips

_MOST_VALUES = 1024
# Of whole numbers, which may be indices, and of data with an inf or a NaN.
_MOST_VALUES_THAT_MATTER = 65536
_DTYPES_OF_TORCH = {
    torch.bfloat16: "bfloat16",
    torch.float32: "float32",
    torch.int64: "uint32",
    torch.int32: "int32",
    torch.int16: "uint16",
    torch.uint8: "uint8",
}


def describe_value(value: Any, origins: Mapping[int, Json]) -> object:
    """`origins` says where tensors came from, by their id."""
    if isinstance(value, list | tuple | ttnn.Shape):
        return [describe_value(item, origins) for item in value]
    if isinstance(value, enum.Enum):
        return f"{type(value).__name__}.{value.name}"
    if isinstance(value, float):
        return number(value)
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, torch.Tensor):
        return number(value.item()) if value.dim() == 0 else {"missing": "is a torch tensor"}
    try:
        if isinstance(value, ttnn.Tensor):
            return _describe_tensor(value) | origins.get(value.tensor_id, {})
        if isinstance(value, ttnn.MemoryConfig):
            return tensors.describe_requested_memory(value)
    except (RuntimeError, InternalError, Unsupported) as error:
        return {"missing": f"cannot be described: {str(error).splitlines()[0]}"}
    if hasattr(value, "item"):  # A NumPy number.
        return describe_value(value.tolist(), origins)
    if type(value).__name__.endswith("ComputeKernelConfig"):  # It prints only its address.
        fields = (f"{name}={getattr(value, name)}" for name in dir(value) if name[0] != "_")
        return f"ComputeKernelConfig({','.join(fields)})"
    return repr(value)


def _describe_tensor(tensor: Any) -> Json:
    if tensor.layout == ttnn.TILE_LAYOUT and list(tensor.tile.tile_shape) != [32, 32]:
        raise Unsupported(f"it has tiles of {list(tensor.tile.tile_shape)}")
    return tensors.describe(tensor)


def tensors_in(value: object) -> Iterator[Any]:
    if isinstance(value, ttnn.Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from tensors_in(item)


def chip_of(arguments: list[Any]) -> str | None:
    """The name of the chip of the first device among them, or of that which holds a tensor."""
    on_device = (x for x in tensors_in(arguments) if not tensors.is_on_host(x) and x.is_allocated())
    devices = [x for x in arguments if isinstance(x, ttnn.MeshDevice)] or [
        x.device() for x in on_device
    ]
    if not devices:
        return None
    size, architecture = devices[0].compute_with_storage_grid_size(), devices[0].arch().name.lower()
    for name, chip in chips.NAMED.items():
        if architecture.startswith(chip.architecture.name):
            return name if chip.grid == (size.x, size.y) else f"{name}_{size.x}x{size.y}"
    return None


def describe_data(tensor: Any, seed: int) -> Json:
    """The values themselves where they are few or may matter, and otherwise their range."""
    flat = tensor.detach().cpu().flatten()
    is_whole = not flat.is_floating_point()
    flat = flat.long() if is_whole else flat.float()
    if flat.numel() == 0:
        return {"kind": "constant", "value": 0}
    low, high = flat.min().item(), flat.max().item()
    if low == high:
        return {"kind": "constant", "value": number(low)}
    is_finite = all(number(bound) == bound for bound in (low, high))
    if flat.numel() <= (_MOST_VALUES if is_finite and not is_whole else _MOST_VALUES_THAT_MATTER):
        return {"kind": "values", "values": [number(value) for value in flat.tolist()]}
    if not is_finite:
        return {"kind": "special", "seed": seed}
    return {"kind": "uniform", "low": low, "high": high + is_whole, "whole": is_whole, "seed": seed}


def describe_upload(tensor: Any, dtype: Any = None, **options: Any) -> tuple[Json, object]:
    """From the arguments of `from_torch`: the tensor that it should make, and its memory."""
    name = _DTYPES_OF_TORCH.get(tensor.dtype) if dtype is None else dtype.name.lower()
    is_tiled = options.get("layout") == ttnn.TILE_LAYOUT or (name or "").endswith("_b")
    memory: object = {"buffer": "host"}
    if options.get("device") is not None:
        memory = describe_value(options.get("memory_config") or ttnn.DRAM_MEMORY_CONFIG, {})
    layout = "tile" if is_tiled else "row_major"
    return {"shape": list(tensor.shape), "dtype": name, "layout": layout, "memory": memory}, memory
