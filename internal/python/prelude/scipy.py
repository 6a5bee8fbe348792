"""The parts of SciPy that a model can use."""

import scipy_optimize
import scipy_special
import scipy_stats

optimize = scipy_optimize
special = scipy_special
stats = scipy_stats
