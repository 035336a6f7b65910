"""What a description can say of one tensor, beyond its shape."""

from typing import Literal

from tilefuzz.descriptions.ranges import Limit
from tilefuzz.target import Json


class Tensor:
    """Of an input: its `dtypes`, the range of its `data`, and the condition for an optional one.

    Of an output: its `dtype`, which is a dtype or the name of an input, and its `layout`.
    """

    def __init__(
        self,
        *,
        dtypes: Literal["floats", "integers", "any", "like_previous", "same_as_previous"]
        | None = None,
        data: tuple[float, float] | None = None,
        only_if: str | None = None,
        dtype: str | None = None,
        layout: Literal["tile", "row_major"] | None = None,
    ) -> None:
        parts = {
            "dtypes": dtypes,
            "data": data,
            "only_if": only_if,
            "dtype": dtype,
            "layout": layout,
        }
        self.json: Json = {key: value for key, value in parts.items() if value is not None}


class Indices(Tensor):
    """An input of integers from 0 to below `below`."""

    def __init__(self, below: Limit, *, only_if: str | None = None) -> None:
        super().__init__(only_if=only_if)
        self.json["indices_below"] = below


class OnlyIf(Tensor):
    """An optional input that may be given only if the condition holds."""

    def __init__(self, condition: str) -> None:
        super().__init__(only_if=condition)
