"""numpy.linalg."""

from np_eigen import eigvals
from np_factors import pinv, qr, svd
from np_solvers import cholesky, det, inv, lstsq, matrix_power, norm, slogdet, solve
from np_symmetric import eigh, eigvalsh
