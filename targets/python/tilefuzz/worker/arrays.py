"""Turns what a target or a reference returns into bytes, and JSON's words into numbers."""

from typing import Any

import numpy as np
import numpy.typing as npt

from tilefuzz.worker.problems import NotATensor

_MOST_ELEMENTS = 1 << 27
_NOT_FINITE = ("nan", "inf", "-inf")


def with_floats(value: Any) -> Any:
    """JSON spells the numbers that are not finite as words."""
    if isinstance(value, dict):
        return {key: with_floats(item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_floats(item) for item in value]
    return float(value) if value in _NOT_FINITE else value


def as_array(tensor: Any, source: str = "the target") -> npt.NDArray[Any]:
    complaint = f"{source} returned {type(tensor).__name__}, not an array of real numbers"
    try:
        values = np.asarray(tensor)
    except Exception as error:
        raise NotATensor(f"{complaint}\n{error!r}") from None
    if not np.can_cast(values.dtype, np.float64, "same_kind"):
        raise NotATensor(f"{complaint}\nits dtype is {values.dtype}")
    return values


def to_bytes(values: npt.NDArray[Any]) -> bytes:
    if values.size > _MOST_ELEMENTS:
        raise NotATensor(f"the tensor is over the limit of {_MOST_ELEMENTS} elements")
    if values.dtype.kind in "iu" and values.itemsize == 8:
        # A double would lose the low bits, which are those that an unwrapped product is judged by.
        values = np.where(np.abs(values) > 2**53, values % values.dtype.type(2**32), values)
    with np.errstate(all="ignore"):
        return values.astype("<f8").tobytes()
