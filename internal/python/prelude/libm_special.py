"""The error and gamma functions."""

from intrinsics import divide, fabs, floor, fma, proven, rarely, round_even, select, to_int, within
from libm_exp import exp, exp_of_pair, exp_parts, scale_far
from libm_log import log_pair
from libm_pairs import (
    INF,
    NAN,
    Pair,
    at_most,
    exact_product,
    exact_sum,
    ordered_sum,
    pair_difference,
    pair_product,
    pair_quotient,
    pair_scaled,
    pair_select,
    pair_sum,
    polynomial,
    rounded,
    times_sign,
)
from libm_special_tables import (
    ERF_FAR,
    ERF_NEAR,
    ERFC,
    INVERSE_ROOT_PI,
    LGAMMA,
    LGAMMA_BEND,
    LGAMMA_SLOPE,
    LGAMMA_ZEROS,
    LOG_ROOT_TWO_PI,
    STIRLING,
)


def erf(x: float) -> float:
    a = fabs(x)
    far = 1.0 - exp(within(polynomial(select(a < 6.0, a, 6.0) - 1.0, ERF_FAR), -40.0, 1.0))
    y = select(a >= 0.875, times_sign(far, x), fma(x, _erf_tail(x), x))
    return within(y, -1.0, 1.0) if proven(x == x) else y


def erfc(x: float) -> float:
    a = at_most(fabs(x), 28.0)
    u, u_low = pair_quotient((1.0, 0.0), exact_sum(a, 2.0))
    fitted = polynomial(u - 0.25, ERFC)
    # Where the rounding of u matters, u * fitted grows about as its power 1.4.
    bottom = pair_sum(exact_product(u, fitted), (a, 1.4 * u_low * fitted))
    mantissa, exponent = exp_parts(exact_product(a, -a))
    top = pair_product(ordered_sum(mantissa[0], mantissa[1]), INVERSE_ROOT_PI)
    far = scale_far(rounded(pair_quotient(top, bottom)), exponent)
    high, low = ordered_sum(1.0, -x)
    y = select(a < 0.8, high + fma(-x, _erf_tail(x), low), select(x < 0.0, 2.0 - far, far))
    return within(y, 0.0, 2.0) if proven(x == x) else y


def _erf_tail(x: float) -> float:
    return polynomial(x * x, ERF_NEAR)


def is_gamma_pole(x: float) -> bool:
    return x <= 0.0 and x == floor(x)


def gamma(x: float) -> float:
    y = exp_of_pair(log_gamma_pair(at_most(x, 200.0)))
    y = select(x < 0.0 and floor(0.5 * x) == 0.5 * floor(x) - 0.5, -y, y)
    return select(is_gamma_pole(x), select(x == 0.0, times_sign(INF, x), NAN), select(x == x, y, x))


def lgamma(x: float) -> float:
    y = select(x > 2.5599833278516383e305, INF, log_gamma_pair(x)[0])
    y = select(is_gamma_pole(x), INF, select(x == x, y, x))
    return rarely(x < -2.0 and fabs(y) < 0.03125, y, _lgamma_near_zero, x, 0)


def _lgamma_near_zero(x: float, _: int) -> float:
    """The reflection formula cancels around the zeros that lie beside each pole."""
    pole = round_even(x)
    row = 15 * max(0, min(to_int(-2.0 * pole - select(x > pole, 5.0, 4.0)), 28))
    gap = exact_sum(x - LGAMMA_ZEROS[row], -LGAMMA_ZEROS[row + 1])
    bend = 0.0
    for i in range(row + 4, row + 15):
        bend = fma(bend, gap[0], LGAMMA_ZEROS[i])
    return rounded(pair_product(gap, (LGAMMA_ZEROS[row + 2], fma(bend, gap[0], LGAMMA_ZEROS[row + 3]))))


def log_gamma_pair(x: float) -> Pair:
    """log|gamma(x)|."""
    y = _log_gamma_positive(fabs(x))
    if x < 0.0:
        # By the reflection formula, with pi t / sin(pi t) = gamma(2 + t) gamma(2 - t) / (1 - t**2).
        t = x - round_even(x)
        factors = pair_scaled(pair_product(ordered_sum(1.0, t), ordered_sum(1.0, -t)), fabs(t))
        y = pair_difference(pair_sum(_log_gamma_near_two(t), _log_gamma_near_two(-t)), y)
        y = pair_difference(y, pair_sum(_log_of_product(factors), log_pair(-x)))
    return exact_sum(y[0], y[1])


def _log_gamma_positive(x: float) -> Pair:
    # Below 7.5, gamma(x + 1) = x gamma(x) leads to the range around 2.
    n = round_even(x)
    t = x - n
    product = pair_select(n < 2.0, pair_scaled(ordered_sum(1.0, t), select(n < 1.0, t, 1.0)), (1.0, 0.0))
    for i in (2.0, 3.0, 4.0, 5.0, 6.0):
        product = pair_scaled(product, select(i < n, i + t, 1.0))
    large = x >= 7.5
    logarithm = _log_of_product(pair_select(large, (x, 0.0), product))
    near = pair_sum(_log_gamma_near_two(t), pair_select(n < 2.0, (-logarithm[0], -logarithm[1]), logarithm))

    inverse = divide(1.0, x)
    far = pair_product(pair_sum(logarithm, (-1.0, 0.0)), ordered_sum(x, -0.5))
    rest = fma(inverse, polynomial(inverse * inverse, STIRLING), LOG_ROOT_TWO_PI[1])
    return pair_select(large, pair_sum(far, (LOG_ROOT_TWO_PI[0] - 0.5, rest)), near)


def _log_gamma_near_two(t: float) -> Pair:
    bend = ordered_sum(LGAMMA_BEND[0], fma(t, polynomial(t, LGAMMA), LGAMMA_BEND[1]))
    return pair_scaled(pair_sum(LGAMMA_SLOPE, pair_scaled(bend, t)), t)


def _log_of_product(x: Pair) -> Pair:
    high, low = log_pair(x[0])
    return high, low + divide(x[1], x[0])
