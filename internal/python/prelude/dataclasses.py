"""The dataclasses module."""

import records as _records
from intrinsics import declared, defines, has_method, new, set_field, set_member, set_private, type_of

MISSING = _records.MISSING


class Field:
    name: str
    default: object
    default_factory: object
    init: bool
    compare: bool

    def _first_value(self) -> object:
        return self.default if self.default_factory is MISSING else self.default_factory()


def field(
    *,
    default: object = MISSING,
    default_factory: object = MISSING,
    init: bool = True,
    repr: bool = True,
    compare: bool = True,
) -> Field:
    return new(Field, "", default, default_factory, init, compare)


def _declared_field(cls: type, name: str) -> Field:
    given = getattr(cls, name, MISSING)
    if isinstance(given, (list, dict, set)):
        raise ValueError(f"mutable default for field {name} is not allowed: use default_factory")
    f = given if isinstance(given, Field) else field(default=given)
    set_member(cls, name, f.default)
    return new(Field, name, f.default, f.default_factory, f.init, f.compare)


def _initialiser(all_fields: tuple, kw_only: bool) -> object:
    given = {f.name: f for f in all_fields if f.init}
    names = tuple(given)

    def initialise(self: object, *args: object, **named: object) -> None:
        positional = 0 if kw_only else len(names)
        values = _records.bind(names, positional, args, named, lambda name: given[name]._first_value())
        for f in all_fields:
            value = values[names.index(f.name)] if f.init else f._first_value()
            if value is not MISSING:
                set_field(self, f.name, value)
        if has_method(self, "__post_init__"):
            self.__post_init__()

    return initialise


def _key(self: object) -> tuple:
    key = ()
    for f in self._fields:
        key += (getattr(self, f.name),) if f.compare else ()
    return key


def _comparison(holds: object) -> object:
    return lambda self, other: holds(_key(self), _key(other)) if type_of(other) is type_of(self) else NotImplemented


def _refuse_change(self: object, name: str) -> None:
    raise FrozenInstanceError(f"cannot assign to field '{name}'")  # noqa: F821


def dataclass(
    cls: type | None = None,
    /,
    *,
    init: bool = True,
    repr: bool = True,
    eq: bool = True,
    order: bool = False,
    frozen: bool = False,
    kw_only: bool = False,
    slots: bool = False,
) -> object:
    def complete(cls: type) -> type:
        own = {name: _declared_field(cls, name) for name in declared(cls, True)}
        all_fields = tuple(({f.name: f for f in cls._fields} | own).values())
        set_private(cls, "_fields", all_fields)
        if init and not defines(cls, "__init__"):
            set_member(cls, "__init__", _initialiser(all_fields, kw_only))
        if eq and not defines(cls, "__eq__"):
            set_member(cls, "__eq__", _comparison(lambda a, b: a == b))
            if frozen:
                set_private(cls, "_key", _key)
        if order:
            set_member(cls, "__lt__", _comparison(lambda a, b: a < b))
            set_member(cls, "__le__", _comparison(lambda a, b: a <= b))
        if frozen:
            set_private(cls, "_set_attribute", _refuse_change)
        return cls

    return complete if cls is None else complete(cls)


def fields(class_or_instance: object) -> tuple:
    return class_or_instance._fields


def replace(obj: object, /, **changes: object) -> object:
    return type_of(obj)(**({f.name: getattr(obj, f.name) for f in obj._fields if f.init} | changes))


def _plain(x: object, convert: object) -> object:
    if has_method(x, "_fields") and x._fields:
        return convert(x)
    return [_plain(item, convert) for item in x] if isinstance(x, list) else x.copy() if has_method(x, "copy") else x


def asdict(obj: object) -> dict:
    return {f.name: _plain(getattr(obj, f.name), asdict) for f in obj._fields}


def astuple(obj: object) -> tuple:
    return tuple(_plain(getattr(obj, f.name), astuple) for f in obj._fields)
