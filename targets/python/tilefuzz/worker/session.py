"""The worker process: opens the target, greets the fuzzer, and answers requests."""

import contextlib
import dataclasses
import gc
import socket
from typing import Any

import numpy as np

from tilefuzz import errors
from tilefuzz.descriptions.declare import DECLARED
from tilefuzz.target import Json, Precision, Target
from tilefuzz.ttnn.precision import PRECISION
from tilefuzz.worker import arrays, channel, memory_cap, problems
from tilefuzz.worker.problems import NotATensor

_MARKERS = ("unsupported_markers", "hang_markers", "crash_markers")
_FLAGS = (
    "computes_values",
    "validates_placement",
    "fills_padding",
    "has_program_cache",
    "takes_large_shapes",
    "slow",
    "calls_ttnn",
    "calls_torch",
    "has_all_ops",
    "takes_preallocated_outputs",
    "chooses_shards",
)


def serve(
    target_class: type[Target], start: Json, cap: memory_cap.MemoryCap, connection: socket.socket
) -> None:
    gc.freeze()  # The collection before each case need not search the imported libraries.
    stage = f"{target_class.__name__}() failed"
    try:
        target = target_class()
        stage = "the health check failed"
        target.check_health()
        stage = "an attribute of the target is not valid"
        greeting = channel.frame({} if start["is_restart"] else _greeting(target))
    except Exception as error:
        connection.sendall(channel.frame(problems.failure_to_start(stage, error)))
        return
    connection.sendall(greeting)
    session = Session(target)
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            request, data = channel.receive(connection)
            cap.count_request()
            connection.sendall(session.answer(request, data))
    session.tensors.clear()
    target.close()


def _precision(target: Target) -> Json:
    precision = PRECISION if target.precision == "ttnn" else target.precision
    if not isinstance(precision, Precision):
        raise errors.Unavailable(
            f'`precision` is {precision!r}, and must be "ttnn" or a tilefuzz.Precision'
        )
    return {field.name: getattr(precision, field.name) for field in dataclasses.fields(Precision)}


def _greeting(target: Target) -> Json:
    for name in ("ops", *_MARKERS):
        if isinstance(getattr(target, name), str):
            raise errors.Unavailable(f"`{name}` must be a set of strings, not one string")
    if not isinstance(type(target).max_request_bytes, int):
        raise errors.Unavailable("`max_request_bytes` must be a whole number")
    if not target.ops and not target.has_all_ops:
        raise errors.Unavailable('the target has no ops; list them, as in `ops = {"relu"}`')
    if type(target).call is Target.call:
        raise errors.Unavailable("the target has no `call` method")
    ops = sorted(target.ops)
    domain = target.domain
    if isinstance(domain, str):
        domain = dict.fromkeys(ops, domain) if domain else {}
    return {
        "version": str(target.version),
        "ops": ops,
        "domain": domain,
        "left_out": getattr(target, "left_out", {}),
        "precision": _precision(target),
        **{flag: bool(getattr(target, flag)) for flag in _FLAGS},
        "fills_free_memory": type(target).fill_free_memory is not Target.fill_free_memory,
        "describes_ops": bool(DECLARED.ops or DECLARED.configs or DECLARED.mistakes),
        "device": target.describe_device(),
        "max_workers": target.max_workers,
        "seconds_per_case": target.seconds_per_case,
        **{name: getattr(target, name) for name in _MARKERS},
        "hang_markers": [memory_cap.MARKER, *target.hang_markers],
    }


