"""The sums that a chain keeps of each output. ../chain.go has their layout."""

from intrinsics import fmax, fmin, load, select, store, wrapping_add


def begin(sums: object, at: int) -> None:
    store(sums, at, float("nan"))
    store(sums, at + 1, float("nan"))
    store(sums, at + 2, float("inf"))
    store(sums, at + 3, float("-inf"))


def measure(sums: object, at: int, batch: int, x: float) -> None:
    """Adds a value, unless it is NaN. Sums are taken about the first value, to keep the digits of a small spread."""
    store(sums, at, x)
    if x != x:
        return
    first = load(sums, at + 1)
    first = select(first != first, x, first)
    store(sums, at + 1, first)
    store(sums, at + 2, fmin(x, load(sums, at + 2)))
    store(sums, at + 3, fmax(x, load(sums, at + 3)))
    for offset, term in ((4, 1.0), (5, x - first), (6, (x - first) * (x - first))):
        place = wrapping_add(at + offset, 3 * batch)
        store(sums, place, load(sums, place) + term)
