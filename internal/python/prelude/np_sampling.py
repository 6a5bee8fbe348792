"""Arrays of draws, and draws from arrays."""

import generator
import np_kinds
from intrinsics import counted, draw_uniform, fabs, indices, is_constant, proven, select, trial, type_name
from np_array import (
    applied,
    as_axis,
    as_shape,
    asarray,
    is_sequence,
    ndarray,
    operands,
    size_of,
    tabulate,
    unwrap,
)
from np_creation import arange, array
from np_ordering import finder
from np_shaping import moveaxis

_FEW = 12


def sampled(sampler: object, size: object, args: tuple) -> object:
    args, shape = operands(args)
    if size is None:
        return unwrap(tabulate(shape, applied(sampler, args, shape)))
    shape = as_shape(size)
    return tabulate(shape, applied(sampler, args, shape))


def _swap(items: object, i: int, j: int) -> None:
    if not isinstance(items, ndarray):
        items[i], items[j] = items[j], items[i]
        return
    for rest in indices(items.shape[1:]):
        a, b = items._get((i,) + rest), items._get((j,) + rest)
        items._set((i,) + rest, b)
        items._set((j,) + rest, a)


def _shuffle_front(items: object, count: int) -> None:
    """Makes the first count items a random sample of them all, in random order: Fisher and Yates."""
    for i in counted(count):
        _swap(items, i, generator.integers(i, len(items)))


def shuffle(x: object, axis: int = 0) -> None:
    items = moveaxis(x, axis, 0) if isinstance(x, ndarray) else x
    _shuffle_front(items, max(len(items) - 1, 0))


def _holds_strings(a: object) -> bool:
    return not isinstance(a, ndarray) and is_sequence(a) and bool(trial(lambda: type_name(a[0]) == "str"))


def permutation(x: object, axis: int = 0) -> object:
    if _holds_strings(x):
        return np_kinds.asarray(x)[permutation(len(x), axis)]
    items = array(x) if is_sequence(x) else arange(x)
    shuffle(items, axis)
    return items


def _weights(p: object, n: int) -> ndarray:
    p = asarray(p, float)
    if p.ndim != 1 or len(p) != n:
        raise ValueError("a and p must have same size")
    if not (p >= 0).all():
        raise ValueError("probabilities are not non-negative")
    if not fabs(p.sum() - 1) <= 2.0**-26:
        raise ValueError("probabilities do not sum to 1")
    return p


def _weighted(weights: ndarray) -> object:
    """Returns a function that draws a position."""
    cumulative = weights.cumsum()
    place, total = finder(cumulative[:-1], True), cumulative[-1]
    return lambda: place(draw_uniform() * total)


def _few_positions(n: int, count: int) -> tuple:
    """Is _shuffle_front on arange(n), with a note of each swap in place of the array."""
    chosen, swaps = (), ()

    def item(i: int) -> int:
        found = i
        for place, moved in swaps:
            found = select(place == i, moved, found)
        return found

    for i in tuple(range(count)):
        j = generator.integers(i, n)
        chosen, swaps = chosen + (item(j),), swaps + ((j, item(i)),)
    return chosen


def _positions(n: int, size: object, replace: bool, p: object) -> object:
    """Returns a position below n or, given a size, an array of them."""
    shape = () if size is None else as_shape(size)
    count = size_of(shape)
    if n <= 0 < count:
        raise ValueError("a cannot be empty unless no samples are taken")
    if not replace and count > n:
        raise ValueError("Cannot take a larger sample than population when replace is False")
    if p is None and (replace or size is None):
        return generator.integers(n, size=size)
    if p is None and proven(count <= _FEW) and is_constant(count):
        return array(_few_positions(n, count), int).reshape(shape)
    if p is None:
        order = arange(n)
        _shuffle_front(order, count)
        return order[:count].reshape(shape)
    p = _weights(p, n)
    if replace or size is None:
        draw = _weighted(p)
        return unwrap(tabulate(shape, lambda index: draw(), int))
    if (p > 0).sum() < count:
        raise ValueError("Fewer non-zero entries in p than size")
    left = p.copy()

    def take_one(index: tuple) -> int:
        i = _weighted(left)()
        left[i] = 0.0
        return i

    return tabulate(shape, take_one, int)


def choice(
    a: object, size: object = None, replace: bool = True, p: object = None, axis: int = 0, shuffle: bool = True
) -> object:
    if not is_sequence(a):
        return _positions(a, size, replace, p)
    if _holds_strings(a):
        return (a if size is None else np_kinds.asarray(a))[_positions(len(a), size, replace, p)]
    a = asarray(a)
    axis = as_axis(axis, a.ndim)
    if a.ndim == 1 and size is not None and p is None and replace:
        # The bootstrap's case needs no array of positions.
        return tabulate(as_shape(size), lambda index: a._get((generator.integers(len(a)),)), a.dtype)
    return a.take(_positions(a.shape[axis], size, replace, p), axis)
