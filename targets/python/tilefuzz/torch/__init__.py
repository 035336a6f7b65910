"""Describes ops whose references take and return torch tensors. All else is as in `tilefuzz`."""

from functools import partial

import tilefuzz
from tilefuzz import (
    Binding,
    Bool,
    Choice,
    Cores,
    Dims,
    Divisor,
    Exact,
    Grid,
    IndexInto,
    Indices,
    Int,
    List,
    OnlyIf,
    Real,
    Size,
    Smooth,
    Sum,
    Tensor,
    Unchecked,
    config,
    without_reference,
)

op = partial(tilefuzz.op, arrays="torch")
unary = partial(tilefuzz.unary, arrays="torch")
binary = partial(tilefuzz.binary, arrays="torch")

__all__ = [
    "Binding",
    "Bool",
    "Choice",
    "Cores",
    "Dims",
    "Divisor",
    "Exact",
    "Grid",
    "IndexInto",
    "Indices",
    "Int",
    "List",
    "OnlyIf",
    "Real",
    "Size",
    "Smooth",
    "Sum",
    "Tensor",
    "Unchecked",
    "binary",
    "config",
    "op",
    "unary",
    "without_reference",
]
