"""The adapter on each kind of device."""

from __future__ import annotations

import itertools
import os
from typing import Any

import numpy.typing as npt
import ttnn

from tilefuzz.target import Json
from tilefuzz.ttnn import kernel_cache
from tilefuzz.ttnn.adapter import Adapter, is_shapes_only
from tilefuzz.ttnn.releases import installed_release
from tilefuzz.ttnn.rig import attach

_VERSION = installed_release().version
_CASES_BETWEEN_CLEAN_UPS = 500


def _own_device_kind() -> str:
    if os.environ.get("TT_METAL_MOCK_CLUSTER_DESC_PATH"):
        return "the mock device"
    return "a simulator" if os.environ.get("TT_METAL_SIMULATOR") else "a card"


class OwnDevice(Adapter):
    """Whatever the user's environment makes TTNN open."""

    version = f"{_VERSION} on {_own_device_kind()}"
    computes_values = _own_device_kind() != "the mock device"
    # New shapes often mean new kernels to compile.
    slow = True
    max_workers = 1


class _Dry(Adapter):
    computes_values = False
    # No data is held, and the adapter limits the work on the host.
    max_request_bytes = 2 << 30

    def __init__(self) -> None:
        super().__init__()
        self._cases = itertools.count()

    def begin_case(self, chip: str, *, program_cache: bool) -> None:
        super().begin_case(chip, program_cache=program_cache)
        # Each kernel leaves generated files behind, which would fill the disk in a long run.
        if next(self._cases) % _CASES_BETWEEN_CLEAN_UPS == 0:
            self._drop_kernels()

    def _drop_kernels(self) -> None:
        kernel_cache.drop_kernels()


class DryRig(_Dry):
    version = f"{_VERSION} on a dry device"


class MockDevice(_Dry):
    version = f"{_VERSION} on the mock device"

    def _drop_kernels(self) -> None:
        super()._drop_kernels()
        ttnn.device.ClearKernelCache()


class SimulatedRig(Adapter):
    version = f"{_VERSION} on ttsim"
    slow = True
    # 0.59.0 unpacks bfloat4_b as bfloat8_b whatever the op, and ttsim calls that undefined.
    unsupported_markers = (*Adapter.unsupported_markers, "in_data_format=7 mismatches")

    def __init__(self) -> None:
        ttnn.device.EnablePersistentKernelCache()
        super().__init__()

    def begin_case(self, chip: str, *, program_cache: bool) -> None:
        attach.skip_programs(False)
        super().begin_case(chip, program_cache=program_cache)

    def upload(self, values: npt.NDArray[Any], spec: Json) -> Any:
        if is_shapes_only(values):
            attach.skip_programs(True)
        return super().upload(values, spec)
