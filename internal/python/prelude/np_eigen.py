"""Eigenvalues of small matrices that need not be symmetric."""

from complexes import as_array
from intrinsics import counted, fabs, select, sqrt
from np_array import tabulate
from np_creation import eye
from np_solvers import square
from np_ufuncs import sqrt as any_sqrt

_EPSILON = 2.0**-52
_MAX_STEPS = 300


def _turn(a: object, b: object, cosine: complex, sine: complex) -> None:
    for k in counted(len(a)):
        x, y = a[k], b[k]
        a[k], b[k] = cosine.conjugate() * x + sine.conjugate() * y, cosine * y - sine * x


def _qr_step(a: object, shift: complex) -> None:
    """Replaces a by Q'aQ, where QR = a - shift, by Givens rotations."""
    r = a - shift * eye(len(a))
    for j in counted(len(a)):
        for i in range(j + 1, len(a)):
            length = sqrt(abs(r[j, j]) ** 2 + abs(r[i, j]) ** 2)
            if length > 0:
                cosine, sine = r[j, j] / length, r[i, j] / length
                _turn(r[j], r[i], cosine, sine)
                _turn(a[j], a[i], cosine, sine)
                _turn(a[:, j], a[:, i], cosine.conjugate(), sine.conjugate())


def _shift(a: object, attempt: int) -> complex:
    """Returns Wilkinson's shift or, now and then, one that breaks a symmetry."""
    half, product = (a[-2, -2] - a[-1, -1]) / 2, a[-1, -2] * a[-2, -1]
    root = any_sqrt(half * half + product)
    if attempt % 10 == 9:
        return a[-1, -1] + abs(a[-1, :-1]).sum() * (0.6 + 0.7j)
    return a[-1, -1] + (half - root if abs(half - root) < abs(half + root) else half + root)


def eigvals(a: object) -> object:
    """The shifted QR algorithm. As in NumPy, the result is real if all its items are, and their order is arbitrary."""
    a = square(a)
    scale, a = sqrt((a * a).sum()), as_array(a)
    n, attempt = len(a), 0
    while n > 1:
        if abs(a[n - 1, : n - 1]).sum() <= 2 * n * _EPSILON * scale:
            n, attempt = n - 1, 0
        elif attempt < _MAX_STEPS:
            _qr_step(a[:n, :n], _shift(a[:n, :n], attempt))
            attempt += 1
        else:
            raise LinAlgError("Eigenvalues did not converge")  # noqa: F821
    real, imag = a.real.diagonal().copy(), a.imag.diagonal()
    imag = tabulate(imag.shape, lambda i: select(fabs(imag._get(i)) > 1e-12 * scale, imag._get(i), 0.0), float)
    return real + 1j * imag if imag.any() else real
