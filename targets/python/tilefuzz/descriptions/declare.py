"""The functions that an op file calls. Each records a description, which the binary then checks.

A mistake is recorded too, and not raised: a target's file must still import, so that the mistake
can be reported as one in a description.
"""

import contextlib
import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from tilefuzz.descriptions.binding import Binding
from tilefuzz.descriptions.error_models import ErrorModel, Smooth
from tilefuzz.descriptions.ranges import Choice, Constant, Range
from tilefuzz.descriptions.reference import Reference
from tilefuzz.descriptions.tensors import Tensor
from tilefuzz.target import Json

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = str(Path(__file__).parents[1])


@dataclass
class Declared:
    #: Such as "my_ops.py:12".
    place: str
    json: Json
    reference: Reference | None = None
    ttnn_call: Callable[..., object] | None = None


@dataclass
class Declarations:
    ops: list[Declared] = field(default_factory=list)
    configs: list[Declared] = field(default_factory=list)
    mistakes: list[str] = field(default_factory=list)


#: Of all the files that this process has imported.
DECLARED = Declarations()


def op(
    signature: str,
    /,
    *,
    name: str | None = None,
    arrays: Literal["numpy", "torch"] = "numpy",
    **options: Any,
) -> Callable[[Function], Function]:
    """Describes the op whose reference is the decorated function. It returns that unchanged.

    A keyword gives the range of an argument or a size, or says more of a tensor. These are special:
    `error`, `ttnn`, `data`, `dtypes`, `requires`, `work` and `family`.
    """
    if callable(signature):
        raise TypeError('op needs a signature, as in @op("x: [*s] -> y: [*s]")')
    place = _place_of_caller()

    def declare(function: Function) -> Function:
        with _recording_mistakes(place):
            own_name = name or getattr(function, "__name__", "")
            declared = _describe(place, own_name, signature, options)
            _attach(declared, function, arrays)
            DECLARED.ops.append(declared)
        return function

    return declare


def unary(name: str, function: Callable[..., Any], /, **options: Any) -> None:
    """Describes a function of one element."""
    op("x: [*s] -> y: [*s]", name=name, **options)(function)


def binary(name: str, function: Callable[..., Any], /, **options: Any) -> None:
    """Describes a function of two elements, whose inputs broadcast."""
    op("a: [*s|1], b: [*s|1] -> y: [*s]", name=name, **options)(function)


def without_reference(name: str, signature: str, /, **options: Any) -> None:
    """Describes an op whose values are only compared with its own, from other runs."""
    place = _place_of_caller()
    with _recording_mistakes(place):
        declared = _describe(place, name, signature, options)
        declared.json["reference"] = False
        DECLARED.ops.append(declared)


def config(
    op: str,
    keyword: str,
    type: str,
    /,
    *,
    when: str | None = None,
    supported: str | None = None,
    requires: str | None = None,
    percent: int | None = None,
    precision: Sequence[Json] | None = None,
    **fields: Range | Constant | None,
) -> None:
    """Lets calls of an op have `keyword=ttnn.TYPE(fields)`, if the condition `when` holds.

    TTNN's refusal of such a call is a finding only where `supported` holds. `precision` has
    overrides, as `Precision` does, for a config that makes the op less exact. `requires` is a
    condition on the fields, and `percent` how many of the calls get the config.
    """
    place = _place_of_caller()
    with _recording_mistakes(place):
        json = {"op": op, "keyword": keyword, "type": type, "when": when, "supported": supported}
        ranges = {key: None if x is None else _range_of(key, x) for key, x in fields.items()}
        described = _given(
            json | {"requires": requires, "percent": percent, "precision": precision}
        ) | {"fields": ranges}
        DECLARED.configs.append(Declared(place, described | {"file": _file_of(place)}))


