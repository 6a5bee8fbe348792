"""Tail areas and quantiles of the beta distribution. Wherever x is an argument, so is y = 1 - x, for its digits."""

import logarithms
from intrinsics import divide, fabs, fma, select, sqrt
from libm_exp import exp
from libm_log import log
from libm_pairs import INF, NAN, at_least, at_most
from tails import extend, normal_ppf, solve


def shares(odds: float) -> tuple[float, float]:
    """The x and y that have those odds."""
    return select(odds == INF, 1.0, divide(odds, 1.0 + odds)), divide(1.0, 1.0 + odds)


def areas(x: float, y: float, a: float, b: float) -> tuple[float, float, float]:
    """Returns the areas below and above x, and the slope of the first in the log of the odds."""
    valid = (a > 0.0) & (b > 0.0) & (a + b < INF) & (x == x)
    if not (valid and x > 0.0 and y > 0.0):
        below = select(valid, float(x > 0.0), NAN)
        return below, 1.0 - below, 0.0
    front, excess = exp(logarithms.beta_front(x, y, a, b)), logarithms.beta_excess(x, y, a, b)
    is_upper = excess > 0.5 * (y - x)
    area = at_most(front * _fraction(*select(is_upper, (y, b, a, excess), (x, a, b, -excess))), 1.0)
    return select(is_upper, 1.0 - area, area), select(is_upper, area, 1.0 - area), front


def _fraction(x: float, a: float, b: float, shortfall: float) -> float:
    """DiDonato and Morris's continued fraction (1992). Given a - (a + b) x, it keeps its digits for a large a."""
    first = divide(a, a + 1.0) * (shortfall + 1.0)
    total, change, ratio, last, m = 1.0, 1.0, 1.0, first, 1.0
    while fabs(change) > 1e-16 * total:
        n = a + (2.0 * m - 1.0)
        part = divide(m * (b - m) * x, n)
        top = part * divide(a + (m - 1.0), n) * (a + b + (m - 1.0)) * x
        bottom = m + part + divide(a + m, n + 2.0) * fma(m, 2.0 - x, shortfall + 1.0)
        ratio, change = extend(ratio, change, divide(top, last * bottom))
        total, last, m = total + change, bottom, m + 1.0
    return divide(total, first)


def odds_at(below: float, above: float, a: float, b: float) -> float:
    """The odds of the quantile that has those areas. Its logarithm has a log-concave density, as solve needs."""
    if not (a > 0.0 and b > 0.0 and a + b < INF and below >= 0.0):
        return NAN
    area, a, b = select(above < below, (above, b, a), (below, a, b))
    odds = solve(lambda odds, _: areas(*shares(odds), a, b)[::2], at_most(a, b), area, _guess(area, a, b))
    return select(above < below, divide(1.0, odds), odds)


def _guess(area: float, a: float, b: float) -> float:
    """Each tail's power law bounds the odds. Between them lies a ratio of Wilson and Hilferty's cubes."""
    whole = logarithms.beta(a, b)
    least, most = exp(divide(log(area) + log(a) + whole, a)), exp(divide(log((1.0 - area) * b) + whole, -b))
    z = divide(normal_ppf(area), 3.0 * sqrt(a + b))
    top = at_least(1.0 - divide(1.0 / 9.0, a) + z * sqrt(divide(b, a)), 1e-9)
    root = divide(top, at_least(1.0 - divide(1.0 / 9.0, b) - z * sqrt(divide(a, b)), 1e-9))
    between = at_most(at_least(divide(a, b) * root * root * root, least), most)
    return select(least * (a + b + 1.0) < 1.0, least, select((b < 1.0) & (most > a + 1.0), most, between))
