"""How far a right output may be from the reference's."""

from __future__ import annotations

from collections.abc import Sequence

from tilefuzz.descriptions.ranges import Limit
from tilefuzz.target import Json


class ErrorModel:
    def __init__(self, json: Json) -> None:
        self.json = json

    def __add__(self, other: ErrorModel) -> ErrorModel:
        if self.json.keys() & other.json.keys():
            raise TypeError("an error model can have one Smooth and one Sum")
        return ErrorModel(self.json | other.json)


class Exact(ErrorModel):
    """The op moves or selects values, so only the output's rounding is allowed."""

    def __init__(self) -> None:
        super().__init__({})


class Smooth(ErrorModel):
    """A few roundings of the result, and of these inputs (by default, all).

    `relative` and `absolute` are further error, for an op that is an approximation by design.
    """

    def __init__(self, *of: str, relative: float = 0, absolute: float = 0) -> None:
        parts = {"of": list(of), "relative": relative, "absolute": absolute}
        super().__init__({"smooth": {key: value for key, value in parts.items() if value}})


class Sum(ErrorModel):
    """Each element adds up to `terms` elements of `of`, or products of several such inputs."""

    def __init__(self, terms: Limit, of: str | Sequence[str]) -> None:
        super().__init__({"sum": {"terms": terms, "of": [of] if isinstance(of, str) else list(of)}})


class IndexInto(ErrorModel):
    """Indices along one dim of an input. They must select the right values, and ties may vary.

    `gives` names the output that holds those values, if there is one.
    """

    def __init__(self, input: str, gives: str | None = None) -> None:
        super().__init__({"index_into": {"input": input} | ({"gives": gives} if gives else {})})


class Unchecked(ErrorModel):
    """Any values are right, as for a random op."""

    def __init__(self) -> None:
        super().__init__({"unchecked": True})
