"""numpy.linalg."""

from np_solvers import cholesky, det, inv, lstsq, norm, solve
