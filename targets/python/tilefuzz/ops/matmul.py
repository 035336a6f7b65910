"""The matmul's program configs, its forms with transposes and activations, and related ops."""

from typing import TYPE_CHECKING, Any

import torch.nn.functional as F

import tilefuzz.torch as tf
from tilefuzz.ops.configs import compute_kernel
from tilefuzz.ops.describe import SMALL, Family, Function, Tensor

if TYPE_CHECKING:
    import ttnn

# In tiles. Without batches in the weight, the rows of all batches are one matrix.
_M = "(ceil_div(h, 32) * max(batch / in1.batch, 1))"
_K = "ceil_div(w, 32)"
_N = "ceil_div(in1.w, 32)"
_MATRICES = "rank >= 2 && in1.rank >= 2 && !empty && !in1.empty && layout == tile"
_INTERLEAVED = f"{_MATRICES} && strategy == interleaved && in1.strategy == interleaved"
_BLOCKS: dict[str, Any] = {
    "compute_with_storage_grid_size": tf.Grid(),
    "in0_block_w": tf.Divisor(_K, most=16),
    "out_subblock_h": tf.Divisor("per_core_M", most=4),
    "out_subblock_w": tf.Divisor("per_core_N", most="4 / out_subblock_h"),
}
# The multicast kinds cut a core's share into blocks, and those into subblocks.
_NESTED_BLOCKS = _BLOCKS | {
    "out_block_h": tf.Divisor("per_core_M"),
    "out_block_w": tf.Divisor("per_core_N"),
    "out_subblock_h": tf.Divisor("out_block_h", most=4),
    "out_subblock_w": tf.Divisor("out_block_w", most="4 / out_subblock_h"),
}
_FUSES = "(fuse_batch && in1.batch == 1 || !fuse_batch && per_core_M <= ceil_div(h, 32))"


def program_configs(op: str) -> None:
    def add(kind: str, when: str, **options: Any) -> None:
        when += " && !has(args.core_grid.type)"
        type = f"MatmulMultiCoreReuse{kind}ProgramConfig"
        tf.config(op, "program_config", type, when=when, **options)

    add(
        "MultiCast",
        when=f"{_INTERLEAVED} && (in1.batch == 1 || in1.batch == batch)",
        per_core_M=tf.Int(f"ceil_div({_M}, gy)", _M),
        per_core_N=tf.Int(f"ceil_div({_N}, gx)", _N),
        transpose_mcast=tf.Bool(False),
        fuse_batch=tf.Bool(True),
        requires=f"{_FUSES} && (!transpose_mcast || gx == gy)",
        **_NESTED_BLOCKS,
    )
    add(
        "MultiCast1D",
        when=f"{_INTERLEAVED} && (in1.batch == 1 || in1.batch == batch)",
        per_core_M=tf.Int(f"ceil_div({_M}, gx * gy)", _M),
        per_core_N=tf.Int(f"ceil_div({_N}, gx * gy)", _N),
        mcast_in0=tf.Bool(True),
        fuse_batch=tf.Bool(True),
        requires=f"{_FUSES} "
        f"&& (mcast_in0 && per_core_M == {_M} || !mcast_in0 && per_core_N == {_N})",
        **_NESTED_BLOCKS,
    )
    add(
        "",
        when=f"{_INTERLEAVED} && in1.batch == batch && in1.rank == rank",
        per_core_M=tf.Divisor(_M),
        per_core_N=tf.Int(_N, _N),
        **_BLOCKS,
    )
    tf.config(
        op,
        "core_grid",
        "CoreGrid",
        when=f"{_MATRICES} && !has(args.program_config.type)",
        x=tf.Int(1, "chip.columns"),
        y=tf.Int(1, "chip.rows"),
    )


program_configs("matmul")
program_configs("linear")

MATMUL = Family("matmul", {"dtype": True, "configs": [compute_kernel]})

_PRODUCT = {"error": tf.Sum("k", of=("a", "b")), "work": "m*k*n"}
_ONE_WEIGHT = "rank <= 4 && in1.rank <= rank && in1.batch == 1"


def _transposed(a: Tensor, b: Tensor, transpose_a: bool, transpose_b: bool) -> Tensor:
    return (a.mT if transpose_a else a) @ (b.mT if transpose_b else b)


