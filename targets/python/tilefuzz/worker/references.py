"""The worker that reports an op file's descriptions, and then runs their references."""

import contextlib
import math
import os
import socket
import sys
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from tilefuzz.descriptions import source
from tilefuzz.descriptions.declare import DECLARED, Declared
from tilefuzz.target import Json
from tilefuzz.worker import arrays, channel, loading, memory_cap, problems

_PACKAGE = str(Path(__file__).parents[1])


def load(path: str) -> None:
    """Whatever the import raises is a mistake in the file, and is reported with its line.

    An empty path stands for the shipped ops.
    """
    if not path:
        loading.import_shipped_ops()
        return
    try:
        loading.import_file(Path(path).absolute())
    except (Exception, SystemExit) as error:
        DECLARED.mistakes.insert(0, _describe_failed_import(path, error))


def serve(path: str, _start: Json, cap: memory_cap.MemoryCap, connection: socket.socket) -> None:
    connection.sendall(_greeting() if path else channel.frame({}))
    references = {op.json["name"]: op.reference for op in DECLARED.ops}
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            request, data = channel.receive(connection)
            cap.count_request()
            try:
                reply = _evaluate(references[request["op"]], request, data)
            except Exception as error:
                reply = channel.frame(problems.report(error))
            connection.sendall(reply)


def _evaluate(reference: Any, request: Json, data: bytearray) -> bytes:
    rest = np.frombuffer(data, "<f8")
    arguments = arrays.with_floats(request["args"])
    shapes = []
    results: list[bytes] = []
    for _ in range(request["variants"]):
        inputs: list[Any] = []
        for spec in request["inputs"]:
            if spec is None:
                inputs.append(None)
                continue
            size = math.prod(spec["shape"])
            dtype = "int64" if spec["integers"] else request["floats"]
            inputs.append(rest[:size].reshape(spec["shape"]).astype(dtype, copy=False))
            rest = rest[size:]
        outputs = [arrays.as_array(output, "it") for output in reference(inputs, arguments)]
        shapes.append([output.shape for output in outputs])
        results += map(arrays.to_bytes, outputs)
    return channel.frame({"shapes": shapes}, b"".join(results))


def _greeting() -> bytes:
    entries: dict[str, list[Json]] = {"ops": [], "configs": []}
    mistakes = list(DECLARED.mistakes)
    for kind, declarations in (("ops", DECLARED.ops), ("configs", DECLARED.configs)):
        for declared in declarations:
            try:
                channel.frame(declared.json)
                entries[kind].append(_entry(declared))
            except (TypeError, ValueError) as error:
                mistakes.append(f"{declared.place}: {error}")
    return channel.frame(entries | {"error": _shortened(mistakes[0]) if mistakes else None})


def _entry(declared: Declared) -> Json:
    place = _shortened(declared.place)

    def copy(what: str, write: Callable[[str, Any], str], function: object) -> Json:
        name = declared.json.get("name", "")
        try:
            return {"source": write(name, function)} if function else {}
        except source.NotCopyable as error:
            return {"problem": f"{place}: the {what} of {name} cannot be copied: {error}"}

    return {
        "place": place,
        "description": declared.json,
        "reference": copy("reference", source.reference_source, declared.reference),
        "call": copy("TTNN call", source.call_source, declared.ttnn_call),
    }


def _shortened(text: str) -> str:
    return text.removeprefix(os.path.join(os.getcwd(), ""))


def _describe_failed_import(path: str, error: BaseException) -> str:
    if isinstance(error, SyntaxError):
        return f"{error.filename or path}:{error.lineno or 1}: SyntaxError: {error.msg}"
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((_PACKAGE, "<frozen", sys.prefix + "/lib"))
    ]
    place = f"{frames[-1].filename}:{frames[-1].lineno}" if frames else path
    advice = f"; {sys.executable} ran it, and --python names another"
    is_missing = isinstance(error, ModuleNotFoundError)
    return f"{place}: {type(error).__name__}: {error}{advice if is_missing else ''}"
