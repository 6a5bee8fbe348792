"""What the maths functions are built from: bits, polynomials and pairs.

A pair (high, low) stands for the sum of two floats, and so carries about twice the digits of one.
The libm modules take and return floats and never raise: like C, they give infinities and NaNs.
"""

from intrinsics import divide, fma, from_bits, select, shift_left, sqrt, to_bits

Pair = tuple[float, float]

INF = float("inf")
NAN = float("nan")
SMALLEST_NORMAL = 2.2250738585072014e-308
SIGN_BIT = -0x8000000000000000

# Adding this rounds a float below 2**51 to a whole number, which the sum's low bits then hold.
ROUNDER = 6755399441055744.0


def at_most(x: float, limit: float) -> float:
    """Keeps a NaN, as at_least does."""
    return select(limit < x, limit, x)


def at_least(x: float, limit: float) -> float:
    return select(x < limit, limit, x)


def times_sign(y: float, x: float) -> float:
    """Negates y if x has its sign bit set. A NaN's sign differs by CPU, so y must be NaN if x is."""
    return from_bits(to_bits(y) ^ (to_bits(x) & SIGN_BIT))


def power_of_two(n: int) -> float:
    """For n from -1022 to 1023."""
    return from_bits(shift_left(n + 1023, 52))


def horner(x: float, coefficients: tuple[float, ...]) -> float:
    total = coefficients[0]
    for coefficient in coefficients[1:]:
        total = fma(total, x, coefficient)
    return total


def polynomial(x: float, coefficients: tuple[float, ...]) -> float:
    """Like horner, in about half the time: the odd and even powers are summed side by side."""
    square = x * x
    odd, even = coefficients[0], coefficients[1]
    for coefficient in coefficients[2:]:
        odd, even = even, fma(odd, square, coefficient)
    return fma(odd, x, even)


def ordered_sum(large: float, small: float) -> Pair:
    """The exact sum, where large is 0 or has no lower exponent than small (Dekker, 1971)."""
    total = large + small
    return total, (large - total) + small


def exact_sum(a: float, b: float) -> Pair:
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def exact_product(a: float, b: float) -> Pair:
    product = a * b
    return product, fma(a, b, -product)


def pair_sum(a: Pair, b: Pair) -> Pair:
    high, low = exact_sum(a[0], b[0])
    return high, low + (a[1] + b[1])


def pair_difference(a: Pair, b: Pair) -> Pair:
    return pair_sum(a, (-b[0], -b[1]))


def pair_scaled(a: Pair, factor: float) -> Pair:
    high, low = exact_product(a[0], factor)
    return high, fma(a[1], factor, low)


def pair_product(a: Pair, b: Pair) -> Pair:
    high, low = pair_scaled(a, b[0])
    return high, fma(a[0], b[1], low)


def pair_quotient(a: Pair, b: Pair) -> Pair:
    inverse = divide(1.0, b[0])
    high = a[0] * inverse
    return high, fma(-high, b[1], fma(-high, b[0], a[0]) + a[1]) * inverse


def pair_sqrt(a: Pair) -> Pair:
    high = sqrt(a[0])
    return high, divide(fma(-high, high, a[0]) + a[1], at_least(high + high, SMALLEST_NORMAL))


def pair_select(condition: bool, a: Pair, b: Pair) -> Pair:
    return select(condition, a[0], b[0]), select(condition, a[1], b[1])


def rounded(a: Pair) -> float:
    return a[0] + a[1]
