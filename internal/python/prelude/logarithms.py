"""The logarithms of densities and areas, which keep their digits where those would underflow."""

import tails
from intrinsics import divide, fabs, fma, select, sqrt
from libm_exp import exp, expm1
from libm_log import log, log1p
from libm_pairs import INF, horner, polynomial
from libm_special import lgamma
from libm_special_tables import LOG_ROOT_TWO_PI, STIRLING

OF_TWO = 0.6931471805599453
# The asymptotic series of x times Mills' ratio, in 1 / x**2. From _FAR on, it is exact to rounding.
_MILLS = (10395.0, -945.0, 105.0, -15.0, 3.0, -1.0, 1.0)
_FAR = 37.0


def times(factor: float, logarithm: float) -> float:
    """Their product, where 0 wins over an infinity."""
    return select((factor == 0.0) & (logarithm == logarithm), 0.0, factor * logarithm)


def complement(logarithm: float) -> float:
    """log(1 - exp(logarithm))."""
    return select(logarithm > -OF_TWO, log(-expm1(logarithm)), log1p(-exp(logarithm)))


def normal_pdf(x: float) -> float:
    return -0.5 * x * x - LOG_ROOT_TWO_PI[0]


def normal_sf(x: float) -> float:
    if x > _FAR:
        return normal_pdf(x) + _mills(x)
    tail = tails.normal_sf(fabs(x))
    return select(x < 0.0, log1p(-tail), log(tail))


def normal_isf(logarithm: float) -> float:
    """The inverse of normal_sf, for areas up to a half."""
    if not -INF < logarithm < -0.5 * _FAR * _FAR:
        return -tails.normal_ppf(exp(logarithm))
    x = sqrt(-2.0 * logarithm)
    for _ in range(5):
        x = sqrt(2.0 * (_mills(x) - logarithm - LOG_ROOT_TWO_PI[0]))
    return x


def _mills(x: float) -> float:
    return log(divide(horner(divide(1.0, x * x), _MILLS), x))


def _stirling(a: float) -> float:
    """log(a**a exp(-a) / gamma(a))."""
    if a < 7.5:
        return a * log(a) - a - lgamma(a)
    inverse = divide(1.0, a)
    return 0.5 * log(a) - fma(inverse, polynomial(inverse * inverse, STIRLING), LOG_ROOT_TWO_PI[0])


def _deviance(a: float, excess: float, ratio: float) -> float:
    """excess - a log(ratio), where ratio is 1 + excess / a. After Loader (2000), nothing large cancels."""
    return excess - a * select(ratio > 0.5, log1p(divide(excess, a)), log(ratio))


def gamma_pdf(x: float, a: float) -> float:
    inside = _stirling(a) - _deviance(a, x - a, divide(x, a)) - log(fabs(x))
    return select((x < 0.0) | (x == INF), -INF, select(x == 0.0, times(1.0 - a, INF), inside))


def beta(a: float, b: float) -> float:
    """Of the beta function, for positive arguments."""
    small, large = select(a < b, (a, b), (b, a))
    growth = log1p(divide(small, large))
    powers = small * (log(small) - log(large) - growth) - large * growth
    return powers + _stirling(a + b) - _stirling(a) - _stirling(b)


def beta_excess(x: float, y: float, a: float, b: float) -> float:
    """(a + b) x - a, where y is 1 - x. Of those two, the smaller has the more digits."""
    return select(x < y, fma(b, x, -a) + a * x, -fma(a, y, -b) - b * y)


def beta_front(x: float, y: float, a: float, b: float) -> float:
    """Of x**a y**b / beta(a, b), where y is 1 - x."""
    n, excess = a + b, beta_excess(x, y, a, b)
    deviance = _deviance(a, excess, x * divide(n, a)) + _deviance(b, -excess, y * divide(n, b))
    return _stirling(a) + _stirling(b) - _stirling(n) - deviance


def beta_pdf(x: float, y: float, a: float, b: float) -> float:
    at_end = times(1.0 - select(x == 0.0, a, b), INF) + log(fabs(select(x == 0.0, b, a)))
    inside = beta_front(x, y, a, b) - log(fabs(x * y))
    return select((x < 0.0) | (y < 0.0), -INF, select((x == 0.0) | (y == 0.0), at_end, inside))
