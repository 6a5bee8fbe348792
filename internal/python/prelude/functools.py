"""The functools module."""

import operators as _operators
from intrinsics import new


def reduce(function: object, iterable: object, initial: object = NotImplemented) -> object:
    items = _operators.sequence(iterable)
    if initial is NotImplemented and len(items) == 0:
        raise ValueError("reduce() of empty iterable with no initial value")
    result = items[0] if initial is NotImplemented else initial
    for i in range(initial is NotImplemented, len(items)):
        result = function(result, items[i])
    return result


class partial:
    func: object
    args: tuple
    keywords: dict

    def __new__(cls, func: object, /, *args: object, **keywords: object) -> object:
        return new(cls, func, args, keywords)

    def __call__(self, /, *args: object, **keywords: object) -> object:
        return self.func(*self.args, *args, **(self.keywords | keywords))
