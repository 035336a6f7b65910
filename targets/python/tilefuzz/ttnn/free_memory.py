"""Sets what a device's free memory holds, by writing tensors there and freeing them.

Exported tests do the same, with `fill_free_memory` of reports/export/snippets.py.
"""

from typing import Any

import torch
import ttnn

# DRAM is allocated from the bottom up, and all of it would take seconds to write.
_DRAM_BYTES_PER_BANK = 4 << 20
# Each write is a tensor with one page in each bank.
_PAGE_BYTES = 1 << 16


def fill(device: Any, value: float) -> None:
    """Fills L1, where circular buffers lie too, and the start of each bank of DRAM."""
    for buffer in (ttnn.BufferType.L1, ttnn.BufferType.DRAM):
        view = ttnn.get_memory_view(device, buffer)
        free_bytes = min(view.largest_contiguous_bytes_free_per_bank, _DRAM_BYTES_PER_BANK)
        whole_pages, rest = divmod(free_bytes, _PAGE_BYTES)
        memory = ttnn.MemoryConfig(ttnn.TensorMemoryLayout.INTERLEAVED, buffer)
        pages = [_pages(view.num_banks, _PAGE_BYTES, value)] * whole_pages
        if rest:
            pages.append(_pages(view.num_banks, rest, value))
        # All are alive at once, so that each gets other addresses.
        for tensor in [ttnn.to_device(page, device, memory_config=memory) for page in pages]:
            ttnn.deallocate(tensor)


def _pages(count: int, page_bytes: int, value: float) -> Any:
    values = torch.full((count, page_bytes // 2), value, dtype=torch.bfloat16)
    return ttnn.from_torch(values, layout=ttnn.ROW_MAJOR_LAYOUT)
