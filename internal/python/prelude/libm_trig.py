"""Trigonometric functions and their inverses."""

from intrinsics import (
    divide,
    fabs,
    fma,
    from_bits,
    proven,
    rarely,
    round_even,
    select,
    shift_left,
    shift_right,
    sqrt,
    to_bits,
    within,
    wrapping_add,
)
from libm_pairs import (
    INF,
    NAN,
    ROUNDER,
    SIGN_BIT,
    Pair,
    exact_product,
    exact_sum,
    horner,
    ordered_sum,
    pair_product,
    pair_quotient,
    pair_select,
    polynomial,
    power_of_two,
    rounded,
    times_sign,
)
from libm_tables import ASIN, ATAN, COS, HALF_PI, SIN, TWO_OVER_PI

# Beyond this, three floats hold too few digits of pi.
_HUGE_ANGLE = 1e11


def sin(x: float) -> float:
    return _sine(x, 0)


def cos(x: float) -> float:
    return _sine(x, 1)


def _sine(x: float, turns: int) -> float:
    """The sine of x plus that many quarter turns. A sine and a cosine of one angle share most of the work."""
    if proven(fabs(x) < 0.785):
        y = _sine_reduced(x, turns)
    else:
        quadrant, k, r = _reduce(x)
        y = _sine_reduced(fma(k, -HALF_PI[2], fma(k, -HALF_PI[1], r)), wrapping_add(quadrant, turns))
        y = rarely(fabs(x) > _HUGE_ANGLE, y, _huge_sine, x, turns)
    return within(y, -1.0, 1.0) if proven(fabs(x) < INF) else y


def _sine_reduced(r: float, quadrant: int) -> float:
    z = r * r
    # Adding 0 makes a zero product positive, so that the sine of -0 is -0.
    sine = fma(r, fma(z, horner(z, SIN), 0.0), r)
    cosine = fma(z, horner(z, COS), 1.0)
    return from_bits(to_bits(select(quadrant & 1 == 0, sine, cosine)) ^ (shift_left(quadrant, 62) & SIGN_BIT))


def _huge_sine(x: float, turns: int) -> float:
    quadrant, r = _reduce_huge(x)
    return _sine_reduced(rounded(r), wrapping_add(quadrant, turns))


def tan(x: float) -> float:
    quadrant, k, r = _reduce(x)
    shift, shift_low = exact_product(k, -HALF_PI[1])
    r, r_low = exact_sum(r, shift)
    y = _tangent_reduced((r, r_low + fma(k, -HALF_PI[2], shift_low)), quadrant)
    return rarely(fabs(x) > _HUGE_ANGLE, select(x == 0.0, x, y), _huge_tangent, x, 0)


def _tangent_reduced(angle: Pair, quadrant: int) -> float:
    r, r_low = angle
    z = r * r
    sine = ordered_sum(r, fma(r * z, horner(z, SIN), fma(-0.5 * z, r_low, r_low)))
    cosine = ordered_sum(1.0, fma(z, horner(z, COS), -r * r_low))
    even = quadrant & 1 == 0
    y = rounded(pair_quotient(pair_select(even, sine, cosine), pair_select(even, cosine, sine)))
    return select(even, y, -y)


def _huge_tangent(x: float, _: int) -> float:
    quadrant, r = _reduce_huge(x)
    return _tangent_reduced(r, quadrant)


def _reduce(x: float) -> tuple[int, float, float]:
    """Returns the nearest count k of quarter turns, as low bits and as a float, and x - k * HALF_PI[0], exactly."""
    shifted = fma(x, 0.6366197723675814, ROUNDER)
    k = shifted - ROUNDER
    return to_bits(shifted), k, fma(k, -HALF_PI[0], x)


def _reduce_huge(x: float) -> tuple[int, Pair]:
    """Returns the quadrant and the angle within it (Payne and Hanek, 1983).

    Leading digits of 2 / pi only add whole turns, so the product starts at the first that matters.
    """
    if fabs(x) == INF:
        return 0, (NAN, NAN)
    first = max((shift_right(to_bits(x), 52) & 0x7FF) - 1077, 0) // 48
    scaled = x * power_of_two(-48 * first)
    turns, high, low = 0.0, 0.0, 0.0
    for i in range(first, first + 5):
        scaled *= power_of_two(-48)
        for term in exact_product(scaled, TWO_OVER_PI[i]):
            high, error = exact_sum(high, term - 4.0 * round_even(0.25 * term))
            turns += round_even(high)
            high, low = exact_sum(high - round_even(high), low + error)
    return to_bits(turns + ROUNDER), pair_product((high, low), (HALF_PI[0], HALF_PI[1]))


def asin(x: float) -> float:
    small, s, tail = _arcsine(fabs(x))
    # Adding pi / 2 in halves keeps the partial sums below 1, where they round finely.
    large = 0.5 * HALF_PI[0] + (fma(-2.0, s, 0.5 * HALF_PI[0]) + fma(-2.0, tail, HALF_PI[1]))
    return times_sign(select(small, s + tail, large), x)


def acos(x: float) -> float:
    small, s, tail = _arcsine(fabs(x))
    middle = HALF_PI[0] - (times_sign(s, x) + (times_sign(tail, x) - HALF_PI[1]))
    return select(small, middle, 2.0 * select(x > 0.0, s + tail, HALF_PI[0] - (s + (tail - HALF_PI[1]))))


def _arcsine(x: float) -> tuple[bool, float, float]:
    """Returns whether x is small, and as two terms the arcsine of x if it is, or else of sqrt((1 - x) / 2)."""
    small = x <= 0.5
    z = select(small, x * x, fma(x, -0.5, 0.5))
    s = select(small, x, sqrt(z))
    return small, s, s * z * polynomial(z, ASIN)


def atan(x: float) -> float:
    return times_sign(_angle(fabs(x), 1.0, False), x)


def atan2(y: float, x: float) -> float:
    rise, run = fabs(y), fabs(x)
    # Keep the sum of the two finite, and give 0 / 0 and inf / inf their conventional angles.
    scale = select(rise > 1e300 and run > 1e300, 0.25, 1.0)
    equal = rise == run
    rise, run = select(equal, select(run == 0.0, 0.0, 1.0), rise * scale), select(equal, 1.0, run * scale)
    return times_sign(_angle(rise, run, to_bits(x) < 0), y)


def _angle(rise: float, run: float, leftward: bool) -> float:
    """Turns the point by the nearest multiple of pi / 4, which leaves a slope of at most a half."""
    flat, steep = rise + rise <= run, run + run <= rise
    top = select(flat, rise, select(steep, -run, rise - run))
    t = divide(top, select(flat, run, select(steep, rise, rise + run)))
    t = select(leftward, -t, t)
    quarters = select(flat, select(leftward, 2.0, 0.0), select(steep, 1.0, select(leftward, 1.5, 0.5)))
    z = t * t
    return fma(quarters, HALF_PI[0], t + fma(t * z, polynomial(z, ATAN), quarters * HALF_PI[1]))
