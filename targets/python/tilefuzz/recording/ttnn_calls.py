"""Stands between a program and TTNN's ops, and tells a listener of each call before it is made."""

import contextlib
import functools
import itertools
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

import torch
import ttnn

from tilefuzz.recording import ttnn_values
from tilefuzz.recording.converter import Converter, number
from tilefuzz.target import Json

# These compute nothing, or do so through other ops, which are recorded.
_NOT_CALLS = frozenset(
    f"ttnn.{name}"
    for name in (
        *("to_torch", "from_torch", "as_tensor", "deallocate", "Tensor.__getitem__"),
        *("synchronize_device", "close_device", "dump_tensor", "load_tensor"),
    )
)
_MOST_ORIGINS = 20_000
_OWN_FOLDERS = (str(Path(__file__).parent) + os.sep, str(Path(ttnn.__file__).parent) + os.sep)


class Listener(Protocol):
    def watching(self, function: str, reply: Json) -> contextlib.AbstractContextManager[None]:
        """The call is made inside. `reply` is the converter's, or empty if it is no op.

        That of an upload has `is_upload`: the case matters only if the upload fails.
        """


class _Recorder:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._converter: Converter | None = None
        self._numbers = itertools.count()
        self._origins: dict[int, Json] = {}
        self._lock = threading.Lock()
        self._thread = threading.local()

    def call(self, function: str, make: Callable[[], Any], args: Any, kwargs: Json) -> Any:
        if getattr(self._thread, "is_inside", False):
            return make()
        with self._lock:
            try:
                reply, origin = self._convert(function, args, kwargs)
            except Exception as error:  # The program must run as it does without us.
                reply, origin = {"left_out": f"it could not be recorded: {error!r}"}, {}
        # The calls inside one that has a case are part of that case.
        self._thread.is_inside = "case" in reply or function == "ttnn.to_torch"
        try:
            with self._listener.watching(function, reply):
                result = make()
        finally:
            self._thread.is_inside = False
        with self._lock:
            self._note_origins(result, origin)
            if function.startswith("ttnn.copy") and "case" not in reply:
                self._note_origins(args[1:], {})
        return result

    def _convert(self, function: str, args: Any, kwargs: Json) -> tuple[Json, Json | None]:
        """Returns the reply, and the origin of the call's outputs unless they keep theirs."""
        if function == "ttnn.from_torch" and args and isinstance(args[0], torch.Tensor):
            return self._convert_upload(args, kwargs)
        if function in _NOT_CALLS:
            return {}, None
        describe = functools.partial(ttnn_values.describe_value, origins=self._origins)
        named = {
            name: describe(value)
            for name, value in kwargs.items()
            if name not in ("queue_id", "cq_id")
        }
        position = next(self._numbers)
        reply = self._ask(function, position, describe(args), named, [*args, *kwargs.values()])
        return reply, {"call": position}

    def _convert_upload(self, args: Any, kwargs: Json) -> tuple[Json, Json]:
        position = next(self._numbers)
        origin = {"call": position, "data": ttnn_values.describe_data(args[0], seed=position)}
        if kwargs.get("pad_value"):
            origin["padding"] = number(kwargs["pad_value"])
        tensor, memory = ttnn_values.describe_upload(*args[:2], **kwargs)
        # A case needs a step, and this one does nothing.
        described = [tensor | origin | {"output": 0}, memory]
        reply = self._ask(
            "ttnn.to_memory_config", next(self._numbers), described, {}, [*kwargs.values()]
        )
        return ({"case": reply["case"], "is_upload": True} if "case" in reply else {}), origin

    def _ask(
        self, function: str, position: int, args: object, kwargs: Json, given: list[Any]
    ) -> Json:
        if self._converter is None or self._converter.owner != os.getpid():
            self._converter = Converter()
        call = {"op": function, "args": args, "kwargs": kwargs, "number": position}
        place = {"name": f"{function}-{position}", "source": f"{_place_of_caller()}: {function}"}
        return self._converter.convert(call | place | {"chip": ttnn_values.chip_of(given)})

    def _note_origins(self, outputs: object, origin: Json | None) -> None:
        for output, tensor in enumerate(
            ttnn_values.tensors_in(outputs) if origin is not None else ()
        ):
            self._origins.pop(tensor.tensor_id, None)
            if origin:
                self._origins[tensor.tensor_id] = origin | {"output": output}
        while len(self._origins) > _MOST_ORIGINS:
            del self._origins[next(iter(self._origins))]


def _place_of_caller() -> str:
    frame = sys._getframe()
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_OWN_FOLDERS):
        frame = frame.f_back
    return f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno}"


def record_calls(listener: Listener) -> None:
    recorder = _Recorder(listener)

    def recorded_method(original: Callable[..., Any]) -> Callable[..., Any]:
        def call(op: Any, *args: Any, **kwargs: Any) -> Any:
            make = functools.partial(original, op, *args, **kwargs)
            return recorder.call(op.python_fully_qualified_name, make, args, kwargs)

        return call

    def recorded_function(name: str, original: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            return recorder.call(name, functools.partial(original, *args, **kwargs), args, kwargs)

        return functools.wraps(original)(call)

    for kind in (ttnn.decorators.FastOperation, ttnn.decorators.Operation):
        kind.__call__ = recorded_method(kind.__call__)
    # On a card ops run asynchronously, so a hang may show only here.
    for name in ("synchronize_device", "close_device"):
        setattr(ttnn, name, recorded_function(f"ttnn.{name}", getattr(ttnn, name)))
