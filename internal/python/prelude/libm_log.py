"""Logarithms, powers and inverse hyperbolic functions.

All write x as 2**e * m with m between sqrt(0.5) and sqrt(2), and use log(m) = 2 atanh(s) for
s = (m - 1) / (m + 1).
"""

from intrinsics import (
    divide,
    fabs,
    floor,
    fma,
    from_bits,
    is_constant,
    proven,
    rarely,
    select,
    shift_right,
    sqrt,
    to_bits,
    to_int,
    within,
    wrapping_add,
)
from libm_exp import exp_of_pair
from libm_pairs import (
    INF,
    NAN,
    SMALLEST_NORMAL,
    Pair,
    at_least,
    exact_product,
    exact_sum,
    ordered_sum,
    pair_product,
    pair_quotient,
    pair_scaled,
    pair_sqrt,
    pair_sum,
    polynomial,
    power_of_two,
    rounded,
    times_sign,
)
from libm_tables import LN2, LN2_SHORT, LOG, LOG2_E, LOG10_E, LOG_FINE, THIRD

_ROOT_HALF_BITS = 0x3FE6A09E667F3BCD
_TWO_TO_54 = 18014398509481984.0


def log(x: float) -> float:
    # Zero is too common an argument, with np.log, to be left to the rare path.
    usual = _log_normal(x, 0.0)
    if not proven(x > 0.0):
        usual = select(x == 0.0, -INF, usual)
    return _log_range(x, rarely(not (SMALLEST_NORMAL <= x < INF or x == 0.0), usual, _log_unusual, x, 0.0))


def log_positive(x: float) -> float:
    """The same bits as log, and a little faster where x is hardly ever 0."""
    return _log_range(x, rarely(not SMALLEST_NORMAL <= x < INF, _log_normal(x, 0.0), _log_unusual, x, 0.0))


def _log_range(x: float, y: float) -> float:
    if not proven(x >= 0.0):
        return y
    low = 0.0 if proven(x >= 1.0) else -745.0 if proven(x > 0.0) else -INF
    return within(y, low, 0.0 if proven(x <= 1.0) else 710.0 if proven(x < INF) else INF)


def _log_unusual(x: float, _: float) -> float:
    return _with_limits(x, _log_normal(x * _TWO_TO_54, 54.0))


def _with_limits(x: float, y: float) -> float:
    """Returns y, a logarithm of x, where x is positive and finite, and the logarithm's limits elsewhere."""
    return select(x > 0.0, select(x < INF, y, INF), select(x == 0.0, -INF, NAN))


def _log_normal(x: float, shift: float) -> float:
    e, m = _split(x, shift)
    f, s, tail = _log_mantissa(m)
    return fma(e, LN2[0], fma(s, tail, f))


def _split(x: float, shift: float) -> tuple[float, float]:
    """Returns e - shift and m, for a positive normal x."""
    bits = wrapping_add(to_bits(x), 0x3FF0000000000000 - _ROOT_HALF_BITS)
    e = from_bits(shift_right(bits, 52) | 0x4330000000000000) - (4503599627370496.0 + 1023.0 + shift)
    return e, from_bits((bits & 0xFFFFFFFFFFFFF) + _ROOT_HALF_BITS)


def _log_mantissa(m: float) -> tuple[float, float, float]:
    """Returns f, s and t such that log(m) = f + s * t. The rounding of s then hardly matters."""
    f = m - 1.0
    s = divide(f, m + 1.0)
    z = s * s
    return f, s, fma(z, polynomial(z, LOG), -f)


def log_pair(x: float) -> Pair:
    """log(x) to about 63 bits, for a positive finite x."""
    tiny = x < SMALLEST_NORMAL
    e, m = _split(select(tiny, x * _TWO_TO_54, x), select(tiny, 54.0, 0.0))
    f = m - 1.0
    inverse = divide(1.0, m + 1.0)
    s = f * inverse
    s_low = fma(-s, f, fma(-2.0, s, f)) * inverse
    square = exact_product(s, s)
    z = square[0]
    cube = pair_scaled(square, s)
    term, term_low = pair_product(cube, (THIRD[0], fma(z, polynomial(z, LOG_FINE), THIRD[1])))
    high, low = ordered_sum(s, term)
    low += term_low + fma(s_low, fma(z, z, z), s_low)
    high, carry = ordered_sum(e * LN2_SHORT[0], 2.0 * high)
    return ordered_sum(high, fma(2.0, low, fma(e, LN2_SHORT[1], carry)))


