"""The bisect module."""

import sorting as _sorting


def _search(a: object, lo: int, hi: int | None, key: object, goes_before: object) -> int:
    if lo < 0:
        raise ValueError("lo must be non-negative")
    length = max((len(a) if hi is None else hi) - lo, 0)
    return lo + _sorting.first_not(length, lambda i: goes_before(a[lo + i] if key is None else key(a[lo + i])))


def bisect_left(a: object, x: object, lo: int = 0, hi: int | None = None, *, key: object = None) -> int:
    return _search(a, lo, hi, key, lambda item: item < x)


def bisect_right(a: object, x: object, lo: int = 0, hi: int | None = None, *, key: object = None) -> int:
    return _search(a, lo, hi, key, lambda item: not x < item)


def insort_left(a: list, x: object, lo: int = 0, hi: int | None = None, *, key: object = None) -> None:
    a.insert(bisect_left(a, x if key is None else key(x), lo, hi, key=key), x)


def insort_right(a: list, x: object, lo: int = 0, hi: int | None = None, *, key: object = None) -> None:
    a.insert(bisect_right(a, x if key is None else key(x), lo, hi, key=key), x)


bisect = bisect_right
insort = insort_right
