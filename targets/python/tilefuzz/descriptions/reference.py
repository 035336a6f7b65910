"""Calls an op's reference, whether it takes NumPy arrays or torch tensors."""

import importlib
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

_BY_NAME = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


@dataclass
class Reference:
    function: Callable[..., Any]
    takes_torch: bool
    #: As the signature names them.
    inputs: tuple[str, ...]
    ends_in_list: bool

    @cached_property
    def _signature(self) -> inspect.Signature | None:
        try:
            return inspect.signature(self.function)
        except (TypeError, ValueError):
            return None  # A function written in C need not have one.

    @cached_property
    def takes_inputs_by_name(self) -> bool:
        """They may then lie anywhere among its parameters, as in `gather(x, dim, index)`."""
        parameters = self._signature.parameters if self._signature else {}
        return all(name in parameters and parameters[name].kind in _BY_NAME for name in self.inputs)

    def default_of(self, argument: str) -> object:
        parameters = self._signature.parameters if self._signature else {}
        return parameters[argument].default if argument in parameters else None

    def check_parameters(self, arguments: Sequence[str]) -> None:
        if self._signature is None:
            return
        try:
            self._call(self._signature.bind, [None] * len(self.inputs), dict.fromkeys(arguments))
        except TypeError as error:
            given = ", ".join([*self.inputs, *arguments])
            raise TypeError(f"the reference must take {given}: {error}") from None

    def __call__(self, arrays: Sequence[Any], arguments: Mapping[str, Any]) -> list[Any]:
        """Takes a NumPy array, or None, for each input of a step. Returns a list of array-likes."""
        tensors = list(arrays)
        if self.takes_torch:
            torch = importlib.import_module("torch")
            tensors = [None if array is None else torch.from_numpy(array) for array in tensors]
        last = len(self.inputs) - 1
        if self.ends_in_list:
            tensors[last:] = [tensors[last:]]
        tensors += [None] * (len(self.inputs) - len(tensors))
        result = self._call(self.function, tensors, arguments)
        return list(result) if isinstance(result, tuple | list) else [result]

    def _call(
        self, function: Callable[..., Any], tensors: Sequence[Any], arguments: Mapping[str, Any]
    ) -> Any:
        if self.takes_inputs_by_name:
            return function(**dict(zip(self.inputs, tensors, strict=True)), **arguments)
        return function(*tensors, **arguments)
