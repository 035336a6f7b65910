"""The `Target` that drives TTNN through its public Python API, on any device."""

from typing import Any

import numpy as np
import numpy.typing as npt
import ttnn

from tilefuzz.errors import InternalError, OutOfMemory, Unavailable
from tilefuzz.target import Json, Target
from tilefuzz.ttnn import dirty_memory, tensors
from tilefuzz.ttnn.call import make_call
from tilefuzz.ttnn.coverage import read_coverage
from tilefuzz.ttnn.precision import PRECISION
from tilefuzz.ttnn.refusals import DEVICE_TIMEOUT, Refusal, classified, classify, limit_host_work

# Convolutions and pools keep their index tables in this part of L1, which by default is empty.
_L1_SMALL_BYTES = 32768
# A larger tensor whose values nothing will look at is only allocated.
_MOST_UNUSED_ELEMENTS_UPLOADED = 1 << 16
_MOST_ELEMENTS_FILLED = 1 << 26

_COVERAGE = read_coverage(ttnn)


def is_shapes_only(values: npt.NDArray[Any]) -> bool:
    """Whether `values` is the single zero, spread over a shape, that such a case uploads."""
    return values.size > 1 and not any(values.strides)


class Adapter(Target):
    ops = frozenset(_COVERAGE.conditions)
    domain = _COVERAGE.conditions
    left_out = _COVERAGE.left_out
    precision = PRECISION
    calls_ttnn = True
    has_all_ops = True
    takes_preallocated_outputs = True
    chooses_shards = True
    validates_placement = True
    fills_padding = True
    has_program_cache = True
    takes_large_shapes = True
    # ttsim's errors about its own gaps and bugs. Its other categories blame a kernel.
    unsupported_markers: tuple[str, ...] = (
        "ERROR: UnsupportedFunctionality",
        "ERROR: UnimplementedFunctionality",
        "ERROR: UntestedFunctionality",
        "ERROR: MissingSpecification",
        "ERROR: AssertionFailure",
        "ERROR: ConfigurationError",
        "ERROR: SystemError",
    )
    crash_markers = (
        "ERROR: UndefinedBehavior",
        "ERROR: NonContractualBehavior",
        "ERROR: UnpredictableValueUsed",
        "Assertion `",
    )
    hang_markers: tuple[str, ...] = (DEVICE_TIMEOUT,)

    def __init__(self) -> None:
        try:
            self.device = ttnn.open_device(device_id=0, l1_small_size=_L1_SMALL_BYTES)
        except (RuntimeError, IndexError) as error:
            raise Unavailable(f"TTNN cannot open device 0: {classify(error)}") from None
        if _COVERAGE.unread:
            self.version += f"; no dtypes found in the docstrings of {', '.join(_COVERAGE.unread)}"

    def begin_case(self, chip: str, *, program_cache: bool) -> None:
        self.device.disable_and_clear_program_cache()
        if program_cache:
            self.device.enable_program_cache()

    def describe_device(self) -> Json:
        grid = self.device.compute_with_storage_grid_size()
        return {
            # "wormhole" from WORMHOLE_B0.
            "architecture": self.device.arch().name.lower().partition("_")[0],
            "grid": [grid.x, grid.y],
            "dram_banks": self.device.dram_grid_size().x,
        }

    def fill_free_memory(self, value: float) -> None:
        with classified():
            dirty_memory.fill_free_memory(self.device, value)

    def upload(self, values: npt.NDArray[Any], spec: Json) -> Any:
        with classified():
            values_unused = is_shapes_only(values) or not self.computes_values
            if values_unused and values.size > _MOST_UNUSED_ELEMENTS_UPLOADED:
                # Integers may be indices, which a kernel would follow to anywhere.
                needs_zeros = self.computes_values and "int" in spec["dtype"]
                if tensors.can_allocate(spec, self.device) and not needs_zeros:
                    return tensors.allocate(spec, self.device)
                limit_host_work(
                    "elements to fill", tensors.padded_size(spec), _MOST_ELEMENTS_FILLED
                )
            return tensors.upload(values, spec, self.device)

    def call(self, step: Json, inputs: list[Any]) -> Any:
        has_config = any(isinstance(value, dict) for value in step["args"].values())
        try:
            with classified(has_config=has_config):
                output = make_call(step, inputs, self.device)
        except (Refusal, InternalError, OutOfMemory):
            self._wait_for_device()  # An op may launch programs before it gives up.
            raise
        self._wait_for_device()
        return output

    def _wait_for_device(self) -> None:
        """Ops run asynchronously, and a hang must be blamed on the step that caused it."""
        with classified():
            ttnn.synchronize_device(self.device)

    def download(self, tensor: Any) -> npt.NDArray[Any]:
        with classified():
            return tensors.download(tensor)

    def describe(self, tensor: Any) -> Json:
        with classified():
            return tensors.describe(tensor)

    def check_health(self) -> None:
        values = np.arange(-32, 32, dtype=np.float32).reshape(2, 32)
        spec = {"dtype": "bfloat16", "layout": "tile", "padding": 0, "memory": {"buffer": "dram"}}
        # Not relu, which stops Blackhole's ttsim.
        step = {"op": "neg", "args": {}, "ttnn": "ttnn.neg(inputs[0])"}
        output = self.call(step, [self.upload(values, spec)])
        if self.computes_values and not np.array_equal(self.download(output), -values):
            raise Unavailable("the device computes a wrong neg; reset it")

    def close(self) -> None:
        ttnn.close_device(self.device)
