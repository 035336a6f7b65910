"""Finds the class that `--target` names, and does its imports."""

import importlib
import sys
import types
from collections.abc import Mapping
from pathlib import Path

from tilefuzz.errors import Unavailable
from tilefuzz.target import Target

# Not the file's own name, which may be that of a module in use.
_MODULE_NAME = "tilefuzz_target"


def load(name: str, options: Mapping[str, str]) -> type[Target]:
    is_file = name.lower().endswith(".py")
    if "release" in options and (is_file or name == "torch"):
        from tilefuzz import ttnn

        ttnn.require_release(options["release"], on_a_card=False)
    if is_file:
        require_numpy()
        return _target_in(import_file(Path(name).absolute()))
    if name == "torch":
        import_shipped_ops()
        from tilefuzz.torch import target

        for key, path in options.items():
            if key.startswith("op_file_"):
                import_file(Path(path).absolute())
        return target.load()
    from tilefuzz import ttnn

    return ttnn.load(name, options)


def import_shipped_ops() -> None:
    for package in ("torch", "numpy"):
        _require(package, "run `pip install torch numpy` or `tilefuzz setup-ttnn`")
    # A pool of threads does not survive the fork.
    importlib.import_module("torch").set_num_threads(1)
    importlib.import_module("tilefuzz.ops")


def require_numpy() -> None:
    _require("numpy", "run `pip install numpy`")


def _require(package: str, remedy: str) -> None:
    try:
        importlib.import_module(package)
    except ImportError as error:
        raise Unavailable(
            f"{sys.executable} cannot import {package}; {remedy}, or name another Python with "
            f"--python\n{error}"
        ) from None


def import_file(path: Path) -> types.ModuleType:
    module = sys.modules[_MODULE_NAME] = types.ModuleType(_MODULE_NAME)
    module.__file__ = str(path)
    sys.argv = [str(path)]
    sys.path.insert(1, str(path.parent))
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module


def _target_in(module: types.ModuleType) -> type[Target]:
    classes = {
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Target)
        if value.__module__ == _MODULE_NAME
    }
    if len(classes) != 1:
        names = ", ".join(sorted(found.__name__ for found in classes)) or "none"
        raise Unavailable(f"the file must define one subclass of tilefuzz.Target, and has {names}")
    return classes.pop()
