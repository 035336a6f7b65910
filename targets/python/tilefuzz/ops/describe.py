"""Describes an op as an op file would, and adds what TTNN supports of it beyond its docstring."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import tilefuzz.torch as tf
from tilefuzz.descriptions.declare import inputs_of
from tilefuzz.ttnn.docstrings import Format
from tilefuzz.ttnn.shipped_domain import LIMITS, Limits

#: torch and TTNN have no types that mypy can see.
Tensor = Any
Function = Callable[..., Any]

ROWS = Format(("bfloat16",), ("row_major",))
TILES = Format(("bfloat16",), ("tile",))
INT32_ROWS = Format(("int32",), ("row_major",))
INT32_TILES = Format(("int32",), ("tile",))
UINT32_ROWS = Format(("uint32",), ("row_major",))
UINT32_TILES = Format(("uint32",), ("tile",))

ON_BLACKHOLE = "chip == blackhole_p150"

EXACT = tf.Exact()
SAME = "x: [*s] -> y: [*s]"
BROADCAST = "a: [*s|1], b: [*s|1] -> y: [*s]"
#: Ranges of data.
SMALL, WIDE, POSITIVE, BELOW_ONE = (-2, 2), (-10, 10), (0.1, 10), (-0.95, 0.95)


@dataclass(frozen=True)
class Family:
    name: str
    #: Keywords that every op of it gets, unless it has its own.
    defaults: Mapping[str, Any] = field(default_factory=dict)

    def add(self, name: str, signature: str, reference: Function, /, **options: Any) -> None:
        """`name` is the op's path under ttnn, and perhaps after a space the name of a form of it.

        Takes the keywords of `tf.op`, `Limits` and `tf.Binding`, whose function is `call`.
        """
        options = {**self.defaults, **options}
        path, _, form = name.partition(" ")
        own_name = path.rpartition(".")[2] + (f"_{form}" if form else "")
        binding = {key: options.pop(key) for key in _OF_BINDING if key in options}
        limits = {key: options.pop(key) for key in ("where", "formats", "like") if key in options}
        ttnn = tf.Binding(options.pop("call", path), name=path, **binding)
        inputs = inputs_of(signature)
        for input in inputs[1:]:
            tensor = options.setdefault(input, tf.Tensor())
            if "indices_below" not in tensor.json:
                options[input] = tf.Tensor()
                options[input].json = {"dtypes": _dtypes_of_later(options)} | tensor.json
        configs = options.pop("configs", ())
        tf.op(signature, name=own_name, family=self.name, ttnn=ttnn, **options)(reference)
        optional = tuple(f"{input}?" in signature for input in inputs)
        LIMITS[own_name] = Limits(path, inputs, optional, **limits)
        for add_config in configs:
            add_config(own_name)

    def op(self, name: str, signature: str, /, **options: Any) -> Callable[[Function], Function]:
        def decorate(reference: Function) -> Function:
            self.add(name, signature, reference, **options)
            return reference

        return decorate


_OF_BINDING = (
    *("positional", "keywords", "into", "dtype", "memory_config", "returns_list", "reshards"),
    "negative_dims",
)


def _dtypes_of_later(options: Mapping[str, Any]) -> Literal["like_previous", "same_as_previous"]:
    return "same_as_previous" if "dtypes" in options else "like_previous"
