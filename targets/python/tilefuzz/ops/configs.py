"""The configs that ops of many families take. Each function gives its op one."""

import tilefuzz.torch as tf

_FIDELITY = "args.{0}.math_fidelity"


def compute_kernel(op: str, keyword: str = "compute_kernel_config") -> None:
    """At LoFi a product takes 5 by 7 significant bits. Each further pass adds more."""
    fidelity, field = _FIDELITY.format(keyword), f"args.{keyword}."
    tf.config(
        op,
        keyword,
        "WormholeComputeKernelConfig",
        percent=25,
        math_fidelity=tf.Choice("HiFi4", "HiFi3", "HiFi2", "LoFi", enum="MathFidelity"),
        math_approx_mode=tf.Bool(False),
        fp32_dest_acc_en=tf.Bool(True),
        packer_l1_acc=tf.Bool(False),
        precision=[
            {"when": f"!{field}fp32_dest_acc_en", "accumulation": 2**-8, "arithmetic": 2**-8},
            {"when": f"{fidelity} == HiFi2", "product": 2**-6, "approximation": [2**-5, 0]},
            {"when": f"{fidelity} == LoFi", "product": 2**-4 + 2**-6, "approximation": [2**-3, 0]},
            {"when": f"{field}math_approx_mode", "approximation": [2**-4, 0]},
        ],
    )


def sub_core_grids(op: str) -> None:
    tf.config(
        op,
        "sub_core_grids",
        "CoreRangeSet",
        percent=10,
        when="sharded_inputs == 0 && !(out.strategy != interleaved)",
        core_ranges=tf.Cores(),
    )


for name in (
    *("relu", "neg", "abs", "exp", "log", "sqrt", "rsqrt", "reciprocal", "sigmoid", "tanh"),
    *("gelu", "silu", "add", "subtract", "multiply", "divide", "gt", "lt", "eq", "where"),
    *("typecast", "sum", "mean", "max", "min", "argmax", "reshape", "slice", "pad", "concat"),
    "to_layout",
):
    sub_core_grids(name)
for name in ("sum", "mean", "softmax", "layer_norm", "rms_norm", "matmul", "linear", "avg_pool2d"):
    compute_kernel(name)
