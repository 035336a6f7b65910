"""The values that an argument, a size or a config's field may have.

A limit is a number, or an expression over other variables, such as "n" or "ceil_div(w, 32)".
"""

from tilefuzz.target import Json

Limit = int | float | str
Constant = bool | int | float | str


class Range:
    def __init__(self, kind: str, **parts: object) -> None:
        self.json: Json = {"kind": kind} | {k: v for k, v in parts.items() if v is not None}


class Int(Range):
    """A whole number. Both ends are included."""

    def __init__(
        self,
        low: Limit,
        high: Limit,
        *,
        multiple_of: Limit | None = None,
        default: int | None = None,
    ) -> None:
        super().__init__("int", low=low, high=high, multiple_of=multiple_of, default=default)


class Divisor(Range):
    """A whole number that divides `of`."""

    def __init__(self, of: Limit, *, least: Limit = 1, most: Limit | None = None) -> None:
        super().__init__("int", low=least, high=most, divides=of)


class Real(Range):
    def __init__(self, low: Limit, high: Limit, *, default: float | None = None) -> None:
        super().__init__("real", low=low, high=high, default=default)


class Bool(Range):
    """Either value. Shrinking prefers the default."""

    def __init__(self, default: bool = False) -> None:
        super().__init__("choice", choices=[default, not default], default=default)


class Choice(Range):
    """One of some words or numbers, the simplest first.

    With `enum`, TTNN is given that member of one of its enums, as in ttnn.MathFidelity.HiFi4.
    """

    def __init__(
        self, *choices: Constant, default: Constant | None = None, enum: str | None = None
    ) -> None:
        super().__init__("choice", choices=list(choices), default=default, ttnn_type=enum)


class List(Range):
    """A list of whole numbers. Each entry has a name, by which expressions know it."""

    def __init__(self, **entries: Int | Divisor) -> None:
        for name, entry in entries.items():
            if not isinstance(entry, Int | Divisor):
                raise TypeError(f"the entry {name} of a List must be an Int or a Divisor")
        super().__init__("list", entries={name: entry.json for name, entry in entries.items()})


class Grid(List):
    """A rectangle of cores that fits the chip, for a config. TTNN is given a CoreCoord.

    Its sides have these names. `size` fixes them.
    """

    def __init__(
        self, columns: str = "gx", rows: str = "gy", *, size: tuple[Limit, Limit] | None = None
    ) -> None:
        least, most = (size, size) if size else ((1, 1), ("chip.columns", "chip.rows"))
        super().__init__(**{columns: Int(least[0], most[0]), rows: Int(least[1], most[1])})
        self.json["ttnn_type"] = "CoreCoord"


class Cores(List):
    """A rectangle of cores anywhere on the chip, for a config. TTNN is given [CoreRange]."""

    def __init__(self) -> None:
        super().__init__(
            x0=Int(0, "chip.columns - 1"),
            y0=Int(0, "chip.rows - 1"),
            x1=Int("x0", "chip.columns - 1"),
            y1=Int("y0", "chip.rows - 1"),
        )
        self.json["ttnn_type"] = "CoreRange"


class Size(Range):
    """Limits a size in the signature, which otherwise is any number from 1."""

    def __init__(
        self,
        low: Limit = 1,
        high: Limit | None = None,
        *,
        multiple_of: Limit | None = None,
        divides: Limit | None = None,
    ) -> None:
        super().__init__("size", low=low, high=high, multiple_of=multiple_of, divides=divides)


class Dims(Range):
    """Limits how many dims a `*name` in the signature has. With `empty`, one of them may be 0."""

    def __init__(
        self, fewest: Limit = 0, most: Limit | None = None, *, empty: bool = False
    ) -> None:
        super().__init__("dims", low=fewest, high=most, empty=empty or None)
