"""Sorting, quantiles, searching and counting."""

from intrinsics import (
    counted,
    divide,
    floor,
    fmax,
    fmin,
    guide,
    indices,
    load,
    proven,
    select,
    sqrt,
    store,
    to_int,
    within,
    wrapping_add,
)
from np_array import (
    as_axes,
    as_length,
    asarray,
    elementwise,
    flat,
    is_sequence,
    ndarray,
    tabulate,
    uninitialised,
    unwrap,
)
from np_creation import arange, linspace, zeros
from np_reductions import along
from np_shaping import axes_last, moveaxis, ravel
from sorting import first_not, merge_exchange, merge_sort, partition

# Up to these lengths, a network is the quickest way to sort, and sorting the quickest way to select.
_NETWORK = 4096
_SORT_TO_SELECT = 256

_INF = float("inf")


def _less(x: float, y: float) -> bool:
    """NaN comes last."""
    return (x < y) | (y != y) & (x == x)


def _keys(line: ndarray) -> ndarray:
    """Returns a copy with inf for NaN."""
    return elementwise(lambda x: select(x != x, _INF, x), line) if line.dtype is float else line.copy()


def _sorted(line: ndarray) -> ndarray:
    line = ravel(line)
    if proven(len(line) > _NETWORK):
        items = line.copy()
        merge_sort(items._data, len(items), _less)
        return items
    items = _keys(line)

    def order(i: int, j: int) -> None:
        a, b = load(items._data, i), load(items._data, j)
        store(items._data, i, select(b < a, b, a))
        store(items._data, j, select(b < a, a, b))

    merge_exchange(len(items), order)
    if line.dtype is not float:
        return items
    numbers = (line == line).sum()
    return tabulate(items.shape, lambda index: select(index[0] < numbers, items._get(index), float("nan")), float)


def _order(line: ndarray) -> ndarray:
    n = len(line)
    if proven(n > _NETWORK):
        places = arange(n)
        merge_sort(places._data, n, lambda i, j: _less(line._get((i,)), line._get((j,))))
        return places
    # Ties go by place, and the place of a NaN counts n more, which puts it after inf.
    keys, places = _keys(line), tabulate((n,), lambda i: i[0] + select(line._get(i) != line._get(i), n, 0), int)

    def order(i: int, j: int) -> None:
        a, b, p, q = load(keys._data, i), load(keys._data, j), load(places._data, i), load(places._data, j)
        swap = (b < a) | (b == a) & (q < p)
        store(keys._data, i, select(b < a, b, a))
        store(keys._data, j, select(b < a, a, b))
        store(places._data, i, select(swap, q, p))
        store(places._data, j, select(swap, p, q))

    merge_exchange(n, order)
    return elementwise(lambda place: wrapping_add(place, select(place < n, 0, -n)), places)


def _by_lines(rearrange: object, a: object, axis: int | None, dtype: type | None) -> ndarray:
    a = asarray(a)
    if axis is None or a.ndim == 1 and axis in (0, -1):
        return rearrange(ravel(a))
    result = zeros(a.shape, dtype or a.dtype)
    lines, targets = moveaxis(a, axis, -1), moveaxis(result, axis, -1)
    for index in indices(lines.shape[:-1]):
        targets._part(index)[:] = rearrange(lines._part(index))
    return result


def sort(a: object, axis: int | None = -1, kind: str | None = None) -> ndarray:
    return _by_lines(_sorted, a, axis, None)


def argsort(a: object, axis: int | None = -1, kind: str | None = None) -> ndarray:
    return _by_lines(_order, a, axis, int)


def _partitioner(arrange: object) -> object:
    """NumPy leaves the order on each side of kth open, so a sorted array will do."""

    def partitioned(a: object, kth: object, axis: int | None = -1) -> ndarray:
        result = arrange(a, axis)
        n, kth = result.shape[axis or 0], asarray(kth)
        if kth.dtype is not int:
            raise TypeError("Partition index must be integer")
        if kth.min() < -n or kth.max() >= n:
            raise ValueError("kth is out of bounds")
        return result

    return partitioned


partitioned = _partitioner(sort)
argpartition = _partitioner(argsort)


