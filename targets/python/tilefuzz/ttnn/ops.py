"""How each op of a case is spelled in TTNN's Python API."""

from collections.abc import Callable
from typing import Any

import ttnn

from tilefuzz.ttnn import op_names, tensors, windowed_ops
from tilefuzz.ttnn.call import Call
from tilefuzz.ttnn.refusals import Refusal


def _binary(call: Call) -> Any:
    if call.optional_input(1) is not None:
        return call.run(*call.inputs)
    # TTNN picks an overload by the scalar's Python type.
    scalar = float(call.args["scalar"])
    is_whole = tensors.is_integer(call.x) and scalar.is_integer()
    return call.run(call.x, int(scalar) if is_whole else scalar)


def _reduced_dims(call: Call) -> int | list[int] | None:
    """As a user would write them: nothing for all of them, and a number for one."""
    dims: int | list[int] = call.args["dim"]
    if dims == list(range(len(call.x.shape))):
        return None
    return dims[0] if isinstance(dims, list) and len(dims) == 1 else dims


def _reduce(call: Call) -> Any:
    return call.run(call.x, dim=_reduced_dims(call), keepdim=call.args["keepdim"])


def _prod(call: Call) -> Any:
    dims, rank = _reduced_dims(call), len(call.x.shape)
    if isinstance(dims, list):
        if sorted(dim + rank if dim < 0 else dim for dim in dims) != list(range(rank)):
            raise Refusal("ttnn.prod takes one dim or all of them")
        dims = None
    return call.run(call.x, dim=dims, keepdim=call.args["keepdim"])


def _norm(call: Call) -> Any:
    weight, bias = call.optional_input(1), call.optional_input(2)
    return call.run(call.x, epsilon=call.args["epsilon"], weight=weight, bias=bias)


def _embedding(call: Call) -> Any:
    layout = call.args.get("layout")
    return call.run(*call.inputs, layout=None if layout is None else tensors.LAYOUTS[layout])


def _reshape(call: Call) -> Any:
    tensors.limit_retiling(call.x, call.args["shape"])
    return call.run(call.x, call.args["shape"])


def _squeeze_or_unsqueeze(call: Call) -> Any:
    dim, rank = call.args["dim"], len(call.x.shape) + (call.op == "unsqueeze")
    if dim in (-2, -1, rank - 2, rank - 1):
        tensors.limit_retiling(call.x, [])
    return call.run(call.x, dim)


def _transpose(call: Call) -> Any:
    if len(call.args["dims"]) != 2:
        raise Refusal("ttnn.transpose takes two dims")
    return call.run(call.x, *call.args["dims"])


def _pad(call: Call) -> Any:
    padding = [tuple(pair) for pair in call.unsigned("padding")]
    return call.run(call.x, padding, float(call.args["value"]))


def _to_memory_config(call: Call) -> Any:
    if "memory_config" not in call.output:
        raise Refusal("ttnn.to_memory_config needs a memory config")
    config = call.output["memory_config"]
    if config is not None and not tensors.is_on_host(call.x):
        return call.run(call.x)
    if "dtype" in call.output:
        raise Refusal("ttnn.to_device and ttnn.from_device have no dtype parameter")
    if config is None:
        return ttnn.from_device(call.x)
    return ttnn.to_device(call.x, call.device, memory_config=config)


OPS: dict[str, Callable[[Call], Any]] = {
    **dict.fromkeys(
        (*op_names.UNARY, "where", "typecast", "matmul"),
        lambda call: call.run(*call.inputs),
    ),
    **dict.fromkeys(op_names.BINARY, _binary),
    **dict.fromkeys(op_names.REDUCTIONS, _reduce),
    **dict.fromkeys(op_names.NORMS, _norm),
    **dict.fromkeys(op_names.CONVS, windowed_ops.conv),
    **dict.fromkeys(op_names.POOLS, windowed_ops.pool),
    "global_avg_pool2d": windowed_ops.global_pool,
    "prod": _prod,
    "argmax": lambda call: call.run(call.x, dim=call.args.get("dim"), keepdim=call.args["keepdim"]),
    "softmax": lambda call: call.run(call.x, dim=call.args["dim"]),
    "linear": lambda call: call.run(*call.inputs[:2], bias=call.optional_input(2)),
    "upsample": lambda call: call.run(call.x, call.unsigned("scale")),
    "embedding": _embedding,
    "reshape": _reshape,
    "expand": lambda call: call.run(call.x, call.args["shape"]),
    "permute": lambda call: call.run(call.x, call.args["dims"]),
    "transpose": _transpose,
    "squeeze": _squeeze_or_unsqueeze,
    "unsqueeze": _squeeze_or_unsqueeze,
    "slice": lambda call: call.run(call.x, call.args["begin"], call.args["end"], call.args["step"]),
    "pad": _pad,
    "concat": lambda call: call.run(call.inputs, call.args["dim"]),
    "repeat": lambda call: call.run(call.x, call.unsigned("repeats")),
    "to_layout": lambda call: call.run(call.x, tensors.LAYOUTS[call.args["layout"]]),
    "to_memory_config": _to_memory_config,
}
