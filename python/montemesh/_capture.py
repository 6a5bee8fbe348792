"""Turning a live function into a model's folder.

The function, and all that it uses, become one file. Functions keep their text, and other values are written as they
are now, with arrays and tables in files beside it. The file says nothing of where its parts came from, so running a
cell again makes the same job, and finished work is reused.
"""

import ast
import builtins
import functools
import importlib
import inspect
import math
import sys
from collections import deque
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from types import FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from . import _classes
from ._errors import Error, Place
from ._objects import (
    Unsendable,
    is_a,
    is_library,
    is_numeric_array,
    is_users,
    public_name,
    refuse_generator,
    save_array,
    save_pickle,
    save_table,
)
from ._source import Source

FILE = "model.py"

_LONG_LIST = 1000
_UNDEFINED = object()


class Capture:
    """A model that is being written into a folder."""

    def __init__(self, folder: Path, compiled: bool) -> None:
        self._folder = folder
        self._compiled = compiled
        self._lines: list[tuple[str, Place]] = []
        self._taken = set(vars(builtins))
        self._variables: dict[Hashable, str] = {}  # the name that stands for each of the user's variables
        self._objects: dict[int, tuple[object, str]] = {}  # and for each object that is written once
        self._unwritten: deque[tuple[str, object, Place]] = deque()
        self._files = 0
        self._labels: Any = None  # of the first table whose index is not 0, 1 and so on
        self._at = Place("", 0, "")  # the user's line that needs what is being written

    def write(self, function: Callable[..., object], defaults: Mapping[str, object]) -> str:
        """Writes the file, with new defaults for some of the function's parameters. Returns the function's name."""
        function = _unwrapped(function)
        if isinstance(function, MethodType):
            raise Error("the model must be a function; wrap the method, as in lambda rng: model.sample(rng)")
        if not isinstance(function, FunctionType):
            raise Error(f"the model must be a function, a file or a built-in's name, not {type(function).__name__}")
        name = self._fresh(function.__code__.co_name.replace("<lambda>", "sample"))
        if not defaults:
            self._objects[id(function)] = function, name
        self._write(self._definition(name, function, defaults))
        while self._unwritten:
            variable, value, self._at = self._unwritten.popleft()
            text = self._expression_for(variable, value)
            if text != variable:
                self._add(f"{variable} = {text}")
        (self._folder / FILE).write_text("".join(text + "\n" for text, _ in self._lines), "utf-8", newline="\n")
        return name

    def place(self, line: int) -> Place:
        """Returns the user's line that stands behind one of the file's."""
        return self._lines[line - 1][1]

    def _write(self, lines: list[tuple[str, Place]]) -> None:
        self._lines += lines

    def _add(self, text: str) -> None:
        self._lines.append((text, self._at))

    def _fresh(self, wanted: str, avoid: set[str] | None = None) -> str:
        name, count = wanted, 1
        while name in self._taken or name in (avoid or ()):
            count += 1
            name = f"{wanted}_{count}"
        self._taken.add(name)
        return name

    def _definition(
        self, name: str, function: FunctionType, defaults: Mapping[str, object], indent: str = ""
    ) -> list[tuple[str, Place]]:
        """Returns a function's lines, having written what its defaults need."""
        source = Source(function)
        outer, self._at = self._at, source.place(source.node.lineno)
        signature = inspect.signature(function, follow_wrapped=False)
        for unknown in defaults.keys() - signature.parameters.keys():
            raise Error(f"{function.__name__} has no parameter named {unknown!r}")
        parameters: list[inspect.Parameter] = []
        for parameter in signature.parameters.values():
            default = defaults.get(parameter.name, parameter.default)
            if default is not parameter.empty:
                default = _Text(self._expression_for("_" + parameter.name, default))
            kind = max(parameter.kind, parameter.KEYWORD_ONLY) if defaults and parameters else parameter.kind
            parameters.append(inspect.Parameter(parameter.name, kind, default=default))
        first, self._at = (f"{indent}def {name}{inspect.Signature(parameters)}:", self._at), outer
        return [first, *source.rewritten(self._outer_names(function, source))]

    def _class(self, name: str, cls: type) -> list[tuple[str, Place]]:
        """A method keeps the lines of its body, so the class is indented as it was."""
        methods = [*_classes.methods(cls)]
        inside = [function for _, _, function in methods if _classes.is_defined_in(cls, function)]
        indent = Source(inside[0]).indent if inside else "    "
        texts = _classes.heading(name, cls, self._expression, self._library)
        texts += [indent + text for text in [*_classes.declarations(cls, self._expression, self._library), "pass"]]
        lines = [(text, self._at) for text in texts]
        for decorator, method, function in methods:
            if function in inside:
                lines += [(f"{indent}@{decorator}", self._at)] * bool(decorator)
                lines += self._definition(method, function, {}, indent)
            else:
                lines.append((f"{indent}{method} = {decorator}({self._expression(function)})", self._at))
        return lines

    def _outer_names(self, function: FunctionType, source: Source) -> dict[ast.expr, str]:
        """Chooses the name that stands for each use of an outer variable, and notes what must be written for it."""
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        for node in source.nodes():
            if isinstance(node, ast.Global) or isinstance(node, ast.Nonlocal) and cells.keys() & node.names:
                at = source.place(node.lineno)
                at.throw(at.error(f"a sample cannot change {node.names[0]}, which lives outside it; return the value"))
        spelt = {node.id for node in source.nodes() if isinstance(node, ast.Name)} | {*function.__code__.co_varnames}
        names: dict[ast.expr, str] = {}
        for use in source.outer_uses():
            node, word = use[0], ast.unparse(use[0])
            if word in cells:
                variable, value = (id(cells[word]), word), cells[word].cell_contents
            elif word in function.__globals__ or word not in vars(builtins):
                variable, value = (id(function.__globals__), word), function.__globals__.get(word, _UNDEFINED)
            else:
                continue
            wanted = word
            for attribute in use[1:]:
                if not isinstance(attribute, ast.Attribute) or not _looks_into(value, attribute, self._compiled):
                    break
                node, variable = attribute, (id(getattr(value, "__dict__", value)), attribute.attr)
                wanted, value = f"{wanted}_{attribute.attr}", getattr(value, attribute.attr)
            # A name that suited an earlier function may be a local variable of this one.
            if variable not in self._variables or self._variables[variable] in spelt - {word}:
                self._variables[variable] = self._fresh(wanted, spelt - {word})
                if value is not _UNDEFINED:
                    self._unwritten.append((self._variables[variable], value, source.place(node.lineno)))
            if self._variables[variable] != word:
                names[node] = self._variables[variable]
        return names

    def _expression_for(self, name: str, value: object) -> str:
        at = self._at
        try:
            return self._expression(value, None if name.startswith("_") else name)
        except Unsendable as why:
            message = f"cannot send {name.lstrip('_')}: {why}"
        at.throw(at.error(message))

    def _expression(self, value: Any, name: str | None = None) -> str:
        """Returns source for a value. If that takes a statement, it binds the given name or a new one."""
        value = _unwrapped(value)
        if is_a(value, "numpy", "generic"):
            value = value.item()
        kind = type(value)
        if kind is float and not math.isfinite(value):
            return f'float("{value}")'
        if value is None or kind in (bool, int, float, str, complex, bytes, range, slice):
            return repr(value)
        if kind is list and len(value) > _LONG_LIST and "numpy" in sys.modules:
            if {type(item) for item in value} in ({int}, {float}):
                return self._expression(sys.modules["numpy"].array(value)) + ".tolist()"
        if kind in (list, tuple):
            items = "".join(self._expression(item) + ", " for item in value).rstrip()
            return f"[{items}]" if kind is list else f"({items})"
        if kind is dict:
            return "{" + ", ".join(f"{self._expression(k)}: {self._expression(v)}" for k, v in value.items()) + "}"
        if kind in (set, frozenset):
            return f"{kind.__name__}([{', '.join(sorted(map(self._expression, value)))}])"
        wanted = str(getattr(value, "__name__", "")) if callable(value) or isinstance(value, ModuleType) else ""
        if vars(builtins).get(wanted) is value:
            return wanted
        if id(value) not in self._objects:
            name = name or self._fresh("_" + (wanted if wanted.isidentifier() else "value"))
            self._objects[id(value)] = value, name
            self._bind(name, value)
        return self._objects[id(value)][1]

    def _bind(self, name: str, value: Any) -> None:
        refuse_generator(value)
        if isinstance(value, FunctionType) and is_users(value):
            self._write(self._definition(name, value, {}))
        elif isinstance(value, type) and is_users(value):
            self._write(self._class(name, value))
        elif is_users(type(value)):
            self._write([(text, self._at) for text in _classes.instance(name, value, self._expression, self._compiled)])
        elif isinstance(value, MethodType) and is_users(value.__func__):
            self._add(f"{name} = {self._expression(value.__self__)}.{value.__name__}")
        elif isinstance(value, ModuleType):
            if not is_library(value):
                raise Unsendable(f"only the members of your module {value.__name__} travel, so name one")
            self._add(f"import {value.__name__} as {name}")
        elif not is_numeric_array(value) and (origin := public_name(value)):
            self._add(f"from {origin[0]} import {origin[1]} as {name}")
        else:
            self._add(f"{name} = {self._rebuilt(name, value)}")

    def _rebuilt(self, name: str, value: Any) -> str:
        if is_numeric_array(value):
            path = self._file(name, "npy", functools.partial(save_array, value))
            return f"{self._library('numpy')}.load({path!r})"
        if isinstance(value, functools.partial):
            function, before, named = map(self._expression, (value.func, value.args, value.keywords))
            return f"lambda *_args, **_named: {function}(*{before}, *_args, **{{**{named}, **_named}})"
        if _is_frozen_distribution(value):
            family = f"{self._library('scipy.stats')}.{value.dist.name}"
            return f"{family}(*{self._expression(value.args)}, **{self._expression(value.kwds)})"
        if not self._compiled:
            return self._pickled(name, value)
        if is_a(value, "numpy", "ndarray") and not value.size:
            return f"{self._library('numpy')}.zeros({value.shape})"
        if is_a(value, "pandas", "Series"):
            return self._table(name, value.to_frame("value")) + '["value"]'
        if is_a(value, "pandas", "DataFrame"):
            return self._table(name, value)
        raise Unsendable(f'the compiler takes no {type(value).__name__} of this kind; try engine="python"')

    def _table(self, name: str, frame: Any) -> str:
        titled = frame.set_axis([title if isinstance(title, str) else f"_{title}" for title in frame], axis="columns")
        # The labels do not travel. Where rows have been chosen, the compiler refuses to look one up by label,
        # and it aligns a table that has an index_col with no other.
        counts = frame.index.equals(sys.modules["pandas"].RangeIndex(len(frame)))
        if not counts and self._labels is None:
            self._labels = frame.index
        names, options = list(frame), ""
        if not counts and not frame.index.equals(self._labels):
            titled.insert(0, "_row", range(len(frame)))
            names, options = ["_row", *names], ", index_col=0"
        path = self._file(name, "csv", functools.partial(save_table, titled))
        text = f"{self._library('pandas')}.read_csv({path!r}, header=0, names={self._expression(names)}{options})"
        return text if counts or options else f"{text}.iloc[{self._library('numpy')}.arange({len(frame)})]"

    def _pickled(self, name: str, value: object) -> str:
        path = self._file(name, "pickle", functools.partial(save_pickle, value))
        return f"{self._library('pickle')}.loads({self._library('pathlib')}.Path({path!r}).read_bytes())"

    def _library(self, module: str) -> str:
        return self._expression(importlib.import_module(module))

    def _file(self, variable: str, suffix: str, save: Callable[[Path], object]) -> str:
        self._files += 1  # some file systems would not tell x from X
        name = f"{variable.lstrip('_')}.{self._files}.{suffix}"
        save(self._folder / name)
        return name