def _neighbours(line: ndarray, rank: int) -> tuple[float, float]:
    """Returns the items of a rank and of the next, if there is one. Both are NaN if there is any NaN."""
    n = line.size
    following = min(rank + 1, n - 1)
    if proven(n <= _SORT_TO_SELECT):
        items = _sorted(line)
        last = float(items._get((n - 1,)))
        low, high = float(items._get((rank,))), float(items._get((following,)))
        return select(last != last, last, low), select(last != last, last, high)
    items, below, invalid = _around(ravel(line), rank, following)
    if invalid:
        return float("nan"), float("nan")
    partition(items._data, len(items), rank - below)
    high = load(items._data, following - below)
    for i in range(following - below, len(items)):
        high = min(high, load(items._data, i))
    return float(load(items._data, rank - below)), float(high)


def _around(line: ndarray, first: int, last: int) -> tuple[ndarray, int, bool]:
    """Returns the items of some range that includes two ranks, how many are below it, and whether any is NaN.

    A small sample suggests the range, after Floyd and Rivest, "Expected time bounds for selection" (1975).
    """
    n = len(line)
    size = within(min(to_int(3.0 * sqrt(n)), n, _NETWORK), 1, _NETWORK)
    probe = _sorted(tabulate((size,), lambda i: line._get((i[0] * (n // size),)), line.dtype))
    centre, margin = to_int(divide(float(first) * size, n)), to_int(1.4 * sqrt(size)) + 1
    low, high = probe._get((max(centre - margin, 0),)), probe._get((min(centre + margin, size - 1),))
    any_low, any_high = centre - margin < 0, centre + margin >= size
    kept = uninitialised((n,), line.dtype)
    while True:
        below, count, invalid = 0, 0, False
        for x in flat(line):
            is_below, is_above = (x < low) & (not any_low), (x > high) & (not any_high)
            kept._set((count,), x)
            below, count = wrapping_add(below, is_below), wrapping_add(count, not (is_below | is_above))
            invalid |= x != x
        if invalid | (below <= first) & (last < below + count):
            return kept._view(0, (within(count, 0, n),), (1,)), below, invalid
        any_low, any_high = True, True


def _median(line: ndarray) -> float:
    if line.size == 0:
        return float("nan")
    low, high = _neighbours(line, (line.size - 1) // 2)
    return low if line.size % 2 else (low + high) / 2


def _quantile(line: ndarray, q: float) -> float:
    if not 0 <= q <= 1:
        raise ValueError("Quantiles must be in the range [0, 1]")
    if line.size == 0:
        raise IndexError("an empty array has no quantiles")
    place = float(q) * (line.size - 1)
    low, high = _neighbours(line, within(to_int(place), 0, line.size))
    t = place - floor(place)
    return select(t < 0.5, low + (high - low) * t, high - (high - low) * (1 - t))


def median(a: object, axis: object = None, *, keepdims: bool = False) -> object:
    return along(_median, a, axis, keepdims)


def quantile(a: object, q: object, axis: object = None, *, method: str = "linear") -> object:
    if method != "linear":
        raise NotImplementedError("quantiles support only method='linear'")
    a, q = asarray(a), asarray(q)
    axes = (0,) if axis is None else as_axes(axis, a.ndim)
    lines = ravel(a) if axis is None else axes_last(a, axes)

    def item(index: tuple) -> float:
        return _quantile(lines._part(index[q.ndim :]), q._get(index[: q.ndim]))

    return unwrap(tabulate(q.shape + lines.shape[: lines.ndim - len(axes)], item, float))


def percentile(a: object, q: object, axis: object = None, *, method: str = "linear") -> object:
    return quantile(a, asarray(q) / 100, axis, method=method)


def _as_line(a: object) -> ndarray:
    a = asarray(a)
    if a.ndim != 1:
        raise TypeError("the array must have one dimension")
    return a


def searchsorted(a: object, v: object, side: str = "left") -> object:
    a = _as_line(a)
    if side not in ("left", "right"):
        raise ValueError("search side must be 'left' or 'right'")
    place = finder(a, side == "right")

    def place_of_nan() -> int:
        return first_not(len(a), lambda i: a._get((i,)) == a._get((i,))) if side == "left" else len(a)

    if not is_sequence(v):
        return place_of_nan() if v != v else place(v)
    of_nan = place_of_nan()
    return elementwise(lambda x: select(x != x, of_nan, place(x)), v)


def finder(line: ndarray, inclusive: bool) -> object:
    """Returns a function that counts a sorted line's items below a number or, if inclusive, up to it."""
    hint = guide(line._data, line._start, len(line)) if proven(line._strides[0] == 1) else None

    def find(x: float) -> int:
        first, span = 0, len(line)
        if hint is not None:
            firsts, buckets, low, scale, span = hint
            first = load(firsts, to_int(fmin(fmax((x - low) * scale, 0.0), buckets - 1.0)))
        part = line._view(line._start + first, (span,), line._strides)
        return first + first_not(span, lambda i: part._get((i,)) <= x if inclusive else part._get((i,)) < x)

    return find


def digitize(x: object, bins: object, right: bool = False) -> object:
    bins, side = _as_line(bins), "left" if right else "right"
    if len(bins) > 1 and bins[0] > bins[-1]:
        return len(bins) - searchsorted(bins[::-1], x, side)
    return searchsorted(bins, x, side)


def interp(x: object, xp: object, fp: object, left: float | None = None, right: float | None = None) -> object:
    xp, fp = _as_line(xp), _as_line(fp)
    last = len(xp) - 1
    if len(fp) != len(xp) or last < 0:
        raise ValueError("fp and xp must have the same length, of at least 1")
    interval_of = finder(xp[1:last], True)

    def at(x: float) -> float:
        i = interval_of(x)
        j = min(i + 1, last)
        x0, y0 = xp._get((i,)), float(fp._get((i,)))
        y = select(x == x0, y0, divide(fp._get((j,)) - y0, xp._get((j,)) - x0) * (x - x0) + y0)
        y = select(x >= xp[last], float(fp[last]), y)
        y = select(x > xp[last], float(fp[last] if right is None else right), y)
        return select(x < xp[0], float(fp[0] if left is None else left), y)

    return elementwise(at, x)


def unique(ar: object, return_index: bool = False, return_inverse: bool = False, return_counts: bool = False) -> object:
    items = _sorted(asarray(ar))
    is_new = tabulate(items.shape, lambda i: (i[0] == 0) | _less(items._get((max(i[0] - 1, 0),)), items._get(i)), bool)
    (starts,) = is_new.nonzero()
    found, n = (items[starts],), len(starts)
    if return_index:
        found += (_order(ravel(ar))[starts],)
    if return_inverse:
        found += (searchsorted(found[0], ar),)
    if return_counts:
        found += (tabulate((n,), lambda i: (starts[i[0] + 1] if i[0] + 1 < n else len(items)) - starts._get(i), int),)
    return found if len(found) > 1 else found[0]


def isin(element: object, test_elements: object) -> object:
    candidates = asarray(test_elements)
    return elementwise(lambda x: x in candidates, element)


def _count(bins: object, n: int, length: int, weights: object) -> ndarray:
    """Adds up the weights of n items, where bins(i) is item i's bin, or -1 for none."""
    weights = None if weights is None else ravel(weights)
    if weights is not None and len(weights) != n:
        raise ValueError("the weights must be as many as the items")
    counts = zeros(length, int if weights is None else float)
    for i in counted(n):
        if (where := bins(i)) >= 0:
            counts[where] += 1 if weights is None else weights._get((i,))
    return counts


def bincount(x: object, weights: object = None, minlength: int = 0) -> ndarray:
    x = _as_line(x)
    if x.dtype is float:
        raise TypeError("bincount needs integers")
    if x.min(initial=0) < 0:
        raise ValueError("'list' argument must have no negative elements")
    return _count(lambda i: +x._get((i,)), len(x), as_length(max(x.max(initial=-1) + 1, minlength)), weights)


def histogram(
    a: object, bins: object = 10, range: object = None, density: bool = False, weights: object = None
) -> tuple:
    a = ravel(a)
    if is_sequence(bins):
        edges = _as_line(bins).copy()
        if (edges[1:] < edges[:-1]).any():
            raise ValueError("`bins` must increase monotonically, when an array")
    else:
        low, high = range if range is not None else (a.min(), a.max()) if len(a) else (0, 1)
        if bins < 1 or not -_INF < low <= high < _INF:
            raise ValueError("a histogram needs at least one bin, and a finite range")
        edges = linspace(low - 0.5 * (low == high), high + 0.5 * (low == high), bins + 1)
    inner_bin = finder(edges[1:-1], True)

    def bin_of(i: int) -> int:
        x = a._get((i,))
        return select(edges[0] <= x <= edges[-1], inner_bin(x), -1)

    counts = _count(bin_of, len(a), len(edges) - 1, weights)
    return (counts / (edges[1:] - edges[:-1]) / counts.sum() if density else counts), edges
