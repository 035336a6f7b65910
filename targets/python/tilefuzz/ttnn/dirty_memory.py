"""Fills what an op must not read: free memory and padding. Exported tests copy these functions."""

import torch
import ttnn


def fill_free_memory(device: ttnn.MeshDevice, value: float) -> None:
    """As if tensors of this value had just been freed: all of L1, and the start of DRAM."""
    for buffer in (ttnn.BufferType.L1, ttnn.BufferType.DRAM):
        view = ttnn.get_memory_view(device, buffer)
        elements = min(view.largest_contiguous_bytes_free_per_bank, 4 << 20) // 2
        memory = ttnn.MemoryConfig(ttnn.TensorMemoryLayout.INTERLEAVED, buffer)
        # One small tensor is uploaded many times, since making a large one costs far more.
        widths = [min(1 << 14, elements - done) for done in range(0, elements, 1 << 14)]
        pages = {
            width: ttnn.from_torch(torch.full((view.num_banks, width), value, dtype=torch.bfloat16))
            for width in set(widths)
        }
        # All are alive at once, so that each gets other addresses.
        for tensor in [ttnn.to_device(pages[n], device, memory_config=memory) for n in widths]:
            ttnn.deallocate(tensor)


def pad_block_float(values: torch.Tensor, dtype: ttnn.DataType, padding: float) -> ttnn.Tensor:
    """Pads by hand: pad_value would also enter the exponent that a row's last block shares."""
    *batch, height, width = torch.atleast_2d(values).shape
    padded = torch.full([*batch, height + -height % 32, width + -width % 32], padding)
    padded[..., :height, : width + -width % 16] = 0
    padded[..., :height, :width] = values
    tensor = ttnn.from_torch(padded, dtype, layout=ttnn.TILE_LAYOUT)
    return ttnn.reshape(tensor, ttnn.Shape(list(values.shape)), ttnn.Shape(list(padded.shape)))
