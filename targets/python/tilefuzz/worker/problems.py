"""Turns what a target raises into the reply that reports it."""

import contextlib
import os
import traceback
from pathlib import Path

from tilefuzz.errors import Hang, InternalError, OutOfMemory, Unavailable, Unsupported
from tilefuzz.target import Json

_LONGEST_MESSAGE = 500
_LONGEST_DETAIL = 4000
_MOST_FRAMES = 8
# Their frames say nothing about the target.
_HIDDEN = (str(Path(__file__).parents[1]) + os.sep, contextlib.__file__, "<frozen")


class NotATensor(Exception):
    """What the target returned cannot be read as a tensor."""


_KINDS: dict[type[Exception], str] = {
    NotATensor: "not_a_tensor",
    InternalError: "internal_error",
    Hang: "hang",
    Unsupported: "unsupported",
    Unavailable: "unavailable",
    MemoryError: "out_of_dram",
}
#: The exceptions that are not plain refusals.
MEANINGFUL: tuple[type[Exception], ...] = (*_KINDS, OutOfMemory)


def report(error: Exception, otherwise: str = "refused") -> Json:
    """`otherwise` is the kind of an exception that has no meaning of its own."""
    if isinstance(error, OutOfMemory):
        kind = "out_of_dram" if error.memory == "dram" else "out_of_l1"
    else:
        kind = next((name for cls, name in _KINDS.items() if isinstance(error, cls)), otherwise)
    return _problem(kind, _text(error), error)


def failure_to_start(what: str, error: Exception) -> Json:
    if isinstance(error, Unavailable):
        return _problem("unavailable", str(error), None)
    return _problem("unavailable", f"{what}: {_text(error)}", error)


def _text(error: Exception) -> str:
    try:
        text = str(error).strip()
    except Exception:
        text = ""
    if isinstance(error, NotATensor):
        return text
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def _problem(kind: str, text: str, error: Exception | None) -> Json:
    message, _, rest = text.partition("\n")
    detail = [rest.strip("\n")[:_LONGEST_DETAIL], *(_frames(error) if error else [])]
    return {
        "problem": {
            "kind": kind,
            "message": message[:_LONGEST_MESSAGE],
            "detail": "\n".join(filter(None, detail)),
        }
    }


def _frames(error: Exception) -> list[str]:
    frames = [
        f'  File "{frame.f_code.co_filename}", line {line}, in {frame.f_code.co_name}'
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith(_HIDDEN)
    ]
    return frames[-_MOST_FRAMES:]
