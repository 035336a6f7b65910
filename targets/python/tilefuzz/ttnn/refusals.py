"""Classifies TTNN's exceptions: refusal, internal error, out of memory, hang or set-up problem."""

import contextlib
import re
import traceback
from collections.abc import Iterator
from pathlib import Path

from tilefuzz.errors import Hang, InternalError, OutOfMemory, Unsupported


class Refusal(Exception):
    """TTNN declined the call with a message meant for its user, or its API cannot express it."""


#: How TTNN gives up on a device under TT_METAL_OPERATION_TIMEOUT_SECONDS. Thrown in one of its own
#: threads, it ends the process instead.
DEVICE_TIMEOUT = "TIMEOUT: device timeout"

_CHECK = re.compile(
    r"(?P<macro>TT_FATAL|TT_THROW|TT_ASSERT) @ (?P<file>\S+):(?P<line>\d+): (?P<condition>.*?)"
    r"(?:\ninfo:\n(?P<info>.*))?$",
    re.DOTALL,
)
_BACKTRACE = re.compile(r"\n(backtrace:|Location: |Invoked with|\s*1\. ).*", re.DOTALL)
_FOLDERS = re.compile(r"(?<![\w.)\]])/(?:[\w.+@-]+/)+")
_BEFORE_CHECKOUT = re.compile(r"^.*?/(?=(ttnn|tt_metal|tt_stl)/)")
_LONGEST_MESSAGE = 400

_HANG = re.compile(rf"{DEVICE_TIMEOUT}|Timeout \(\d+ ms\) waiting for physical cores")
# A program's circular buffers do not fit, or an op has worked out that they would not.
_OUT_OF_L1 = re.compile(
    r"buffers .*(beyond max L1|clash with L1|L1 span)|L1 (budget|capacity)|Not enough L1"
    r"|not fit in (\w+ )?L1|Cannot fit .* in L1|exceeds Tensix unreserved L1"
    r"|DRAM Auto slice could not find|DRAM slicing configuration failed"
)
# A config can ask for buffers that no L1 could hold.
_TOO_MANY_PAGES = re.compile(r"capacity \d+ exceeds the maximum|number of CB pages")
_MISSING_SOURCE = re.compile(
    r"Kernel file .* doesn't exist|No such file or directory|not in the package"
)

# These sources only see values that the op computed, so a failed check there is the op's bug and
# not the caller's.
_INTERNAL_SOURCES = re.compile(
    r"tt_metal/(impl/(program|metal2_host_api|kernels|dataflow_buffer|buffers/circular_buffer)|jit_build|llrt"
    r"|common/(shape|work_split))"
)
# Checks of what an op has worked out for itself: its buffers, the fields of a program config
# (unless the caller passed one), and the sizes that it hands to another op or to its own device op.
_SELF_CHECKS = re.compile(
    r"Calculated CB size|exceeds worst-case CB size|MeshBuffer must be large enough"
    r"|is larger than the per-bank allocation|\b(per_core_[MN]|\w*block_[hw])\b"
    r"|Output size cannot fit input|K dimension in tiles must match|but shape's volume is not"
    r"|first tensor must be equal to the height of the second"
    r"|must be consumed before|Conv2d supports .* but got TensorMemoryLayout::INTERLEAVED"
)
# A program factory runs after the op has validated the call. A failed check there is the op's bug,
# unless it states a rule for the caller.
_RULE_FOR_CALLER = re.compile(r"support|must|requir|expect|only|should", re.IGNORECASE)
# Raised in one of those sources, but it tells the caller what to change.
_SHARDS_NOT_IN_L1 = re.compile(
    r"Only L1 buffers can have an associated circular buffer|is not L1-resident"
)
# Here per_core_M and per_core_N are the sides of the caller's shard.
_CALLERS_SHARD = re.compile(r"per_core_[MN].*groupnorm_sharded_program_factory")
# What the C++ standard library throws at the code that misuses it.
_STANDARD_LIBRARY = re.compile(
    r"::at\b|_M_|bad[ _](optional|variant|alloc|any|function|array)|std::|max_size\(\)"
)


