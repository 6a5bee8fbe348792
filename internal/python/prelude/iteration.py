"""Built-in functions of iterables."""

from intrinsics import as_index, counted, has_method, type_name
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


def _rows(columns: tuple, length: int) -> object:
    first = columns[0] if columns else None
    if isinstance(first, tuple) and first and isinstance(first[0], str):
        first = list(first)
    return first._positions(length) if has_method(first, "_positions") else counted(length)


def zip(*iterables: object, strict: bool = False) -> object:
    columns = ()
    for iterable in iterables:
        columns += (sequence(iterable),)
    length = len(columns[0]) if columns else 0
    for column in columns:
        if strict and len(column) != length:
            raise ValueError("zip() arguments have different lengths")
        length = min(length, len(column))
    for i in _rows(columns, length):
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


def next(iterator: object, default: object = NotImplemented) -> object:
    if has_method(iterator, "_next"):
        return iterator._next(default)
    if type_name(iterator) != "generator":
        raise TypeError(f"'{type_name(iterator)}' object is not an iterator")
    for item in iterator:
        return item
    if default is NotImplemented:
        raise StopIteration
    return default


def sorted(iterable: object, /, *, key: object = None, reverse: bool = False) -> list:
    items = list(iterable)
    items.sort(key=key, reverse=reverse)
    return items
