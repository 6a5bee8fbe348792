"""A law is a distribution before loc and scale. Its fields are its shapes, and its methods take and give floats.

Each has logpdf, mean, var and draw. Only draw may assume that it is valid: the rest must end whatever the shapes.
"""

from intrinsics import select
from libm_exp import exp
from libm_log import log, log1p
from libm_pairs import NAN


def probability(q: float) -> float:
    return select((q >= 0) & (q <= 1), q, NAN)


def _log_area(area: float, rest: float) -> float:
    return select(area < 0.5, log(area), log1p(-rest))


class Law:
    """These defaults need areas(x), the areas below and above, and quantile(below, above), its inverse."""

    def valid(self) -> bool:
        return True

    def areas(self, x: float) -> tuple[float, float]:
        return self.cdf(x), self.sf(x)

    def pdf(self, x: float) -> float:
        return exp(self.logpdf(x))

    def cdf(self, x: float) -> float:
        return self.areas(x)[0]

    def sf(self, x: float) -> float:
        return self.areas(x)[1]

    def logcdf(self, x: float) -> float:
        return _log_area(*self.areas(x))

    def logsf(self, x: float) -> float:
        return _log_area(*self.areas(x)[::-1])

    def ppf(self, q: float) -> float:
        return self.quantile(probability(q), 1.0 - probability(q))

    def isf(self, q: float) -> float:
        return self.quantile(1.0 - probability(q), probability(q))


class Symmetric(Law):
    """Needs sf and isf."""

    def cdf(self, x: float) -> float:
        return self.sf(-x)

    def logcdf(self, x: float) -> float:
        return self.logsf(-x)

    def ppf(self, q: float) -> float:
        return -self.isf(q)

    def mean(self) -> float:
        return 0.0