def classify(error: Exception, *, has_config: bool = False) -> Exception:
    """Returns the exception that tells the fuzzer what TTNN meant by `error`."""
    text = _BACKTRACE.sub("", str(error)).strip()
    check = _CHECK.search(text)
    message = _FOLDERS.sub("", " ".join((_explanation(check) if check else text).split()))
    message = message[:_LONGEST_MESSAGE] or type(error).__name__

    kind = _classify_message(message, check, error, has_config=has_config)
    if check:
        kind.args = (f"{kind.args[0]}\n{_place_of(check)}",)
    return kind


def _place_of(check: re.Match[str]) -> str:
    """The failed check, with its path in a checkout of tt-metal."""
    path = _BEFORE_CHECKOUT.sub("", check["file"])
    condition = " ".join(check["condition"].split())[:_LONGEST_MESSAGE]
    return f"{check['macro']} at {path}:{check['line']}" + (
        "" if check["macro"] == "TT_THROW" else f": {condition}"
    )


def _classify_message(
    message: str, check: re.Match[str] | None, error: Exception, *, has_config: bool
) -> Exception:
    if _HANG.search(message):
        return Hang(message)
    if "Out of Memory" in message:
        if "L1_SMALL" in message:
            return Unsupported(f"the adapter reserves too small an L1_SMALL: {message}")
        return OutOfMemory(message, "dram" if "DRAM" in message else "l1")
    if _OUT_OF_L1.search(message) or (has_config and _TOO_MANY_PAGES.search(message)):
        return OutOfMemory(message, "l1")
    if _MISSING_SOURCE.search(message):
        return Unsupported(f"the TTNN package lacks a file: {message}")
    if check:
        is_about_own_plan = _SELF_CHECKS.search(message) or (
            "program_factory" in check["file"] and not _RULE_FOR_CALLER.search(message)
        )
        internal = not _SHARDS_NOT_IN_L1.search(message) and (
            check["macro"] == "TT_ASSERT"
            or _INTERNAL_SOURCES.search(check["file"])
            or (is_about_own_plan and not has_config and not _CALLERS_SHARD.search(message))
        )
    else:
        internal = (
            isinstance(error, LookupError | ArithmeticError | MemoryError | AttributeError)
            or _STANDARD_LIBRARY.search(message)
            or message.startswith("a kernel does not compile")
        )
    return InternalError(message) if internal else Refusal(message)


def _explanation(check: re.Match[str]) -> str:
    info = (check["info"] or "").strip()
    # Many checks say only "Error", and then the condition is all there is to go on.
    reason = f"{check['condition']} does not hold" if info in ("", "Error") else info
    return f"{reason} ({Path(check['file']).name})"


def limit_host_work(what: str, amount: int, limit: int) -> None:
    """Gives up a case that would keep the host busy for long enough to look like a hang."""
    if amount > limit:
        raise Unsupported(f"{amount:,} {what} on the host are over the adapter's {limit:,}")


@contextlib.contextmanager
def classified(*, has_config: bool = False) -> Iterator[None]:
    """Classifies TTNN's exceptions, and reports the adapter's own bugs as Unsupported."""
    try:
        yield
    except (Refusal, Hang, InternalError, OutOfMemory, Unsupported):
        raise
    except Exception as error:
        raiser = Path(traceback.extract_tb(error.__traceback__)[-1].filename)
        # A binding that the adapter calls directly has no frame, but its checks are RuntimeErrors.
        ours = raiser.parent == Path(__file__).parent and not isinstance(error, RuntimeError)
        if ours or isinstance(error, TypeError):
            summary = f"{type(error).__name__}: {classify(error)}"
            raise Unsupported(f"the adapter does not fit this TTNN: {summary}") from None
        raise classify(error, has_config=has_config) from None
