"""Built-in functions of iterables."""

from intrinsics import as_index, counted
from operators import sequence


def sum(iterable: object, /, start: float = 0) -> float:
    for item in iterable:
        start = start + item
    return start


def any(iterable: object) -> bool:
    for item in iterable:
        if item:
            return True
    return False


def all(iterable: object) -> bool:
    for item in iterable:
        if not item:
            return False
    return True


def enumerate(iterable: object, start: int = 0) -> object:
    i = as_index(start)
    for item in iterable:
        yield i, item
        i += 1


def zip(*iterables: object, strict: bool = False) -> object:
    columns = ()
    for iterable in iterables:
        columns += (sequence(iterable),)
    length = len(columns[0]) if columns else 0
    for column in columns:
        if strict and len(column) != length:
            raise ValueError("zip() arguments have different lengths")
        length = min(length, len(column))
    for i in counted(length):
        row = ()
        for column in columns:
            row += (column[i],)
        yield row


def map(function: object, *iterables: object) -> object:
    if len(iterables) == 1:
        return (function(item) for item in iterables[0])
    return (function(*row) for row in zip(*iterables))


def filter(function: object, iterable: object) -> object:
    return (item for item in iterable if (item if function is None else function(item)))


def reversed(items: object) -> object:
    if isinstance(items, range):
        return items[::-1]
    items = sequence(items)
    return (items[i] for i in range(len(items) - 1, -1, -1))


def sorted(iterable: object, /, *, key: object = None, reverse: bool = False) -> list:
    items = list(iterable)
    items.sort(key=key, reverse=reverse)
    return items
