"""The adapter on each kind of device."""

import math
import os
import time
from collections.abc import Set
from typing import Any

import numpy.typing as npt
import ttnn

from tilefuzz.target import Json
from tilefuzz.ttnn import kernel_cache, releases
from tilefuzz.ttnn.adapter import Adapter
from tilefuzz.ttnn.cardless import watchdog

_VERSION = releases.installed()


def _own_device_kind() -> str:
    if os.environ.get("TT_METAL_MOCK_CLUSTER_DESC_PATH"):
        return "the mock device"
    return "a simulator" if os.environ.get("TT_METAL_SIMULATOR") else "a card"


class _Device(Adapter):
    """Keeps the kernels that a long run builds from filling the disk."""

    def __init__(self) -> None:
        super().__init__()
        self._kernels = kernel_cache.in_use()
        self._kernels.own.empty_trash()
        self._opened = time.monotonic()
        self._last_tidied = -math.inf

    def begin_case(self, chip: str, *, program_cache: bool) -> None:
        super().begin_case(chip, program_cache=program_cache)
        if time.monotonic() - self._last_tidied > self._kernels.seconds_between_tidying:
            self._last_tidied = time.monotonic()
            self._kernels.tidy_if_due()
            # TTNN then looks its kernels up on the disk again, which marks them as used.
            ttnn.device.ClearKernelCache()

    def close(self) -> None:
        super().close()
        # Short runs must not fill the trash faster than they empty it, and triage, which restarts
        # the worker for single cases, must not wait.
        lifetime = time.monotonic() - self._opened
        self._kernels.own.empty_trash(seconds_to_wait=min(lifetime / 10, 2))


class OwnDevice(_Device):
    """Whatever the user's environment makes TTNN open."""

    version = f"{_VERSION} on {_own_device_kind()}"
    computes_values = _own_device_kind() != "the mock device"
    # New shapes often mean new kernels to compile.
    slow = True
    max_workers = 1


class MockDevice(_Device):
    version = f"{_VERSION} on the mock device"
    computes_values = False
    # No data is held, and the adapter limits the work on the host.
    max_request_bytes = 2 << 30

    def take_kernels(self, kept: Set[str]) -> list[str]:
        """Returns the kernels that were built and are not `kept`, and forgets that they were."""
        ttnn.device.ClearKernelCache()
        return self._kernels.discard(kept)


class Simulator(_Device):
    """Its loader sets the version, which names the simulator and the compiler too."""

    slow = True
    hang_markers = (*Adapter.hang_markers, *watchdog.HANG_MARKERS)
    unsupported_markers = (*Adapter.unsupported_markers, watchdog.TOO_SLOW_MARKER)

    def __init__(self) -> None:
        with watchdog.watching():
            super().__init__()
        watchdog.note_idle_chip()

    def upload(self, values: npt.NDArray[Any], spec: Json) -> Any:
        with watchdog.watching():
            return super().upload(values, spec)

    def call(self, step: Json, inputs: list[Any]) -> Any:
        sizes = [math.prod(tensor.padded_shape) for tensor in inputs if tensor is not None]
        with watchdog.watching(watchdog.most_clocks(sizes, step.get("args"))):
            return super().call(step, inputs)

    def download(self, tensor: Any) -> npt.NDArray[Any]:
        with watchdog.watching():
            return super().download(tensor)
