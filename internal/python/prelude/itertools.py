"""The itertools module."""

import operators as _operators


def count(start: float = 0, step: float = 1) -> object:
    while True:
        yield start
        start += step


def repeat(object: object, times: int | None = None) -> object:
    return (object for _ in (count() if times is None else range(times)))


def cycle(iterable: object) -> object:
    items = list(iterable)
    while items:
        yield from items


class chain:
    def __new__(cls, *iterables: object) -> object:
        return cls.from_iterable(iterables)

    @staticmethod
    def from_iterable(iterables: object) -> object:
        return (item for iterable in iterables for item in iterable)


def accumulate(iterable: object, func: object = None, *, initial: object = None) -> object:
    items = _operators.sequence(iterable)
    if initial is None and len(items) == 0:
        return
    total = items[0] if initial is None else initial
    yield total
    for i in range(initial is None, len(items)):
        total = total + items[i] if func is None else func(total, items[i])
        yield total


def islice(iterable: object, *bounds: int | None) -> object:
    part = slice(*bounds)
    start, step = part.start or 0, 1 if part.step is None else part.step
    if start < 0 or step < 1 or (part.stop or 0) < 0:
        raise ValueError("the bounds of islice must not be negative, and its step must be positive")
    if part.stop == 0:
        return
    for i, item in enumerate(iterable):
        if i >= start and (i - start) % step == 0:
            yield item
        if i + 1 == part.stop:
            return


def takewhile(predicate: object, iterable: object) -> object:
    for item in iterable:
        if not predicate(item):
            return
        yield item


def pairwise(iterable: object) -> object:
    items = _operators.sequence(iterable)
    return ((items[i], items[i + 1]) for i in range(len(items) - 1))


def starmap(function: object, iterable: object) -> object:
    return (function(*row) for row in iterable)


def _pool(iterable: object) -> object:
    return iterable if isinstance(iterable, (range, tuple)) else list(iterable)


def _choices(pools: tuple, first: object, distinct: bool = False, chosen: tuple = ()) -> object:
    """Yields an item of each pool. The positions that follow a position i start at first(i)."""
    depth = len(chosen)
    if depth == len(pools):
        row = ()
        for pool in pools:
            row += (pool[chosen[len(row)]],)
        yield row
        return
    for i in range(first(chosen[-1]) if chosen else 0, len(pools[depth])):
        if not (distinct and i in chosen):
            yield from _choices(pools, first, distinct, chosen + (i,))


def _repeated(pools: tuple, times: int) -> tuple:
    if times < 0:
        raise ValueError("the number of items to choose must not be negative")
    return pools * times


def product(*iterables: object, repeat: int = 1) -> object:
    pools = ()
    for iterable in iterables:
        pools += (_pool(iterable),)
    return _choices(_repeated(pools, repeat), lambda i: 0)


def combinations(iterable: object, r: int) -> object:
    return _choices(_repeated((_pool(iterable),), r), lambda i: i + 1)


def combinations_with_replacement(iterable: object, r: int) -> object:
    return _choices(_repeated((_pool(iterable),), r), lambda i: i)


def permutations(iterable: object, r: int | None = None) -> object:
    pool = _pool(iterable)
    return _choices(_repeated((pool,), len(pool) if r is None else r), lambda i: 0, True)
