"""One step of a case, with what it asks of its output turned into TTNN's keyword arguments."""

from dataclasses import dataclass
from typing import Any

import ttnn

from tilefuzz.target import Json
from tilefuzz.ttnn import op_names, tensors
from tilefuzz.ttnn.refusals import Refusal


@dataclass(frozen=True)
class Call:
    op: str
    inputs: list[Any]
    args: Json
    #: `memory_config` and `dtype`, each only if asked for. A `memory_config` of None is the host.
    output: dict[str, Any]
    device: Any

    @property
    def x(self) -> Any:
        return self.inputs[0]

    def optional_input(self, index: int) -> Any:
        return self.inputs[index] if index < len(self.inputs) else None

    def run(self, *arguments: Any, **keywords: Any) -> Any:
        """Calls the TTNN function of the op's name."""
        return getattr(ttnn, self.op)(*arguments, **keywords, **self.output)

    def unsigned(self, name: str) -> Any:
        """An argument that TTNN's binding rejects with a bare TypeError if it is negative."""
        if _has_negative(self.args[name]):
            raise Refusal(f"ttnn.{self.op} takes no negative {name}")
        return self.args[name]


def make_call(step: Json, inputs: list[Any], device: Any) -> Call:
    """Refuses a request that TTNN's function has no way to receive."""
    op = step["op"]
    output = {}
    if "dtype" in step:
        if op not in op_names.TAKE_DTYPE:
            raise Refusal(f"ttnn.{op} has no dtype parameter")
        output["dtype"] = tensors.DTYPES[step["dtype"]]
    if "memory" in step:
        if op in op_names.TAKE_NO_MEMORY:
            raise Refusal(f"ttnn.{op} has no memory_config parameter")
        output["memory_config"] = tensors.memory_config(step["memory"])
        stays_on_host = op in op_names.STAY_ON_HOST and tensors.is_on_host(inputs[0])
        if op != "to_memory_config" and stays_on_host != (output["memory_config"] is None):
            raise Refusal(f"ttnn.{op} does not move a tensor between the host and the device")
    return Call(op, inputs, step.get("args", {}), output, device)


def _has_negative(value: Any) -> bool:
    return any(map(_has_negative, value)) if isinstance(value, list) else bool(value < 0)
