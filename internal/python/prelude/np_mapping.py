"""Making an array from a model's own function, or from its cases."""

from intrinsics import indices, select, trunc, type_of
from np_array import applied, as_axis, as_dtype, asarray, is_sequence, operands, size_of, tabulate, unwrap
from np_creation import zeros
from np_indexing import where
from np_shaping import moveaxis, transpose


def _like_first(first: object, value: object) -> object:
    """NumPy gives all results the type of the first, which may be an int in only some samples."""
    return select(isinstance(first, int), trunc(float(value)), float(value)) if type_of(first) is float else value


def vectorize(pyfunc: object, otypes: object = None) -> object:
    def call(*args: object) -> object:
        args, shape = operands(args)
        item = applied(pyfunc, args, shape)
        if otypes is not None:
            (dtype,) = otypes
            return unwrap(tabulate(shape, item, as_dtype(dtype)))
        if size_of(shape) == 0:
            raise ValueError("cannot call `vectorize` on size 0 inputs unless `otypes` is set")
        first = item((0,) * len(shape))  # as in NumPy, this is an extra call
        if not isinstance(first, (int, float)):
            raise NotImplementedError("a vectorized function must return one number")
        return unwrap(tabulate(shape, lambda index: _like_first(first, item(index)), type_of(first)))

    return call


def apply_along_axis(func1d: object, axis: int, arr: object, *args: object, **kwargs: object) -> object:
    lines = moveaxis(arr, axis, -1)
    outer, axis = lines.shape[:-1], as_axis(axis, lines.ndim)
    if size_of(outer) == 0:
        raise ValueError("Cannot apply_along_axis when any iteration dimensions are 0")
    first = func1d(lines._part((0,) * len(outer)), *args, **kwargs)
    result, started = zeros(outer + asarray(first).shape, asarray(first).dtype), False
    for index in indices(outer):
        value = func1d(lines._part(index), *args, **kwargs) if started else first
        result[index], started = value if is_sequence(first) else _like_first(first, value), True
    axes = tuple(range(result.ndim))
    return unwrap(transpose(result, axes[:axis] + axes[len(outer) :] + axes[axis : len(outer)]))


def select_cases(condlist: object, choicelist: object, default: object = 0) -> object:
    if len(condlist) != len(choicelist) or len(condlist) == 0:
        raise ValueError("there must be as many choices as conditions, and at least one")
    result, choices = default, tuple(choicelist)
    for condition in tuple(condlist)[::-1]:
        if asarray(condition).dtype is not bool:
            raise TypeError("the conditions must be bools")
        result, choices = where(condition, choices[-1], result), choices[:-1]
    return result
