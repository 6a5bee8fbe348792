"""Built-in functions of numbers, and the helpers that the compiler calls by name."""

import floatops
from containers import empty_list, new_list
from dicts import new_dict
from floatops import float_floordiv, float_mod, float_pow
from intrinsics import (
    as_index,
    as_int,
    fabs,
    has_method,
    is_instance,
    round_even,
    select,
    tuple_size,
    type_name,
)
from memory import compact
from strings import tuple_text
from tables import parameter

isinstance = is_instance


def is_any_instance(x: object, classes: tuple) -> bool:
    found = False
    for cls in classes:
        found |= isinstance(x, cls)
    return found


def len(x: object) -> int:
    if isinstance(x, tuple):
        return tuple_size(x)
    if not has_method(x, "__len__"):
        raise TypeError(f"object of type '{type_name(x)}' has no len()")
    if not has_method(x, "_derived"):
        return x.__len__()
    length = as_index(x.__len__())
    if length < 0:
        raise ValueError("__len__() should return >= 0")
    return length


def sequence(iterable: object) -> object:
    """Returns the items of an iterable in a form that can be indexed."""
    if has_method(iterable, "_get") or isinstance(iterable, (tuple, range, str)):
        return iterable
    return list(iterable)


def contains(container: object, x: object) -> bool:
    if has_method(container, "__contains__"):
        return container.__contains__(x)
    for item in container:
        if item == x:
            return True
    return False


def abs(x: float) -> float:
    if has_method(x, "__abs__"):
        return x.__abs__()
    if type_name(x) == "float":
        return select(isinstance(x, float), fabs(x), select(x < 0, -x, x))
    return select(x < 0, -x, +x)


def int_pow(base: int, exponent: int) -> int:
    if exponent < 0:
        return float_pow(float(base), float(exponent))
    power = select(exponent & 1, base, 1)
    while exponent > 1:
        base, exponent = base * base, exponent >> 1
        power *= select(exponent & 1, base, 1)
    return power


def pow(base: float, exp: float, mod: int | None = None) -> float:
    if mod is None:
        return base**exp
    if mod == 0:
        raise ValueError("pow() 3rd argument cannot be 0")
    if as_index(exp) < 0:
        raise ValueError("pow() with a modulus needs an exponent of at least 0 in a model")
    power, base = 1 % as_index(mod), as_index(base) % mod
    while exp > 0:
        if exp & 1:
            power = power * base % mod
        base, exp = base * base % mod, exp >> 1
    return power


def divmod(x: float, y: float) -> tuple[float, float]:
    return x // y, x % y


def round(number: float, ndigits: int | None = None) -> float:
    if ndigits is None:
        return as_int(round_even(number)) if isinstance(number, float) else as_int(+number)
    if isinstance(number, float):
        return floatops.round_digits(float(number), as_index(ndigits))
    if as_index(ndigits) >= 0:
        return +number
    unit = as_int(10 ** -as_index(ndigits))
    whole, rest = divmod(as_int(number), unit)
    return (whole + (rest > unit - rest or rest == unit - rest and whole & 1)) * unit


def min(*args: object, key: object = None, default: object = NotImplemented) -> object:
    return _extreme("min", lambda x, best: x < best, args, key, default)


def max(*args: object, key: object = None, default: object = NotImplemented) -> object:
    return _extreme("max", lambda x, best: x > best, args, key, default)


def _extreme(name: str, beats: object, args: tuple, key: object, default: object) -> object:
    if tuple_size(args) == 2 and key is None:
        return select(beats(args[1], args[0]), args[1], args[0])
    items = sequence(args[0]) if tuple_size(args) == 1 else args
    if len(items) == 0:
        if default is NotImplemented:
            raise ValueError(f"{name}() iterable argument is empty")
        return default
    best = items[0]
    score = best if key is None else key(best)
    for i in range(1, len(items)):
        item = items[i]
        rival = item if key is None else key(item)
        wins = beats(rival, score)
        best, score = select(wins, item, best), select(wins, rival, score)
    return best
