"""Python's statistics module. Means and spreads are always floats, and exact only to rounding."""

import collections as _collections
import math as _math

import libm_pairs as _pairs
import operators as _operators
import tails as _tails
from intrinsics import fabs, new, select


def mean(data: object) -> float:
    data = _at_least(1, data)
    total = (0.0, 0.0)
    for x in data:
        total = _pairs.pair_sum(total, (float(x), 0.0))
    # Carrying the sum's error makes the mean of equal values that value.
    quotient = _pairs.pair_quotient(total, (float(len(data)), 0.0))
    return select(fabs(total[0]) < _pairs.INF, _pairs.rounded(quotient), total[0])


fmean = mean


def median(data: object) -> float:
    data = sorted(_at_least(1, data))
    middle = len(data) // 2
    return data[middle] if len(data) % 2 == 1 else (data[middle - 1] + data[middle]) / 2


def mode(data: object) -> object:
    return _collections.Counter(_at_least(1, data)).most_common(1)[0][0]


def quantiles(data: object, *, n: int = 4, method: str = "exclusive") -> list[float]:
    if n < 1:
        raise StatisticsError("n must be at least 1")  # noqa: F821
    if method not in ("exclusive", "inclusive"):
        raise ValueError("method must be 'exclusive' or 'inclusive'")
    data = sorted(_at_least(2, data))

    def cut(i: int) -> float:
        # The place counts from 0, in steps of 1 / n. Beyond either end, the nearest two items extend a line.
        place = i * (len(data) - 1) if method == "inclusive" else i * (len(data) + 1) - n
        j = max(0, min(place // n, len(data) - 2))
        return (data[j] * ((j + 1) * n - place) + data[j + 1] * (place - j * n)) / n

    return [cut(i) for i in range(1, n)]


def variance(data: object, xbar: float | None = None) -> float:
    data = _at_least(2, data)
    return _squares(data, xbar) / (len(data) - 1)


def pvariance(data: object, mu: float | None = None) -> float:
    data = _at_least(1, data)
    return _squares(data, mu) / len(data)


def stdev(data: object, xbar: float | None = None) -> float:
    return _math.sqrt(variance(data, xbar))


def pstdev(data: object, mu: float | None = None) -> float:
    return _math.sqrt(pvariance(data, mu))


def _squares(data: object, centre: float | None) -> float:
    centre = mean(data) if centre is None else float(centre)
    return sum((x - centre) * (x - centre) for x in data)


def _at_least(count: int, data: object) -> object:
    data = _operators.sequence(data)
    if len(data) < count:
        raise StatisticsError("too few data points")  # noqa: F821
    return data


class NormalDist:
    mean: float
    stdev: float

    def __new__(cls, mu: float = 0.0, sigma: float = 1.0) -> object:
        if sigma < 0:
            raise StatisticsError("sigma must be non-negative")  # noqa: F821
        return new(cls, float(mu), float(sigma))

    def pdf(self, x: float) -> float:
        return _tails.normal_pdf((x - self.mean) / self.stdev) / self.stdev

    def cdf(self, x: float) -> float:
        return _tails.normal_sf((self.mean - x) / self.stdev)

    def inv_cdf(self, p: float) -> float:
        if p <= 0.0 or p >= 1.0:
            raise StatisticsError("p must be in the range 0.0 < p < 1.0")  # noqa: F821
        return self.mean + self.stdev * _tails.normal_ppf(float(p))
