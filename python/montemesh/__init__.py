"""Monte Carlo from one Python function, on one machine or many, with the same bits.

    def sample(rng, strike=100.0):
        return max(100 + 20 * rng.standard_normal() - strike, 0)

    result = montemesh.run(sample, samples=1e9, sweep={"strike": [90, 100]})
    pandas.DataFrame(result.rows)

The montemesh program does the work. This package hands it the function and reads its answer.
"""

from ._api import resume, run
from ._binary import binary
from ._errors import Error, Interrupted, ModelError, ResultWarning
from ._progress import Progress
from ._result import Result

__all__ = ["Error", "Interrupted", "ModelError", "Progress", "Result", "ResultWarning", "binary", "resume", "run"]

for _name in __all__:
    globals()[_name].__module__ = __name__  # for tracebacks and help
