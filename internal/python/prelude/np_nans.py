"""Reductions that pass over NaN."""

import np_reductions as reductions
from np_ordering import median
from np_reductions import along, fold
from np_ufuncs import fmax, fmin


def _of_numbers(statistic: object) -> object:
    def reduce(a: object, axis: object = None, *, keepdims: bool = False, **options: object) -> object:
        return along(lambda line: statistic(line[line == line], **options), a, axis, keepdims)

    return reduce


nansum = _of_numbers(reductions.sum)
nanmean = _of_numbers(reductions.mean)
nanvar = _of_numbers(reductions.var)
nanstd = _of_numbers(reductions.std)
nanmedian = _of_numbers(median)


def nanmax(a: object, axis: object = None, *, keepdims: bool = False) -> object:
    return fold(fmax._kernel, None, a, axis, keepdims)


def nanmin(a: object, axis: object = None, *, keepdims: bool = False) -> object:
    return fold(fmin._kernel, None, a, axis, keepdims)
