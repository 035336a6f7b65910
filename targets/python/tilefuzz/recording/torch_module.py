"""`tilefuzz.trace`: saves the calls of a torch module as cases."""

from __future__ import annotations

import contextlib
import json
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tilefuzz.recording.converter import Converter, describe_losses
from tilefuzz.target import Json

if TYPE_CHECKING:
    from tilefuzz.recording.aten_calls import Place

#: A size's name and value, and the calls that the module then makes.
_Resized = tuple[str, int, "dict[Place, Json]"]


def trace(
    model: Any,
    /,
    *inputs: Any,
    out: str | os.PathLike[str] = "calls.jsonl",
    vary: Mapping[str, int | tuple[int, Sequence[int]]] | None = None,
    **named_inputs: Any,
) -> Path:
    """Runs `model(*inputs, **named_inputs)`, and saves each distinct call. Returns `out`.

    `vary` names the sizes that may vary, each with its axis in the inputs, and perhaps the values
    to try: `{"batch": 0, "seq": (1, [1, 100, 512])}`. The module is run again at each of those.
    """
    from tilefuzz.recording import aten_calls

    path = Path(out)
    _check_replaceable(path)
    calls = aten_calls.calls_of(model, inputs, named_inputs)
    resized: list[_Resized] = []
    for name, given in (vary or {}).items():
        axis, sizes = (given, None) if isinstance(given, int) else given
        old = aten_calls.size_at(axis, [*inputs, *named_inputs.values()])
        if not old:
            raise ValueError(f"vary: no input has any elements along axis {axis}, that of {name}")
        for size in _sizes_near(old) if sizes is None else sizes:
            others = [aten_calls.resized(x, axis, old, size) for x in inputs]
            named = {key: aten_calls.resized(x, axis, old, size) for key, x in named_inputs.items()}
            try:
                resized.append((name, size, aten_calls.calls_of(model, others, named)))
            except Exception as error:
                if sizes is not None:
                    raise
                print(f"The module does not run with {name} {size}: {error}", file=sys.stderr)

    with contextlib.closing(Converter()) as converter:
        cases, replies = _convert(calls, resized, converter)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(case) + "\n" for case in cases))
    saved = sum("case" in reply for _, reply in replies)
    print(
        f"{path}: {len(calls)} calls, {len(replies)} distinct, {saved} saved\n"
        f"{describe_losses(replies)}",
        end="",
        file=sys.stderr,
    )
    return path


def _sizes_near(size: int) -> list[int]:
    """As SizesToTry of generators/edits/bring_up.h."""
    if size == 1:
        return [2, 3, 4, 8, 32, 33]
    return sorted({1, size // 2, size - 1, size + 1, 2 * size, 4 * size})


def _check_replaceable(path: Path) -> None:
    if path.suffix.lower() != ".jsonl":
        raise ValueError(f"out: {path} must end in .jsonl, since it holds many cases")
    lines = path.read_bytes().splitlines() if path.exists() else []
    if not all(b'"call": {"function": "aten.' in line for line in lines):
        raise FileExistsError(
            f"{path} holds something that `trace` did not write, and is not replaced; "
            "name another file, or delete this one"
        )


def _convert(
    calls: dict[Place, Json], resized: list[_Resized], converter: Converter
) -> tuple[list[Json], list[tuple[str, Json]]]:
    """Returns the cases, and the op and the converter's reply for each distinct call."""
    # A call that only another size makes stands as it is at the first such size.
    first_seen = {place: (arguments, "") for place, arguments in calls.items()}
    for name, size, others in resized:
        for place, arguments in others.items():
            first_seen.setdefault(
                place, (arguments, f" (only with another size, here {name} {size})")
            )
    repeats: dict[str, list[Place]] = {}
    for place, (arguments, _) in first_seen.items():
        key = json.dumps([place[1], arguments, [others.get(place) for _, _, others in resized]])
        repeats.setdefault(key, []).append(place)

    cases, replies = [], []
    for position, (place, *again) in enumerate(repeats.values()):
        (module, op, _), (arguments, remark) = place, first_seen[place]
        source = (
            f"{module or 'the module'}{f' and {len(again)} more' if again else ''}: {op}{remark}"
        )
        call = {"op": op, "args": [], "name": f"{op}-{position}", "source": source}
        reply = converter.convert(call | {"kwargs": arguments})
        replies.append((op, reply))
        if "case" not in reply:
            continue
        cases.append(reply["case"])
        for name, size, others in resized:
            if others.get(place, arguments) == arguments:
                continue
            other = converter.convert(
                call | {"kwargs": others[place], "name": f"{call['name']}-{name}-{size}"}
            )
            if "case" in other:
                other["case"]["call"] |= {"of": call["name"], "change": name, "to": str(size)}
                cases.append(other["case"])
    return cases, replies
