"""Builds the conditions that describe supported calls, in the language of `--where`.

A `tensor` is the prefix of its features: "" for the first input, or "in1." or "out.".
"""

from collections.abc import Iterable, Mapping

from tilefuzz.ttnn.docstrings import Format


def all_of(*clauses: str) -> str:
    return " && ".join(f"({clause})" for clause in clauses if clause != "true") or "true"


def any_of(*clauses: str) -> str:
    return " || ".join(f"({clause})" for clause in clauses if clause != "false") or "false"


def one_of(feature: str, values: Iterable[object]) -> str:
    listed = ", ".join(map(str, values))
    return f"{feature} in [{listed}]" if listed else "false"


def if_given(tensor: str, *clauses: str) -> str:
    return any_of(f"!has({tensor}rank)", all_of(*clauses))


def in_formats(formats: Iterable[Format], tensor: str = "") -> str:
    return any_of(
        *(
            all_of(
                one_of(f"{tensor}dtype", each.dtypes),
                one_of(f"{tensor}layout", each.layouts),
                one_of(f"{tensor}rank", each.ranks) if each.ranks else "true",
            )
            for each in formats
        )
    )


def interleaved(tensor: str = "") -> str:
    return f"{tensor}buffer != host && {tensor}strategy == interleaved"


def sharded(shardings: Mapping[str, Iterable[str]], tensor: str = "") -> str:
    return any_of(
        *(
            all_of(f"{tensor}buffer == {buffer}", one_of(f"{tensor}strategy", strategies))
            for buffer, strategies in shardings.items()
        )
    )
