"""Which of the installed release's ops can be fuzzed, and why the others cannot."""

import functools
import importlib
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from tilefuzz.descriptions.declare import DECLARED
from tilefuzz.ttnn import domain, shipped_domain

_REASONS = {
    "needs several devices": (
        *("all_*", "broadcast", "reduce_*", "point_to_point", "mesh_partition", "*ring_*"),
        *("fused_rms_minimal", "moe_routing_remap", "moe_expert_token_remap"),
    ),
    "moves data to or from the host, or manages memory or state": (
        *(
            "*_torch",
            "as_tensor",
            "dump_tensor",
            "load_tensor",
            "allocate_tensor_*",
            "copy_*_tensor*",
        ),
        *("deallocate", "from_buffer", "to_dtype", "manual_seed", "dram_prefetcher"),
        "pearson_correlation_coefficient",
    ),
    "is an example or a test, or runs the caller's own kernels": (
        *("composite_example*", "test_*", "generic_op"),
    ),
    "needs inputs whose values must agree with each other, which no description can draw": (
        *("sparse_*", "sampling", "moe", "*gated_delta*", "*_partial"),
    ),
}
#: These are called, but as a part of another op.
_CALLED_BY = {
    "to_device": "to_memory_config",
    "from_device": "to_memory_config",
    "complex_tensor": "the complex ops",
    "layer_norm_pre_all_gather": "layer_norm_post_all_gather",
    "rms_norm_pre_all_gather": "rms_norm_post_all_gather",
}


@dataclass(frozen=True)
class Coverage:
    #: For each op that can be fuzzed, the calls that TTNN means to support.
    conditions: dict[str, str]
    #: Each with the reason.
    left_out: dict[str, str]
    #: As in `domain.Domain`.
    unread: list[str]


def read_coverage(ttnn: Any) -> Coverage:
    importlib.import_module("tilefuzz.ops")
    built_in = domain.read_domain({op: getattr(ttnn, op).__doc__ for op in domain.OPS})
    conditions, left_out = dict(built_in.conditions), {}
    for op in DECLARED.ops:
        name, binding = op.json["name"], op.json["ttnn"]
        limits = shipped_domain.LIMITS[name]
        function = functools.reduce(
            lambda x, part: getattr(x, part, None), limits.path.split("."), ttnn
        )
        if function is None:
            left_out[name] = "is described, but this release lacks it"
            continue
        takes = {"dtype": "dtype" in binding, "memory_config": binding.get("memory_config", True)}
        conditions[name] = shipped_domain.supported_calls(limits, function.__doc__, takes=takes)
    for name in _public_ops(ttnn) - conditions.keys():
        left_out[name] = _reason(name)
    return Coverage(conditions, left_out, built_in.unread)


def _public_ops(ttnn: Any) -> set[str]:
    paths = (op.python_fully_qualified_name for op in ttnn.decorators.REGISTERED_OPERATIONS)
    return {path.rpartition(".")[2] for path in paths if ".experimental." not in path}


def _reason(op: str) -> str:
    if op in _CALLED_BY:
        return f"is called as a part of {_CALLED_BY[op]}"
    for reason, patterns in _REASONS.items():
        if any(fnmatchcase(op, pattern) for pattern in patterns):
            return reason
    return "is not described yet"
