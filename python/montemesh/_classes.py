"""Writing a user's classes and their instances. A notebook keeps no source for a class, so the live one is read."""

import dataclasses
import enum
import inspect
from collections.abc import Callable, Iterator
from types import FunctionType, MemberDescriptorType
from typing import Any

from ._objects import Unsendable, is_users

Spell = Callable[[object], str]


def is_named_tuple(cls: type) -> bool:
    return tuple in cls.__bases__ and hasattr(cls, "_fields")


def heading(name: str, cls: Any, spell: Spell, library: Callable[[str], str]) -> list[str]:
    """Returns the class statement's first line, after any decorator."""
    if is_named_tuple(cls):
        return [f"class {name}({library('typing')}.NamedTuple):"]
    # An abstract base only stops instances from being made.
    bases = [spell(base) for base in cls.__bases__ if base.__module__ != "abc" and base is not object]
    lines = [f"class {name}({', '.join(bases)}):"]
    if options := vars(cls).get("__dataclass_params__"):
        chosen = ", ".join(f"{option}={getattr(options, option)}" for option in ("init", "eq", "order", "frozen"))
        lines.insert(0, f"@{library('dataclasses')}.dataclass({chosen})")
    return lines


def declarations(cls: Any, spell: Spell, library: Callable[[str], str]) -> Iterator[str]:
    """Yields the lines for a class's fields, members and attributes."""
    own = vars(cls)
    if issubclass(cls, enum.Enum):
        yield from (f"{name} = {spell(member.value)}" for name, member in cls.__members__.items())
        return
    fields = dict.fromkeys(cls._fields if is_named_tuple(cls) else [], "")
    for name, preset in own.get("_field_defaults", {}).items():
        fields[name] = f" = {spell(preset)}"
    for field in dataclasses.fields(cls) if "__dataclass_params__" in own else ():
        options = {"default": field.default, "default_factory": field.default_factory}
        options |= {"init": field.init, "compare": field.compare, "kw_only": field.kw_only or dataclasses.MISSING}
        given = [f"{option}={spell(value)}" for option, value in options.items() if value is not dataclasses.MISSING]
        fields[field.name] = f" = {library('dataclasses')}.field({', '.join(given)})"
    yield from (f"{name}: object{preset}" for name, preset in fields.items())
    for name, value in own.items():
        made_by_python = name.endswith("__") or name.startswith(("_abc_", "_field"))
        is_code = isinstance(value, FunctionType | property | staticmethod | classmethod | MemberDescriptorType)
        if not (made_by_python or is_code or name in fields):
            yield f"{name} = {spell(value)}"


def methods(cls: type) -> Iterator[tuple[str, str, FunctionType]]:
    """Yields the decorator, the name and the function of each method that the user wrote."""
    for name, value in vars(cls).items():
        forms: list[tuple[str, object]] = [("", value)]
        if isinstance(value, property):
            forms = [("property", value.fget), (f"{name}.setter", value.fset)]
        elif isinstance(value, staticmethod | classmethod):
            forms = [(type(value).__name__, value.__func__)]
        for decorator, function in forms:
            if isinstance(function, FunctionType) and is_users(function) and not _is_generated(function):
                yield decorator, name, function


def is_defined_in(cls: type, function: FunctionType) -> bool:
    """Reports whether a function is a def in the class's body, and not one that was made elsewhere."""
    code = function.__code__
    return code.co_qualname == f"{cls.__qualname__}.{code.co_name}" and code.co_name != "<lambda>"


def _is_generated(function: Any) -> bool:
    return function.__code__.co_filename == "<string>" or str(function.__name__).startswith("__annotate")


def attributes(instance: object) -> dict[str, object]:
    slots = [n for cls in type(instance).__mro__ for n, v in vars(cls).items() if isinstance(v, MemberDescriptorType)]
    names = [*slots, *getattr(instance, "__dict__", {})]
    return {name: getattr(instance, name) for name in names if hasattr(instance, name)}


def instance(name: str, value: Any, spell: Spell, compiled: bool) -> list[str]:
    """Returns statements that give a name an equal instance, without running any of the user's code."""
    cls: Any = type(value)
    maker = spell(cls)
    if isinstance(value, enum.Enum):
        return [f"{name} = {maker}({spell(value.value)})"]
    if isinstance(value, tuple) and hasattr(cls, "_fields"):
        return [f"{name} = {maker}(*{spell(tuple(value))})"]
    for base in cls.__mro__[:-1]:
        if not is_users(base) and base.__module__ not in ("abc", "typing"):
            raise Unsendable(f"it holds the state of a {base.__name__}; make it inside the model's function")
    state = {attribute: spell(item) for attribute, item in attributes(value).items()}
    if not compiled:
        sets = [f"object.__setattr__({name}, {attribute!r}, {text})" for attribute, text in state.items()]
        return [f"{name} = object.__new__({maker})", *sets]
    if not dataclasses.is_dataclass(cls):
        sets = [f"        self.{attribute} = {text}" for attribute, text in state.items()]
        heir = f"_{name}_class"  # the compiler makes an instance only by calling a class
        return [f"class {heir}({maker}):", "    def __init__(self):", "        pass", *sets, f"{name} = {heir}()"]
    plain = {field.name for field in dataclasses.fields(cls) if field.init} == state.keys()
    if not plain or hasattr(cls, "__post_init__") or not _is_generated(inspect.getattr_static(cls, "__init__")):
        raise Unsendable('its fields do not say how to make it; use its attributes, or engine="python"')
    return [f"{name} = {maker}({', '.join(f'{attribute}={text}' for attribute, text in state.items())})"]
