"""Eigenvalues and eigenvectors of symmetric matrices, of which only the lower triangle is read."""

from intrinsics import counted, divide, fabs, fma, select, sqrt
from np_array import ndarray
from np_creation import eye, triu, zeros
from np_factors import make_reflector, normalise, reflect
from np_ordering import sort
from np_solvers import rotate, square, subtract

_EPSILON = 2.0**-53
_UNDERFLOW = 2.0**-480  # the square of a smaller number may lose digits
_MAX_STEPS = 60


def _tridiagonalise(a: ndarray, vectors: ndarray | None) -> tuple[ndarray, ndarray]:
    """Householder's method, on the upper triangle. Returns the diagonal and what is beside it, ending with a 0."""
    n = len(a)
    beside, weights, p = zeros(n), zeros(n), zeros(n)
    for k in counted(max(n - 2, 0)):
        v, along = a._part((k,)), 0.0
        weight, beside[k] = make_reflector(v, k + 1)
        weights[k] = weight
        p.fill(0.0)
        for i in range(k + 1, n):
            row, x = a._part((i,)), weight * v._get((i,))
            total = row._get((i,)) * v._get((i,))
            for j in range(i + 1, n):
                total = fma(row._get((j,)), v._get((j,)), total)
                p._set((j,), fma(row._get((j,)), x, p._get((j,))))
            p._set((i,), fma(weight, total, p._get((i,))))
            along = fma(p._get((i,)), v._get((i,)), along)
        subtract(p, weight * along / 2, v, k + 1)
        for i in range(k + 1, n):
            row, x, y = a._part((i,)), -v._get((i,)), -p._get((i,))
            for j in range(i, n):
                row._set((j,), fma(x, p._get((j,)), fma(y, v._get((j,)), row._get((j,)))))
    if n > 1:
        beside[n - 2] = a[n - 2, n - 1]
    if vectors is not None:
        for k in range(n - 3, -1, -1):
            reflect(vectors, k + 1, a._part((k,)), k + 1, weights[k])
    return a.diagonal().copy(), beside


def _negligible(beside: float, a: float, b: float) -> bool:
    return fabs(beside) <= fma(_EPSILON, fabs(a) + fabs(b), _EPSILON**3)


def _ql_step(d: ndarray, e: ndarray, top: int, vectors: ndarray | None) -> None:
    """An implicit QL step with Wilkinson's shift, on the rows from top on.

    The bulge is chased from the last row, and starts afresh wherever the matrix splits, so that lanes stay together.
    """
    half, corner = (d._get((top + 1,)) - d._get((top,))) / 2, e._get((top,))
    root = sqrt(fma(half, half, corner * corner))
    shift = d._get((top,)) - divide(corner * corner, half + select(half < 0, -root, root))
    x, cosine, sine, afresh, lower = 0.0, 1.0, 0.0, True, d._get((len(d) - 1,))
    for i in range(len(d) - 2, top - 1, -1):
        upper, link = d._get((i,)), e._get((i,))
        splits = _negligible(link, upper, d._get((i + 1,)))
        link = select(splits, 0.0, link)
        x, bulge, link = select(afresh, lower - shift, x), select(afresh, cosine, sine) * link, cosine * link
        length = sqrt(fma(x, x, bulge * bulge))
        turns = length > _UNDERFLOW
        cosine, sine = select(turns, divide(x, length), 1.0), select(turns, divide(bulge, length), 0.0)
        moved = fma(sine, upper - lower, 2 * cosine * link)
        e._set((i + 1,), select(afresh, 0.0, length))
        d._set((i + 1,), fma(sine, moved, lower))
        x, lower, afresh = fma(cosine, moved, -link), fma(-sine, moved, upper), splits
        if vectors is not None:
            rotate(vectors._part((i,)), vectors._part((i + 1,)), cosine, sine)
    d._set((top,), lower)
    e._set((top,), x)


def _diagonalise(a: object, vectors: ndarray | None) -> ndarray:
    """Returns the eigenvalues, in no order, and turns the rows of an identity into their vectors."""
    a = triu(square(a).T)
    scale = normalise(a)
    d, e = _tridiagonalise(a, vectors)
    for top in counted(max(len(d) - 1, 0)):
        steps = 0
        while not _negligible(e._get((top,)), d._get((top,)), d._get((top + 1,))):
            if steps == _MAX_STEPS:
                raise LinAlgError("Eigenvalues did not converge")  # noqa: F821
            _ql_step(d, e, top, vectors)
            steps += 1
    return d * scale


def eigh(a: object) -> tuple[ndarray, ndarray]:
    vectors = eye(len(a))
    values = _diagonalise(a, vectors)
    order = values.argsort()
    return values[order], vectors[order].T


def eigvalsh(a: object) -> ndarray:
    return sort(_diagonalise(a, None))
