"""The enum module. A member is just its position, so members of one class share a variable as ints do."""

from intrinsics import declared, new, set_member, set_private


class auto:
    def __new__(cls) -> object:
        return new(cls)


class Enum:
    _identity: int

    def _derived(cls: type) -> None:
        if hasattr(cls, "__init__") or declared(cls, True):
            raise NotImplementedError("an Enum with __init__ or annotations is not supported")
        names, values = (), ()
        for name in declared(cls, False):
            value = getattr(cls, name)
            if isinstance(value, auto):
                value = max(values, default=0) + 1
            if value not in values:
                names, values = names + (name,), values + (value,)
            set_member(cls, name, new(cls, values.index(value)))
        set_private(cls, "_names", names)
        set_private(cls, "_values", values)
        set_private(cls, "_members", tuple(new(cls, i) for i in range(len(names))))

    def __new__(cls, value: object) -> object:
        return new(cls, cls._values.index(value))

    def _named(cls: type, name: str) -> object:
        if name not in cls._names:
            raise KeyError(repr(name))
        return new(cls, cls._names.index(name))

    def _is(self, other: object) -> bool:
        return self._identity == other._identity

    @property
    def name(self) -> str:
        return self._names[self._identity]

    @property
    def value(self) -> object:
        return self._values[self._identity]
