"""What users' classes are made of. The compiler knows the three kinds of method by their classes' names."""

import intrinsics
from intrinsics import new, proven, type_name, type_of

super = intrinsics.super
getattr = intrinsics.get_attribute
hasattr = intrinsics.has_attribute


class object:
    _identity: int
    _fields = ()  # those of a dataclass

    def _derived(cls: type) -> None:
        """Is called with each new subclass. Users can derive only from classes that have it."""

    def __init__(self) -> None:
        pass

    def _is(self, other: object) -> bool:
        return self._identity == other._identity


class property:
    _getter: object
    _setter: object

    def __new__(cls, fget: object, fset: object = None) -> object:
        return new(cls, fget, fset)

    def setter(self, function: object) -> object:
        return property(self._getter, function)

    def _set(self, instance: object, value: object) -> None:
        if self._setter is None:
            raise AttributeError("the property has no setter")
        self._setter(instance, value)


class staticmethod:
    _function: object

    def __new__(cls, function: object) -> object:
        return new(cls, function)


class classmethod:
    _function: object

    def __new__(cls, function: object) -> object:
        return new(cls, function)


def type(x: object) -> object:
    if type_name(x) == "float" and not proven(isinstance(x, float)):
        return float if isinstance(x, float) else int
    if type_of(x) is None:
        raise NotImplementedError(f"the type of a {type_name(x)} cannot be used")
    return type_of(x)