for form, (of_a, of_b) in {
    "a": ("k, m", "k, n"),
    "b": ("m, k", "n, k"),
    "both": ("k, m", "n, k"),
}.items():
    MATMUL.add(
        f"matmul transposing_{form}",
        f"a: [*s, {of_a}], b: [*s|1, {of_b}] -> y: [*s, m, n]",
        _transposed,
        transpose_a=form != "b",
        transpose_b=form != "a",
        where=f"{_ONE_WEIGHT} || rank <= 4 && in1.rank == rank && in1.batch == batch",
        **_PRODUCT,
    )


def _fusing(op: str) -> Function:
    """With a program config, TTNN fuses only the activation that the config holds."""

    def call(a: Tensor, b: Tensor, activation: str, **options: Any) -> Tensor:
        options = {key: value for key, value in options.items() if value is not None}
        if hasattr(options.get("program_config"), "fused_activation"):
            kind = getattr(ttnn.UnaryOpType, activation.upper())
            exact = [0.0] if activation == "gelu" else []
            options["program_config"].fused_activation = ttnn.UnaryWithParam(kind, *exact)
        else:
            options["activation"] = activation
        return getattr(ttnn, op)(a, b, **options)

    return call


def _activated(a: Tensor, b: Tensor, bias: Tensor = None, *, activation: str) -> Tensor:
    return getattr(F, activation)(a @ b if bias is None else a @ b + bias)


for name, bias in {"matmul": "", "linear": ", bias?: [*s|1, 1, n]"}.items():
    MATMUL.add(
        f"{name} with_activation",
        f"a: [*s, m, k], b: [*s|1, k, n]{bias} -> y: [*s, m, n]",
        _activated,
        call=_fusing(name),
        activation=tf.Choice("relu", "gelu", "silu"),
        data=(-1, 1),
        where=f"{_ONE_WEIGHT} && !(in2.batch != 1)",
        configs=[compute_kernel, program_configs],
        **_PRODUCT | {"error": tf.Sum("k", of=("a", "b")) + tf.Smooth()},
    )


def _dram_sharded(a: Tensor, b: Tensor, cores: int, **options: Any) -> Tensor:
    """As a decoder multiplies: the weight lies across DRAM banks, and the tokens across cores."""
    width = ttnn.TensorMemoryLayout.WIDTH_SHARDED

    def in_shards(x: Tensor, buffer: Any, count: int, grid: Any) -> Tensor:
        cores = ttnn.num_cores_to_corerangeset(count, grid, row_wise=True)
        shard = [x.padded_shape[-2], -(-x.shape[-1] // (32 * count)) * 32]
        spec = ttnn.ShardSpec(cores, shard, ttnn.ShardOrientation.ROW_MAJOR)
        return ttnn.to_memory_config(x, ttnn.MemoryConfig(width, buffer, spec))

    banks = a.device().dram_grid_size()
    config = ttnn.MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig(
        in0_block_w=a.shape[-1] // (32 * cores),
        per_core_M=1,
        per_core_N=-(-b.shape[-1] // (32 * cores)),
    )
    return ttnn.matmul(
        in_shards(a, ttnn.BufferType.L1, cores, a.device().compute_with_storage_grid_size()),
        in_shards(b, ttnn.BufferType.DRAM, banks.x, banks),
        program_config=config,
        memory_config=ttnn.L1_WIDTH_SHARDED_MEMORY_CONFIG,
        **options,
    )


MATMUL.add(
    "matmul dram_sharded",
    "a: [1, 1, m, k], b: [1, 1, k, n] -> y: [1, 1, m, n]",
    lambda a, b, cores: a @ b,
    call=_dram_sharded,
    m=tf.Size(1, 32),
    k=tf.Size(multiple_of=32),
    n=tf.Size(multiple_of=32),
    cores=tf.Divisor("k / 32", most=8),
    memory_config=False,
    reshards=True,
    **_PRODUCT | {"error": tf.Sum("k", of=("a", "b"))},
)
MATMUL.add(
    "addmm",
    "x: [m, n], a: [m, k], b: [k, n] -> y: [m, n]",
    lambda x, a, b, alpha, beta: beta * x + alpha * (a @ b),
    alpha=tf.Real(0.25, 4, default=1),
    beta=tf.Real(-4, 4, default=1),
    data=SMALL,
    **_PRODUCT | {"error": tf.Sum("k", of=("a", "b")) + tf.Smooth("x")},
)
MATMUL.add(
    "experimental.minimal_matmul",
    "a: [*s, m, k], b: [k, n] -> y: [*s, m, n]",
    lambda a, b: a @ b,
    where="rank <= 4",
    **_PRODUCT,
)
