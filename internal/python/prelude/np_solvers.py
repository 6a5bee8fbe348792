"""Linear algebra for small matrices. Choices are made by select, so that lanes stay together."""

import np_factors as factors
import np_ufuncs as ufuncs
from intrinsics import counted, divide, fabs, fma, select, sqrt
from np_array import asarray, ndarray, tabulate
from np_creation import eye, zeros
from np_ordering import sort
from np_products import inner_product
from np_reductions import along

_EPSILON = 2.0**-52
_MAX_SWEEPS = 40


def square(a: object) -> ndarray:
    """Returns a square matrix as a new array of floats."""
    a = matrix(asarray(a).astype(float))
    if a.shape[0] != a.shape[1]:
        raise LinAlgError("the matrix must be square")  # noqa: F821
    return a._view(0, (len(a), len(a)), a._strides)


def matrix(a: object) -> ndarray:
    a = asarray(a, float)
    if a.ndim > 2:
        raise NotImplementedError("stacks of matrices are not supported")
    if a.ndim < 2:
        raise LinAlgError("the matrix must have two dimensions")  # noqa: F821
    return a


def _right_sides(b: object, rows: int) -> ndarray:
    """Returns a vector or a matrix as a new matrix of floats."""
    b = asarray(b).astype(float)
    if not 1 <= b.ndim <= 2 or len(b) != rows:
        raise LinAlgError("Incompatible dimensions")  # noqa: F821
    return b if b.ndim == 2 else b[:, None]


def subtract(target: ndarray, factor: float, source: ndarray, start: int = 0) -> None:
    for i in range(start, len(target)):
        target._set((i,), fma(-factor, source._get((i,)), target._get((i,))))


def _swap_if(swap: bool, a: ndarray, b: ndarray, start: int) -> None:
    for i in range(start, len(a)):
        x, y = a._get((i,)), b._get((i,))
        a._set((i,), select(swap, y, x))
        b._set((i,), select(swap, x, y))


def _eliminate(a: ndarray, b: ndarray) -> float:
    """Makes a upper triangular, with partial pivoting, and does the same to the rows of b. Returns the determinant."""
    determinant = 1.0
    for k in counted(len(a)):
        for i in range(k + 1, len(a)):
            swap = fabs(a._get((i, k))) > fabs(a._get((k, k)))
            _swap_if(swap, a._part((k,)), a._part((i,)), k)
            _swap_if(swap, b._part((k,)), b._part((i,)), 0)
            determinant = select(swap, -determinant, determinant)
        pivot = a._get((k, k))
        determinant *= pivot
        for i in range(k + 1, len(a)):
            factor = select(pivot == 0, 0.0, divide(a._get((i, k)), pivot))
            subtract(a._part((i,)), factor, a._part((k,)), k + 1)
            subtract(b._part((i,)), factor, b._part((k,)))
    return determinant


def solve(a: object, b: object) -> ndarray:
    a = square(a)
    x = _right_sides(b, len(a))
    _eliminate(a, x)
    for k in range(len(a) - 1, -1, -1):
        if a._get((k, k)) == 0:
            raise LinAlgError("Singular matrix")  # noqa: F821
        row = x._part((k,))
        row /= a._get((k, k))
        for i in counted(k):
            subtract(x._part((i,)), a._get((i, k)), row)
    return x if asarray(b).ndim == 2 else x[:, 0]


def inv(a: object) -> ndarray:
    return solve(a, eye(len(a)))


def det(a: object) -> float:
    return _eliminate(square(a), zeros((len(a), 0)))


def slogdet(a: object) -> tuple[float, float]:
    a = square(a)
    sign = ufuncs.copysign(1.0, _eliminate(a, zeros((len(a), 0))))  # which outlasts overflow and underflow
    return select(a.diagonal().all(), sign, 0.0), ufuncs.log(abs(a.diagonal())).sum()


def cholesky(a: object) -> ndarray:
    a = square(a)
    lower = zeros(a.shape)
    for i in counted(len(a)):
        for j in counted(i + 1):
            rest = a._get((i, j))
            for k in counted(j):
                rest = fma(-lower._get((i, k)), lower._get((j, k)), rest)
            if i == j and not rest > 0:
                raise LinAlgError("Matrix is not positive definite")  # noqa: F821
            lower._set((i, j), sqrt(rest) if i == j else divide(rest, lower._get((j, j))))
    return lower


def _matrix_norm(a: ndarray, ord: object) -> float:
    if a.ndim != 2:
        raise ValueError("Improper number of dimensions to norm.")
    if ord == "fro":
        return norm(a)
    if ord == "nuc":
        return factors.svd(a, compute_uv=False).sum()
    if abs(ord) not in (1, 2, float("inf")):
        raise ValueError("Invalid norm order for matrices.")
    sizes = factors.svd(a, compute_uv=False) if abs(ord) == 2 else abs(a).sum(0) if abs(ord) == 1 else abs(a).sum(1)
    return sizes.max() if ord > 0 else sizes.min()


