"""Copies a function, with all that it uses, into source that needs nothing from its file.

An exported test holds the copy of a reference, and the TTNN targets run that of a binding's call.
"""

import ast
import copy
import dis
import functools
import importlib
import inspect
import linecache
import sys
import sysconfig
import textwrap
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tilefuzz.descriptions.reference import Reference

#: Where to look for a function that does not know the module in which users find it.
_LIBRARIES = ("torch", "torch.nn.functional", "torch.special", "numpy")
_INSTALLED = tuple({sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib")})

Definition = ast.FunctionDef | ast.Lambda


class NotCopyable(Exception):
    """The function uses something that cannot be written as source."""


def reference_source(name: str, reference: Reference) -> str:
    """Defines NAME_reference, which takes and returns torch tensors."""
    copied = _Copy()
    function = copied.name_for(reference.function, "reference")
    inputs = []
    for index, input in enumerate(reference.inputs):
        is_list = reference.ends_in_list and index == len(reference.inputs) - 1
        tensor = f"inputs[{index}]"
        value = f"[given(each) for each in {tensor}]" if is_list else f"given({tensor})"
        inputs.append(f"{input}={value}" if reference.takes_inputs_by_name else value)
    converted = "tensor.clone()" if reference.takes_torch else "tensor.numpy().copy()"
    returned = "output" if reference.takes_torch else "output.copy()"
    return _function(
        f"{name}_reference(*inputs, **arguments)",
        *copied.statements(),
        f"def given(tensor):\n    return None if tensor is None else {converted}",
        f"outputs = {function}({', '.join(inputs)}, **arguments)\n"
        "outputs = outputs if isinstance(outputs, (tuple, list)) else [outputs]\n"
        f"return [torch.as_tensor({returned}) for output in outputs]",
    )


def call_source(name: str, call: Callable[..., object]) -> str:
    """Defines NAME_in_ttnn."""
    copied = _Copy()
    function = copied.name_for(call, "call")
    return _function(
        f"{name}_in_ttnn(*inputs, **arguments)",
        *copied.statements(),
        f"return {function}(*inputs, **arguments)",
    )


def _function(heading: str, *statements: str) -> str:
    return f"def {heading}:\n" + textwrap.indent("\n\n".join(statements), "    ")


class _Copy:
    def __init__(self) -> None:
        self._values: dict[str, object] = {}
        self._imports: list[str] = []
        self._definitions: list[str] = []

    def statements(self) -> list[str]:
        return [*filter(None, ["\n".join(self._imports)]), *self._definitions]

    def name_for(self, function: object, otherwise: str) -> str:
        own = getattr(function, "__name__", "")
        name = (
            own if own.isidentifier() and own not in ("inputs", "outputs", "given") else otherwise
        )
        self._add(name, function)
        return name

    def _add(self, name: str, value: object) -> None:
        if name in self._values:
            if self._values[name] is not value:
                raise NotCopyable(f"it uses two things that are named {name}")
            return
        self._values[name] = value
        if isinstance(value, types.ModuleType) and _is_installed(value):
            self._imports.append(_aliased(f"import {value.__name__}", value.__name__, name))
        elif path := _path_in_library(value):
            module, attribute = path
            self._imports.append(_aliased(f"from {module} import {attribute}", attribute, name))
        elif isinstance(value, types.FunctionType):
            self._add_function(name, value)
        elif _is_literal(value):
            self._definitions.append(f"{name} = {ast.unparse(_literal(value))}")
        else:
            raise NotCopyable(
                f"it uses {name}, which is not a function, a plain constant or an installed module"
            )

    def _add_function(self, name: str, function: types.FunctionType) -> None:
        definition = _definition_of(function)
        parameters = definition.args
        for parameter in ast.walk(parameters):
            if isinstance(parameter, ast.arg):
                parameter.annotation = None
        # By their values, since a default may name a variable that has changed since.
        parameters.defaults = [_literal(value) for value in function.__defaults__ or ()]
        defaults = function.__kwdefaults__ or {}
        parameters.kw_defaults = [
            _literal(defaults[each.arg]) if each.arg in defaults else None
            for each in parameters.kwonlyargs
        ]
        for used, value in _outer_names(function).items():
            self._add(used, value)
        if isinstance(definition, ast.Lambda):
            self._definitions.append(f"{name} = {ast.unparse(definition)}")
        else:
            definition.name, definition.decorator_list, definition.returns = name, [], None
            self._definitions.append(ast.unparse(definition))


def _aliased(statement: str, own_name: str, name: str) -> str:
    return statement if own_name == name else f"{statement} as {name}"


def _is_installed(module: types.ModuleType) -> bool:
    file = getattr(module, "__file__", None)
    is_library = module.__name__.partition(".")[0] in ("numpy", "torch", "ttnn")
    return is_library or file is None or str(Path(file)).startswith(_INSTALLED)


def _path_in_library(value: object) -> tuple[str, str] | None:
    """The installed module that has it, and its name there."""
    if not callable(value):
        return None
    for module_name in (*_LIBRARIES, getattr(value, "__module__", None)):
        if module_name in sys.modules and _is_installed(
            module := importlib.import_module(module_name)
        ):
            for attribute, found in vars(module).items():
                if found is value and not attribute.startswith("_"):
                    return module_name, attribute
    return None


def _is_literal(value: object) -> bool:
    if isinstance(value, dict):
        return _is_literal(list(value.items()))
    if isinstance(value, list | tuple):
        return all(map(_is_literal, value))
    return value is None or isinstance(value, bool | int | float | str)


def _literal(value: Any) -> ast.expr:
    if not _is_literal(value):
        raise NotCopyable(f"it has the default {value!r}, which is not a plain constant")
    if isinstance(value, dict):
        return ast.Dict([*map(_literal, value)], [*map(_literal, value.values())])
    if isinstance(value, list | tuple):
        return (ast.List if isinstance(value, list) else ast.Tuple)([*map(_literal, value)])
    return ast.Constant(float(value) if isinstance(value, float) else value)


def _definition_of(function: types.FunctionType) -> Definition:
    code = function.__code__
    tree = _syntax_tree(code.co_filename)
    found = [
        node
        for node in ast.walk(tree)
        if isinstance(node, Definition) and getattr(node, "name", "<lambda>") == code.co_name
        if min(x.lineno for x in [node, *getattr(node, "decorator_list", [])])
        == code.co_firstlineno
    ]
    if len(found) != 1:
        raise NotCopyable(f"the source of {code.co_name} is missing, or shares a line with another")
    return copy.deepcopy(found[0])


@functools.cache
def _syntax_tree(file: str) -> ast.Module:
    return ast.parse("".join(linecache.getlines(file)))


def _outer_names(function: types.FunctionType) -> dict[str, object]:
    """The globals and closure variables that it reads, in nested functions too."""
    names: dict[str, object] = dict(inspect.getclosurevars(function).nonlocals)
    codes = [function.__code__]
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, types.CodeType)]
        for instruction in dis.get_instructions(code):
            name = instruction.argval
            if instruction.opname == "LOAD_GLOBAL" and name in function.__globals__:
                names[name] = function.__globals__[name]
    return names
