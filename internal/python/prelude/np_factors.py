"""Orthogonal factors of a matrix: QR by Householder's reflections, and singular values."""

from intrinsics import counted, divide, fma, from_bits, select, sqrt, to_bits
from np_array import ndarray
from np_creation import eye, triu
from np_indexing import where
from np_solvers import matrix, norm, orthogonalise, subtract

_EXPONENT = 0x7FF << 52


def normalise(a: ndarray) -> float:
    """Divides a by a power of two, which it returns, so that squares stay in range."""
    scale = from_bits(to_bits(abs(a).max(initial=2.0**-1000)) & _EXPONENT)
    a *= divide(1.0, scale)
    return scale


def _dot_from(a: ndarray, b: ndarray, start: int) -> float:
    total = 0.0
    for i in range(start, len(a)):
        total = fma(a._get((i,)), b._get((i,)), total)
    return total


def make_reflector(v: ndarray, start: int) -> tuple[float, float]:
    """Replaces x = v[start:] so that I - weight vv' takes x to (image, 0, 0...), and returns weight and image.

    The signs are LAPACK's.
    """
    head, rest = v._get((start,)), _dot_from(v, v, start + 1)
    length, done = sqrt(fma(head, head, rest)), rest < 2.0**-900
    image = select(done, head, select(head < 0, length, -length))
    factor = select(done, 0.0, divide(1.0, head - image))
    v._set((start,), 1.0)
    for i in range(start + 1, len(v)):
        v._set((i,), v._get((i,)) * factor)
    return select(done, 0.0, divide(image - head, image)), image


def reflect(rows: ndarray, first: int, v: ndarray, start: int, weight: float) -> None:
    """Applies a reflector to the rows from first on."""
    for i in range(first, len(rows)):
        row = rows._part((i,))
        subtract(row, weight * _dot_from(row, v, start), v, start)


def qr(a: object, mode: str = "reduced") -> object:
    if mode not in ("reduced", "complete", "r"):
        raise NotImplementedError("qr supports the modes 'reduced', 'complete' and 'r'")
    columns = matrix(a).T.copy()
    scale, (n, m) = normalise(columns), columns.shape
    weights, images = columns.diagonal().copy(), columns.diagonal().copy()
    for k in counted(min(m, n)):
        weights[k], images[k] = make_reflector(columns._part((k,)), k)
        reflect(columns, k + 1, columns._part((k,)), k, weights[k])
    size = m if mode == "complete" else min(m, n)
    r = triu(columns.T[:size])
    r.diagonal()[:] = images
    if mode == "r":
        return r * scale
    q = eye(size, m)
    for k in range(min(m, n) - 1, -1, -1):
        reflect(q, k, columns._part((k,)), k, weights[k])
    return q.T, r * scale


def svd(a: object, full_matrices: bool = True, compute_uv: bool = True) -> object:
    a = matrix(a)
    wide = a.shape[0] < a.shape[1]
    rows = (a if wide else a.T).copy()
    scale = normalise(rows)
    short = orthogonalise(rows)
    values = norm(rows, axis=1)
    order = (-values).argsort()
    if not compute_uv:
        return values[order] * scale
    # The rows are orthogonal already, but QR also gives directions to those that are zero.
    long, r = qr(rows[order].T, "complete" if full_matrices else "reduced")
    short = short[order] * where(r.diagonal() < 0, -1.0, 1.0)[:, None]
    return short.T if wide else long, values[order] * scale, long.T if wide else short


def pinv(a: object, rcond: float = 1e-15) -> ndarray:
    u, values, vt = svd(a, False)
    return vt.T * where(values > rcond * values.max(initial=0.0), 1 / values, 0.0) @ u.T
