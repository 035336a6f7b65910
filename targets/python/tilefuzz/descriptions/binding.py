"""How TTNN calls an op. The TTNN targets and exported tests both follow it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from tilefuzz.target import Json


class Binding:
    """By default the call is `ttnn.NAME(required inputs, the others by name)`.

    function: Its path, such as "experimental.gather"; or a Python function that makes the call.
    positional: The inputs and arguments that go by position, in order.
    keywords: TTNN's keywords, where they differ from the description's. None leaves one out.
    into: The keyword for a preallocated output.
    supported: The valid calls that TTNN must not refuse. Without it, no refusal is a finding.
    dtype, memory_config: Whether the function has that keyword. The latter may be "required".
    returns_list: The op's one output is the first entry of a list, as that of a backward op is.
    reshards: It lays its input out anew, so its output's shards may have any orientation.
    negative_dims: Whether it takes a dim that counts from the end. If not, it gets the other one.
    name: With a Python function, the path of the op that this calls.
    """

    def __init__(
        self,
        function: str | Callable[..., object] | None = None,
        *,
        positional: Sequence[str] | None = None,
        keywords: Mapping[str, str | None] | None = None,
        into: str | None = None,
        supported: str | None = None,
        dtype: bool = False,
        memory_config: bool | Literal["required"] = True,
        returns_list: bool = False,
        reshards: bool = False,
        negative_dims: bool = True,
        name: str | None = None,
    ) -> None:
        # TTNN's ops are callable too, and know their names.
        function = getattr(function, "python_fully_qualified_name", function)
        self.call = function if callable(function) else None
        parts = {
            "function": name if self.call else function,
            "own_call": True if self.call else None,
            "positional": positional,
            "keywords": keywords,
            "into": into,
            "supported": supported,
            "dtype": dtype or None,
            "memory_config": None if memory_config is True else memory_config,
            "returns_list": returns_list or None,
            "reshards": reshards or None,
            "negative_dims": None if negative_dims else False,
        }
        self.json: Json = {key: value for key, value in parts.items() if value is not None}
