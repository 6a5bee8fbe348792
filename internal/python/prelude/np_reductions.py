"""Sums, extremes and moments. Items are taken in order, so that every back end rounds alike."""

import builtins

import np_ufuncs as ufuncs
from intrinsics import counted, divide, has_method, indices, select, sqrt, trial, type_of, unknown, wrapping_add
from np_array import as_axes, as_axis, as_dtype, asarray, flat, like, ndarray, tabulate, uninitialised, unwrap
from np_shaping import axes_last, expand_dims, moveaxis


def _operand(a: object) -> ndarray:
    if has_method(a, "_by_column"):
        raise NotImplementedError("pandas may take this by columns; use the table's methods, or to_numpy()")
    return asarray(a)


def along(statistic: object, a: object, axis: object, keepdims: bool) -> object:
    """Applies a function of an array to a, or to each part of it along an axis or a tuple of axes."""
    a = _operand(a)
    if axis is None:
        return asarray(statistic(a)).reshape((1,) * a.ndim) if keepdims else statistic(a)
    axes = as_axes(axis, a.ndim) if isinstance(axis, tuple) else (as_axis(axis, a.ndim),)
    parts = axes_last(a, axes) if isinstance(axis, tuple) else moveaxis(a, axis, -1)
    result = tabulate(parts.shape[: a.ndim - len(axes)], lambda index: statistic(parts._part(index)))
    if not keepdims:
        return unwrap(result)
    for one in tuple(range(a.ndim)):
        result = expand_dims(result, one) if one in axes else result
    return result


def _step_type(step: object, dtype: type) -> type:
    return trial(lambda: type_of(step(unknown(dtype), unknown(dtype))))


def fold(step: object, identity: object, a: object, axis: object, keepdims: bool) -> object:
    def folded(line: ndarray) -> float:
        if identity is not None:
            result = _step_type(step, line.dtype)(identity)
            for x in flat(line):
                result = step(result, x)
            return result
        result, first = _first(line), True
        for x in flat(line):
            result, first = select(first, result, step(result, x)), False
        return result

    return along(folded, a, axis, keepdims)


def _first(line: ndarray) -> float:
    if line.size == 0:
        raise ValueError("a zero-size array has no maximum or minimum")
    return line._get((0,) * line.ndim)


def scan(step: object, a: object, axis: int | None) -> ndarray:
    a, axis = (asarray(a).ravel(), 0) if axis is None else (asarray(a), axis)
    result = uninitialised(a.shape, _step_type(step, a.dtype))
    lines, targets = moveaxis(a, axis, -1), moveaxis(result, axis, -1)
    for index in indices(lines.shape[:-1]):
        running = result.dtype(0)
        for i in counted(lines.shape[-1]):
            x = lines._get(index + (i,))
            running = select(i == 0, result.dtype(x), step(running, x))
            targets._set(index + (i,), running)
    return result


def _as(a: object, dtype: type | None) -> ndarray:
    return _operand(a) if dtype is None else asarray(_operand(a), as_dtype(dtype))


def sum(a: object, axis: object = None, dtype: type | None = None, *, keepdims: bool = False) -> object:
    return fold(lambda x, y: x + y, 0, _as(a, dtype), axis, keepdims)


def prod(a: object, axis: object = None, dtype: type | None = None, *, keepdims: bool = False) -> object:
    return fold(lambda x, y: x * y, 1, _as(a, dtype), axis, keepdims)


def cumsum(a: object, axis: int | None = None, dtype: type | None = None) -> ndarray:
    return like(scan(lambda x, y: x + y, _as(a, dtype), axis), a)


def cumprod(a: object, axis: int | None = None, dtype: type | None = None) -> ndarray:
    return like(scan(lambda x, y: x * y, _as(a, dtype), axis), a)


def all(a: object, axis: object = None, *, keepdims: bool = False) -> object:
    return fold(lambda x, y: bool(x) & bool(y), True, a, axis, keepdims)


def any(a: object, axis: object = None, *, keepdims: bool = False) -> object:
    return fold(lambda x, y: bool(x) | bool(y), False, a, axis, keepdims)


def count_nonzero(a: object, axis: object = None, *, keepdims: bool = False) -> object:
    return fold(lambda count, x: int(count) + bool(x), 0, a, axis, keepdims)


def _extreme(step: object, a: object, axis: object, keepdims: bool, initial: float | None) -> object:
    if initial is not None:
        return fold(step, initial, a, axis, keepdims)

    # The first item can be met twice without harm.
    return along(lambda line: fold(step, _first(line), line, None, False), a, axis, keepdims)


def max(a: object, axis: object = None, *, keepdims: bool = False, initial: float | None = None) -> object:
    return _extreme(ufuncs.maximum._kernel, a, axis, keepdims, initial)


def min(a: object, axis: object = None, *, keepdims: bool = False, initial: float | None = None) -> object:
    return _extreme(ufuncs.minimum._kernel, a, axis, keepdims, initial)


def ptp(a: object, axis: object = None, *, keepdims: bool = False) -> object:
    return max(a, axis, keepdims=keepdims) - min(a, axis, keepdims=keepdims)


def _first_best(line: ndarray, beats: object) -> int:
    best, found, i = _first(line), 0, 0
    for x in flat(line):
        wins = beats(x, best) | (x != x) & (best == best)
        best, found, i = select(wins, x, best), select(wins, i, found), wrapping_add(i, 1)
    return found


def _position(beats: object, a: object, axis: int | None, keepdims: bool) -> object:
    if isinstance(axis, tuple):
        raise TypeError("argmax and argmin take one axis")
    return along(lambda line: _first_best(line, beats), a, axis, keepdims)


def argmax(a: object, axis: int | None = None, *, keepdims: bool = False) -> object:
    return _position(lambda x, best: x > best, a, axis, keepdims)


def argmin(a: object, axis: int | None = None, *, keepdims: bool = False) -> object:
    return _position(lambda x, best: x < best, a, axis, keepdims)


def _mean(line: ndarray) -> float:
    total = 0.0
    for x in flat(line):
        total += x
    return divide(total, line.size)


def _variance(line: ndarray, ddof: float) -> float:
    centre, total = _mean(line), 0.0
    for x in flat(line):
        total += (x - centre) * (x - centre)
    return divide(total, builtins.max(line.size - ddof, 0))


def mean(a: object, axis: object = None, *, keepdims: bool = False) -> object:
    return along(_mean, a, axis, keepdims)


def var(a: object, axis: object = None, *, ddof: float = 0, keepdims: bool = False) -> object:
    return along(lambda line: _variance(line, ddof), a, axis, keepdims)


def std(a: object, axis: object = None, *, ddof: float = 0, keepdims: bool = False) -> object:
    return along(lambda line: sqrt(_variance(line, ddof)), a, axis, keepdims)


def average(a: object, axis: int | None = None, weights: object = None) -> object:
    if weights is None:
        return mean(a, axis)
    a, weights = asarray(a), asarray(weights)
    if axis is not None and weights.ndim == 1:
        a, axis = moveaxis(a, axis, -1), -1
    if weights.shape != (a.shape if axis is None or weights.ndim > 1 else a.shape[-1:]):
        raise ValueError("the weights do not have the shape of the array")
    total = sum(weights, axis)
    if any(total == 0):
        raise ZeroDivisionError("Weights sum to zero, can't be normalized")
    return sum(a * weights, axis) / total
