"""Writes the prelude's constants and fitted polynomials. Needs mpmath."""

import contextlib
import pathlib
import textwrap
from collections.abc import Callable, Iterable

import mpmath as mp

Curve = Callable[[mp.mpf], mp.mpf]


def fit(f: Curve, low: float, high: float, terms: int, weight: Curve) -> list[float]:
    """Returns a polynomial near f, highest power first, with a small error once weighted.

    Least squares on Chebyshev nodes comes close to the minimax polynomial. Coefficients are rounded
    one at a time, lowest power first, so that the others make up for each rounding.
    """
    count = 6 * terms
    nodes = [(low + high + (high - low) * mp.cospi((i + mp.mpf(0.5)) / count)) / 2 for i in range(count)]
    q, r = mp.qr(mp.matrix([[weight(x) * x**k for k in reversed(range(terms))] for x in nodes]), mode="skinny")
    target = q.T * mp.matrix([weight(x) * f(x) for x in nodes])
    result = [0.0] * terms
    for i in reversed(range(terms)):
        result[i] = float((target[i] - mp.fsum(r[i, j] * result[j] for j in range(i + 1, terms))) / r[i, i])
    return result


def odd_fit(f: Curve, limit: float, terms: int) -> list[float]:
    """Returns P such that f(x) = x + x**3 * P(x**2) up to the limit."""
    return fit(lambda z: (f(mp.sqrt(z)) / mp.sqrt(z) - 1) / z, 0, limit**2, terms, lambda z: z)


def even_fit(f: Curve, limit: float, terms: int) -> list[float]:
    """Returns P such that f(x) = 1 + x**2 * P(x**2) up to the limit."""
    return fit(lambda z: (f(mp.sqrt(z)) - 1) / z, 0, limit**2, terms, lambda z: z)


def split(x: mp.mpf, parts: int, bits: int = 53) -> list[float]:
    """Returns floats that add up to x. All but the last are rounded down, to that many bits."""
    if parts == 1:
        return [float(x)]
    head = float(mp.fadd(x, 0, prec=bits, rounding="d"))
    return [head, *split(x - head, parts - 1, bits)]


def pair(x: mp.mpf) -> list[float]:
    return [float(x), float(x - float(x))]


def emit(name: str, meaning: str, values: Iterable[float]) -> None:
    body = textwrap.fill(" ".join(f"{v!r}," for v in values), 116, initial_indent="    ", subsequent_indent="    ")
    print(f"\n# {meaning}\n{name} = (\n{body}\n)")


def emit_constants() -> None:
    emit("LN2", "log(2), as a pair", pair(mp.log(2)))
    emit("LN2_SHORT", "log(2) in two parts; the first times any exponent is exact", split(mp.log(2), 2, 40))
    emit("LOG2_E", "1 / log(2), as a pair", pair(1 / mp.log(2)))
    emit("LOG10_E", "1 / log(10), as a pair", pair(1 / mp.log(10)))
    emit("THIRD", "1 / 3, as a pair", pair(mp.mpf(1) / 3))
    emit("HALF_PI", "pi / 2 in three positive parts", split(mp.pi / 2, 3))
    with mp.workprec(1400):
        digits = [float(int(mp.ldexp(2 / mp.pi, 48 * (i + 1))) % 2**48) for i in range(25)]
    emit("TWO_OVER_PI", "the digits of 2 / pi in base 2**48", digits)


def emit_elementary() -> None:
    exp = fit(lambda r: (mp.expm1(r) - r) / r**2, -0.3466, 0.3466, 10, lambda r: abs(r) + 1e-3)
    emit("EXP", "exp(r) = 1 + r + r**2 * P(r), for |r| <= log(2) / 2", exp)
    emit("SINH", "sinh(r) = r + r**3 * P(r**2), likewise", odd_fit(mp.sinh, 0.3466, 5))
    emit("COSH", "cosh(r) = 1 + r**2 * P(r**2), likewise", even_fit(mp.cosh, 0.3466, 5))
    emit("LOG", "2 atanh(s) = 2s + s**3 * P(s**2), for |s| <= 0.1716", [2 * c for c in odd_fit(mp.atanh, 0.1716, 7)])
    fine = fit(lambda z: ((mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 1) / z - mp.mpf(1) / 3) / z, 0, 0.02945, 8, lambda z: z)
    emit("LOG_FINE", "atanh(s) = s + s**3 / 3 + s**5 * P(s**2), likewise", fine)
    emit("SIN", "sin(r) = r + r**3 * P(r**2), for |r| <= pi / 4", odd_fit(mp.sin, 0.7855, 6))
    emit("COS", "cos(r) = 1 + r**2 * P(r**2), likewise", even_fit(mp.cos, 0.7855, 7))
    emit("ASIN", "asin(x) = x + x**3 * P(x**2), for |x| <= 0.5", odd_fit(mp.asin, 0.5, 12))
    emit("ATAN", "atan(x) = x + x**3 * P(x**2), for |x| <= 0.5", odd_fit(mp.atan, 0.5, 12))


