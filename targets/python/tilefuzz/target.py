"""The contract between the fuzzer and an op library that is driven from Python."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    import numpy.typing as npt

Json = dict[str, Any]


@dataclass(frozen=True)
class Precision:
    """How far a correct result may lie from the exact one. Errors are relative by default.

    The defaults suit a library that computes in float32.
    """

    #: Of one addition, multiplication or library function, before the result is stored.
    arithmetic: float = 2.0**-21
    #: Of each product in a matmul or a convolution.
    product: float = 2.0**-23
    #: Of one addition into an accumulator. A sum of K terms may be off by K times this, times the
    #: sum of the terms' magnitudes.
    accumulation: float = 2.0**-23
    #: What a float32 value may lose when it is only moved or selected, or read as an operand.
    float32_movement: float = 0.0
    #: Steps of the output format that a computed result may lie beyond correct rounding.
    output_steps: int = 1
    #: Whether inf, NaN and denormals behave as in IEEE 754. If not, they are not drawn or judged.
    special_values: bool = False
    #: Further (relative, absolute) error of the ops that the target approximates.
    approximations: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    #: If not 0, sums are formed as in a matrix unit, which adds this many products per rounding.
    #: Their error bound then follows that order instead of the worst case.
    terms_per_rounding: int = 0
    #: Other figures for some calls. Each has "ops", maybe a condition "when", and any of the
    #: numbers above, or an "approximation".
    overrides: Sequence[Json] = ()


class Target:
    """An op library under test. `ops` and `call` are enough; the rest gets more properties checked.

    The class is instantiated, without arguments, in each fresh worker process: open the device in
    `__init__`. Tensors are whatever `upload` and `call` return. Any exception is a refusal, except
    those of `tilefuzz.errors`.
    """

    #: Only these ops are generated.
    ops: Collection[str] = ()
    #: Recorded in every finding, such as "0.81.1 on ttsim".
    version: str = ""
    #: The supported calls, which must not be refused: one expression, or one per op with limits.
    domain: str | Mapping[str, str] = {}
    #: "ttnn" stands for the precision that was measured on TTNN.
    precision: Precision | Literal["ttnn"] = Precision()
    #: False for a device that runs no kernels. Nothing is downloaded then.
    computes_values: bool = True
    #: True if it refuses invalid shard specs, row-major block floats and misplaced host inputs.
    validates_placement: bool = False
    #: True if `upload` puts `spec["padding"]` into the tile padding.
    fills_padding: bool = False
    #: True if `begin_case` obeys `program_cache`.
    has_program_cache: bool = False
    #: True if a shapes-only case costs little however large its tensors are. Large ones are drawn.
    takes_large_shapes: bool = False
    #: About how long a small case takes, which sets the budgets of shrinking and explaining.
    seconds_per_case: float | None = None
    #: True stands for `seconds_per_case = 1`.
    slow: bool = False
    #: True if `step["ttnn"]` must hold the step's TTNN call as Python source.
    calls_ttnn: bool = False
    #: True if `call` writes into `step["into"]`, the preallocated outputs, when a step has them.
    takes_preallocated_outputs: bool = False
    #: True if a step's `memory` may have a strategy but no grid, which the op then chooses.
    chooses_shards: bool = False
    #: Of tilefuzz's own targets, which run any op from its binding.
    has_all_ops: bool = False
    calls_torch: bool = False
    #: How many workers may run at once: 1 for a card, None for no limit.
    max_workers: int | None = None
    #: An upload, call or download during which the worker's memory grows by more is a hang.
    max_request_bytes: int = 8 << 30
    #: If a worker dies with one of these texts in its last output, the set-up broke, not the op.
    unsupported_markers: Collection[str] = ()
    #: Likewise, but the text means that the device hangs.
    hang_markers: Collection[str] = ()
    #: Likewise, but the rest of that line names the crash and distinguishes it from others.
    crash_markers: Collection[str] = ()

    def begin_case(self, chip: str, *, program_cache: bool) -> None:
        """Empties the program cache and turns it on or off. The last case's tensors are gone."""

    def describe_device(self) -> Json | None:
        """Returns `architecture`, `grid` as [columns, rows], and `dram_banks`.

        Cases are then drawn for that chip, and one that is for another ends in `error`.
        """
        return None

    def fill_free_memory(self, value: float) -> None:
        """Leaves `value`, as a bfloat16, in every two bytes that a case could be allocated.

        Called after `begin_case` in a case with values, with its `stale_memory` or else with 0.
        Cases with `stale_memory` are drawn only for a target that overrides this.
        """

    def upload(self, values: npt.NDArray[Any], spec: Json) -> Any:
        """Makes a tensor. `values` is float32, or int64 for integer dtypes, and already quantised.

        `spec` is the tensor's JSON with every field spelled out; a sharded `memory` has its
        `shard_shape`. In a shapes-only case `values` is a read-only array of zeros.
        """
        return values

    def call(self, step: Json, inputs: list[Any]) -> Any:
        """Runs one step, whose JSON has every argument spelled out. A skipped input is None.

        Returns a tuple if the op has several outputs.
        """
        raise NotImplementedError

    def download(self, tensor: Any) -> npt.ArrayLike:
        """Returns the logical values, and leaves the tensor as it is."""
        return tensor  # type: ignore[no-any-return]

    def describe(self, tensor: Any) -> Json | None:
        """Returns `shape`, `padded_shape`, `dtype`, `layout` and `memory`, spelled as in a case."""
        return None

    def check_health(self) -> None:
        """Raises if the device is not fit for use. Called after each start."""

    def close(self) -> None:
        """Releases the device. Called before a worker ends, unless it crashes or hangs."""
