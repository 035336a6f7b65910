"""Scaled dot-product attention, for a prompt and for one new token, with plain and paged caches."""

from typing import TYPE_CHECKING, Any

import torch
import torch.nn.functional as F

import tilefuzz.torch as tf
from tilefuzz.ops.configs import compute_kernel
from tilefuzz.ops.describe import INT32_ROWS, SMALL, Family, Tensor

if TYPE_CHECKING:
    import ttnn


def _program_config(op: str) -> None:
    tf.config(
        op,
        "program_config",
        "SDPAProgramConfig",
        compute_with_storage_grid_size=tf.Grid(),
        q_chunk_size=tf.Choice(32, 64, 128, 256),
        k_chunk_size=tf.Choice(32, 64, 128, 256),
        exp_approx_mode=tf.Bool(False),
        requires="!has(size.users) || gx * gy >= size.users * size.n "
        "&& (has(size.pages) || size.t % k_chunk_size == 0)",
    )


ATTENTION = Family(
    "attention",
    {
        "data": SMALL,
        "d": tf.Size(multiple_of=32),
        "configs": [compute_kernel, _program_config],
    },
)


def _attend(q: Tensor, k: Tensor, v: Tensor, attn_mask: Tensor = None, **options: Any) -> Tensor:
    return F.scaled_dot_product_attention(q, k, v, attn_mask, enable_gqa=True, **options)


_MAY_BE_CAUSAL = {"is_causal": tf.Bool(True), "attn_mask": tf.OnlyIf("!is_causal")}
_FORMS: dict[str, tuple[str, dict[str, Any]]] = {
    "": ("s", _MAY_BE_CAUSAL),
    " scaled": ("s", _MAY_BE_CAUSAL | {"scale": tf.Real(0.015625, 1)}),
    " across": ("t", {"is_causal": False, "scale": tf.Real(0.015625, 1)}),
}
for form, (keys, options) in _FORMS.items():
    ATTENTION.add(
        f"transformer.scaled_dot_product_attention{form}",
        f"q: [b, n*g, s, d], k: [b, n, {keys}, d], v: [b, n, {keys}, d], "
        f"attn_mask?: [b|1, 1, s, {keys}] -> y: [b, n*g, s, d]",
        _attend,
        work=f"2*b*n*g*s*{keys}*d",
        error=tf.Sum(keys, of="v") + tf.Smooth("q", "k", "attn_mask"),
        where="!(in3.buffer != dram)",
        **options,
    )

ATTENTION.add(
    "transformer.flash_mla_prefill",
    "q: [b, g, s, d], k: [b, 1, s, d] -> y: [b, g, s, head_dim_v]",
    lambda q, k, head_dim_v: _attend(q, k, k[..., :head_dim_v], is_causal=True),
    head_dim_v=tf.Int(32, "d", multiple_of=32),
    work="2*b*g*s*s*d",
    error=tf.Smooth(absolute=2**-5),
)


def _call_joint(*tensors: Tensor, **options: Any) -> Tensor:
    grid = tensors[0].device().compute_with_storage_grid_size()
    config = ttnn.SDPAProgramConfig(
        compute_with_storage_grid_size=grid, q_chunk_size=32, k_chunk_size=32
    )
    options.setdefault("program_config", config)
    return ttnn.transformer.joint_scaled_dot_product_attention(
        *tensors, joint_strategy="rear", **options
    )


@ATTENTION.op(
    "transformer.joint_scaled_dot_product_attention",
    "q: [b, n, s, d], k: [b, n, s, d], v: [b, n, s, d], "
    "q2: [b, n, t, d], k2: [b, n, t, d], v2: [b, n, t, d] -> y: [b, n, s, d], y2: [b, n, t, d]",
    call=_call_joint,
    work="2*b*n*(s+t)*(s+t)*d",
    error=tf.Sum("s + t", of=("v", "v2")) + tf.Smooth("q", "k", "q2", "k2"),
    memory_config=False,
    where="!uses_l1",
)
def joint_attention(q: Tensor, k: Tensor, v: Tensor, q2: Tensor, k2: Tensor, v2: Tensor) -> Tensor:
    y = _attend(torch.cat([q, q2], 2), torch.cat([k, k2], 2), torch.cat([v, v2], 2))
    return y.split([q.shape[2], q2.shape[2]], 2)


def _decode(q: Tensor, k: Tensor, v: Tensor, cur_pos_tensor: Tensor) -> Tensor:
    """Each user's token sees the cache up to its own position."""
    is_seen = torch.arange(k.shape[2]) <= cur_pos_tensor[:, None]
    y = _attend(q[0, :, :, None], k, v, is_seen[:, None, None])
    return y[None, :, :, 0]


def unpaged(cache: Tensor, page_table: Tensor) -> Tensor:
    """From [blocks, heads, block size, d] to [users, heads, length, d]."""
    return cache[page_table].transpose(1, 2).flatten(2, 3)


_TOKENS = "q: [1, users, n*g, d]"
_OF_TOKENS: dict[str, Any] = {
    "users": tf.Size(1, 32),
    "n": tf.Size(1, "min(8, 32 / users)"),
    "g": tf.Size(1, "32 / n"),
    "where": "!uses_l1",
}
ATTENTION.add(
    "transformer.scaled_dot_product_attention_decode",
    f"{_TOKENS}, k: [users, n, t, d], v: [users, n, t, d], cur_pos_tensor: [users] "
    "-> y: [1, users, n*g, d]",
    _decode,
    t=tf.Size(multiple_of=32),
    cur_pos_tensor=tf.Indices("t"),
    positional=["q", "k", "v"],
    error=tf.Sum("t", of="v") + tf.Smooth("q", "k"),
    formats={"cur_pos_tensor": INT32_ROWS},
    **_OF_TOKENS,
)


