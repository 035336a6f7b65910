"""Splitting a projection into attention heads, joining them again, and rotary embeddings."""

from typing import TYPE_CHECKING, Any

import torch

import tilefuzz.torch as tf
from tilefuzz.ops.configs import compute_kernel
from tilefuzz.ops.describe import EXACT, SMALL, Family, Tensor

if TYPE_CHECKING:
    import ttnn

HEADS = Family("heads", {"error": EXACT, "d": tf.Size(multiple_of=32), "reshards": True})
ROTARY = Family("rotary", {"data": SMALL, "configs": [compute_kernel]})


def _split_heads(x: Tensor, num_heads: int, num_kv_heads: int, transpose_key: bool) -> Tensor:
    heads = x.flatten(0, -3).unflatten(-1, (num_heads + 2 * num_kv_heads, -1)).transpose(1, 2)
    q, k, v = heads.split([num_heads, num_kv_heads, num_kv_heads], 1)
    return q, k.mT if transpose_key else k, v


for name, (leading, keyword) in {
    "transformer.split_query_key_value_and_split_heads": ("b", "transpose_key"),
    "experimental.nlp_create_qkv_heads": ("b, 1", "transpose_k_heads"),
}.items():
    for form, key in {"": "d, s", " untransposed": "s, d"}.items():
        HEADS.add(
            name + form,
            f"x: [{leading}, s, (num_heads + 2*num_kv_heads)*d] -> q: [b, num_heads, s, d], "
            f"k: [b, num_kv_heads, {key}], v: [b, num_kv_heads, s, d]",
            _split_heads,
            num_heads=tf.Int(1, 128),
            num_kv_heads=tf.Divisor("num_heads"),
            transpose_key=not form,
            keywords={"transpose_key": keyword},
            where="h % 32 == 0",
        )

HEADS.add(
    "transformer.concatenate_heads",
    "x: [b, n, s, d] -> y: [b, s, n*d]",
    lambda x: x.transpose(1, 2).flatten(2),
)
HEADS.add(
    "experimental.nlp_concat_heads",
    "x: [b, n, s, d] -> y: [b, 1, s, n*d]",
    lambda x: x.transpose(1, 2).flatten(2)[:, None],
)


def _rotate_half(x: Tensor) -> Tensor:
    first, second = x.chunk(2, -1)
    return torch.cat([-second, first], -1)


def _rotary(x: Tensor, cos: Tensor, sin: Tensor, **_: Any) -> Tensor:
    return x * cos + _rotate_half(x) * sin


_WITH_ANGLES = "x: [1, n, s, d], cos: [1, 1, s, d], sin: [1, 1, s, d] -> y: [1, n, s, d]"
_TWO_HALVES = tf.Size(multiple_of=64)
ROTARY.add(
    "experimental.rotate_half",
    "x: [b, n, s, d] -> y: [b, n, s, d]",
    _rotate_half,
    d=_TWO_HALVES,
    error=EXACT,
    data=None,
    configs=[],
)
ROTARY.add("experimental.rotary_embedding", _WITH_ANGLES, _rotary, d=_TWO_HALVES)
ROTARY.add(
    "experimental.rotary_embedding_hf", _WITH_ANGLES, _rotary, d=_TWO_HALVES, is_decode_mode=False
)


def _call_llama(x: Tensor, cos: Tensor, sin: Tensor, **options: Any) -> Tensor:
    """TTNN rotates neighbouring elements by multiplying each tile with this one."""
    rotation = torch.block_diag(*[torch.tensor([[0.0, 1.0], [-1.0, 0.0]])] * 16)[None, None]
    tile = ttnn.from_torch(rotation, ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=x.device())
    return ttnn.experimental.rotary_embedding_llama(
        x, cos, sin, tile, is_decode_mode=False, **options
    )


@ROTARY.op(
    "experimental.rotary_embedding_llama",
    _WITH_ANGLES,
    call=_call_llama,
    d=tf.Size(32, 128, multiple_of=32),
)
def rotary_llama(x: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    return x * cos + torch.stack([-x[..., 1::2], x[..., 0::2]], -1).flatten(-2) * sin
