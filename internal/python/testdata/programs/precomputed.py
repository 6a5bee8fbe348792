"""The top of this file is too long to fold, so it is compiled and run."""

import numpy as np


def long_work():
    wave = np.sin(np.arange(3000))
    return wave, wave[5:], [i if i % 2 else i / 2 for i in range(50)]


WAVE, TAIL, MIXED = long_work()
WAVE[5] = 9.0


def precomputed_views_stay_views(rng):
    x = MIXED[rng.integers(50)]
    return TAIL[0], TAIL[rng.integers(100)], x, isinstance(x, int)
