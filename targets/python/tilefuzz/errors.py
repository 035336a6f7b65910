"""Exceptions with a special meaning. Any other exception from a target is a refusal."""

from typing import Literal


class OutOfMemory(Exception):
    """The call did not fit in L1 (circular buffers included) or in DRAM."""

    def __init__(
        self, message: str = "out of memory", memory: Literal["l1", "dram"] = "l1"
    ) -> None:
        super().__init__(message)
        self.memory = memory


class InternalError(Exception):
    """A bug inside the library: a finding on any valid call, even an unsupported one."""


class Hang(Exception):
    """The device stopped answering. It breaks `terminates`, and the device is reset."""


class Unsupported(Exception):
    """The set-up cannot run this call, which says nothing about the op. The outcome is `error`."""


class Unavailable(Exception):
    """The target cannot start. The message says what to install or to repair."""
