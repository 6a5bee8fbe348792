"""The continuous distributions on an interval."""

import continuous
import logarithms
import tails_beta
from families import located, rv_continuous, with_c
from intrinsics import divide, draw_uniform, select, sqrt
from laws import Law
from libm_exp import exp
from libm_log import log
from libm_pairs import INF, at_least, at_most
from libm_special import erf
from np_ufuncs import logaddexp
from tails import ROOT_HALF


def _clipped(x: float, low: float = 0.0, high: float = 1.0) -> float:
    return at_most(at_least(x, low), high)


class _Uniform(Law):
    def logpdf(self, x: float) -> float:
        return select((x < 0.0) | (x > 1.0), -INF, x - x)

    def areas(self, x: float) -> tuple[float, float]:
        return _clipped(x), 1.0 - _clipped(x)

    def quantile(self, below: float, above: float) -> float:
        return below

    def mean(self) -> float:
        return 0.5

    def var(self) -> float:
        return 1.0 / 12.0

    def draw(self) -> float:
        return draw_uniform()


class _Triangle(Law):
    c: float

    def valid(self) -> bool:
        return (self.c >= 0.0) & (self.c <= 1.0)

    def pdf(self, x: float) -> float:
        height = select(x < self.c, divide(x, self.c), select(x == self.c, 1.0, divide(1.0 - x, 1.0 - self.c)))
        return 2.0 * at_least(height, 0.0)

    def logpdf(self, x: float) -> float:
        return log(self.pdf(x))

    def areas(self, x: float) -> tuple[float, float]:
        x = _clipped(x)
        half = 0.5 * self.pdf(x)
        # The corner is a triangle, and the rest a trapezium and the other side's triangle.
        if x < self.c:
            return x * half, (self.c - x) * (1.0 + half) + (1.0 - self.c)
        return (x - self.c) * (1.0 + half) + self.c, (1.0 - x) * half

    def quantile(self, below: float, above: float) -> float:
        falling = divide(below + self.c * above, 1.0 + sqrt(above * (1.0 - self.c)))
        return select(below <= self.c, sqrt(below * self.c), falling)

    def mean(self) -> float:
        return (1.0 + self.c) / 3.0

    def var(self) -> float:
        return (1.0 - self.c + self.c * self.c) / 18.0

    def draw(self) -> float:
        return continuous.triangular_between(0.0, 1.0, self.c)


class _Beta(Law):
    a: float
    b: float

    def valid(self) -> bool:
        return (self.a > 0.0) & (self.b > 0.0)

    def logpdf(self, x: float) -> float:
        return logarithms.beta_pdf(x, 1.0 - x, self.a, self.b)

    def areas(self, x: float) -> tuple[float, float]:
        return tails_beta.areas(x, 1.0 - x, self.a, self.b)[:2]

    def quantile(self, below: float, above: float) -> float:
        return tails_beta.shares(tails_beta.odds_at(below, above, self.a, self.b))[0]

    def mean(self) -> float:
        return divide(self.a, self.a + self.b)

    def var(self) -> float:
        return self.mean() * divide(self.b, (self.a + self.b) * (self.a + self.b + 1.0))

    def draw(self) -> float:
        return continuous.beta(self.a, self.b)


def _log_mass(a: float, b: float) -> float:
    """Of the normal from a to b. Logarithms reach the tails in which the mass underflows."""
    near, far = select(b < 0.0, (-b, -a), (a, b))
    if near < 1.0:
        return log(0.5 * (erf(far * ROOT_HALF) - erf(near * ROOT_HALF)))
    beyond = logarithms.normal_sf(near)
    return select(a == b, -INF, beyond + logarithms.complement(logarithms.normal_sf(far) - beyond))


class _TruncatedNormal(Law):
    a: float
    b: float

    def valid(self) -> bool:
        return self.a < self.b

    def logpdf(self, x: float) -> float:
        return select((x < self.a) | (x > self.b), -INF, logarithms.normal_pdf(x) - _log_mass(self.a, self.b))

    def _log_areas(self, x: float) -> tuple[float, float]:
        x, whole = _clipped(x, self.a, self.b), _log_mass(self.a, self.b)
        return _log_mass(self.a, x) - whole, _log_mass(x, self.b) - whole

    def areas(self, x: float) -> tuple[float, float]:
        below, above = self._log_areas(x)
        return exp(below), exp(above)

    def logcdf(self, x: float) -> float:
        below, above = self._log_areas(x)
        return select(below < above, below, logarithms.complement(above))

    def logsf(self, x: float) -> float:
        below, above = self._log_areas(x)
        return select(above < below, above, logarithms.complement(below))

    def quantile(self, below: float, above: float) -> float:
        whole = _log_mass(self.a, self.b)
        left = logaddexp(logarithms.normal_sf(-self.a), log(below) + whole)
        right = logaddexp(logarithms.normal_sf(self.b), log(above) + whole)
        x = select(left < right, -1.0, 1.0) * logarithms.normal_isf(at_most(left, right))
        return select(below == 0.0, self.a, select(above == 0.0, self.b, _clipped(x, self.a, self.b)))

    def mean(self) -> float:
        return self.pdf(self.a) - self.pdf(self.b)

    def var(self) -> float:
        mean, times = self.mean(), logarithms.times
        return 1.0 + times(self.pdf(self.a), self.a - mean) - times(self.pdf(self.b), self.b - mean)

    def draw(self) -> float:
        return self.ppf(continuous.open_uniform())


def _with_a_and_b(a: float, b: float, loc: float = 0.0, scale: float = 1.0) -> tuple:
    return loc, scale, a, b


uniform = rv_continuous(_Uniform, located, 2)
triang = rv_continuous(_Triangle, with_c, 3)
beta = rv_continuous(_Beta, _with_a_and_b, 4)
truncnorm = rv_continuous(_TruncatedNormal, _with_a_and_b, 4)
