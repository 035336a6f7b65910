"""Runs code just before and just after the program imports TTNN, if it ever does."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class _Finder:
    def __init__(self, before: Callable[[], None], after: Callable[[], None]) -> None:
        self._before, self._after = before, after

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != "ttnn":
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path) for finder in later)), None)
        if spec is None or spec.loader is None:
            return spec
        loader: Any = spec.loader
        execute = loader.exec_module

        def exec_module(module: ModuleType) -> None:
            # A loader may serve other modules too.
            loader.exec_module = execute
            sys.meta_path.remove(self)
            self._before()
            execute(module)
            self._after()

        loader.exec_module = exec_module
        return spec


def around_import_of_ttnn(before: Callable[[], None], after: Callable[[], None]) -> None:
    """If TTNN is imported already, only `after` runs."""
    if "ttnn" in sys.modules:
        after()
    else:
        sys.meta_path.insert(0, _Finder(before, after))
