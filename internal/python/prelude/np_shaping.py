"""Reshaping, joining and rearranging arrays."""

import np_creation
from intrinsics import counted, indices, is_constant, new, proven, select, wrapping_add
from np_array import (
    as_axes,
    as_axis,
    as_length,
    as_shape,
    asarray,
    is_sequence,
    ndarray,
    row_major,
    size_of,
    tabulate,
    uninitialised,
    widest_dtype,
)
from np_creation import zeros


def _replace(items: tuple, axis: int, *new: object) -> tuple:
    return items[:axis] + new + items[axis + 1 :]


def shape(a: object) -> tuple:
    return asarray(a).shape


def ndim(a: object) -> int:
    return asarray(a).ndim


def size(a: object) -> int:
    return asarray(a).size


def _is_contiguous(a: ndarray) -> bool:
    contiguous = True
    for length, stride, wanted in zip(a.shape, a._strides, row_major(a.shape)):  # noqa: B905
        contiguous &= (stride == wanted) | (length <= 1)
    return contiguous


def reshape(a: object, shape: object) -> ndarray:
    a, lengths, free = asarray(a), (), None
    for length in tuple(shape) if is_sequence(shape) else (shape,):
        if proven(length == -1) and free is None:
            free, length = len(lengths), 1
        lengths += as_shape(length)
    if free is not None:
        lengths = _replace(lengths, free, as_length(a.size // max(size_of(lengths), 1)))
    if size_of(lengths) != a.size:
        raise ValueError(f"cannot reshape array of size {a.size} into shape {lengths}")
    if a.ndim == 1:
        step = a._strides[0]
    else:
        a, step = a if _is_contiguous(a) else a.copy(), 1
    return a._view(a._start, lengths, tuple(step * stride for stride in row_major(lengths)))


def ravel(a: object) -> ndarray:
    a = asarray(a)
    a = a if _is_contiguous(a) else a.copy()
    return a._view(a._start, (as_length(a.size),), (1,))


def transpose(a: object, axes: tuple | None = None) -> ndarray:
    a = asarray(a)
    if axes is None:
        return a.T
    lengths, strides, seen = (), (), ()
    for axis in tuple(axes):
        axis = as_axis(axis, a.ndim)
        if axis in seen or len(axes) != a.ndim:
            raise ValueError("axes don't match array")
        lengths, strides, seen = lengths + (a.shape[axis],), strides + (a._strides[axis],), seen + (axis,)
    return a._view(a._start, lengths, strides)


def moveaxis(a: object, source: int, destination: int) -> ndarray:
    a = asarray(a)
    source, destination = as_axis(source, a.ndim), as_axis(destination, a.ndim)

    def moved(items: tuple) -> tuple:
        rest = _replace(items, source)
        return rest[:destination] + (items[source],) + rest[destination:]

    return a._view(a._start, moved(a.shape), moved(a._strides))


def axes_last(a: ndarray, axes: tuple) -> ndarray:
    others = ()
    for axis in tuple(range(a.ndim)):
        others += () if axis in axes else (axis,)
    return transpose(a, others + axes)


def swapaxes(a: object, axis1: int, axis2: int) -> ndarray:
    a = asarray(a)
    i, j = as_axis(axis1, a.ndim), as_axis(axis2, a.ndim)
    return transpose(a, _replace(_replace(tuple(range(a.ndim)), i, j), j, i))


def expand_dims(a: object, axis: int) -> ndarray:
    a = asarray(a)
    axis = as_axis(axis, a.ndim + 1)
    return a._view(a._start, a.shape[:axis] + (1,) + a.shape[axis:], a._strides[:axis] + (0,) + a._strides[axis:])


def squeeze(a: object) -> ndarray:
    a, lengths, strides = asarray(a), (), ()
    for axis in counted(a.ndim):
        if not is_constant(a.shape[axis] == 1):
            raise NotImplementedError("squeeze needs lengths that do not depend on draws")
        if a.shape[axis] != 1:
            lengths, strides = lengths + (a.shape[axis],), strides + (a._strides[axis],)
    return a._view(a._start, lengths, strides)


def _with_axes(a: object, ndim: int) -> ndarray:
    a = asarray(a)
    return a if a.ndim >= ndim else _with_axes(expand_dims(a, 0), ndim)


def atleast_1d(a: object) -> ndarray:
    return _with_axes(a, 1)


def atleast_2d(a: object) -> ndarray:
    return _with_axes(a, 2)


def diagonal(a: object) -> ndarray:
    a = asarray(a)
    if a.ndim != 2:
        raise TypeError("the array must have two dimensions")
    return a._view(a._start, (min(a.shape),), (sum(a._strides),))


def flip(m: object, axis: object = None) -> ndarray:
    m = asarray(m)
    for one in as_axes(axis, m.ndim):
        m = m[(slice(None),) * one + (slice(None, None, -1),)]
    return m


def _each(function: object, arrays: object) -> object:
    """Maps a sequence of arrays, which may differ in type if there are few."""
    if is_constant(len(arrays)) and len(arrays) <= 32:
        mapped = ()
        for a in tuple(arrays):
            mapped += (function(a),)
        return mapped
    return [function(a) for a in arrays]


def concatenate(arrays: object, axis: int | None = 0) -> ndarray:
    if len(arrays) == 0:
        raise ValueError("need at least one array to concatenate")
    arrays = _each(ravel if axis is None else asarray, arrays)
    first, total = arrays[0], 0
    if first.ndim == 0:
        raise ValueError("zero-dimensional arrays cannot be concatenated")
    axis = as_axis(axis or 0, first.ndim)
    for a in arrays:
        if a.ndim != first.ndim or _replace(a.shape, axis) != _replace(first.shape, axis):
            raise ValueError("all the input array dimensions except for the concatenation axis must match exactly")
        total += a.shape[axis]
    dtype = widest_dtype(arrays) if isinstance(arrays, tuple) else first.dtype
    result, done = uninitialised(_replace(first.shape, axis, as_length(total)), dtype), 0
    for a in arrays:
        part = result._view(done * result._strides[axis], a.shape, result._strides)
        for index in indices(a.shape):
            part._set(index, a._get(index))
        done += a.shape[axis]
    return result


def stack(arrays: object, axis: int = 0) -> ndarray:
    return concatenate(_each(lambda a: expand_dims(a, axis), arrays), axis)


def vstack(tup: object) -> ndarray:
    return concatenate(_each(atleast_2d, tup), 0)


def hstack(tup: object) -> ndarray:
    arrays = _each(atleast_1d, tup)
    return concatenate(arrays, min(arrays[0].ndim - 1, 1))


def column_stack(tup: object) -> ndarray:
    return concatenate(_each(lambda a: atleast_2d(a).T if ndim(a) < 2 else asarray(a), tup), 1)


def append(arr: object, values: object, axis: int | None = None) -> ndarray:
    return concatenate((arr, values), axis)


def insert(arr: object, obj: int, values: object) -> ndarray:
    arr = ravel(arr)
    if not -len(arr) <= obj <= len(arr):
        raise IndexError("index is out of bounds for the array")
    return concatenate((arr[:obj], ravel(values).astype(arr.dtype), arr[obj:]))


def _rearranged(a: ndarray, axis: int, length: int, source: object) -> ndarray:
    """Returns the array whose item i along an axis is a's item source(i)."""
    shape = _replace(a.shape, axis, as_length(length))
    return tabulate(shape, lambda index: a._get(_replace(index, axis, source(index[axis]))), a.dtype)


def roll(a: object, shift: object, axis: object = None) -> ndarray:
    a = asarray(a)
    if isinstance(axis, tuple):
        shifts = np_creation.full(len(axis), shift)
        for i in tuple(range(len(axis))):
            a = roll(a, shifts[i], axis[i])
        return a
    if is_sequence(shift):
        raise NotImplementedError("several shifts need a tuple of axes")
    if axis is None:
        return roll(ravel(a), shift, 0).reshape(a.shape)
    axis = as_axis(axis, a.ndim)
    n = a.shape[axis]
    shift %= max(n, 1)
    return _rearranged(a, axis, n, lambda i: i - shift + select(i < shift, n, 0))


def repeat(a: object, repeats: object, axis: int | None = None) -> ndarray:
    a, axis = (ravel(a), 0) if axis is None else (asarray(a), as_axis(axis, ndim(a)))
    if not is_sequence(repeats):
        return _rearranged(a, axis, a.shape[axis] * as_shape(repeats)[0], lambda i: i // repeats)
    if len(repeats) != a.shape[axis]:
        raise ValueError("operands could not be broadcast together")
    repeats = asarray(repeats)
    if repeats.dtype is float or repeats.min(initial=0) < 0:
        raise ValueError("repeats must be integers, and not negative")
    # Each item marks where it starts, and those repeated 0 times are overwritten by the next.
    total, start, source = as_length(repeats.sum()), 0, 0
    sources = zeros(total + 1, int)
    for i in counted(len(repeats)):
        sources._set((start,), i)
        start = wrapping_add(start, repeats._get((i,)))
    for i in counted(total):
        source = max(source, sources._get((i,)))
        sources._set((i,), source)
    return _rearranged(a, axis, total, lambda i: sources._get((i,)))


def tile(A: object, reps: object) -> ndarray:
    reps = as_shape(reps)
    a = _with_axes(A, len(reps))
    lengths = as_shape(tuple(n * times for n, times in zip(a.shape, (1,) * (a.ndim - len(reps)) + reps)))  # noqa: B905

    def item(index: tuple) -> float:
        wrapped = ()
        for i in index:
            wrapped += (i % a.shape[len(wrapped)],)
        return a._get(wrapped)

    return tabulate(lengths, item, a.dtype)


def diff(a: object, n: int = 1, axis: int = -1, prepend: object = None) -> ndarray:
    a = moveaxis(a, axis, 0)
    if prepend is not None:
        if is_sequence(prepend):
            raise NotImplementedError("diff can prepend only a number")
        a = concatenate((tabulate((1,) + a.shape[1:], lambda index: prepend), a))
    for _ in tuple(range(n)):
        a = a[1:] != a[:-1] if a.dtype is bool else a[1:] - a[:-1]
    return moveaxis(a, 0, axis)


class _Joiner:
    """r_ or c_."""

    _join: object

    def __getitem__(self, key: object) -> ndarray:
        parts = ()
        for part in key if isinstance(key, tuple) else (key,):
            if isinstance(part, slice):
                part = np_creation.arange(part.start or 0, part.stop, 1 if part.step is None else part.step)
            parts += (atleast_1d(part),)
        return self._join(parts)


r_ = new(_Joiner, concatenate)
c_ = new(_Joiner, column_stack)
