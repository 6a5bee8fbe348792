"""A statistic of resampled data. The result's sd is the statistic's standard error."""

import numpy as np


def sample(rng, data=(1, 2, 3, 4, 5, 6, 7, 8, 9, 10), column="", statistic="mean"):
    """data is an array or a table. Add --quantiles 0.025,0.975 for a percentile interval."""
    assert statistic in ("mean", "median", "sd"), "statistic is mean, median or sd"
    values = data
    if not isinstance(data, (tuple, np.ndarray)):
        assert column or len(data.keys()) == 1, "the table has several columns; choose one with --set column=NAME"
        values = data[column or data.keys()[0]]
    resample = rng.choice(values, size=len(values))
    if statistic == "mean":
        return resample.mean()
    return np.median(resample) if statistic == "median" else resample.std(ddof=1)
