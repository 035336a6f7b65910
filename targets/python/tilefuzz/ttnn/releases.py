"""Everything in which TTNN's releases differ, as far as the adapter is concerned.

Only 0.59.0 and 0.81.1 have been run. Any release after 0.59 is treated like 0.81.1.
"""

from __future__ import annotations

import functools
import importlib.metadata
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from tilefuzz.errors import Unavailable


@dataclass(frozen=True)
class Release:
    version: str
    has_mock_device: bool
    #: Whether `import ttnn` ends the process unless TT_METAL_HOME is set.
    needs_metal_home: bool
    #: Whether a conv's output dtype is a field of `Conv2dConfig`, and not a parameter.
    conv_dtype_in_config: bool
    pools_take_dtype: bool


def release_of(version: str) -> Release:
    numbers = tuple(int(number) for number in re.findall(r"\d+", version)[:2])
    old = numbers <= (0, 59)
    return Release(
        version=version,
        has_mock_device=not old,
        needs_metal_home=old,
        conv_dtype_in_config=old,
        pools_take_dtype=not old,
    )


@functools.cache
def installed_release() -> Release:
    """Does not import TTNN, since the environment that it needs depends on the answer."""
    # conda-forge's build tells Python that it is version 0.0.0.
    for record in Path(sys.prefix, "conda-meta").glob("tt-metalium-[0-9]*.json"):
        return release_of(record.name.split("-")[2])
    try:
        return release_of(importlib.metadata.version("ttnn"))
    except importlib.metadata.PackageNotFoundError:
        raise Unavailable(
            "ttnn is on the path but not installed, so its version is unknown; "
            "run `pip install -e .` in its source tree"
        ) from None