def norm(x: object, ord: object = None, axis: object = None, keepdims: bool = False) -> object:
    x = asarray(x, float)

    def of_line(line: ndarray) -> float:
        if ord is not None and line.ndim != 1:
            return _matrix_norm(line, ord)
        if ord is None or ord == 2:
            return sqrt(inner_product(line.ravel(), line.ravel()))
        if fabs(ord) == float("inf"):
            return abs(line).max() if ord > 0 else abs(line).min()
        return float((line != 0).sum()) if ord == 0 else ufuncs.power((abs(line) ** ord).sum(), 1 / ord)

    return along(of_line, x, axis, keepdims)


def _triangularise(columns: ndarray, targets: ndarray) -> tuple[ndarray, ndarray]:
    """Factors a matrix, given by its columns, as QR by modified Gram-Schmidt, and takes its span out of the targets.

    Returns the transposes of R and of Q'targets. Björck (1967) shows that this is stable for least squares.
    """
    n = len(columns)
    r, projected = zeros((n, n)), zeros((len(targets), n))
    for k in counted(n):
        q = columns._part((k,))
        length = sqrt(inner_product(q, q))
        r._set((k, k), length)
        q *= select(length > 0, divide(1.0, length), 0.0)
        for vectors, first, coefficients in ((columns, k + 1, r), (targets, 0, projected)):
            for j in range(first, len(vectors)):
                coefficient = inner_product(q, vectors._part((j,)))
                coefficients._set((j, k), coefficient)
                subtract(vectors._part((j,)), coefficient, q)
    return r, projected


def rotate(a: ndarray, b: ndarray, cosine: float, sine: float) -> None:
    for i in counted(len(a)):
        x, y = a._get((i,)), b._get((i,))
        a._set((i,), cosine * x - sine * y)
        b._set((i,), sine * x + cosine * y)


def orthogonalise(rows: ndarray) -> ndarray:
    """Makes rows orthogonal by Hestenes's one-sided Jacobi method, and returns the product of the rotations."""
    rotations = eye(len(rows))
    negligible = _EPSILON**2 * (rows * rows).sum()
    for _ in counted(_MAX_SWEEPS):
        settled = True
        for i in counted(len(rows)):
            for j in counted(i):
                a, b = rows._part((i,)), rows._part((j,))
                aa, bb, ab = inner_product(a, a), inner_product(b, b), inner_product(a, b)
                done = (fabs(ab) <= 4 * _EPSILON * sqrt(aa * bb)) | (min(aa, bb) <= negligible)
                zeta = divide(bb - aa, 2 * ab)
                tangent = select(done, 0.0, divide(select(zeta < 0, -1.0, 1.0), fabs(zeta) + sqrt(1 + zeta * zeta)))
                cosine = divide(1.0, sqrt(1 + tangent * tangent))
                rotate(a, b, cosine, cosine * tangent)
                rotate(rotations._part((i,)), rotations._part((j,)), cosine, cosine * tangent)
                settled &= done
        if settled:
            return rotations
    raise LinAlgError("SVD did not converge")  # noqa: F821


def lstsq(a: object, b: object, rcond: float | None = None) -> tuple:
    a = asarray(a)
    if a.ndim != 2:
        raise LinAlgError("the matrix must have two dimensions")  # noqa: F821
    m, n = a.shape
    targets = _right_sides(b, m).T
    scaled, projected = _triangularise(a.T.astype(float), targets)
    # R is now U S V', where the rows of scaled are those of S U'.
    v = orthogonalise(scaled)
    values = norm(scaled, axis=1)
    kept = values > values.max() * (_EPSILON * max(m, n) if rcond is None else _EPSILON if rcond < 0 else rcond)
    weights = tabulate((n,), lambda i: select(kept._get(i), divide(1.0, values._get(i) * values._get(i)), 0.0), float)
    x = ((projected @ scaled.T * weights) @ v).T
    rank, residuals = kept.sum(), (targets * targets).sum(1)
    residuals = residuals[: select(rank == n < m, len(residuals), 0)]
    return x if asarray(b).ndim == 2 else x[:, 0], residuals, rank, sort(values)[::-1][: min(m, n)]


def matrix_power(a: object, n: int) -> ndarray:
    a = inv(a) if n < 0 else asarray(a)
    result, n = eye(len(square(a)), dtype=a.dtype), abs(n)
    while n > 0:
        result = result @ a if n & 1 else result
        n >>= 1
        a = a @ a if n > 0 else a
    return result
