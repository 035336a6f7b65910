"""The worker process: opens the target, greets the fuzzer, and answers requests."""

import contextlib
import dataclasses
import gc
import socket
from typing import Any

import numpy as np
import numpy.typing as npt

from tilefuzz import errors
from tilefuzz.target import Json, Precision, Target
from tilefuzz.ttnn.precision import PRECISION
from tilefuzz.worker import channel, memory_cap, problems
from tilefuzz.worker.problems import NotATensor

_MOST_ELEMENTS = 1 << 27
_NOT_FINITE = ("nan", "inf", "-inf")
_MARKERS = ("unsupported_markers", "hang_markers", "crash_markers")
_FLAGS = (
    "computes_values",
    "validates_placement",
    "fills_padding",
    "has_program_cache",
    "takes_large_shapes",
    "slow",
    "calls_ttnn",
)


def serve(target_class: type[Target], cap: memory_cap.MemoryCap, connection: socket.socket) -> None:
    gc.freeze()  # The collection before each case need not search the imported libraries.
    stage = f"{target_class.__name__}() failed"
    try:
        target = target_class()
        stage = "the health check failed"
        target.check_health()
        stage = "an attribute of the target is not valid"
        greeting = channel.frame(_greeting(target))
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
    if not target.ops:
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
        "precision": _precision(target),
        **{flag: bool(getattr(target, flag)) for flag in _FLAGS},
        "fills_free_memory": type(target).fill_free_memory is not Target.fill_free_memory,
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
            if kind == "download":
                values = _as_array(self.target.download(self.tensors[request["handle"]]))
                return channel.frame({"shape": values.shape}, _to_bytes(values))
            tensor = self._upload(request, data) if kind == "upload" else self._call(request)
            self.tensors[request["handle"]] = tensor
            return self._describe(tensor)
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
        spec.update(padding=_with_floats(spec["padding"]), data=_with_floats(spec["data"]))
        if request["zeros"]:
            values = np.broadcast_to(np.zeros((), request["elements"]), spec["shape"])
        else:
            values = np.frombuffer(data, request["elements"]).reshape(spec["shape"])
        return self.target.upload(values, spec)

    def _call(self, request: Json) -> Any:
        step = request["step"]
        step["args"] = _with_floats(step["args"])
        inputs = [None if handle is None else self.tensors[handle] for handle in request["inputs"]]
        result = self.target.call(step, inputs)
        # NumPy's comparisons give truth values, which a later step could not take for numbers.
        is_mask = isinstance(result, np.ndarray | np.generic) and result.dtype == bool
        return result.astype(np.float32) if is_mask and self._holds_arrays() else result

    def _holds_arrays(self) -> bool:
        return type(self.target).download is Target.download

    def _describe(self, tensor: Any) -> bytes:
        if tensor is None:
            raise NotATensor("the target returned None, not a tensor")
        try:
            description = self.target.describe(tensor)
            if description is None and self._holds_arrays():
                description = {"shape": _own_shape(tensor)}
            return channel.frame({"description": description})
        except problems.MEANINGFUL:
            raise
        except Exception as error:
            raise NotATensor(
                f"the target's {type(tensor).__name__} cannot be described\n{error!r}"
            ).with_traceback(error.__traceback__) from None


def _banks(chip: Json) -> str:
    columns, rows = chip["grid"]
    return f"{columns}x{rows} cores and {chip['dram_banks']} DRAM banks"


def _with_floats(value: Any) -> Any:
    """JSON spells the numbers that are not finite as words."""
    if isinstance(value, dict):
        return {key: _with_floats(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_floats(item) for item in value]
    return float(value) if value in _NOT_FINITE else value


def _own_shape(tensor: Any) -> Any:
    # Another library's tensor may be on a device, and converting it would be a download.
    if hasattr(tensor, "shape") and not isinstance(tensor, np.ndarray | np.generic):
        return tensor.shape
    return _as_array(tensor).shape


def _as_array(tensor: Any) -> npt.NDArray[Any]:
    complaint = f"the target returned {type(tensor).__name__}, not an array of real numbers"
    try:
        values = np.asarray(tensor)
    except Exception as error:
        raise NotATensor(f"{complaint}\n{error!r}") from None
    if not np.can_cast(values.dtype, np.float64, "same_kind"):
        raise NotATensor(f"{complaint}\nits dtype is {values.dtype}")
    return values


def _to_bytes(values: npt.NDArray[Any]) -> bytes:
    if values.size > _MOST_ELEMENTS:
        raise NotATensor(f"the tensor is over the limit of {_MOST_ELEMENTS} elements")
    if values.dtype.kind in "iu" and values.itemsize == 8:
        # A double would lose the low bits, which are those that an unwrapped product is judged by.
        values = np.where(np.abs(values) > 2**53, values % values.dtype.type(2**32), values)
    with np.errstate(all="ignore"):
        return values.astype("<f8").tobytes()
