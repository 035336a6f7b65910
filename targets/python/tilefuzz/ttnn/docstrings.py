"""Reads what an op's docstring says of the dtypes, layouts, ranks and memories that it takes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

DTYPES = ("bfloat16", "float32", "bfloat8_b", "bfloat4_b", "int32", "uint32", "uint16", "uint8")
LAYOUTS = ("tile", "row_major")
_BUFFERS = ("dram", "l1")
_SHARDINGS = ("height", "width", "block", "nd")

_TABLE = ".. list-table::"
_CELL = re.compile(r"(\* )?- (.*)")
_MEMORY_LIST = re.compile(r"Memory Support:\n((?:- .*\n)+)")


@dataclass(frozen=True)
class Format:
    """Each of the dtypes in each of the layouts: a row of a table."""

    dtypes: tuple[str, ...]
    layouts: tuple[str, ...]
    #: Empty if the table is silent on them.
    ranks: tuple[int, ...] = ()


class Docstring:
    """Methods return an empty result if the docstring is silent; the caller has the default."""

    def __init__(self, text: str | None) -> None:
        self._lines = [line.strip() for line in (text or "").splitlines() if line.strip()]
        self._prose = " ".join(" ".join(self._lines).split())

    def says(self, pattern: str) -> bool:
        return re.search(pattern, self._prose, re.IGNORECASE) is not None

    def dtypes_after(self, pattern: str) -> tuple[str, ...]:
        """The list of dtypes, in capitals, that directly follows the first match."""
        match = re.search(rf"(?i:{pattern})\W*((?:[A-Z][A-Z0-9_]+\b[,/ ]*)+)", self._prose)
        return _named(DTYPES, match[1]) if match else ()

    def formats(self, tensor: str = "input") -> list[Format]:
        """From the first table whose title names `tensor`, or that has no title.

        Dtypes and layouts that a case cannot have are left out. A table with a row that is not
        understood gives nothing, since the remaining rows would look like the complete list.
        """
        for title, (header, *rows) in self._tables():
            columns = [cell.lower().rstrip("s") for cell in header]
            if "dtype" not in columns or (title and tensor not in title.lower()):
                continue
            cells = [dict(zip(columns, row, strict=False)) for row in rows]
            formats = [_format(row) for row in cells]
            if not all(each.layouts for each in formats):
                return []
            return [each for each in formats if each.dtypes]
        return []

    def shardings(self) -> dict[str, tuple[str, ...]]:
        """For each buffer, the strategies that the list "Memory Support" names."""
        found: dict[str, tuple[str, ...]] = {}
        match = _MEMORY_LIST.search("\n".join([*self._lines, ""]))
        for item in match[1].splitlines() if match else ():
            subject = item.partition(":")[0].lower()
            if "sharded" in subject and "not" not in subject and "output" not in subject:
                for buffer in _named(_BUFFERS, item):
                    found[buffer] = (*found.get(buffer, ()), *_named(_SHARDINGS, item))
        return {buffer: strategies for buffer, strategies in found.items() if strategies}

    def _tables(self) -> Iterator[tuple[str, list[list[str]]]]:
        """Indentation is ignored, since some of TTNN's tables get it wrong."""
        for start, heading in enumerate(self._lines):
            if not heading.startswith(_TABLE):
                continue
            rows: list[list[str]] = []
            for line in self._lines[start + 1 :]:
                cell = _CELL.fullmatch(line)
                if cell and cell[1]:
                    rows.append([cell[2]])
                elif cell and rows:
                    rows[-1].append(cell[2])
                elif rows and rows[-1][-1].endswith(","):
                    rows[-1][-1] += f" {line}"
                elif rows or not line.startswith(":"):
                    break
            if rows:
                yield heading.removeprefix(_TABLE).strip(), rows


def _format(row: dict[str, str]) -> Format:
    # What stands in brackets is a remark, as in "UINT8 (cast to UINT16)".
    dtypes = re.sub(r"\(.*?\)", "", row.get("dtype", ""))
    ranks = row.get("rank", "")
    return Format(
        _named(DTYPES, dtypes),
        _named(LAYOUTS, row.get("layout", "").replace("_LAYOUT", "")),
        tuple(map(int, ranks.split(","))) if re.fullmatch(r"\d+(, *\d+)*", ranks) else (),
    )


def _named(names: tuple[str, ...], text: str) -> tuple[str, ...]:
    words = re.findall(r"\w+", text.lower())
    return tuple(name for name in names if name in words)
