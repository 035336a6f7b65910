"""Checks the names in a TTNN call, since a description may have chosen them."""

import functools
import re
from typing import Any

import ttnn

from tilefuzz.errors import Unsupported

_PATH = re.compile(r"\bttnn((?:\.\w+)+)")


def check_names(source: str, *, is_from_saved_case: bool) -> None:
    """A saved case may come from anyone, so it can name only TTNN's ops, classes and enums."""
    for path in _PATH.findall(source):
        try:
            found = functools.reduce(getattr, path.split(".")[1:], ttnn)
        except AttributeError:
            raise Unsupported(f"this TTNN has no ttnn{path}") from None
        if is_from_saved_case and not _is_of_a_ttnn_class(found):
            raise Unsupported(f"ttnn{path} is not an op of TTNN; give the --op-file that names it")


def _is_of_a_ttnn_class(found: Any) -> bool:
    kind = found if isinstance(found, type) else type(found)
    return str(kind.__module__).partition(".")[0] == "ttnn"
