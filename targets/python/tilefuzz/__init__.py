"""Describe your ops with `op`, and subclass `Target` to fuzz your own library's kernels."""

import importlib
from types import ModuleType

from tilefuzz.descriptions.binding import Binding
from tilefuzz.descriptions.declare import binary, config, op, unary, without_reference
from tilefuzz.descriptions.error_models import Exact, IndexInto, Smooth, Sum, Unchecked
from tilefuzz.descriptions.ranges import (
    Bool,
    Choice,
    Cores,
    Dims,
    Divisor,
    Grid,
    Int,
    List,
    Real,
    Size,
)
from tilefuzz.descriptions.tensors import Indices, OnlyIf, Tensor
from tilefuzz.errors import Hang, InternalError, OutOfMemory, Unavailable, Unsupported
from tilefuzz.recording.torch_module import trace
from tilefuzz.runs import Run, run
from tilefuzz.target import Precision, Target

__all__ = [
    "Binding",
    "Bool",
    "Choice",
    "Cores",
    "Dims",
    "Divisor",
    "Exact",
    "Grid",
    "Hang",
    "IndexInto",
    "Indices",
    "Int",
    "InternalError",
    "List",
    "OnlyIf",
    "OutOfMemory",
    "Precision",
    "Real",
    "Run",
    "Size",
    "Smooth",
    "Sum",
    "Target",
    "Tensor",
    "Unavailable",
    "Unchecked",
    "Unsupported",
    "binary",
    "config",
    "op",
    "run",
    "trace",
    "unary",
    "without_reference",
]


def __getattr__(name: str) -> ModuleType:
    """`tilefuzz.torch` is imported on first use, since not every Python has torch."""
    if name != "torch":
        raise AttributeError(f"module 'tilefuzz' has no attribute {name!r}")
    return importlib.import_module("tilefuzz.torch")
