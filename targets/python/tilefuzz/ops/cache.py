"""Writing keys and values into an attention cache, in place."""

from typing import TYPE_CHECKING, Any

import tilefuzz.torch as tf
from tilefuzz.ops.describe import EXACT, INT32_ROWS, Family, Tensor

if TYPE_CHECKING:
    import ttnn

CACHE = Family(
    "cache",
    {
        "error": EXACT,
        "memory_config": False,
        "d": tf.Size(multiple_of=32),
        "t": tf.Size(multiple_of=32),
    },
)

_CACHE = "cache: [users, n, t, d]"


def _fill(cache: Tensor, x: Tensor, user: int, update_idx: int) -> Tensor:
    filled = cache.clone()
    filled[user, :, update_idx : update_idx + x.shape[2]] = x[0]
    return filled


for name in ("fill_cache", "kv_cache.fill_cache_for_user_"):
    CACHE.add(
        name,
        f"{_CACHE}, x: [1, n, s, d] -> {_CACHE}",
        _fill,
        s=tf.Size(32, "t", multiple_of=32),
        user=tf.Int(0, "users - 1"),
        update_idx=tf.Int(0, "t - s", multiple_of=32, default=0),
        positional=["cache", "x", "user"],
    )


def _update(cache: Tensor, x: Tensor, position: int) -> Tensor:
    updated = cache.clone()
    updated[:, :, position] = x[0, :, : len(cache)].transpose(0, 1)  # TTNN takes spare rows.
    return updated


for name in ("update_cache", "kv_cache.update_cache_for_token_"):
    CACHE.add(
        name,
        f"{_CACHE}, x: [1, n, users, d] -> {_CACHE}",
        _update,
        users=tf.Size(1, 32),
        position=tf.Int(0, "t - 1"),
        positional=["cache", "x", "position"],
    )


def _call_paged_update(cache: Tensor, x: Tensor, positions: Tensor) -> Tensor:
    """TTNN wants each user's token on a core of its own."""
    grid = x.device().compute_with_storage_grid_size()
    cores = ttnn.num_cores_to_corerangeset(x.shape[1], grid, row_wise=True)
    shards = ttnn.ShardSpec(cores, list(x.padded_shape)[-2:], ttnn.ShardOrientation.ROW_MAJOR)
    memory = ttnn.MemoryConfig(ttnn.TensorMemoryLayout.HEIGHT_SHARDED, ttnn.BufferType.L1, shards)
    return ttnn.experimental.paged_update_cache(
        cache, ttnn.to_memory_config(x, memory), update_idxs_tensor=positions
    )


@CACHE.op(
    "experimental.paged_update_cache",
    f"{_CACHE}, x: [1, users, n, d], positions: [users] -> {_CACHE}",
    call=_call_paged_update,
    users=tf.Size(1, 32),
    n=tf.Size(1, 32),
    positions=tf.Indices("t"),
    formats={"positions": INT32_ROWS},
    where="in2.buffer == dram",
)
def paged_update(cache: Tensor, x: Tensor, positions: Tensor) -> Tensor:
    updated = cache.clone()
    for user, position in enumerate(positions):
        updated[user, :, position] = x[0, user]
    return updated


def _call_paged_fill(cache: Tensor, x: Tensor, **options: Any) -> Tensor:
    """The table lists the blocks backwards. Drawn indices could name one twice."""
    blocks = ttnn.Tensor(
        list(reversed(range(cache.shape[0]))),
        [1, cache.shape[0]],
        ttnn.int32,
        ttnn.ROW_MAJOR_LAYOUT,
        x.device(),
    )
    return ttnn.experimental.paged_fill_cache(cache, x, blocks, batch_idx=0, **options)


@CACHE.op(
    "experimental.paged_fill_cache",
    "cache: [blocks, n, t, d], x: [1, n, pages*t, d] -> cache: [blocks, n, t, d]",
    call=_call_paged_fill,
    pages=tf.Size(1, "blocks"),
)
def paged_fill(cache: Tensor, x: Tensor) -> Tensor:
    filled = cache.flip(0)
    pages = x[0].unflatten(1, (-1, cache.shape[2])).transpose(0, 1)
    filled[: len(pages)] = pages
    return filled.flip(0)
