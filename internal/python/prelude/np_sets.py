"""Arrays as sets."""

from np_array import ndarray
from np_ordering import searchsorted, sort, unique
from np_shaping import concatenate, ravel


def _among(items: ndarray, others: object) -> ndarray:
    others = sort(others, None)
    return (searchsorted(others, items) < searchsorted(others, items, "right")) & (items == items)


def union1d(ar1: object, ar2: object) -> ndarray:
    return unique(concatenate((ar1, ar2), None))


def intersect1d(ar1: object, ar2: object, assume_unique: bool = False) -> ndarray:
    items = concatenate((unique(ar1), ravel(ar2)[:0]))  # in the wider of the types
    return items[_among(items, ar2)]


def setdiff1d(ar1: object, ar2: object, assume_unique: bool = False) -> ndarray:
    items = ravel(ar1) if assume_unique else unique(ar1)
    return items[~_among(items, ar2)]
