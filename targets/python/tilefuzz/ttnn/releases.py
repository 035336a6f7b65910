"""Which releases of TTNN can work. Needs only the standard library, and does not import TTNN."""

import importlib.metadata
import importlib.util
import re
from pathlib import Path

from tilefuzz.errors import Unavailable

# The build reads this line too.
TESTED = "0.81.1"

_OLDEST_ON_A_CARD = (0, 60)
_OLDEST_WITH_NO_CARD = (0, 75)
# A source build with no tags calls itself 0.1.dev1+g0dd37ce6ee, or 0.0.0.
_OLDEST_REAL_NUMBER = (0, 2)


def _is_before(version: str, oldest: tuple[int, int]) -> bool:
    numbers = tuple(int(number) for number in re.findall(r"\d+", version)[:2])
    return _OLDEST_REAL_NUMBER <= numbers < oldest


def needs_no_card(version: str) -> bool:
    return not _is_before(version, _OLDEST_WITH_NO_CARD)


def check(version: str, *, on_a_card: bool) -> None:
    """Raises Unavailable, with the reason, for a release that cannot work."""
    oldest = _OLDEST_ON_A_CARD if on_a_card else _OLDEST_WITH_NO_CARD
    if not _is_before(version, oldest):
        return
    if on_a_card:
        reason = "its convolutions and pools take other arguments than tilefuzz gives"
    elif _is_before(version, _OLDEST_ON_A_CARD):
        reason = "it has no mock device and cannot load ttsim"
    else:
        reason = "its mock device is missing or crashes on opening"
    raise Unavailable(
        f"TTNN {version} cannot be used: {reason}; use {oldest[0]}.{oldest[1]}.0 or later, "
        f"such as {TESTED}"
    )


def installed() -> str:
    """The version of the TTNN that this Python would import."""
    try:
        return importlib.metadata.version("ttnn")
    except importlib.metadata.PackageNotFoundError:
        raise Unavailable(
            "ttnn is on the path but not installed, so its version is unknown; "
            "run `pip install -e .` in its source tree"
        ) from None


def runtime_root() -> Path:
    """The folder with this Python's `tt_metal/`: the package, or a source build's checkout."""
    spec = importlib.util.find_spec("ttnn")
    if spec is None or spec.origin is None:
        raise Unavailable("the first ttnn on the Python path is a bare folder, not the package")
    for folder in Path(spec.origin).parents[:3]:
        if (folder / "tt_metal/soc_descriptors").is_dir():
            return folder
    raise Unavailable(
        f"there is no tt_metal/soc_descriptors in or above {Path(spec.origin).parent}"
    )