def emit_special() -> None:
    emit("INVERSE_ROOT_PI", "1 / sqrt(pi), as a pair", pair(1 / mp.sqrt(mp.pi)))
    emit("LOG_ROOT_TWO_PI", "log(sqrt(2 pi)), as a pair", pair(mp.log(2 * mp.pi) / 2))
    emit("LGAMMA_SLOPE", "the coefficient of t in lgamma(2 + t), as a pair", pair(1 - mp.euler))
    emit("LGAMMA_BEND", "the coefficient of t**2 in lgamma(2 + t), as a pair", pair((mp.zeta(2) - 1) / 2))
    near = fit(lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1, 0, 0.875**2, 12, lambda z: 1)
    emit("ERF_NEAR", "erf(x) = x + x * P(x**2), for |x| <= 0.875", near)
    far = fit(lambda t: mp.log(mp.erfc(1 + t)), -0.125, 5, 20, lambda t: mp.erfc(1 + t) + 1e-13)
    emit("ERF_FAR", "erf(x) = 1 - exp(P(x - 1)), for 0.875 <= x <= 6", far)

    def excess(t: mp.mpf) -> mp.mpf:
        x = 1 / (t + 0.25) - 2
        return (mp.exp(-x * x) / mp.sqrt(mp.pi) / mp.erfc(x) - x) / (t + 0.25)

    erfc = fit(excess, 1 / 30 - 0.25, 1 / 2.8 - 0.25, 22, lambda t: (t + 0.25) ** 2)
    emit("ERFC", "erfc(x) = exp(-x**2) / sqrt(pi) / (x + u * P(u - 0.25)), for u = 1 / (x + 2) and x >= 0.8", erfc)

    def lgamma_rest(t: mp.mpf) -> mp.mpf:
        return (mp.loggamma(2 + t) - (1 - mp.euler) * t - (mp.zeta(2) - 1) / 2 * t**2) / t**3

    lgamma = fit(lgamma_rest, -0.5, 0.5, 19, lambda t: t * t + 1e-3)
    emit("LGAMMA", "lgamma(2 + t) = slope * t + bend * t**2 + t**3 * P(t), for |t| <= 0.5", lgamma)

    def stirling_rest(z: mp.mpf) -> mp.mpf:
        x = 1 / mp.sqrt(z)
        return (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2) * x

    stirling = fit(stirling_rest, 0, 1 / 7.5**2, 7, lambda z: 1)
    emit("STIRLING", "lgamma(x) = (x - 0.5) log(x) - x + log(sqrt(2 pi)) + P(1 / x**2) / x, for x >= 7.5", stirling)


def emit_statistics() -> None:
    def rest(u: mp.mpf) -> mp.mpf:
        return (mp.loggamma(1 / u) - (1 / u - 0.5) * mp.log(1 / u) + 1 / u - mp.log(2 * mp.pi) / 2) / u

    emit("STIRLING_WIDE", "like STIRLING, with P(1 / x) / x, to 1e-12 for x >= 1", fit(rest, 0, 1, 13, lambda u: u))

    def quantile(log_tail: mp.mpf) -> mp.mpf:
        return mp.findroot(lambda z: mp.log(mp.ncdf(-z)) - log_tail, mp.sqrt(-2 * log_tail))

    def middle(t: mp.mpf) -> mp.mpf:
        q = mp.sqrt(-mp.expm1(-3 - t))
        return quantile(mp.log((1 - q) / 2)) / q

    meaning = "the normal quantile is (2p - 1) * P(w - 3), for w = -log(4p(1 - p)) <= 6.25"
    emit("PPF_MIDDLE", meaning, fit(middle, -3, 3.25, 24, lambda t: 1))
    far = fit(lambda t: quantile(-((t + 0.375) ** -4)) * (t + 0.375) ** 2, -0.184, 0.227, 18, lambda t: 1)
    emit("PPF_FAR", "beyond, its size is sqrt(v) * P(v**-0.25 - 0.375), for v = -log(min(p, 1 - p))", far)
    series = mp.taylor(lambda v: mp.sinc(0.5j * v).real ** -0.5, 0, 20)
    emit("T_SERIES", "the coefficients of v**2, v**4, ... in sqrt(v / (2 sinh(v / 2)))", map(float, series[2::2]))


def lgamma_zero(pole: int, side: int) -> list[float]:
    start = mp.log(min(0.45, 1 / mp.factorial(pole)))
    zero = side * mp.exp(mp.findroot(lambda gap: mp.loggamma(side * mp.exp(gap) - pole).real, start)) - pole
    slope = mp.psi(0, zero)
    # Fit in the variable slope * d, which has the same range at every zero.
    bend = fit(lambda u: (mp.loggamma(zero + u / slope).real - u) / u**2, -0.037, 0.037, 11, lambda u: 1)
    return pair(zero) + pair(slope) + [float(c * slope ** (12 - i)) for i, c in enumerate(bend)]


def emit_lgamma_zeros() -> None:
    rows = [lgamma_zero(2, -1)] + [lgamma_zero(pole, side) for pole in range(3, 17) for side in (1, -1)]
    meaning = "lgamma(zero + d) = slope * d + d**2 * P(d). For each zero from -2.46 down: it and slope as pairs, and P"
    emit("LGAMMA_ZEROS", meaning, [x for row in rows for x in row])


def main() -> None:
    mp.mp.dps = 80
    # Most models need only the first file, and so never parse the second.
    for name, parts in (
        ("libm_tables", (emit_constants, emit_elementary)),
        ("libm_special_tables", (emit_special, emit_lgamma_zeros, emit_statistics)),
    ):
        path = pathlib.Path(__file__).parent / f"../prelude/{name}.py"
        with path.open("w") as file, contextlib.redirect_stdout(file):
            print('"""Generated by gen/libm_tables.py; do not edit. Polynomials start with their highest power."""')
            for part in parts:
                part()


if __name__ == "__main__":
    main()
