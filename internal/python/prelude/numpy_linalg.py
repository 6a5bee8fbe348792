"""numpy.linalg."""

from np_eigen import eigh, eigvals, eigvalsh
from np_solvers import cholesky, det, inv, lstsq, matrix_power, norm, solve
