"""Runs a torch module, and lists the ATen calls that it makes."""

import contextlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from tilefuzz.recording.converter import number
from tilefuzz.target import Json

#: The path of the module that made a call, the op, and how many such calls came before.
Place = tuple[str, str, int]


def _describe(value: Any) -> object:
    if isinstance(value, torch.Tensor):
        return {"shape": list(value.shape)}
    if isinstance(value, list | tuple):
        return [_describe(item) for item in value]
    if isinstance(value, float):
        return number(value)
    return value if value is None or isinstance(value, int) else str(value)


class _Mode(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.modules = [""]
        self.calls: dict[Place, Json] = {}
        self._counts: Counter[tuple[str, str]] = Counter()

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        names = (argument.name for argument in op._schema.arguments)
        given = dict(zip(names, args, strict=False)) | (kwargs or {})
        key = (self.modules[-1], str(op))
        self.calls[(*key, self._counts[key])] = {name: _describe(x) for name, x in given.items()}
        self._counts[key] += 1
        return op(*args, **(kwargs or {}))


def calls_of(model: Any, inputs: Sequence[Any], named_inputs: Json) -> dict[Place, Json]:
    """Each call's arguments by name. Leaves the module's buffers as they were."""
    mode = _Mode()

    def leave(*_: object) -> None:
        mode.modules.pop()

    with contextlib.ExitStack() as undo:
        undo.enter_context(torch.no_grad())
        if isinstance(model, torch.nn.Module):
            for buffer in model.buffers():
                undo.callback(buffer.copy_, buffer.clone())
            for path, module in model.named_modules():
                if isinstance(module, torch.jit.ScriptModule):  # It takes no hooks.
                    continue
                undo.enter_context(
                    module.register_forward_pre_hook(
                        lambda *_, path=path: mode.modules.append(path)
                    )
                )
                undo.enter_context(module.register_forward_hook(leave))
        with mode:
            model(*inputs, **named_inputs)
    return mode.calls


def size_at(axis: int, inputs: Sequence[Any]) -> int | None:
    """That of the first tensor which has the axis."""
    tensors = (x for x in inputs if isinstance(x, torch.Tensor) and -x.dim() <= axis < x.dim())
    return next((x.shape[axis] for x in tensors), None)


def resized(value: Any, axis: int, old: int, new: int) -> Any:
    """Repeats or cuts a tensor along the axis, if it has the old size there."""
    if size_at(axis, [value]) != old:
        return value
    return value.index_select(axis, torch.arange(new, device=value.device) % old)
