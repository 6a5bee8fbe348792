"""The ranks and summaries of scipy.stats."""

import numpy as np
from intrinsics import counted, divide, sqrt
from np_reductions import along


def rankdata(a: object) -> np.ndarray:
    a = np.ravel(a)
    order, ranks, n = a.argsort(), np.zeros(len(a)), len(a)
    ordered = a[order]
    # Equal items share the mean of the first and last of their places.
    first, last = 0, n - 1
    for i in counted(n):
        first = first if ordered[i] == ordered[first] else i
        ranks[order[i]] = first
    for i in range(n - 1, -1, -1):
        last = last if ordered[i] == ordered[last] else i
        ranks[order[i]] = (ranks[order[i]] + last) / 2 + 1
    return ranks * np.nan if n > 0 and np.isnan(ordered[-1]) else ranks


def sem(a: object, axis: int | None = 0, ddof: int = 1) -> float:
    return along(lambda line: divide(line.std(ddof=ddof), sqrt(line.size)), a, axis, False)


def zscore(a: object, axis: int | None = 0, ddof: int = 0) -> np.ndarray:
    a = np.asarray(a)
    many = a.ndim > 1
    return (a - a.mean(axis, keepdims=many)) / a.std(axis, ddof=ddof, keepdims=many)


def _moment(line: np.ndarray, order: int) -> float:
    return ((line - line.mean()) ** order).mean()


def skew(a: object, axis: int | None = 0, bias: bool = True) -> float:
    def of(line: np.ndarray) -> float:
        n, plain = float(line.size), divide(_moment(line, 3), _moment(line, 2) ** 1.5)
        return plain if bias or n < 3 else plain * divide(sqrt(n * (n - 1)), n - 2)

    return along(of, a, axis, False)


def kurtosis(a: object, axis: int | None = 0, fisher: bool = True, bias: bool = True) -> float:
    def of(line: np.ndarray) -> float:
        n, plain = float(line.size), divide(_moment(line, 4), _moment(line, 2) ** 2)
        return plain if bias or n < 4 else 3 + divide((n - 1) * ((n + 1) * plain - 3 * (n - 1)), (n - 2) * (n - 3))

    return along(lambda line: of(line) - 3 * fisher, a, axis, False)


def trim_mean(a: object, proportiontocut: float, axis: int | None = 0) -> float:
    def of(line: np.ndarray) -> float:
        cut, ordered = int(proportiontocut * line.size), np.sort(line, None)
        if not 0 <= cut <= line.size - cut:
            raise ValueError("Proportion too big, or negative.")
        return np.nan if np.isnan(line).any() else ordered[cut : line.size - cut].mean()

    return along(of, a, axis, False)


def iqr(x: object, axis: int | None = None, rng: tuple = (25, 75), scale: float | str = 1.0) -> float:
    if isinstance(scale, str) and scale != "normal":
        raise ValueError("the scale must be a number or 'normal'")
    low, high = rng
    width = np.abs(np.percentile(x, high, axis) - np.percentile(x, low, axis))
    return width / (1.3489795003921634 if isinstance(scale, str) else scale)
