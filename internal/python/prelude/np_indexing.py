"""Slices, masks and arrays of indices."""

from intrinsics import (
    counted,
    divide,
    indices,
    load,
    may_defer,
    offset,
    position,
    proven,
    select,
    store,
    type_of,
    wrapping_add,
)
from np_array import (
    OUT_OF_BOUNDS,
    apart,
    as_axis,
    as_length,
    asarray,
    broadcast_shapes,
    elementwise,
    formula,
    is_sequence,
    ndarray,
    promoted,
    reader,
    stretch,
    tabulate,
    uninitialised,
    unwrap,
)


def get(array: ndarray, key: object) -> object:
    make = formula if may_defer() else tabulate
    if _is_whole_mask(array, key):
        return _compress(key, array._get, array.dtype)
    view, pickers, place = _resolve(array, key)
    if not pickers:
        return unwrap(view)
    shape, locate = _gather(view, pickers, place)
    return make(shape, lambda index: load(array._data, locate(index)), array.dtype)


def put(array: ndarray, key: object, value: object) -> None:
    if _is_whole_mask(array, key) and not is_sequence(value):
        array[...] = where(key, array.dtype(value), array)
        return
    view, pickers, place = _resolve(array, key)
    shape, locate = _gather(view, pickers, place)
    read = reader(apart(value, array), shape)
    for index in indices(shape):
        store(array._data, locate(index), array.dtype(read(index)))


def update_masked(array: ndarray, mask: ndarray, op: str, value: object) -> bool:
    """Does array[mask] op= value and returns True, if that is simple."""
    if array.dtype is bool or not isinstance(value, (int, float)) or not _is_whole_mask(array, mask):
        return False
    if array.dtype is int and (op == "/" or type_of(value) is float):
        return False
    for index in indices(array.shape):
        chosen, old = mask._get(index), array._get(index)
        x = select(chosen, old, array.dtype(0))  # the others must not overflow
        x = x + value if op == "+" else x - value if op == "-" else x * value if op == "*" else divide(x, value)
        array._set(index, select(chosen, x, old))
    return True


def _is_whole_mask(array: ndarray, key: object) -> bool:
    if not (isinstance(key, ndarray) and key.dtype is bool and key.ndim == array.ndim):
        return False
    _check_mask(key.shape, array.shape)
    return True


def _check_mask(shape: tuple, lengths: tuple) -> None:
    if shape != lengths:
        raise IndexError("boolean index did not match the shape of the indexed array")


def _compress(mask: ndarray, item: object, dtype: type) -> ndarray:
    """Returns item(index) for the indices at which a mask is true."""
    kept, n = uninitialised((mask.size,), dtype), 0
    for index in indices(mask.shape):
        kept._set((n,), item(index))
        n = wrapping_add(n, bool(mask._get(index)))
    return kept._view(0, (as_length(n),), (1,))


def _spell_out(array: ndarray, key: object) -> tuple:
    """Returns a key with a part for each axis, in which masks have become arrays of indices."""
    parts, axes = (), 0
    for part in key if isinstance(key, tuple) else (key,):
        if isinstance(part, bool):
            raise NotImplementedError("a bool cannot index an array; write int(...)")
        if is_sequence(part):
            part = asarray(part, int if not isinstance(part, ndarray) and proven(len(part) == 0) else None)
        is_mask = isinstance(part, ndarray) and part.dtype is bool
        axes += part.ndim if is_mask else part is not None and part is not Ellipsis
        parts += (part,)
    if axes > array.ndim:
        raise IndexError("too many indices for array")
    spelt, rest, axis = (), (slice(None),) * (array.ndim - axes), 0
    for part in parts:
        if part is Ellipsis:
            more, rest = rest, ()
        elif isinstance(part, ndarray) and part.dtype is bool:
            _check_mask(part.shape, array.shape[axis : axis + part.ndim])
            more = nonzero(part)
        else:
            more = (part,)
        spelt, axis = spelt + more, axis + (part is not None) * len(more)
    return spelt + rest


def _resolve(array: ndarray, key: object) -> tuple[ndarray, tuple, int]:
    """Applies a key's ints and slices.

    Returns the view without the axes that arrays of indices pick from; for each such array, itself and its
    axis's length and stride; and the axis of the result where the picked items go.
    """
    start, shape, strides, pickers, place, axis = array._start, (), (), (), None, 0
    for part in _spell_out(array, key):
        if part is None:
            shape, strides = shape + (1,), strides + (0,)
            continue
        length, stride, axis = array.shape[axis], array._strides[axis], axis + 1
        if isinstance(part, slice):
            taken = part._over(length)
            start = offset(start, (taken.start,), (stride,))
            shape, strides = shape + (as_length(len(taken)),), strides + (taken.step * stride,)
            continue
        place = len(shape) if place is None or place == len(shape) else -1
        if not isinstance(part, ndarray):
            start = offset(start, (position(part, length, OUT_OF_BOUNDS),), (stride,))
        elif part.dtype is float:
            raise IndexError("arrays used as indices must be of integer or boolean type")
        else:
            pickers += ((apart(part, array), length, stride),)
    return array._view(start, shape, strides), pickers, max(place or 0, 0)


def _gather(view: ndarray, pickers: tuple, place: int) -> tuple[tuple, object]:
    """Returns the shape of what is picked, and a function from its indices to slots of the view's buffer."""
    picked = ()
    for chosen, _, _ in pickers:
        picked = broadcast_shapes(picked, chosen.shape)
    end, stretched = place + len(picked), ()
    for chosen, length, stride in pickers:
        stretched += ((stretch(chosen, picked), length, stride),)

    def locate(index: tuple) -> int:
        slot = offset(view._start, index[:place] + index[end:], view._strides)
        for chosen, length, stride in stretched:
            slot = offset(slot, (position(chosen._get(index[:end]), length, OUT_OF_BOUNDS),), (stride,))
        return slot

    return view.shape[:place] + picked + view.shape[place:], locate


def nonzero(a: object) -> tuple:
    a, found = asarray(a), ()
    for axis in counted(a.ndim):
        coordinates = _compress(a, lambda index, axis=axis: index[axis], int)
        # All have one length, which the compiler should know.
        found += (coordinates._view(0, found[0].shape, (1,)) if found else coordinates,)
    return found


def flatnonzero(a: object) -> ndarray:
    return nonzero(asarray(a).ravel())[0]


def argwhere(a: object) -> ndarray:
    return asarray(nonzero(a)).T


def where(condition: object, *choices: object) -> object:
    if not choices:
        return nonzero(condition)
    return elementwise(_choose, condition, *choices)


def _choose(condition: bool, x: float, y: float) -> float:
    x, y = promoted(x, y)
    return select(condition, x, y)


def take(a: object, indices: object, axis: int | None = None) -> object:
    a = asarray(a)
    return a.ravel()[indices] if axis is None else a[(slice(None),) * as_axis(axis, a.ndim) + (indices,)]


def delete(arr: object, obj: object, axis: int | None = None) -> ndarray:
    arr = asarray(arr)
    keep = tabulate((arr.size if axis is None else arr.shape[axis],), lambda index: True)
    if not is_sequence(obj) and not isinstance(obj, slice):
        gone = position(obj, len(keep), OUT_OF_BOUNDS)
        return take(arr, tabulate((len(keep) - 1,), lambda index: index[0] + (index[0] >= gone)), axis)
    keep[obj] = False
    return take(arr, keep, axis)


def fill_diagonal(a: ndarray, val: object) -> None:
    a.diagonal()[...] = val
