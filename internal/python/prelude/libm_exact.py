"""Functions whose results need no rounding: remainders, signs, exponents and sums."""

from intrinsics import divide, fabs, fma, from_bits, rarely, select, shift_right, to_bits, trunc
from libm_pairs import INF, NAN, SMALLEST_NORMAL, exact_sum, power_of_two, times_sign


def copysign(x: float, y: float) -> float:
    """Takes every NaN as positive, since the sign that one gets differs by CPU."""
    return select(y == y, times_sign(fabs(x), y), fabs(x))


def fmod(x: float, y: float) -> float:
    return times_sign(_modulus(fabs(x), fabs(y)), x)


def remainder(x: float, y: float) -> float:
    b = fabs(y)
    r = _modulus(fabs(x), b + b)
    once = r - b
    return times_sign(select(r + r > b, select(once + once >= b, once - b, once), r), x)


def _modulus(a: float, b: float) -> float:
    return rarely(divide(a, b) >= 4e15, _short_modulus(a, b), _long_modulus, a, b)


def _short_modulus(a: float, b: float) -> float:
    """Exact while the quotient is below 2**52: it is then at most one too large."""
    r = fma(-trunc(divide(a, b)), b, a)
    return select(a < b, a, select(r < 0.0, r + b, r))


def _long_modulus(a: float, b: float) -> float:
    if a == INF or b == 0.0:
        return NAN
    while divide(a, b) >= 4e15:
        a = _short_modulus(a, ldexp(b, frexp(a)[1] - frexp(b)[1] - 50))
    return _short_modulus(a, b)


def frexp(x: float) -> tuple[float, int]:
    tiny = fabs(x) < SMALLEST_NORMAL
    bits = to_bits(select(tiny, x * power_of_two(54), x))
    mantissa = from_bits((bits & ~0x7FF0000000000000) | 0x3FE0000000000000)
    exponent = (shift_right(bits, 52) & 0x7FF) - select(tiny, 1076, 1022)
    ordinary = 0.0 < fabs(x) < INF
    return select(ordinary, mantissa, x), select(ordinary, exponent, 0)


def ldexp(x: float, n: int) -> float:
    # Only the last product can round.
    mantissa, exponent = frexp(x)
    total = max(-1100, min(exponent + max(-2200, min(n, 2200)), 1100))
    return mantissa * power_of_two(total >> 1) * power_of_two(total - (total >> 1))


def modf(x: float) -> tuple[float, float]:
    return times_sign(select(fabs(x) == INF, 0.0, fabs(x - trunc(x))), x), trunc(x)


def nextafter(x: float, y: float) -> float:
    bits = to_bits(fabs(x)) & 0x7FFFFFFFFFFFFFFF
    stepped = times_sign(from_bits(min(bits, 0x7FF0000000000000) + select((x < y) == (x > 0.0), 1, -1)), x)
    return select(x < y or y < x, select(x == 0.0, times_sign(5e-324, y), stepped), select(x == y, y, NAN))


def ulp(x: float) -> float:
    a = fabs(x)
    return select(a < INF, max(from_bits(to_bits(a) & 0x7FF0000000000000) * power_of_two(-52), 5e-324), a)


def add_to_expansion(parts: list[float], x: float) -> None:
    """Adds x to an exact sum of floats that rise in size and share no bits (Shewchuk, 1997)."""
    kept = 0
    for i in range(len(parts)):
        x, error = exact_sum(x, parts[i])
        parts[kept] = error
        kept += error != 0.0
    del parts[kept:]
    parts.append(x)


def round_expansion(parts: list[float]) -> float:
    total, error = parts.pop(), 0.0
    while error == 0.0 and len(parts) > 0:
        total, error = exact_sum(total, parts.pop())
    # If that rounding was a tie, the parts left break it.
    beyond = total + 2.0 * error
    if len(parts) > 0 and (parts[-1] > 0.0) == (error > 0.0) and beyond - total == 2.0 * error:
        return beyond
    return total
