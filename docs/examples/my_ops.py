"""The descriptions of docs/your-op.md."""

import torch
import torch.nn.functional as F

import tilefuzz.torch as tf


@tf.op(
    "x: [*a, n@dim, *b] -> y: [*a, n, *b]",
    error=tf.Sum("n", of="x"),
    ttnn=tf.Binding(into="out", dtype=True),
)
def cumsum(x: torch.Tensor, dim: int) -> torch.Tensor:
    return x.cumsum(dim)


@tf.op(
    "x: [*a, n@dim, *b] -> values: [*a, k, *b], indices: [*a, k, *b]",
    k=tf.Int(1, "n"),
    largest=tf.Bool(True),
    error=[tf.Exact(), tf.IndexInto("x", gives="values")],
)
def topk(x: torch.Tensor, k: int, dim: int, largest: bool) -> tuple[torch.Tensor, ...]:
    return tuple(torch.topk(x, k, dim, largest))


@tf.op(
    "q: [b, n*g, s, d], k: [b, n, s, d], v: [b, n, s, d], "
    "attn_mask?: [b|1, 1, s, s] -> y: [b, n*g, s, d]",
    d=tf.Size(multiple_of=32),
    is_causal=tf.Bool(True),
    attn_mask=tf.OnlyIf("!is_causal"),
    data=(-2, 2),
    work="2*b*n*g*s*s*d",
    error=tf.Sum("s", of="v") + tf.Smooth("q", "k", "attn_mask"),
    ttnn=tf.Binding("transformer.scaled_dot_product_attention"),
)
def attention(*tensors: torch.Tensor, is_causal: bool) -> torch.Tensor:
    return F.scaled_dot_product_attention(*tensors, is_causal=is_causal, enable_gqa=True)


tf.config(
    "matmul",
    "program_config",
    "MatmulMultiCoreReuseMultiCastProgramConfig",
    when="rank == 2 && in1.rank == 2 && !empty && !in1.empty",
    compute_with_storage_grid_size=tf.Grid("gx", "gy"),
    in0_block_w=tf.Divisor("ceil_div(w, 32)"),
    per_core_M=tf.Int("ceil_div(h, 32*gy)", "ceil_div(h, 32)"),
    per_core_N=tf.Int("ceil_div(in1.w, 32*gx)", "ceil_div(in1.w, 32)"),
    out_subblock_h=tf.Divisor("per_core_M", most=4),
    out_subblock_w=tf.Divisor("per_core_N", most="4/out_subblock_h"),
    transpose_mcast=False,
)
