"""Tail areas and quantiles of the standard normal, t and chi-square distributions."""

from intrinsics import divide, fabs, fma, select, sqrt
from libm_exp import exp, exp_of_pair, expm1
from libm_log import log, log1p, log_pair
from libm_pairs import (
    INF,
    NAN,
    at_least,
    at_most,
    horner,
    pair_difference,
    pair_scaled,
    pair_sum,
    polynomial,
    rounded,
    times_sign,
)
from libm_special import erfc, lgamma, log_gamma_pair
from libm_special_tables import INVERSE_ROOT_PI, PPF_FAR, PPF_MIDDLE, T_SERIES

ROOT_HALF = 0.7071067811865476
_INVERSE_ROOT_TAU = 0.3989422804014327
# From this many degrees of freedom, the t distribution's series around the normal is exact to rounding.
_MANY = 30.0
# The first two of Temme's functions of eta (1979), as Taylor series.
_TEMME_0 = (1 / 25515, -139 / 777600, 1 / 2835, 1 / 864, -2 / 135, 1 / 12, -1 / 3)
_TEMME_1 = (-77 / 77760, 1 / 378, -1 / 288, -1 / 540)


def normal_pdf(x: float) -> float:
    return _INVERSE_ROOT_TAU * exp(-0.5 * x * x)


def normal_sf(x: float) -> float:
    return 0.5 * erfc(x * ROOT_HALF)


def normal_ppf(p: float) -> float:
    w = -log(4.0 * p * (1.0 - p))
    if w > 6.25:
        root = sqrt(-log(at_most(p, 1.0 - p)))
        return times_sign(root * polynomial(divide(1.0, sqrt(root)) - 0.375, PPF_FAR), p - 0.5)
    return fma(2.0, p, -1.0) * polynomial(w - 3.0, PPF_MIDDLE)


def t_pdf(x: float, df: float) -> float:
    df = at_most(df, 1e30)
    return select(df > 0.0, divide(t_scale(df), sqrt(df)) * exp(-0.5 * (df + 1.0) * t_distance(x, df)), NAN)


def t_sf(x: float, df: float) -> float:
    tail, _ = _t_tail(fabs(x), at_most(df, 1e30))
    return select(df > 0.0, select(x < 0.0, 1.0 - tail, tail), NAN)


def t_isf(p: float, df: float) -> float:
    if not (df > 0.0 and 0.0 <= p <= 1.0):
        return NAN
    df = at_most(df, 1e30)
    tail = at_most(p, 1.0 - p)
    z = -normal_ppf(tail)
    # The tail's power law bounds the answer, and a normal in the distance comes close for larger df.
    bound = sqrt(df) * exp(divide(log(divide(t_scale(df), df)) - log(tail), df))
    guess = at_most(sqrt(df * expm1(divide(z * z, at_least(df - 0.5, 0.5 * df)))), bound)
    return times_sign(solve(_t_tail, df, tail, fabs(guess)), 0.5 - p)


def t_distance(x: float, df: float) -> float:
    """log(1 + x**2 / df), even where the square overflows."""
    ratio = divide(fabs(x), sqrt(df))
    return select(ratio > 1e100, 2.0, 1.0) * log1p(select(ratio > 1e100, ratio, ratio * ratio))


def t_scale(df: float) -> float:
    """1 / beta(df / 2, 1 / 2)."""
    if df >= _MANY:
        return divide(sqrt(0.5 * df - 0.25) * INVERSE_ROOT_PI[0], _t_series(0.0, df, 1.0, 0.0))
    return INVERSE_ROOT_PI[0] * exp_of_pair(pair_difference(log_gamma_pair(0.5 * df + 0.5), log_gamma_pair(0.5 * df)))


def _t_tail(x: float, df: float) -> tuple[float, float]:
    """Returns the area beyond x >= 0, and its slope in log(x)."""
    u = t_distance(x, df)
    inner = divide(1.0, 1.0 + divide(df, x * x))
    front = t_scale(df) * exp(-0.5 * df * u) * sqrt(inner)
    if df >= _MANY and u < 1.0:
        y = (0.5 * df - 0.25) * u
        series = _t_series(u, df, erfc(sqrt(y)), sqrt(y) * exp(-y) * INVERSE_ROOT_PI[0])
        return divide(0.5 * series, _t_series(0.0, df, 1.0, 0.0)), -front
    central = inner * (df + 5.0) < 3.0
    a, b = select(central, 0.5, 0.5 * df), select(central, 0.5 * df, 0.5)
    area = divide(0.5 * front * _beta_fraction(a, b, select(central, inner, divide(df, fma(x, x, df)))), a)
    return select(central, 0.5 - area, area), -front


def _t_series(u: float, df: float, moment: float, edge: float) -> float:
    """Integrates exp(-rate v) / sqrt(2 sinh(v / 2)) from u on, term by term (DiDonato and Morris, 1992).

    Each moment is an incomplete gamma function, and follows from the last and the integrand at the edge.
    """
    inverse_rate = divide(1.0, 0.5 * df - 0.25)
    total, order = moment, 0.5
    for coefficient in T_SERIES:
        moment = fma(order, moment, edge) * inverse_rate
        moment = fma(order + 1.0, moment, edge * u) * inverse_rate
        total, order, edge = fma(coefficient, moment, total), order + 2.0, edge * (u * u)
    return total


