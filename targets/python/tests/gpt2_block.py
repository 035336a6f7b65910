"""Captures a GPT-2 block and its sampling head, written in ttnn with configs, to the file named."""

import sys

import tilefuzz.ttnn

device = tilefuzz.ttnn.load("ttnn-dry", {})().device

import torch  # noqa: E402
import ttnn  # noqa: E402

WIDTH, HEADS, TOKENS = 768, 12, 128


def tensor(*shape):
    zeros = torch.zeros(shape)
    return ttnn.from_torch(zeros, ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=device)


def blocks(columns, **more):
    return ttnn.MatmulMultiCoreReuseMultiCastProgramConfig(
        compute_with_storage_grid_size=(8, 4),
        in0_block_w=4,
        out_subblock_h=1,
        out_subblock_w=3,
        per_core_M=1,
        per_core_N=columns // 32 // 8,
        transpose_mcast=False,
        **more,
    )


hifi2 = ttnn.WormholeComputeKernelConfig(
    math_fidelity=ttnn.MathFidelity.HiFi2, fp32_dest_acc_en=True, packer_l1_acc=True
)
exact = {"compute_kernel_config": hifi2}
chunks = ttnn.SDPAProgramConfig(
    compute_with_storage_grid_size=(8, 8), q_chunk_size=64, k_chunk_size=64, exp_approx_mode=False
)
gelu = ttnn.UnaryWithParam(ttnn.UnaryOpType.GELU, 0.0)
x, norm = tensor(1, TOKENS, WIDTH), {"weight": tensor(WIDTH), "bias": tensor(WIDTH)}
qkv, out, up, down = (
    {"input_tensor_b": tensor(rows, columns), "bias": tensor(1, columns)}
    for rows, columns in (
        (WIDTH, 3 * WIDTH),
        (WIDTH, WIDTH),
        (WIDTH, 4 * WIDTH),
        (4 * WIDTH, WIDTH),
    )
)
vocabulary = tensor(WIDTH, 4096)

ttnn.graph.begin_graph_capture(ttnn.graph.RunMode.NORMAL)
h = ttnn.layer_norm(x, epsilon=1e-5, **norm, **exact)
h = ttnn.linear(h, **qkv, program_config=blocks(3 * WIDTH), **exact)
q, k, v = ttnn.transformer.split_query_key_value_and_split_heads(
    h, num_heads=HEADS, transpose_key=False
)
h = ttnn.transformer.scaled_dot_product_attention(
    q, k, v, is_causal=True, scale=0.125, program_config=chunks, **exact
)
h = ttnn.transformer.concatenate_heads(h, memory_config=ttnn.L1_MEMORY_CONFIG)
h = ttnn.linear(h, **out, core_grid=ttnn.CoreGrid(x=8, y=4), **exact)
x = ttnn.add(x, h)
h = ttnn.layer_norm(x, epsilon=1e-5, residual_input_tensor=h, **norm)
h = ttnn.linear(h, **up, program_config=blocks(4 * WIDTH, fused_activation=gelu), **exact)
h = ttnn.linear(h, **down, dtype=ttnn.bfloat8_b, program_config=blocks(WIDTH))
logits = ttnn.matmul(ttnn.add(x, h), vocabulary, **exact)
best, _ = ttnn.topk(ttnn.multiply(logits, 1.25), 32, dim=-1)
ttnn.cumsum(ttnn.softmax(best, dim=-1, **exact), dim=-1)
ttnn.graph.end_graph_capture_to_file(sys.argv[1])
