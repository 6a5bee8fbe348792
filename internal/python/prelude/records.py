"""Classes with declared fields: what dataclasses and named tuples share, and the named tuple itself."""

from intrinsics import declared, defines, get_attribute, named_tuple, set_member, set_private, subclass, type_of

# Where a field has no default.
MISSING = NotImplemented


def bind(names: tuple, positional: int, args: tuple, named: dict, default: object) -> tuple:
    """Returns the value of each field in a call, whose arguments can give the first few by position."""
    if len(args) > positional:
        raise TypeError(f"the class takes at most {positional} positional arguments, not {len(args)}")
    for name in tuple(named):
        if name not in names[len(args) :]:
            raise TypeError(f"the class got an unexpected or repeated keyword argument '{name}'")
    values = args
    for name in names[len(args) :]:
        value = named[name] if name in named else default(name)
        if value is MISSING:
            raise TypeError(f"the class is missing the argument '{name}'")
        values += (value,)
    return values


class NamedTuple(tuple):
    def _derived(cls: type) -> None:
        for name in ("__getitem__", "__iter__", "__len__", "__init__", "__iadd__", "__radd__"):
            if defines(cls, name):
                raise NotImplementedError(f"a named tuple cannot define {name}")
        if not hasattr(cls, "_fields"):
            names = declared(cls, True)
            _complete(cls, names, {name: get_attribute(cls, name) for name in names if defines(cls, name)})

    def __new__(cls, *args: object, **named: object) -> tuple:
        if cls is NamedTuple:
            return namedtuple(args[0], [name for name, _ in args[1]])
        names = cls._names
        return named_tuple(cls, bind(names, len(names), args, named, cls._default))


def _complete(cls: type, names: tuple, defaults: dict) -> None:
    set_private(cls, "_names", names)
    set_private(cls, "_default", lambda name: defaults.get(name, MISSING))
    set_member(cls, "_fields", names)
    set_member(cls, "_make", classmethod(lambda cls, items: cls(*items)))
    set_member(cls, "_asdict", _as_dict)
    set_member(cls, "_replace", lambda self, **changes: type_of(self)(**(_as_dict(self) | changes)))


def _as_dict(self: tuple) -> dict:
    return {name: getattr(self, name) for name in self._names}


def namedtuple(typename: str, field_names: object, *, defaults: object = None) -> type:
    names = tuple(field_names.replace(",", " ").split() if isinstance(field_names, str) else field_names)
    defaults = tuple(defaults or ())
    if len(set(names)) < len(names) or len(defaults) > len(names):
        raise ValueError("a named tuple needs different names, and no more defaults than names")
    cls = subclass(NamedTuple, typename, names)
    _complete(cls, names, dict(zip(names[len(names) - len(defaults) :], defaults, strict=True)))
    return cls