def _beta_fraction(a: float, b: float, x: float) -> float:
    """The incomplete beta function's continued fraction (DLMF 8.17.22), as a series of the changes in its value."""
    ratio = divide(1.0, 1.0 - divide((a + b) * x, a + 1.0))
    total, change, m = ratio, ratio - 1.0, 1.0
    while fabs(change) > 1e-16 * total:
        n = fma(2.0, m, a)
        for term in (divide(m * (b - m) * x, (n - 1.0) * n), divide(-(a + m) * (a + b + m) * x, n * (n + 1.0))):
            ratio, change = extend(ratio, change, term)
            total += change
        m += 1.0
    return total


def extend(ratio: float, change: float, term: float) -> tuple[float, float]:
    """Steed's step for a continued fraction whose denominators are 1."""
    next_ratio = divide(1.0, fma(term, ratio, 1.0))
    return next_ratio, -term * ratio * next_ratio * change


def chi2_pdf(x: float, df: float) -> float:
    at_zero = select(df < 2.0, INF, select(df == 2.0, 0.5, 0.0))
    density = select(x < 0.0, 0.0, select(x == 0.0, at_zero, divide(_gamma_front(0.5 * x, 0.5 * df), x)))
    return select(df > 0.0, density, NAN)


def chi2_cdf(x: float, df: float) -> float:
    return gamma_lower(0.5 * x, 0.5 * df)[0]


def chi2_sf(x: float, df: float) -> float:
    return gamma_upper(0.5 * x, 0.5 * df)[0]


def chi2_ppf(p: float, df: float) -> float:
    return 2.0 * _gamma_quantile(p, 1.0 - p, 0.5 * df)


def chi2_isf(p: float, df: float) -> float:
    return 2.0 * _gamma_quantile(1.0 - p, p, 0.5 * df)


def _gamma_quantile(below: float, above: float, shape: float) -> float:
    if not (0.0 < shape < INF and below >= 0.0 and above >= 0.0):
        return NAN
    tail = at_most(below, above)
    z = times_sign(normal_ppf(tail), above - below)
    # Wilson and Hilferty's cube (1931), but no less than the density's leading power allows.
    root = 1.0 - divide(1.0 / 9.0, shape) + divide(z, 3.0 * sqrt(shape))
    guess = at_least(shape * root * root * root, exp(divide(log(below) + lgamma(shape + 1.0), shape)))
    if below < above:
        return solve(gamma_lower, shape, tail, guess)
    return solve(gamma_upper, shape, tail, guess)


def gamma_lower(x: float, shape: float) -> tuple[float, float]:
    area, is_upper, front = gamma_tail(x, shape)
    return select(is_upper, 1.0 - area, area), front


def gamma_upper(x: float, shape: float) -> tuple[float, float]:
    area, is_upper, front = gamma_tail(x, shape)
    return select(is_upper, area, 1.0 - area), -front


def gamma_tail(x: float, shape: float) -> tuple[float, bool, float]:
    """Returns the area of the nearer tail, whether that is the upper one, and x times the density."""
    if not (0.0 < x < INF and 0.0 < shape < INF):
        return select(x == x and 0.0 < shape < INF, 0.0, NAN), x > 0.0, 0.0
    front = _gamma_front(x, shape)
    if shape > 1e5:
        excess = divide(x - shape, shape)
        eta = times_sign(sqrt(2.0 * at_least(excess - log1p(excess), 0.0)), excess)
        z = eta * sqrt(shape)
        eta = at_most(at_least(eta, -1.0), 1.0)
        shift = divide(normal_pdf(z) * (horner(eta, _TEMME_0) + divide(horner(eta, _TEMME_1), shape)), sqrt(shape))
        return normal_sf(fabs(z)) + select(z > 0.0, shift, -shift), z > 0.0, front
    if x < shape + 1.0:
        total, term, n = 1.0, 1.0, shape + 1.0
        while term > 1e-17 * total:
            term *= divide(x, n)
            total, n = total + term, n + 1.0
        return at_most(divide(front * total, shape), 1.0), False, front
    # Legendre's continued fraction (DLMF 8.9.2, contracted).
    total, change, ratio, m = 1.0, 1.0, 1.0, 1.0
    while fabs(change) > 1e-16 * total:
        n = fma(2.0, m, x - shape)
        ratio, change = extend(ratio, change, divide(m * (shape - m), (n - 1.0) * (n + 1.0)))
        total, m = total + change, m + 1.0
    return divide(front * total, x - shape + 1.0), True, front


def _gamma_front(x: float, shape: float) -> float:
    """x**shape exp(-x) / gamma(shape), whose large terms cancel in pairs."""
    exponent = pair_difference(pair_scaled(log_pair(x), shape), pair_sum(log_gamma_pair(shape), (x, 0.0)))
    return select(x == INF, 0.0, exp(rounded(exponent)))


def solve(tail, df: float, area: float, x: float) -> float:
    """Newton's method for tail(x, df) = area, in the logarithms of both sides.

    There these tails are concave, so it converges from any start.
    """
    steps = 0
    while 0.0 < x < INF and steps < 100:
        steps += 1
        value, slope = tail(x, df)
        if value > 0.0:
            miss = log(divide(area, value))
            step = at_most(at_least(divide(miss * value, slope), -2.0), 2.0)
        else:
            miss = INF
            step = times_sign(divide(0.25, sqrt(df + 1.0)), slope)
        if fabs(miss) < 3e-16:
            break
        x = fma(x, expm1(step), x)
        if fabs(miss) < 1e-8 and fabs(step) < 1e-8 or fabs(step) < 1e-15:
            break
    return x
