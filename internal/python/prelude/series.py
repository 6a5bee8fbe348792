"""A column of pandas, and the index that says which rows it has."""

import numpy as np
from intrinsics import has_method, new, proven, same_buffer
from np_array import forward, is_sequence, ndarray, reflected
from tables import MISSING, Texts

UNDEFINED = "a computed Series has NaN, as diff() and shift() leave at one end; use dropna() or fillna()"


class Index:
    rows: ndarray | None  # positions among the labels, unless it has them all
    # None for 0, 1 and so on, or a tuple of names, or a list whose identity stands for a file's index_col.
    labels: object

    def take(self, length: int, key: object) -> object:
        return new(Index, np.array((np.arange(length) if self.rows is None else self.rows)[key]), self.labels)

    def check_aligned(self, other: object) -> None:
        a, b = self.rows, other.rows
        same = self.labels == other.labels if isinstance(self.labels, tuple) else self.labels is other.labels
        if same and a is None and b is None:
            return
        if not same or a is None or b is None or not (proven(same_buffer(a._data, b._data)) or np.array_equal(a, b)):
            raise ValueError("pandas would align these by their index, which a model cannot; use to_numpy()")

    def cells(self, key: object) -> object:
        """Returns a key that is a Series as an array."""
        if not isinstance(key, Series):
            return key
        self.check_aligned(key._index)
        return key.to_numpy()


COUNTING = new(Index, None, None)


class Indexer:
    _get: object

    def __getitem__(self, key: object) -> object:
        return self._get(key)


def is_mask(key: object) -> bool:
    if isinstance(key, Series):
        return isinstance(key._values, ndarray) and key._values.dtype is bool
    return is_sequence(key) and not isinstance(key[0], str) and np.asarray(key).dtype is bool


