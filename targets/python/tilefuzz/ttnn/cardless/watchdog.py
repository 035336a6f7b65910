"""Drives the library that stands between TTNN and ttsim, and ends the process on a hang.

Its source is in targets/ttnn/watchdog/. The tilefuzz binary puts it beside this file.
"""

import contextlib
import ctypes
import functools
import math
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

#: What the watchdog prints before it ends the process.
HANG_MARKERS = ("the device hangs", "the host hangs")
TOO_SLOW_MARKER = "the call is too slow to simulate"

_LIBRARY = Path(__file__).with_name("ttsim_watchdog.so")
_WATCHED = "TILEFUZZ_WATCHED_TTSIM"
_NO_LIMIT = 2**64 - 1

# Each is many times what one core needs when it does all of the work alone.
_CLOCKS_TO_START = 2_000_000
_CLOCKS_PER_ELEMENT = 1000
_CLOCKS_PER_PAIR = 100


def install(ttsim: Path, loaded_by_ttnn: Path) -> None:
    """A checkout's package has no watchdog, so there TTNN gets ttsim itself."""
    if _LIBRARY.exists():
        watched = loaded_by_ttnn.with_name("watched-ttsim.so")
        shutil.copy(ttsim, watched)
        shutil.copy(_LIBRARY, loaded_by_ttnn)
        os.environ[_WATCHED] = str(watched)
    else:
        shutil.copy(ttsim, loaded_by_ttnn)


def most_clocks(sizes: Sequence[int], arguments: object) -> int:
    """How long one of a call's programs may run, for inputs with these numbers of elements.

    The bound holds for any op: each whole number among the arguments may multiply the work, as a
    window or a repeat does, and each pair of elements of two inputs may meet, as in a matmul.
    """
    pairs = math.prod(sorted(sizes)[-2:])
    work = _CLOCKS_PER_ELEMENT * sum(sizes) + _CLOCKS_PER_PAIR * pairs
    return min(_CLOCKS_TO_START + work * _growth(arguments), _NO_LIMIT)


def _growth(argument: object) -> int:
    if isinstance(argument, dict):
        return _growth(list(argument.values()))
    if isinstance(argument, list):
        return math.prod(map(_growth, argument))
    return max(argument, 1) if isinstance(argument, int) else 1


@functools.cache
def _loaded() -> ctypes.CDLL:
    return ctypes.CDLL(os.environ["TT_METAL_SIMULATOR"])


def note_idle_chip() -> None:
    """Lets the watchdog sample the idle device, as its baseline for detecting a standstill."""
    if _WATCHED in os.environ:
        _loaded().tilefuzz_note_idle_chip()


@contextlib.contextmanager
def watching(clocks: int = _NO_LIMIT) -> Iterator[None]:
    """Limits the processor time of what runs inside, and the clocks of each of its programs."""
    if _WATCHED not in os.environ:
        yield
        return
    _loaded().tilefuzz_begin_request(ctypes.c_uint64(clocks))
    try:
        yield
    finally:
        _loaded().tilefuzz_end_request()
