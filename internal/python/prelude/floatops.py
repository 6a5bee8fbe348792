"""Python's operators on floats, where they are more than one instruction."""

from intrinsics import divide, fabs, floor, fma, proven, rarely, round_even, select
from libm_exact import copysign, fmod
from libm_log import pow
from libm_pairs import INF

_POWERS_OF_TEN = (
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
)  # fmt: skip


def float_pow(x: float, y: float) -> float:
    if x == 0.0 and -INF < y < 0.0:
        raise ZeroDivisionError("0.0 cannot be raised to a negative power")
    if -INF < x < 0.0 and floor(y) < y:
        raise ValueError("a negative number to a fractional power is complex, which a model cannot hold")
    power = pow(x, y)
    if fabs(power) == INF and fabs(x) < INF and fabs(y) < INF:
        raise OverflowError("(34, 'Numerical result out of range')")
    return power


def float_mod(x: float, y: float) -> float:
    if y == 0.0:
        raise ZeroDivisionError("float modulo by zero")
    _, rest, overshot, unusual = _short_division(x, y)
    rest = select(overshot, rest + y, rest)
    return rarely(unusual, rest if proven(y > 0.0) else copysign(rest, y), _long_mod, x, y)


def float_floordiv(x: float, y: float) -> float:
    if y == 0.0:
        raise ZeroDivisionError("float floor division by zero")
    quotient, _, overshot, unusual = _short_division(x, y)
    return rarely(unusual, select(overshot, quotient - 1.0, quotient), _long_floordiv, x, y)


def _short_division(x: float, y: float) -> tuple[float, float, bool, bool]:
    """Returns a quotient, what it leaves, whether it is one too large, and whether none of that holds."""
    quotient = floor(divide(x, y))
    rest = fma(-quotient, y, x)
    return quotient, rest, select(y > 0.0, rest < 0.0, rest > 0.0), fabs(quotient) > 1e15 or fabs(y) == INF


def _long_mod(x: float, y: float) -> float:
    rest = fmod(x, y)
    return copysign(select(_opposed(rest, y), rest + y, rest), y)


def _long_floordiv(x: float, y: float) -> float:
    """CPython's steps, whose roundings show in quotients this large."""
    rest = fmod(x, y)
    quotient = divide(x - rest, y) - select(_opposed(rest, y), 1.0, 0.0)
    whole = floor(quotient)
    return select(quotient == 0.0, copysign(0.0, divide(x, y)), select(quotient - whole > 0.5, whole + 1.0, whole))


def _opposed(rest: float, y: float) -> bool:
    return rest != 0.0 and (rest < 0.0) != (y < 0.0)


def round_digits(x: float, n: int) -> float:
    """Rounds the exact value of x to n decimals, and returns the float nearest to that."""
    if n < -22 or n > 22 and 0.0 < fabs(x) < 1e-6:
        raise ValueError("round() takes from -22 to 22 digits in a model")
    scale = _POWERS_OF_TEN[min(abs(n), 22)]
    scaled = select(n < 0, divide(x, scale), x * scale)
    error = select(n < 0, fma(-scaled, scale, x), fma(x, scale, -scaled))
    whole = round_even(scaled)
    # What looks like a tie is none if the scaling was rounded.
    whole = select(fabs(scaled - whole) == 0.5 and error != 0.0, scaled + copysign(0.5, error), whole)
    result = copysign(select(n < 0, whole * scale, divide(whole, scale)), x)
    return select(fabs(scaled) < 9007199254740992.0, result, x)