class Series:
    _values: object  # an array or Texts
    _index: Index
    _gap: str  # why a NaN in it cannot be used

    from np_reductions import all, any, max, mean, min, sum

    __add__, __radd__ = forward(np.add), reflected(np.add)
    __sub__, __rsub__ = forward(np.subtract), reflected(np.subtract)
    __mul__, __rmul__ = forward(np.multiply), reflected(np.multiply)
    __truediv__, __rtruediv__ = forward(np.divide), reflected(np.divide)
    __pow__, __rpow__ = forward(np.power), reflected(np.power)
    __and__, __or__ = forward(np.bitwise_and), forward(np.bitwise_or)
    __lt__, __le__ = forward(np.less), forward(np.less_equal)
    __gt__, __ge__ = forward(np.greater), forward(np.greater_equal)

    def __new__(cls, *args: object, **named: object) -> None:
        raise NotImplementedError("a Series can come only from read_csv; use an array")

    def _like(self, values: object, *others: object) -> object:
        """Returns the result of an operation on this Series, and on others, as a Series."""
        for other in others:
            if isinstance(other, Series):
                self._index.check_aligned(other._index)
        if isinstance(values, ndarray) and values.ndim != 1:
            raise NotImplementedError("a Series cannot be combined with a table; use to_numpy()")
        return new(Series, values, self._index, UNDEFINED)

    def _apply(self, function: object, args: tuple) -> object:
        """Applies one of NumPy's functions of single items, through which a computed NaN may pass."""
        arrays = ()
        for x in args:
            arrays += (x.to_numpy() if has_method(x, "_apply") else x,)
        return self._like(function(*arrays), *args)

    def _take(self, key: object) -> object:
        if isinstance(key, int):
            return self.to_numpy()[key]
        return new(Series, self._values[key], self._index.take(len(self), key), self._gap)

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> object:
        return self.to_numpy()

    def __array__(self) -> ndarray:
        return np.asarray(self._complete())

    def _complete(self) -> object:
        """Returns the values for a use in which pandas might pass over a NaN."""
        if self._gap and isinstance(self._values, ndarray) and self._values.dtype is float:
            if np.isnan(self._values).any():
                raise ValueError(self._gap)
        return self._values

    def __bool__(self) -> bool:
        raise ValueError("the truth value of a Series is ambiguous; use any() or all()")

    def __contains__(self, x: object) -> bool:
        raise NotImplementedError("'in' looks at the index of a Series; use to_numpy()")

    def __getitem__(self, key: object) -> object:
        if isinstance(key, slice) or is_mask(key):
            return self._take(self._index.cells(key))
        if isinstance(key, str) and isinstance(self._index.labels, tuple) and self._index.rows is None:
            return self._take(self._index.labels.index(key))
        if self._index.rows is not None or self._index.labels is not None:
            raise NotImplementedError("here pandas indexes by label, not by position; use iloc or to_numpy()")
        if np.any(np.less(key, 0)):
            raise KeyError("a Series has no negative labels; use iloc")
        return self._take(key)

    def __eq__(self, other: object) -> object:
        return self._like(self._values == other) if isinstance(self._values, Texts) else np.equal(self, other)

    def __ne__(self, other: object) -> object:
        return ~(self == other)

    def __invert__(self) -> object:
        return np.invert(self)

    def __neg__(self) -> object:
        return np.negative(self)

    def __abs__(self) -> object:
        return np.absolute(self)

    @property
    def values(self) -> object:
        return self.to_numpy()

    @property
    def size(self) -> int:
        return len(self)

    @property
    def shape(self) -> tuple:
        return (len(self),)

    @property
    def iloc(self) -> Indexer:
        return new(Indexer, self._take)

    def to_numpy(self, dtype: type | None = None) -> object:
        values = self._values if self._gap == UNDEFINED else self._complete()
        return values if dtype is None else np.asarray(values, dtype)

    def tolist(self) -> list:
        return list(self.to_numpy())

    def astype(self, dtype: type) -> object:
        return self._like(self.to_numpy(dtype))

    def isna(self) -> object:
        if not isinstance(self._values, Texts):
            return self._like(np.isnan(self._values))
        # As in pandas, "none" is a word, and "None" is not.
        return self.isin([text for text in self._values._labels if text.lower() in MISSING and text != "none"])

    def notna(self) -> object:
        return ~self.isna()

    def dropna(self) -> object:
        return self._like(self._values)[self.notna()]

    def fillna(self, value: float) -> object:
        return self._like(np.where(self.isna(), value, self._values))

    def isin(self, values: object) -> object:
        found = np.zeros(len(self), bool)
        for value in values:
            found |= (self == value).to_numpy()
        return self._like(found)

    def unique(self) -> object:
        """Returns the different values in the order in which they first appear."""
        keys = self._values._codes if isinstance(self._values, Texts) else self._complete()
        order = keys.argsort()
        is_first = np.append(np.ones(min(len(keys), 1), bool), np.diff(keys[order]) != 0)
        return self._values[np.sort(order[is_first])]

    def count(self) -> int:
        return self.notna().sum()

    def abs(self) -> object:
        return np.absolute(self)

    def cumsum(self) -> object:
        values = self.to_numpy()
        if values.dtype is not float:
            return self._like(values.cumsum())
        return self._like(np.where(np.isnan(values), np.nan, np.where(np.isnan(values), 0.0, values).cumsum()))

    def shift(self, periods: int = 1) -> object:
        values, sources = self.to_numpy(), np.arange(len(self)) - periods
        if not isinstance(values, ndarray) or values.dtype is bool:
            raise NotImplementedError("only numbers can be shifted or differenced")
        return self._like(np.where((sources >= 0) & (sources < len(self)), np.roll(values, periods), np.nan))

    def diff(self, periods: int = 1) -> object:
        return self - self.shift(periods)

    def pct_change(self, periods: int = 1) -> object:
        self._complete()  # versions of pandas differ on whether to fill gaps first
        return self / self.shift(periods) - 1

    def _sort_keys(self) -> ndarray:
        if not isinstance(self._values, Texts):
            return self.to_numpy()
        labels = self._values._labels
        ranks = np.array([sum([other < label for other in labels]) for label in labels])
        return np.where(self.isna(), np.nan, ranks[self._values._codes])

    def var(self, *, ddof: int = 1) -> float:
        return np.var(self, ddof=ddof)

    def std(self, *, ddof: int = 1) -> float:
        return np.std(self, ddof=ddof)

    def median(self) -> float:
        return np.median(self)

    def quantile(self, q: float = 0.5) -> float:
        return np.quantile(self, float(q))
