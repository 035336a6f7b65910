"""The calls of a shipped op that TTNN means to support, from its docstring and its description."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from tilefuzz.ttnn import domain
from tilefuzz.ttnn.conditions import all_of, any_of, if_given, in_formats, interleaved
from tilefuzz.ttnn.docstrings import Docstring, Format

_PLAINEST = Format(("bfloat16",), ("tile",))


@dataclass(frozen=True)
class Limits:
    #: The op's, under ttnn.
    path: str
    inputs: tuple[str, ...]
    optional: tuple[bool, ...]
    #: What its validation deliberately asks for, where its signature cannot say so.
    where: str = "true"
    #: For the inputs that the docstring's first table is not about.
    formats: Mapping[str, Format] = field(default_factory=dict)
    #: The built-in op whose device op it runs on, and so whose placements it takes; or "anywhere"
    #: if `where` names them. By default its tensors are interleaved.
    like: Literal["relu", "add", "anywhere"] | None = None


#: By the op's name. Importing tilefuzz.ops fills it.
LIMITS: dict[str, Limits] = {}


def supported_calls(limits: Limits, docstring: str | None, *, takes: Mapping[str, bool]) -> str:
    """`takes` says whether the function has a "dtype" and a "memory_config"."""
    clauses = [domain.NOT_EMPTY, limits.where]
    if not takes["memory_config"]:
        clauses.append("!has(out.buffer)")
    if limits.like in ("relu", "add"):
        own_dtype = "true" if takes["dtype"] else "!has(out.dtype)"
        return all_of(*clauses, domain.elementwise(docstring, limits.like), own_dtype)
    doc = Docstring(docstring)
    if doc.says("Broadcast of A and B operands is supported up to dimension 5"):
        clauses.append("!broadcast || out.rank <= 5")
    documented = _documented_formats(doc)
    first_documented = None
    for index, name in enumerate(limits.inputs):
        tensor = f"in{index}." if index else ""
        own = [in_formats([limits.formats[name]] if name in limits.formats else documented, tensor)]
        if name not in limits.formats and first_documented is None:
            first_documented = tensor
        elif name not in limits.formats:
            own = [f"{tensor}{part} == {first_documented}{part}" for part in ("dtype", "layout")]
        own += [] if limits.like else [interleaved(tensor)]
        clauses += [if_given(tensor, *own)] if limits.optional[index] else own
    output = "true" if limits.like else any_of("!has(out.buffer)", interleaved("out."))
    return all_of(*clauses, output, "!has(out.dtype)")


def _documented_formats(doc: Docstring) -> list[Format]:
    dtypes = doc.dtypes_after("Supported dtypes:")
    return doc.formats() or [Format(dtypes, _PLAINEST.layouts) if dtypes else _PLAINEST]
