"""The parts of SciPy that a model can use."""

import scipy_stats

stats = scipy_stats
