"""Puts a process that is about to import TTNN on the mock device or on ttsim."""

import os
from collections.abc import Mapping

from tilefuzz.errors import Unavailable
from tilefuzz.ttnn import releases
from tilefuzz.ttnn.cardless import chips, mock, simulator
from tilefuzz.ttnn.installation import Installation

# The target, and the id of the process. A child inherits it, but needs a folder of its own.
_ATTACHED = "TILEFUZZ_ATTACHED"


def attach(target: str, options: Mapping[str, str]) -> str:
    """Returns what the device is."""
    releases.check(releases.installed(), on_a_card=False)
    installation = Installation(releases.installed())
    os.environ[_ATTACHED] = f"{target} {os.getpid()}"
    if target == "ttnn-sim":
        return simulator.attach(installation, options)
    mock.attach(installation, chips.wanted(options) or chips.WORMHOLE.default_chip)
    return "the mock device"


def attached_target() -> str:
    return os.environ.get(_ATTACHED, "ttnn").split()[0]


def attach_program(target: str, chip: str) -> None:
    """For a user's program, unless it has called `tilefuzz.ttnn.load`. `chip` may be empty."""
    if target == "ttnn" or os.environ.get(_ATTACHED, "").endswith(f" {os.getpid()}"):
        return
    if chip and chip not in chips.NAMED:
        raise Unavailable(f'the chip "{chip}" is not one of {", ".join(chips.NAMED)}')
    os.environ.setdefault("LOGURU_LEVEL", "ERROR")
    attach(target, chips.NAMED[chip].as_options() if chip else {})
