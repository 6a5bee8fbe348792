"""scipy.optimize."""

from intrinsics import divide, fabs, select


def brentq(
    f: object, a: float, b: float, args: tuple = (), xtol: float = 2e-12, rtol: float = 2.0**-50, maxiter: int = 100
) -> float:
    """Brent, "Algorithms for minimization without derivatives" (1973), chapter 4."""

    def point(x: float) -> tuple[float, float]:
        y = float(f(x, *args) if isinstance(args, tuple) else f(x, args))
        if y != y:
            raise ValueError("The function value is NaN; solver cannot continue.")
        return x, y

    if xtol <= 0 or rtol < 2.0**-50:
        raise ValueError("xtol or rtol is too small")
    last, best = point(float(a)), point(float(b))
    if last[1] == 0.0 or best[1] == 0.0:
        return select(last[1] == 0.0, last[0], best[0])
    if (last[1] < 0.0) == (best[1] < 0.0):
        raise ValueError("f(a) and f(b) must have different signs")
    # The root stays between best and other.
    other, step, earlier = last, 0.0, 0.0
    for _ in range(maxiter):
        if (last[1] < 0.0) != (best[1] < 0.0):
            other, step, earlier = last, best[0] - last[0], best[0] - last[0]
        if fabs(other[1]) < fabs(best[1]):
            last, best, other = best, other, best
        least, half = 0.5 * (xtol + rtol * fabs(best[0])), 0.5 * (other[0] - best[0])
        if best[1] == 0.0 or fabs(half) < least:
            return best[0]
        tried = _interpolated(best, last, other)
        gains = fabs(earlier) > least and fabs(best[1]) < fabs(last[1])
        trusted = gains and 2.0 * fabs(tried) < min(fabs(earlier), 3.0 * fabs(half) - least)
        earlier, step = select(trusted, (step, tried), (half, half))
        last, best = best, point(best[0] + select(fabs(step) > least, step, select(half > 0.0, least, -least)))
    raise RuntimeError("Failed to converge in maxiter iterations")


def _interpolated(best: tuple, last: tuple, other: tuple) -> float:
    """The step from best to the root, if x is linear or quadratic in f through the points, which may be only two."""
    slope = divide(last[0] - best[0], last[1] - best[1])
    bend = divide(divide(other[0] - best[0], other[1] - best[1]) - slope, other[1] - last[1])
    return -best[1] * (slope - select(last[0] == other[0], 0.0, bend * last[1]))
