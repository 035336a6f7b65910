"""Makes the TTNN call of a step, whose source ops/bindings/ has written."""

import math
import re
from typing import Any

import ttnn

from tilefuzz.errors import InternalError, Unsupported
from tilefuzz.target import Json
from tilefuzz.ttnn import op_names, tensors
from tilefuzz.ttnn.names import check_names
from tilefuzz.ttnn.refusals import Refusal, classified, limit_host_work

# TTNN lists every padded pixel on the host, and spreads a grouped weight over all channels there
# unless the conv is depthwise, of one dim and without a bias.
_MOST_PIXELS = 1 << 23
_MOST_WEIGHTS = 1 << 26
# The variance of one element is a constant, which TTNN fills in on the host.
_MOST_CONSTANTS = 1 << 26


def make_call(step: Json, inputs: list[Any], device: Any) -> Any:
    op, source = step["op"], step["ttnn"]
    config = tensors.memory_config(step["memory"]) if "memory" in step else None
    _limit_work_on_host(op, step["args"], *inputs)

    def reshape_first(tensor: Any, shape: list[int]) -> Any:
        """Names this extra call in its errors, which would otherwise be taken for the op's."""
        tensors.limit_retiling(tensor, shape)
        try:
            with classified():
                return ttnn.reshape(tensor, shape)
        except (Refusal, InternalError) as error:
            role = "input" if tensor is inputs[0] else "bias"
            raise type(error)(f"in ttnn.reshape of the {role}: {error}") from None

    if op != "reshape":
        source = source.replace("ttnn.reshape(", "reshape_first(")
    names = {"ttnn": ttnn, "inputs": inputs, "memory_config": config, "device": device}
    names |= {"into": step.get("into"), "reshape_first": reshape_first}
    check_names(source, is_from_saved_case="from_saved_case" in step)
    exec(compile(step.get("ttnn_definitions", ""), f"<the TTNN call of {op}>", "exec"), names)
    try:
        return eval(compile(source, __file__, "eval"), names)
    except TypeError as error:
        raise Unsupported(
            f"{_describe_misfit(op, source, str(error))}\n{source}\n{error}"
        ) from None


def _describe_misfit(op: str, source: str, complaint: str) -> str:
    """TTNN's complaint lists the signatures that it has, and then the arguments that it got."""
    signatures = complaint.partition("Invoked with")[0]
    unknown = sorted({key for key in re.findall(r"(\w+)=", source) if f"{key}:" not in signatures})
    hint = f"; none of them has {', '.join(unknown)}" if unknown and "1. " in signatures else ""
    return f"the call of {op} fits none of TTNN's signatures{hint}"


def _limit_work_on_host(op: str, args: Json, x: Any, *others: Any) -> None:
    rank = len(x.shape) + (op == "unsqueeze")
    if op == "reshape":
        tensors.limit_retiling(x, args["shape"])
    if op in ("squeeze", "unsqueeze") and args["dim"] in (-2, -1, rank - 2, rank - 1):
        tensors.limit_retiling(x, [])
    dims = args.get("dim") if op in ("var", "std") else None
    if dims and all(-rank <= dim < rank and x.shape[dim] == 1 for dim in dims):
        size = tensors.padded_size({"shape": list(x.shape), "layout": "tile"})
        limit_host_work("elements to fill", size, _MOST_CONSTANTS)
    if op not in (*op_names.CONVS, *op_names.POOLS):
        return
    *images, channels = x.shape
    batch, *sides = args.get("input_size", images)
    margins = args["padding"] if isinstance(args["padding"], list) else [args["padding"]]
    padded = (length + 2 * margin for length, margin in zip(sides, margins, strict=False))
    limit_host_work("pixels", batch * math.prod(padded), _MOST_PIXELS)
    if op in op_names.POOLS:
        return
    out_channels, _, *kernel = others[0].shape
    tensors.limit_retiling(x, [batch * math.prod(sides), channels])
    is_depthwise = args["groups"] == channels == out_channels
    is_1d = op == "conv1d" or sides[0] == kernel[0] == 1
    spread_over = 1 if is_depthwise and is_1d and len(others) == 1 else channels
    limit_host_work("weights", out_channels * spread_over * math.prod(kernel), _MOST_WEIGHTS)
