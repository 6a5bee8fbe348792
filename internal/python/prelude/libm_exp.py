"""Exponentials and hyperbolic functions.

All write x as k log(2) + r with |r| <= log(2) / 2, fit a polynomial in r, and add k to the exponent.
"""

from intrinsics import (
    fabs,
    fma,
    from_bits,
    proven,
    select,
    shift_left,
    shift_right,
    to_bits,
    within,
    wrapping_add,
    wrapping_sub,
)
from libm_pairs import (
    INF,
    ROUNDER,
    Pair,
    at_least,
    at_most,
    horner,
    ordered_sum,
    pair_quotient,
    pair_scaled,
    polynomial,
    rounded,
    times_sign,
)
from libm_tables import COSH, EXP, LN2, LOG2_E, SINH

# The largest arguments with finite results.
EXP_LIMIT = 709.782712893384
COSH_LIMIT = 710.4758600739439


def exp(x: float) -> float:
    # Each shortcut gives the bits of the path below it.
    if proven(fabs(x) < 0.3465):
        return within(_exp_reduced(x), 0.7, 1.42)
    if proven(fabs(x) < 700.0):
        k, r = _reduce(x)
        y = within(_scale(_exp_reduced(fma(k, -LN2[1], r)), _exponent(x)), 1e-305, 1e305)
    else:
        k, r = _reduce(_clamp(x))
        y = scale_far(_exp_reduced(fma(k, -LN2[1], r)), _exponent(_clamp(x)))
    if proven(x <= 0.0):
        return within(y, 0.0, 1.0)
    return within(y, 0.0, INF) if proven(x == x) else y


def exp_of_pair(x: Pair) -> float:
    """Within 0.7 ulp, so a result that a float can hold is exact."""
    mantissa, exponent = exp_parts(x)
    return scale_far(rounded(mantissa), exponent)


def exp_parts(x: Pair) -> tuple[Pair, int]:
    """Returns exp(x) as a pair near 1 and an exponent for scale_far."""
    k, r = _reduce(_clamp(x[0]))
    high, low = ordered_sum(1.0, r)
    tail = _tail(r, fma(k, -LN2[1], select(fabs(x[0]) < 750.0, x[1], 0.0)))
    return (high, low + tail), _exponent(_clamp(x[0]))


def scale_far(y: float, exponent: int) -> float:
    """Scales in two steps, so that the result overflows and underflows as it should."""
    half = shift_right(exponent, 1)
    return y * _scale(1.0, half) * _scale(1.0, wrapping_sub(exponent, half))


def exp2(x: float) -> float:
    return exp_of_pair(pair_scaled(LN2, x))


def expm1(x: float) -> float:
    clamped = at_most(at_least(x, -40.0), 710.0)
    k, r = _reduce(clamped)
    # Work on half of the result, since 2**k itself may overflow.
    half = _scale(0.5, _exponent(clamped))
    high, low = ordered_sum(half - 0.5, half * r)
    return select(fabs(x) < 1e-17, x, 2.0 * (high + fma(half, _tail(r, k * -LN2[1]), low)))


def sinh(x: float) -> float:
    sine, _ = _hyperbolic(fabs(x))
    return times_sign(_unscale_hyperbolic(sine, fabs(x)), x)


def cosh(x: float) -> float:
    _, cosine = _hyperbolic(fabs(x))
    y = _unscale_hyperbolic(cosine, fabs(x))
    return within(y, 1.0, INF) if proven(x == x) else y


def tanh(x: float) -> float:
    sine, cosine = _hyperbolic(at_most(fabs(x), 20.0))
    y = times_sign(rounded(pair_quotient(ordered_sum(sine[0], sine[1]), ordered_sum(cosine[0], cosine[1]))), x)
    return within(y, -1.0, 1.0) if proven(x == x) else y


def _hyperbolic(x: float) -> tuple[Pair, Pair]:
    """Returns sinh(x) and cosh(x) over 2**k, by the addition formulas."""
    k, r = _reduce(x)
    r_low = k * -LN2[1]
    z = (r + r_low) * (r + r_low)
    cosh_tail = z * horner(z, COSH)
    sinh_tail = fma((r + r_low) * z, horner(z, SINH), r_low)
    mirror = _scale(0.5, to_bits(fma(at_most(k, 40.0), -2.0, ROUNDER)))
    sine, sine_low = ordered_sum(0.5, -mirror)
    cosine, cosine_low = ordered_sum(0.5, mirror)
    return (
        (sine, fma(cosine, r, fma(sine, cosh_tail, fma(cosine, sinh_tail, sine_low)))),
        (cosine, fma(sine, r, fma(cosine, cosh_tail, fma(sine, sinh_tail, cosine_low)))),
    )


def _unscale_hyperbolic(y: Pair, x: float) -> float:
    return select(x <= COSH_LIMIT, _scale(rounded(y), _exponent(x)), x + INF)


def _clamp(x: float) -> float:
    return at_most(at_least(x, -750.0), 750.0)


def _reduce(x: float) -> tuple[float, float]:
    """Returns k, and r but for k times the low part of log(2). That much is exact."""
    k = fma(x, LOG2_E[0], ROUNDER) - ROUNDER
    return k, fma(k, -LN2[0], x)


def _exponent(x: float) -> int:
    """Returns an int whose low bits are _reduce's k."""
    return to_bits(fma(x, LOG2_E[0], ROUNDER))


def _scale(y: float, exponent: int) -> float:
    return from_bits(wrapping_add(to_bits(y), shift_left(exponent, 52)))


def _exp_reduced(r: float) -> float:
    return 1.0 + fma(r * r, polynomial(r, EXP), r)


def _tail(r: float, r_low: float) -> float:
    """exp(r + r_low) - 1 - r."""
    whole = r + r_low
    return fma(whole * whole, polynomial(whole, EXP), r_low)
