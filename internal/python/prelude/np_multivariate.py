"""The distributions of numpy.random.Generator whose draws are vectors."""

import continuous
import discrete
from intrinsics import counted, divide, draw_normal, fabs, indices, select, sqrt
from libm_exp import exp
from np_array import as_shape, asarray, broadcast_shapes, ndarray, stretch, tabulate, uninitialised
from np_creation import zeros


def _vectors(shape: tuple, length: int, dtype: type, draw: object) -> ndarray:
    """Returns an array of that shape of vectors, each filled by draw(vector, index)."""
    result = uninitialised(shape + (length,), dtype)
    for index in indices(shape):
        draw(result._part(index), index)
    return result


def _shape(size: object) -> tuple:
    return () if size is None else as_shape(size)


def dirichlet(alpha: object, size: object = None) -> ndarray:
    alpha = asarray(alpha, float)
    if alpha.ndim != 1:
        raise ValueError("alpha must be one-dimensional")
    if not (alpha >= 0).all():
        raise ValueError("alpha < 0")
    small = (alpha < 1).any()

    def draw(shares: ndarray, _: tuple) -> None:
        for i in counted(len(alpha)):
            shares[i] = continuous.raised_gamma(alpha[i])
        if small:
            # As for beta, the factors may all underflow, so apply only their ratios.
            unit = select(alpha.max() < 1, alpha.max(), 1.0)
            drops = tabulate(alpha.shape, lambda i: continuous.gamma_drop(alpha._get(i), unit), float)
            lowest = drops.min()
            for i in counted(len(alpha)):
                shares[i] *= select(alpha[i] > 0, exp(divide(lowest - drops[i], unit)), 0.0)
        total = shares.sum()
        shares /= select(total > 0, total, 1.0)

    return _vectors(_shape(size), len(alpha), float, draw)


def multinomial(n: object, pvals: object, size: object = None) -> ndarray:
    n, pvals = asarray(n, int), asarray(pvals, float)
    if pvals.ndim == 0 or pvals.shape[-1] == 0:
        raise ValueError("pvals must have at least 1 dimension and the last dimension of pvals must be greater than 0.")
    if not ((pvals >= 0) & (pvals <= 1)).all():
        raise ValueError("pvals < 0, pvals > 1 or pvals contains NaNs")
    shape = broadcast_shapes(n.shape, pvals.shape[:-1]) if size is None else as_shape(size)
    kinds = pvals.shape[-1]
    n, pvals = stretch(n, shape), stretch(pvals, shape + (kinds,))

    def draw(counts: ndarray, index: tuple) -> None:
        left, rest = n._get(index), 1.0
        if left < 0:
            raise ValueError("n < 0")
        for i in counted(kinds - 1):
            p = pvals._get(index + (i,))
            counts[i] = discrete.binomial(left, select(p < rest, divide(p, rest), 1.0))
            left, rest = left - counts[i], rest - p
        if rest < -1e-12:
            raise ValueError("sum(pvals[:-1]) > 1.0")
        counts[kinds - 1] = left

    return _vectors(shape, kinds, int, draw)


def multivariate_hypergeometric(
    colors: object, nsample: int, size: object = None, method: str = "marginals"
) -> ndarray:
    colors = asarray(colors)
    if method not in ("count", "marginals"):
        raise ValueError('method must be "count" or "marginals".')
    if colors.ndim != 1 or colors.dtype is float or (colors < 0).any():
        raise ValueError("colors must be a one-dimensional sequence of nonnegative integers")
    total = colors.sum()
    if not 0 <= nsample <= total:
        raise ValueError("nsample must be from 0 to sum(colors)")

    def draw(counts: ndarray, _: tuple) -> None:
        left, others = nsample, total
        for i in counted(len(colors)):
            others -= colors[i]
            counts[i] = discrete.hypergeometric(colors[i], others, left)
            left -= counts[i]

    return _vectors(_shape(size), len(colors), int, draw)


def multivariate_normal(
    mean: object, cov: object, size: object = None, check_valid: str = "warn", tol: float = 1e-8, *, method: str = "svd"
) -> ndarray:
    """A model has no way to warn, so a cov that is not one is always an error."""
    mean, cov = asarray(mean, float), asarray(cov, float)
    if mean.ndim != 1:
        raise ValueError("mean must be 1 dimensional")
    if cov.ndim != 2 or cov.shape[0] != cov.shape[1]:
        raise ValueError("cov must be 2 dimensional and square")
    if len(mean) != len(cov):
        raise ValueError("mean and cov must have same length")
    root = _root(cov, tol)

    def draw(x: ndarray, _: tuple) -> None:
        x[:] = mean + root @ tabulate(mean.shape, lambda _: draw_normal(), float)

    return _vectors(_shape(size), len(mean), float, draw)


def _root(cov: ndarray, tol: float) -> ndarray:
    """Returns a matrix R with R R' = cov, by Cholesky's method. Pivoting lets cov be singular."""
    n = len(cov)
    root, rest = zeros((n, n)), cov.copy()
    for k in counted(n):
        # Take the variable with the largest share of its variance left. Less than this is rounding.
        pivot, share = 0, 1e-15 * n
        found = False
        for i in counted(n):
            larger = rest[i, i] > share * cov[i, i] > 0
            pivot, share = select(larger, i, pivot), select(larger, divide(rest[i, i], cov[i, i]), share)
            found |= larger
        scale = select(found, divide(1.0, sqrt(rest[pivot, pivot])), 0.0)
        for i in counted(n):
            root[i, k] = rest[i, pivot] * scale
        for i, j in indices((n, n)):
            rest[i, j] -= root[i, k] * root[j, k]
    for i, j in indices((n, n)):
        if not fabs(rest[i, j]) <= tol * (1.0 + sqrt(fabs(cov[i, i] * cov[j, j]))):
            raise ValueError("covariance is not symmetric positive-semidefinite.")
    return root