def log_rounded(x: float) -> float:
    """Almost always the float nearest to log(x), as the C library's is."""
    return _with_limits(x, log_pair(x)[0])


def log2(x: float) -> float:
    return _with_limits(x, rounded(pair_product(log_pair(x), LOG2_E)))


def log10(x: float) -> float:
    return _with_limits(x, rounded(pair_product(log_pair(x), LOG10_E)))


def log1p(x: float) -> float:
    u = exact_sum(1.0, x)
    return select(x == 0.0, x, _with_limits(u[0], _log_of_pair(u, 0.0)))


def _log_of_pair(x: Pair, shift: float) -> float:
    """log(x / 2**shift), for a positive normal x."""
    e, m = _split(x[0], shift)
    f, s, tail = _log_mantissa(m)
    return fma(e, LN2_SHORT[0], f + fma(s, tail, fma(e, LN2_SHORT[1], divide(x[1], x[0]))))


def asinh(x: float) -> float:
    a = fabs(x)
    return select(1e-8 < a < INF, times_sign(_log_of_root_sum(a, 1.0), x), x)


def acosh(x: float) -> float:
    return select(x >= 1.0, select(x < INF, _log_of_root_sum(x, -1.0), INF), NAN)


def _log_of_root_sum(x: float, c: float) -> float:
    """log(x + sqrt(x**2 + c)), which for a large x is log(2x)."""
    square = pair_sum(exact_product(x, x), (c, 0.0))
    total = pair_sum(pair_sqrt(ordered_sum(square[0], square[1])), (x, 0.0))
    large = x > 1e9
    return _log_of_pair((select(large, x, total[0]), select(large, 0.0, total[1])), select(large, -1.0, 0.0))


def atanh(x: float) -> float:
    a = fabs(x)
    ratio = pair_quotient(ordered_sum(1.0, a), ordered_sum(1.0, -a))
    y = select(a < 1.0, 0.5 * _log_of_pair(ratio, 0.0), select(a == 1.0, INF, NAN))
    return select(a < 1e-8, x, times_sign(y, x))


def cbrt(x: float) -> float:
    a = fabs(x)
    return select(0.0 < a < INF, times_sign(exp_of_pair(pair_product(log_pair(a), THIRD)), x), x)


def pow(x: float, y: float) -> float:
    if is_constant(y):
        if y == 0.5:
            return select(x == -INF, INF, sqrt(x + 0.0))
        if y == floor(y) and fabs(y) < 64.0:
            return _whole_power(x, to_int(y))
    a = fabs(x)
    logarithm = log_pair(a)
    power = exp_of_pair(pair_scaled((_with_limits(a, logarithm[0]), logarithm[1]), y))
    power = select(y == 0.0 or x == 1.0 or (a == 1.0 and fabs(y) == INF), 1.0, power)
    if proven(x > 0.0):
        return within(power, 0.0, INF) if proven(y == y) else power
    whole = y == floor(y)
    power = select(whole and 0.5 * y != floor(0.5 * y), times_sign(power, x), power)
    return select(-INF < x < 0.0 and not whole, NAN, power)


def _whole_power(x: float, n: int) -> float:
    """x**n for a constant n, by squaring."""
    if n == 0:
        return 1.0
    if n == -1:
        return divide(1.0, x)
    if 0 < n < 5:
        return x if n == 1 else x * x if n == 2 else x * x * x if n == 3 else (x * x) * (x * x)
    # More roundings would add up to over 2 ulp, so carry them along.
    base = (x, 0.0) if n > 0 else pair_quotient((1.0, 0.0), (x, 0.0))
    power = base
    for bit in (16, 8, 4, 2, 1):
        if abs(n) >= 2 * bit:
            high, low = exact_product(power[0], power[0])
            power = (high, fma(power[0] + power[0], power[1], low))
            if abs(n) & bit != 0:
                power = pair_scaled(power, x) if n > 0 else pair_product(power, base)
    return select(fabs(power[1]) < fabs(power[0]), rounded(power), power[0])


def hypot(coordinates: tuple[float, ...]) -> float:
    largest = 0.0
    for x in coordinates:
        largest = at_least(largest, fabs(float(x)))
    # Powers of two that keep the squares in range.
    down = select(largest > 1e140, power_of_two(-600), select(largest < 1e-140, power_of_two(600), 1.0))
    up = select(largest > 1e140, power_of_two(600), select(largest < 1e-140, power_of_two(-600), 1.0))
    total = 0.0
    for x in coordinates:
        total = fma(x * down, x * down, total)
    return select(largest == INF, INF, sqrt(total) * up)
