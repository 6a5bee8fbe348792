"""The primitive draws, made of the uniforms of a classic generator."""

from intrinsics import draw_classic, floor, fmax, fmin, shift_left, to_int, within
from libm_log import log1p
from tails import normal_ppf

_BELOW_ONE = 1.0 - 2.0**-53


def uniform() -> float:
    u = draw_classic()
    # Besides its own purpose, this check keeps the optimiser from taking draws out of order.
    if u < 0.0:
        raise OverflowError("the sample has used up its share of the generator's stream; use --generator ars7")
    return within(fmin(u, _BELOW_ONE), 0.0, _BELOW_ONE)


def bits() -> int:
    high = to_int(uniform() * 2.0**32)
    return shift_left(high, 32) | to_int(uniform() * 2.0**32)


def _fine() -> float:
    """A uniform of two draws, as R makes for rnorm, since one may have only 32 bits. It is neither 0 nor 1."""
    whole = floor(uniform() * 2.0**27)
    return within(fmax(fmin((whole + uniform()) * 2.0**-27, _BELOW_ONE), 2.0**-80), 2.0**-80, _BELOW_ONE)


def normal() -> float:
    return within(normal_ppf(_fine()), -13.0, 13.0)


def exponential() -> float:
    return within(-log1p(-_fine()), 0.0, 128.0)