class _Text(str):
    """Source that a signature shows as it is."""

    __repr__ = str.__str__


def _is_frozen_distribution(value: Any) -> bool:
    if not is_a(value, "scipy.stats.distributions", "rv_frozen"):
        return False
    return type(value.dist) is type(getattr(sys.modules["scipy.stats"], value.dist.name, None))


def _unwrapped(value: Any) -> Any:
    """Looks through the decorators of libraries, such as numba.njit and functools.cache, to a user's function."""
    if isinstance(value, FunctionType) or not callable(value) or is_users(type(value)):
        return value
    if not type(value).__module__.startswith(("numba.", "functools")):
        return value
    return getattr(value, "py_func", None) or getattr(value, "__wrapped__", value)


def _looks_into(owner: object, attribute: ast.Attribute, compiled: bool) -> bool:
    """Reports whether an attribute travels in place of its owner."""
    member = inspect.getattr_static(owner, attribute.attr, _UNDEFINED)
    if member is _UNDEFINED or attribute.lineno != attribute.end_lineno or not isinstance(attribute.ctx, ast.Load):
        return False
    if isinstance(owner, ModuleType):
        is_submodule = isinstance(member, ModuleType) and member.__name__ == f"{owner.__name__}.{attribute.attr}"
        return is_submodule or not is_library(owner)
    # A compiled sample cannot change an object, so its numbers can go without the rest of it.
    is_record = isinstance(owner, SimpleNamespace) or is_users(type(owner))
    return compiled and is_record and not callable(getattr(owner, attribute.attr))