class Session:
    """Holds the tensors of the current case, by their handles."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.tensors: dict[int, Any] = {}

    def answer(self, request: Json, data: bytearray) -> bytes:
        kind = request["request"]
        try:
            if kind == "begin":
                self._begin(request)
                return channel.frame({})
            if kind == "take_kernels":  # Only TTNN's mock device is asked.
                device: Any = self.target
                return channel.frame({"kernels": device.take_kernels(set(request["kept"]))})
            if kind == "download":
                values = arrays.as_array(self.target.download(self.tensors[request["handle"]]))
                return channel.frame({"shape": values.shape}, arrays.to_bytes(values))
            tensors = [self._upload(request, data)] if kind == "upload" else self._call(request)
            self.tensors.update(enumerate(tensors, request["handle"]))
            return self._describe(tensors)
        except Exception as error:
            # Before the first tensor, there is nothing to refuse.
            otherwise = "unsupported" if kind == "begin" else "refused"
            return channel.frame(problems.report(error, otherwise))

    def _begin(self, request: Json) -> None:
        self.tensors.clear()
        # An exception can hold tensors in a reference cycle, and so memory that this case needs.
        gc.collect()
        self.target.begin_case(request["chip"], program_cache=request["program_cache"])
        # Which shard specs are valid depends on these, so another chip's cases would mislead.
        device = self.target.describe_device()
        if device is not None and _banks(device) != _banks(request):
            raise errors.Unsupported(
                f"the device has {_banks(device)}, and {request['chip']} has {_banks(request)}"
            )
        if self.target.computes_values and not request["shapes_only"]:
            self.target.fill_free_memory(float(request["stale_memory"]))

    def _upload(self, request: Json, data: bytearray) -> Any:
        spec = request["spec"]
        spec.update(
            padding=arrays.with_floats(spec["padding"]), data=arrays.with_floats(spec["data"])
        )
        if request["zeros"]:
            values = np.broadcast_to(np.zeros((), request["elements"]), spec["shape"])
        else:
            values = np.frombuffer(data, request["elements"]).reshape(spec["shape"])
        return self.target.upload(values, spec)

    def _call(self, request: Json) -> list[Any]:
        step = request["step"]
        step["args"] = arrays.with_floats(step["args"])
        inputs = [None if handle is None else self.tensors[handle] for handle in request["inputs"]]
        overwrites = step.get("overwrites", [None])
        written = [None if index is None else inputs[index] for index in overwrites]
        if "into" in request:
            written = step["into"] = [self.tensors[handle] for handle in request["into"]]
        result = self.target.call(step, inputs)
        count = len(written)
        if result is None and all(tensor is not None for tensor in written):
            return written
        if count == 1 and self.target.calls_ttnn and isinstance(result, tuple | list):
            raise errors.Unsupported(
                f"TTNN returns a list of {len(result)}; give the signature as many outputs, or "
                f"the Binding returns_list=True"
            )
        if count > 1 and not (isinstance(result, tuple | list) and len(result) == count):
            raise NotATensor(f"the target returned no tuple of {count} outputs")
        return [self._as_numbers(output) for output in (result if count > 1 else [result])]

    def _as_numbers(self, tensor: Any) -> Any:
        """A later step could not take NumPy's truth values for numbers, nor write into a scalar."""
        if not isinstance(tensor, np.ndarray | np.generic) or not self._holds_arrays():
            return tensor
        return np.asanyarray(tensor, np.float32 if tensor.dtype == bool else None)

    def _holds_arrays(self) -> bool:
        return type(self.target).download is Target.download

    def _describe(self, tensors: list[Any]) -> bytes:
        if any(tensor is None for tensor in tensors):
            raise NotATensor("the target returned None, not a tensor")
        try:
            first, *later = map(self._description_of, tensors)
            return channel.frame({"description": first} | ({"later": later} if later else {}))
        except problems.MEANINGFUL:
            raise
        except Exception as error:
            raise NotATensor(
                f"the target's {type(tensors[0]).__name__} cannot be described\n{error!r}"
            ).with_traceback(error.__traceback__) from None

    def _description_of(self, tensor: Any) -> Json | None:
        description = self.target.describe(tensor)
        if description is None and self._holds_arrays():
            return {"shape": _own_shape(tensor)}
        return description


def _banks(chip: Json) -> str:
    columns, rows = chip["grid"]
    return f"{columns}x{rows} cores and {chip['dram_banks']} DRAM banks"


def _own_shape(tensor: Any) -> Any:
    # Another library's tensor may be on a device, and converting it would be a download.
    if hasattr(tensor, "shape") and not isinstance(tensor, np.ndarray | np.generic):
        return tensor.shape
    return arrays.as_array(tensor).shape
