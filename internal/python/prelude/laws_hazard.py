"""The distributions of lifetimes and extremes, which are plain functions of an exponential variable."""

import logarithms
from families import rv_continuous, with_c
from intrinsics import divide, draw_exponential, fabs, select
from laws import Law, probability
from libm_exp import exp, expm1
from libm_log import log, log1p, pow
from libm_pairs import INF, NAN, at_least, horner
from libm_special import lgamma

# Taylor series of lgamma(1 + c) / c, and of (lgamma(1 + 2 c) - 2 lgamma(1 + c)) / c**2.
_SLOPE = (0.27058080842778454, -0.40068563438653143, 0.8224670334241132, -0.5772156649015329)
_BEND = (-6.22156653086022, 3.7881313179889835, -2.4041138063191885, 1.6449340668482264)


class _Hazard(Law):
    """Needs hazard(x), which is -log(sf(x)), and its inverse reach(h)."""

    def cdf(self, x: float) -> float:
        return -expm1(-self.hazard(x))

    def sf(self, x: float) -> float:
        return exp(-self.hazard(x))

    def logcdf(self, x: float) -> float:
        return logarithms.complement(-self.hazard(x))

    def logsf(self, x: float) -> float:
        return -self.hazard(x)

    def ppf(self, q: float) -> float:
        return self.reach(-log1p(-probability(q)))

    def isf(self, q: float) -> float:
        return self.reach(-log(probability(q)))

    def draw(self) -> float:
        return self.reach(at_least(draw_exponential(), 1e-18))


def _grown(x: float, c: float) -> float:
    return x if c == 0.0 else divide(expm1(c * x), c)


def _shrunk(x: float, c: float) -> float:
    """The inverse of _grown, and infinite beyond its range."""
    return x if c == 0.0 else divide(log1p(at_least(c * x, -1.0)), c)


def _moments(c: float) -> tuple[float, float]:
    """The mean and variance of (E**c - 1) / c, for an exponential E."""
    small, once = fabs(c) < 1e-3, lgamma(1.0 + c)
    slope = select(small, horner(c, _SLOPE), divide(once, c))
    bend = select(small, horner(c, _BEND), divide(lgamma(1.0 + 2.0 * c) - 2.0 * once, c * c))
    return _grown(slope, c), exp(2.0 * c * slope) * _grown(bend, c * c)


class _GeneralPareto(_Hazard):
    c: float

    def valid(self) -> bool:
        return fabs(self.c) < INF

    def hazard(self, x: float) -> float:
        return _shrunk(at_least(x, 0.0), self.c)

    def reach(self, h: float) -> float:
        return _grown(h, self.c)

    def logpdf(self, x: float) -> float:
        return select((x < 0.0) | (self.c * x < -1.0), -INF, logarithms.times(-1.0 - self.c, _shrunk(x, self.c)))

    def mean(self) -> float:
        return divide(1.0, at_least(1.0 - self.c, 0.0))

    def var(self) -> float:
        return select(self.c < 0.5, divide(self.mean() * self.mean(), 1.0 - 2.0 * self.c), NAN)


class _Pareto(_Hazard):
    b: float

    def valid(self) -> bool:
        return self.b > 0.0

    def hazard(self, x: float) -> float:
        return self.b * log(at_least(x, 1.0))

    def reach(self, h: float) -> float:
        return exp(divide(h, self.b))

    def logpdf(self, x: float) -> float:
        return select(x < 1.0, -INF, log(self.b) - (self.b + 1.0) * log(at_least(x, 1.0)))

    def mean(self) -> float:
        return divide(self.b, at_least(self.b - 1.0, 0.0))

    def var(self) -> float:
        return divide(self.b, (self.b - 1.0) * (self.b - 1.0) * at_least(self.b - 2.0, 0.0))


class _Weibull(_Hazard):
    c: float

    def valid(self) -> bool:
        return self.c > 0.0

    def hazard(self, x: float) -> float:
        return pow(at_least(x, 0.0), self.c)

    def reach(self, h: float) -> float:
        return pow(h, divide(1.0, self.c))

    def logpdf(self, x: float) -> float:
        rate = log(self.c) + logarithms.times(self.c - 1.0, log(fabs(x)))
        return select((x < 0.0) | (x == INF), -INF, rate - self.hazard(x))

    def mean(self) -> float:
        return exp(lgamma(1.0 + divide(1.0, self.c)))

    def var(self) -> float:
        return divide(_moments(divide(1.0, self.c))[1], self.c * self.c)


class _Extreme(_Hazard):
    """Here the hazard is -log(cdf(x)), so the tails change places."""

    c: float

    cdf = _Hazard.sf
    sf = _Hazard.cdf
    logcdf = _Hazard.logsf
    logsf = _Hazard.logcdf
    ppf = _Hazard.isf
    isf = _Hazard.ppf
    valid = _GeneralPareto.valid

    def hazard(self, x: float) -> float:
        return exp(_shrunk(-x, self.c))

    def reach(self, h: float) -> float:
        return -_grown(log(h), self.c)

    def logpdf(self, x: float) -> float:
        y = _shrunk(-x, self.c)
        # As in SciPy, a pole at the end counts as outside.
        outside = (self.c * x > 1.0) | (y == INF) | (y == -INF) & (self.c > 1.0)
        return select(outside, -INF, logarithms.times(1.0 - self.c, y) - exp(y))

    def mean(self) -> float:
        return select(self.c < -1.0, NAN, -_moments(self.c)[0])

    def var(self) -> float:
        return select(self.c < -0.5, NAN, _moments(self.c)[1])


genpareto = rv_continuous(_GeneralPareto, with_c, 3)
expon = rv_continuous(_GeneralPareto, lambda loc=0.0, scale=1.0: (loc, scale, 0.0), 2)
pareto = rv_continuous(_Pareto, lambda b, loc=0.0, scale=1.0: (loc, scale, b), 3)
weibull_min = rv_continuous(_Weibull, with_c, 3)
genextreme = rv_continuous(_Extreme, with_c, 3)
gumbel_r = rv_continuous(_Extreme, lambda loc=0.0, scale=1.0: (loc, scale, 0.0), 2)