@ATTENTION.op(
    "transformer.paged_scaled_dot_product_attention_decode",
    f"{_TOKENS}, k: [blocks, n, size, d], v: [blocks, n, size, d], page_table: [users, pages], "
    "cur_pos_tensor: [users] -> y: [1, users, n*g, d]",
    size=tf.Size(16, 128, multiple_of=16),
    pages=tf.Size(1, 16),
    page_table=tf.Indices("blocks"),
    cur_pos_tensor=tf.Indices("pages * size"),
    positional=["q", "k", "v", "page_table"],
    work="users*n*pages*size*d*8",
    error=tf.Sum("pages * size", of="v") + tf.Smooth("q", "k"),
    formats={"cur_pos_tensor": INT32_ROWS, "page_table": INT32_ROWS},
    **_OF_TOKENS,
)
def paged_decode(
    q: Tensor, k: Tensor, v: Tensor, page_table: Tensor, cur_pos_tensor: Tensor
) -> Tensor:
    return _decode(q, unpaged(k, page_table), unpaged(v, page_table), cur_pos_tensor)


@ATTENTION.op(
    "transformer.chunked_scaled_dot_product_attention",
    "q: [1, n*g, s, d], k: [blocks, n, 32, d], v: [blocks, n, 32, d], page_table: [1, pages] "
    "-> y: [1, n*g, s, d]",
    s=tf.Size(32, 256, multiple_of=32),
    pages=tf.Size("s / 32", 16),
    page_table=tf.Indices("blocks"),
    chunk_start_idx=tf.Int(0, "32*pages - s", multiple_of=32),
    work="64*n*g*s*pages*d",
    error=tf.Sum("32 * pages", of="v") + tf.Smooth("q", "k"),
    formats={"page_table": INT32_ROWS},
    where="in3.w % 8 == 0",
    configs=[compute_kernel],
)
def chunked(q: Tensor, k: Tensor, v: Tensor, page_table: Tensor, chunk_start_idx: int) -> Tensor:
    k, v = unpaged(k, page_table), unpaged(v, page_table)
    is_seen = torch.ones(q.shape[2], k.shape[2], dtype=torch.bool).tril(chunk_start_idx)
    return _attend(q, k, v, is_seen)


# In latent attention the values are the first columns of the keys, of which there is one head.
_LATENT: dict[str, Any] = {
    "head_dim_v": tf.Int(32, "d", multiple_of=32),
    "error": tf.Smooth(absolute=2**-5),
    "formats": {"cur_pos_tensor": INT32_ROWS, "page_table": INT32_ROWS},
    "configs": [compute_kernel],
}
_LATENT_TOKENS = _LATENT | {"users": tf.Size(1, 32), "g": tf.Size(1, 32), "where": "!uses_l1"}


@ATTENTION.op(
    "transformer.flash_multi_latent_attention_decode",
    "q: [1, users, g, d], k: [users, 1, t, d], cur_pos_tensor: [users] "
    "-> y: [1, users, g, head_dim_v]",
    t=tf.Size(multiple_of=32),
    cur_pos_tensor=tf.Indices("t"),
    positional=["q", "k"],
    **_LATENT_TOKENS,
)
def latent_decode(q: Tensor, k: Tensor, cur_pos_tensor: Tensor, head_dim_v: int) -> Tensor:
    return _decode(q, k, k[..., :head_dim_v], cur_pos_tensor)


@ATTENTION.op(
    "transformer.paged_flash_multi_latent_attention_decode",
    "q: [1, users, g, d], k: [blocks, 1, 32, d], page_table: [users, pages], "
    "cur_pos_tensor: [users] -> y: [1, users, g, head_dim_v]",
    pages=tf.Size(1, 16),
    page_table=tf.Indices("blocks"),
    cur_pos_tensor=tf.Indices("32 * pages"),
    positional=["q", "k"],
    keywords={"page_table": "page_table_tensor"},
    work="256*users*pages*d",
    **_LATENT_TOKENS,
)
def paged_latent_decode(
    q: Tensor, k: Tensor, page_table: Tensor, cur_pos_tensor: Tensor, head_dim_v: int
) -> Tensor:
    return latent_decode(q, unpaged(k, page_table), cur_pos_tensor, head_dim_v)


@ATTENTION.op(
    "transformer.chunked_flash_mla_prefill",
    "q: [1, g, s, d], k: [blocks, 1, 32, d], page_table: [1, pages] -> y: [1, g, s, head_dim_v]",
    s=tf.Size(32, 256, multiple_of=32),
    pages=tf.Size("s / 32", 16),
    page_table=tf.Indices("blocks"),
    chunk_start_idx=tf.Int(0, "32*pages - s", multiple_of=32),
    positional=["q", "k", "head_dim_v", "page_table", "chunk_start_idx"],
    work="64*g*s*pages*d",
    where="in2.w % 8 == 0",
    **_LATENT,
)
def chunked_latent(
    q: Tensor, k: Tensor, page_table: Tensor, head_dim_v: int, chunk_start_idx: int
) -> Tensor:
    return chunked(q, k, k[..., :head_dim_v], page_table, chunk_start_idx)
