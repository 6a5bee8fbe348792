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


SQUARES = {(k, 0): k * k for k in np.arange(3000).tolist()}
SQUARES[-1, 0] = 7
del SQUARES[3, 0]
CUBES = {(k, 0): k**3 for k in np.arange(3000).tolist()}
CUBES[-1, 0] = 7


def a_precomputed_dict_can_change(rng):
    key = rng.integers(-1, 4), 0
    return SQUARES.get(key), CUBES[key], CUBES[-1, 0]
