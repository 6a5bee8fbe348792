"""The commonest functions of cmath."""

import complexes as _complexes
import np_ufuncs as _ufuncs
from math import e, pi, tau


def exp(z: complex) -> complex:
    return _ufuncs.exp(complex(z))


def sqrt(z: complex) -> complex:
    return _ufuncs.sqrt(complex(z))


def log(z: complex) -> complex:
    if z == 0:
        raise ValueError("math domain error")
    return _ufuncs.log(complex(z))


def phase(z: complex) -> float:
    return _complexes.angle(complex(z))


def polar(z: complex) -> tuple[float, float]:
    return abs(complex(z)), phase(z)


def rect(r: float, phi: float) -> complex:
    return r * exp(complex(0.0, phi))
