"""Loading the model's file, and giving its function a series' parameters as the compiler does."""

import ast
import difflib
import inspect
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from .streams import Stray, Streams, strays

_HERE = Path(__file__).parent
_SCALARS = (bool, int, float, str)


class Mistake(Exception):
    """A fault that Python itself would not see, so that its message needs no type."""


class Model:
    def __init__(self, file: str, function: str) -> None:
        self.file, self._name = os.path.normpath(file), function or "sample"
        self.line = 0  # of the function
        self.defaults: dict[str, object] = {}
        self._module: ModuleType | None = None
        self._constants = ""  # those that the module was run with
        self._assigned: set[str] = set()
        self._generators: list[Stray] = []
        self._data = _read_data()

    def owns(self, file: str) -> bool:
        return Path(file).is_relative_to(_HERE.parent) and not Path(file).is_relative_to(_HERE)

    def bind(self, params: dict[str, Any], streams: Streams) -> Callable[[int], object]:
        """Returns the function that computes a sample from its number."""
        function = getattr(self._load(params, streams), self._name, None)
        if not callable(function):
            raise Mistake(f"there is no function named {self._name}; write 'def {self._name}(rng):'")
        if inspect.isgeneratorfunction(function):
            raise Mistake(f"{self._name} must return its result: chains are for compiled models")
        arguments = self._arguments(function, params)
        streams.before_samples()

        def compute(sample: int) -> object:
            result = function(streams.start(sample), **arguments)
            for generator in self._generators:
                if generator.has_drawn():
                    what = self._name_of(generator.is_held_by) or "a generator that was made at the top of a file"
                    raise Mistake(f"it draws from {what}, which would repeat itself on each machine; draw from rng")
            return result

        return compute

    def _modules(self) -> dict[str, ModuleType]:
        """Returns the user's own."""
        loaded = [*sys.modules.items()]
        return {name: m for name, m in loaded if self.owns(getattr(m, "__dict__", {}).get("__file__") or "")}

    def _name_of(self, is_it: Callable[[object], bool]) -> str | None:
        return next((name for m in self._modules().values() for name, value in vars(m).items() if is_it(value)), None)

    def _load(self, params: dict[str, Any], streams: Streams) -> ModuleType:
        """Runs the file, with each constant that is set replaced as soon as it is assigned."""
        path = str(_HERE.parent / self.file)
        tree = ast.parse(Path(path).read_text("utf-8"), path)
        taken = set()
        for node in tree.body:
            if isinstance(node, ast.FunctionDef) and node.name == self._name:
                self.line, taken = node.lineno, {arg.arg for arg in [*node.args.args, *node.args.kwonlyargs]}
        self._assigned = {name for node in tree.body for name in _assigned_by(node)} - taken
        constants = {name: value for name, value in params.items() if name in self._assigned}
        if self._module is not None and self._constants == json.dumps(constants):
            return self._module
        statements, tree.body = tree.body, []
        for node in statements:
            tree.body.append(node)
            for name in sorted(constants.keys() & _assigned_by(node)):
                tree.body += ast.parse("\n" * (node.lineno - 1) + f"{name} = __set__({name!r}, {name})").body
        for name in self._modules():  # so that the top draws the same, whatever was loaded before
            del sys.modules[name]
        self._module, module = None, ModuleType("montemesh_model")
        sys.modules[module.__name__] = module
        vars(module).update(__file__=path, __set__=lambda name, preset: _conform(name, constants[name], preset))
        streams.before_import()
        exec(compile(tree, path, "exec"), vars(module))
        self._module, self._constants = module, json.dumps(constants)
        self._generators = strays(value for own in self._modules().values() for value in vars(own).values())
        return module

    def _arguments(self, function: Callable[..., object], params: dict[str, Any]) -> dict[str, object]:
        parameters = list(inspect.signature(function).parameters.values())
        if not parameters:
            raise Mistake(f"the first parameter must be the random generator, as in 'def {self._name}(rng):'")
        named = {p.name: p.default for p in parameters[1:] if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
        self.defaults = {name: preset for name, preset in named.items() if type(preset) in _SCALARS}
        arguments = dict(self._data)
        for name in params.keys() - (self._assigned - named.keys()):
            arguments[name] = _conform(name, params[name], named.get(name))
        if parameters[-1].kind is not inspect.Parameter.VAR_KEYWORD:
            for name in sorted(arguments.keys() - named.keys()):
                near = difflib.get_close_matches(name, [*named, *self._assigned], 1)
                hint = f"; did you mean {near[0]}?" if near else ""
                raise Mistake(f'the model has no parameter named "{name}"{hint}')
        for name, preset in named.items():
            if preset is inspect.Parameter.empty and name not in arguments:
                raise Mistake(f"{name} has no default; give it one, or pass --set {name}=VALUE or --data {name}=FILE")
        return arguments


def _assigned_by(node: ast.stmt) -> set[str]:
    if not isinstance(node, ast.Assign | ast.AnnAssign) or node.value is None:
        return set()
    return {
        name.id
        for target in (node.targets if isinstance(node, ast.Assign) else [node.target])
        for name in ast.walk(target)
        if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store)
    }


def _conform(name: str, given: Any, preset: object) -> object:
    """Gives a value the type of the default that it replaces."""
    if type(preset) in _SCALARS and isinstance(given, str) != isinstance(preset, str):
        raise Mistake(f"{name} cannot be set to {given!r}, since its default is {preset!r}")
    if isinstance(given, list):
        if isinstance(preset, tuple):
            return tuple(_conform(name, item, preset) for item in given)
        floats = isinstance(preset, float) or isinstance(preset, np.ndarray) and preset.dtype == float
        return given if isinstance(preset, list) else _frozen(np.array(given, float if floats else None))
    if type(given) is int and isinstance(preset, float):
        return float(given)
    if type(given) is float and type(preset) is int and given.is_integer():
        return int(given)
    return given


def _frozen(array: Any) -> Any:
    """Keeps a sample from changing what the next will read."""
    array.flags.writeable = False
    return array


class _Table(dict[object, Any]):
    """Arrays by column. As in compiled models, a bad cell matters only in a column that is used."""

    def __getitem__(self, title: object) -> Any:
        if title not in self and isinstance(title, str):
            title = next((name for name in self if str(name).lower() == title.lower()), title)
        column = super().__getitem__(title)
        if isinstance(column, str):
            raise ValueError(column)
        return column


def _read_data() -> dict[str, Any]:
    """Reads what data.go wrote."""
    data: dict[str, Any] = {}
    for number, line in enumerate((_HERE / "data").read_bytes().splitlines()):
        name, shape, title, kind, labels, remark = json.loads(line)
        cells = np.fromfile(os.path.join(_HERE, f"column{number}"), "<f8" if kind == "float" else "<i8")
        column = _frozen(np.array(labels)[cells] if labels else cells.astype(kind, copy=False))
        if shape:
            data[name] = column.reshape(shape)
        else:
            data.setdefault(name, _Table())[title] = remark if remark and not labels else column
    return data
