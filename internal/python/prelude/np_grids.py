"""Grids: their coordinates, borders and parts."""

from intrinsics import has_method, select
from np_array import as_axis, as_shape, asarray, elementwise, is_sequence, ndarray, reader, size_of, tabulate
from np_creation import array, full, zeros
from np_shaping import moveaxis, ravel


def _along(line: ndarray, axis: int, ndim: int) -> ndarray:
    return line.reshape((1,) * axis + (len(line),) + (1,) * (ndim - axis - 1))


def meshgrid(*xi: object, sparse: bool = False, indexing: str = "xy") -> tuple:
    if indexing not in ("xy", "ij"):
        raise ValueError("Valid values for `indexing` are 'xy' and 'ij'.")
    lines, shape, grids, swapped = (), (), (), indexing == "xy" and len(xi) > 1
    for x in (xi[1], xi[0]) + xi[2:] if swapped else xi:
        line = ravel(array(x))
        lines, shape = lines + (_along(line, len(lines), len(xi)),), shape + line.shape
    for line in lines:
        grids += (line if sparse else full(shape, line, line.dtype),)
    return (grids[1], grids[0]) + grids[2:] if swapped else grids


def ix_(*args: object) -> tuple:
    lines = ()
    for chosen in args:
        line = asarray(chosen)
        if line.ndim != 1:
            raise ValueError("Cross index must be 1 dimensional")
        lines += (_along(line.nonzero()[0] if line.dtype is bool else line, len(lines), len(args)),)
    return lines


def unravel_index(indices: object, shape: object) -> tuple:
    shape, found, rest = as_shape(shape), (), asarray(indices)
    if rest.dtype is float:
        raise TypeError("only int indices permitted")
    if rest.min(initial=0) < 0 or rest.max(initial=-1) >= size_of(shape):
        raise ValueError("index is out of bounds for the array")
    for length in shape[::-1]:
        found, rest = (elementwise(lambda i, n: i % n, rest, length),) + found, rest // length
    return found


def _source(i: int, n: int, mode: str) -> int:
    """Returns the place in a line of n that a place outside it repeats."""
    if mode == "edge":
        return min(max(i, 0), n - 1)
    if mode == "wrap":
        return i % n
    mirror = 2 * n - 1 if mode == "symmetric" else 2 * n - 2
    i %= 2 * n if mode == "symmetric" else max(mirror, 1)
    return select(i < n, i, mirror - i)


def pad(array: object, pad_width: object, mode: str = "constant", *, constant_values: object = 0) -> ndarray:
    if mode not in ("constant", "edge", "wrap", "reflect", "symmetric"):
        raise NotImplementedError("pad supports the modes 'constant', 'edge', 'wrap', 'reflect' and 'symmetric'")
    a, shape, inside = asarray(array), (), ()
    width, value = reader(pad_width, (a.ndim, 2)), reader(constant_values, (a.ndim, 2))
    for n in a.shape:
        before, after = as_shape((width((len(shape), 0)), width((len(shape), 1))))
        shape, inside = shape + as_shape(before + n + after), inside + (slice(before, before + n),)

    def repeated(index: tuple) -> float:
        source = ()
        for i in index:
            source += (_source(i - inside[len(source)].start, a.shape[len(source)], mode),)
        return a._get(source)

    if mode != "constant":
        if a.size == 0 < size_of(shape):
            raise ValueError("can't extend an empty axis using modes other than 'constant'")
        return tabulate(shape, repeated, a.dtype)
    result, axis = zeros(shape, a.dtype), 0
    result[inside] = a
    for part in inside:
        lines = moveaxis(result, axis, 0)
        lines[: part.start], lines[part.stop :] = value((axis, 0)), value((axis, 1))
        axis += 1
    return result


def array_split(ary: object, indices_or_sections: object, axis: int = 0) -> list:
    if has_method(ary, "_like"):
        raise NotImplementedError("only arrays can be split; use to_numpy()")
    a, cuts = asarray(ary), indices_or_sections
    n, leading = a.shape[axis], (slice(None),) * as_axis(axis, a.ndim)
    if is_sequence(cuts):
        bounds = [0, *cuts, n]
    elif cuts > 0:
        bounds = [i * (n // cuts) + min(i, n % cuts) for i in range(cuts + 1)]
    else:
        raise ValueError("number sections must be larger than 0.")
    return [a[leading + (slice(bounds[i], bounds[i + 1]),)] for i in range(len(bounds) - 1)]


def split(ary: object, indices_or_sections: object, axis: int = 0) -> list:
    if not is_sequence(indices_or_sections) and asarray(ary).shape[axis] % indices_or_sections:
        raise ValueError("array split does not result in an equal division")
    return array_split(ary, indices_or_sections, axis)
