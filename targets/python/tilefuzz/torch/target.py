"""`--target torch`: cross-checks the references and their bounds against PyTorch's CPU ops."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt
import torch
from torch.nn import functional

from tilefuzz.descriptions.declare import DECLARED
from tilefuzz.errors import Unsupported
from tilefuzz.target import Json, Precision, Target
from tilefuzz.torch import formats, ops, windowed_ops

_OPS = ops.OPS | windowed_ops.OPS
_FIRST_INPUT_GIVES_NO_DTYPE = ("embedding", "where")
# Even from a block float in tiles; `where` has the layout of its condition.
_MAY_BE_ROW_MAJOR = windowed_ops.ROW_MAJOR | {"where"}


@dataclass(frozen=True)
class Tensor:
    #: float32 or int64, holding what `dtype` stores. A meta tensor in a shapes-only case.
    values: torch.Tensor
    dtype: str


class Torch(Target):
    """Computes in float32 or int64, rounds once, and ignores layout and placement."""

    has_all_ops = True
    calls_torch = True
    version = str(torch.__version__)
    precision = Precision(
        arithmetic=2.0**-23,
        product=2.0**-24,
        accumulation=2.0**-24,
        output_steps=0,
        special_values=True,
    )

    def upload(self, values: npt.NDArray[Any], spec: Json) -> Tensor:
        if values.flags.writeable:
            return Tensor(torch.from_numpy(values), spec["dtype"])
        dtype = getattr(torch, values.dtype.name)
        return Tensor(torch.empty(values.shape, dtype=dtype, device="meta"), spec["dtype"])

    def call(self, step: Json, inputs: list[Any]) -> Tensor | tuple[Tensor, ...]:
        values: list[Any] = [None if tensor is None else tensor.values for tensor in inputs]
        # torch has no configs.
        args = {key: value for key, value in step["args"].items() if not isinstance(value, dict)}
        if step["op"] not in _OPS and "torch" not in step:
            return _run_reference(step, values, args)
        default_dtype = _default_dtype(step, inputs)
        if "scalar" in args:
            scalar = values[0].new_tensor(args.pop("scalar"))
            values = [values[0], formats.wrapped(scalar, default_dtype)]
        if step["op"] in _OPS:
            result = _OPS[step["op"]](*values, **args)
        else:
            result = eval(step["torch"], {"torch": torch, "F": functional, "inputs": values})
        # A later step may write into it.
        result = result.clone(memory_format=torch.contiguous_format)
        dtype = step.get("dtype", default_dtype)
        return Tensor(formats.stored(formats.wrapped(result, default_dtype), dtype), dtype)

    def download(self, tensor: Tensor) -> Any:
        return tensor.values.numpy()

    def describe(self, tensor: Tensor) -> Json:
        return {"shape": tuple(tensor.values.shape)}


def _run_reference(step: Json, values: list[Any], args: Json) -> Tensor | tuple[Tensor, ...]:
    """A described op's kernel is its own reference, in float32."""
    declared = next((op for op in reversed(DECLARED.ops) if op.json["name"] == step["op"]), None)
    if declared is None or declared.reference is None:
        raise Unsupported(f"torch runs the reference of {step['op']}; give its --op-file")
    is_shapes_only = any(tensor is not None and tensor.is_meta for tensor in values)
    if is_shapes_only:
        values = [None if x is None else torch.zeros(x.shape, dtype=x.dtype) for x in values]
    arrays = [None if tensor is None else tensor.numpy().copy() for tensor in values]
    outputs = []
    for result in declared.reference(arrays, args):
        output = torch.from_numpy(np.array(result))
        dtype = "float32" if output.is_floating_point() or output.dtype == torch.bool else "int32"
        outputs.append(Tensor(output.float() if dtype == "float32" else output.long(), dtype))
    for index, output in zip(step["overwrites"], outputs, strict=False):
        if index is not None:
            values[index].copy_(output.values)
    if is_shapes_only:
        outputs = [Tensor(output.values.to("meta"), output.dtype) for output in outputs]
    return outputs[0] if len(outputs) == 1 else tuple(outputs)


def _default_dtype(step: Json, inputs: list[Tensor]) -> str:
    """The output's dtype if the step asks for none."""
    if step["op"] == "argmax":
        return "uint32"
    dtype = inputs[1 if step["op"] in _FIRST_INPUT_GIVES_NO_DTYPE else 0].dtype
    row_major = step["op"] in _MAY_BE_ROW_MAJOR or step["args"].get("layout") == "row_major"
    return "bfloat16" if row_major and dtype in formats.MAGNITUDE_BITS else dtype


def load() -> type[Target]:
    """Sets torch up, once for all the workers that are forked from this process."""
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    # These back ends use Winograd's convolution and approximations that ignore inf and NaN.
    torch.backends.mkldnn.enabled = False
    torch.backends.nnpack.set_flags(False)
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    # The first arithmetic on a meta tensor imports much of torch's compiler.
    torch.empty(1, device="meta").softmax(0).add(1)
    return Torch