def _describe(place: str, name: str, signature: str, options: Mapping[str, Any]) -> Declared:
    ranges = {key: x for key, x in options.items() if isinstance(x, Range | Tensor)}
    rest = {key: x for key, x in options.items() if key not in ranges}
    binding = rest.pop("ttnn", Binding())
    if isinstance(binding, str):
        binding = Binding(binding)
    if not isinstance(binding, Binding):
        raise TypeError("`ttnn` must be a Binding")
    json = {"name": name, "signature": signature, "error": _errors_of(rest.pop("error", Smooth()))}
    json |= {key: rest.pop(key) for key in ("requires", "work", "family") if key in rest}

    tensors = {key: x.json for key, x in ranges.items() if isinstance(x, Tensor)}
    for_all = Tensor(data=rest.pop("data", None), dtypes=rest.pop("dtypes", None)).json
    for input in inputs_of(signature):
        if for_all and "indices_below" not in tensors.get(input, {}):
            tensors[input] = for_all | tensors.get(input, {})
    variables = {key: _range_of(key, x) for key, x in options.items() if key in rest}
    variables |= {key: dict(x.json) for key, x in ranges.items() if isinstance(x, Range)}
    parts = {"variables": variables, "tensors": tensors, "ttnn": binding.json}
    json |= {key: part for key, part in parts.items() if part}
    return Declared(place, json | {"file": _file_of(place)}, ttnn_call=binding.call)


def _attach(declared: Declared, function: Callable[..., Any], arrays: str) -> None:
    """Takes the defaults of arguments from the function, and checks that it can be called."""
    if not callable(function):
        raise TypeError(f"the reference is {function!r}, which cannot be called")
    signature = declared.json["signature"]
    inputs = inputs_of(signature)
    variables = dict(declared.json.get("variables", {}))
    for axis in re.findall(r"@\s*(\w+)", signature):
        variables.setdefault(axis, {"kind": "axis"})
    arguments = [key for key, x in variables.items() if x["kind"] not in ("size", "dims")]
    declared.reference = Reference(
        function,
        takes_torch=arrays == "torch",
        inputs=inputs,
        ends_in_list=re.search(r"\]\s*:", signature) is not None,
    )
    if inputs:  # Otherwise the signature is at fault, and the binary says how.
        declared.reference.check_parameters(arguments)
    for key in arguments:
        default = declared.reference.default_of(key)
        if isinstance(default, int) and variables[key]["kind"] in ("axis", "int", "real"):
            variables[key].setdefault("default", default)
    if variables:
        declared.json["variables"] = variables


def inputs_of(signature: str) -> tuple[str, ...]:
    if not isinstance(signature, str):
        raise TypeError('a signature is text, such as "x: [*s] -> y: [*s]"')
    inputs, arrow, _ = signature.partition("->")
    return tuple(re.findall(r"(\w+)\s*(?:\?|\[\s*\w*\s*\])?\s*:", inputs)) if arrow else ()


def _range_of(key: str, value: object) -> Json:
    if isinstance(value, Range):
        return value.json
    if isinstance(value, bool | int | float | str):
        return Choice(value, default=value).json
    raise TypeError(f"{key} is {value!r}, and must be a range such as Int(1, 8), or a constant")


def _errors_of(error: object) -> Json | list[Json]:
    def one(model: object) -> Json:
        if isinstance(model, ErrorModel):
            return model.json
        raise TypeError(
            f"`error` has {model!r}, and takes Exact(), Smooth(), Sum(...) and the like"
        )

    return [one(model) for model in error] if isinstance(error, list | tuple) else one(error)


def _given(parts: Mapping[str, object]) -> Json:
    return {key: value for key, value in parts.items() if value is not None}


def _place_of_caller() -> str:
    frame = inspect.currentframe()
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}" if frame else "?:0"


def _file_of(place: str) -> str:
    return Path(place.rpartition(":")[0]).name


@contextlib.contextmanager
def _recording_mistakes(place: str) -> Iterator[None]:
    try:
        yield
    except TypeError as error:
        DECLARED.mistakes.append(f"{place}: {error}")
