"""Enough of pandas to choose the rows and columns of a file, and to make arrays of them."""

import numpy as np
from intrinsics import new, proven, same_buffer
from np_array import is_sequence, ndarray
from tables import MISSING, Column, Texts, columns_of, find, numbered, read, rows_skipped


def read_csv(
    path: object,
    *,
    sep: str = ",",
    delimiter: str | None = None,
    decimal: str = ".",
    encoding: str | None = None,
    comment: str | None = None,
    skipinitialspace: bool = False,
    header: object = "infer",
    names: object = None,
    usecols: object = None,
    skiprows: int = 0,
    nrows: int | None = None,
) -> object:
    """The file itself shows its separator, decimal mark, encoding and where its header is."""
    data = read(path)
    columns, (rows, _, named, _, _) = columns_of(data), data
    first = rows_skipped(data, skiprows)
    if header is not None and (names is None or header != "infer") and (first or not named):
        raise NotImplementedError("the table has no header there; pass header=None or names=[...]")
    if names is not None and len(names) != len(columns):
        raise ValueError(f"the table has {len(columns)} columns, and there are {len(names)} names")
    if header is None or names is not None:
        columns = numbered(columns, range(len(columns)) if names is None else names)
    if usecols is not None:
        wanted = [columns[name].name if isinstance(name, int) else find(columns, name).name for name in usecols]
        columns = tuple(column for column in columns if column.name in wanted)
    frame = new(DataFrame, columns, None, rows)
    return frame if first == 0 and nrows is None else frame._take(slice(first, None))[:nrows].reset_index(drop=True)


def _cells(key: object, rows: ndarray | None) -> object:
    """Returns a key that is a Series as an array."""
    if not isinstance(key, Series):
        return key
    _check_aligned(key._rows, rows)
    return key.to_numpy()


def _check_aligned(a: ndarray | None, b: ndarray | None) -> None:
    if a is None and b is None:
        return
    if a is None or b is None or not (proven(same_buffer(a._data, b._data)) or np.array_equal(a, b)):
        raise ValueError("pandas would align these by their index, which a model cannot; use to_numpy()")


def _is_mask(key: object) -> bool:
    if isinstance(key, Series):
        return isinstance(key._values, ndarray) and key._values.dtype is bool
    return is_sequence(key) and not isinstance(key[0], str) and np.asarray(key).dtype is bool


def _rows_at(rows: ndarray | None, length: int, key: object) -> ndarray:
    return np.array((np.arange(length) if rows is None else rows)[key])


class _Indexer:
    _get: object

    def __getitem__(self, key: object) -> object:
        return self._get(key)


class DataFrame:
    _columns: tuple
    _rows: ndarray | None  # those of the columns that it has, unless it has all; they are also its index
    _length: int

    def __new__(cls, *args: object, **named: object) -> None:
        raise NotImplementedError("a DataFrame can come only from read_csv")

    def _take(self, key: object) -> object:
        rows = _rows_at(self._rows, self._length, key)
        return new(DataFrame, self._columns, rows, len(rows))

    def _series(self, column: Column) -> object:
        if column.cells is None:
            column.checked()
        return new(Series, column.cells if self._rows is None else column.cells[self._rows], self._rows, column.gap)

    def __len__(self) -> int:
        return self._length

    def __contains__(self, name: object) -> bool:
        return name in self.columns

    def _missing_attribute(self, name: str) -> object:
        if name not in self.columns:
            raise NotImplementedError(f"DataFrame.{name} is neither a column nor supported")
        return self[name]

    def __getitem__(self, key: object) -> object:
        if isinstance(key, slice) or _is_mask(key):
            return self._take(_cells(key, self._rows))
        if not is_sequence(key):
            return self._series(find(self._columns, key))
        return new(DataFrame, tuple(find(self._columns, name) for name in tuple(key)), self._rows, self._length)

    def __setitem__(self, name: object, value: object) -> None:
        raise NotImplementedError("a table cannot be changed; keep the new column in a variable")

    def __array__(self) -> ndarray:
        return self.to_numpy()

    @property
    def columns(self) -> tuple:
        names = ()
        for column in self._columns:
            names += (column.name,)
        return names

    @property
    def shape(self) -> tuple:
        return self._length, len(self._columns)

    @property
    def values(self) -> ndarray:
        return self.to_numpy()

    @property
    def loc(self) -> _Indexer:
        def get(key: object) -> object:
            rows, names = key if isinstance(key, tuple) else (key, list(self.columns))
            if not (_is_mask(rows) or isinstance(rows, slice) and (rows.start, rows.stop, rows.step) == (None,) * 3):
                raise NotImplementedError("loc chooses rows only by a mask; use iloc for positions")
            return self[rows][names]

        return new(_Indexer, get)

    @property
    def iloc(self) -> _Indexer:
        def get(key: object) -> object:
            rows, columns = key if isinstance(key, tuple) else (key, slice(None))
            if isinstance(columns, int):
                return self._series(self._columns[columns]).iloc[rows]
            if isinstance(rows, int):
                raise NotImplementedError('to read one row, take it from each column, as in df["x"].iloc[i]')
            chosen = self._columns[columns] if isinstance(columns, slice) else tuple(self._columns[i] for i in columns)
            return new(DataFrame, chosen, self._rows, self._length)._take(rows)

        return new(_Indexer, get)

    def to_numpy(self, dtype: type | None = None) -> ndarray:
        return np.asarray(np.column_stack(tuple(self._series(column) for column in self._columns)), dtype)

    def dropna(self, *, subset: object = None) -> object:
        keep, columns = np.ones(self._length, bool), ()
        for column in self._columns:
            counts = subset is None or column.name in ((subset,) if isinstance(subset, str) else subset)
            if counts and not column.gapless:
                keep = keep & self._series(column).notna().to_numpy()
                column = new(Column, column.name, column.cells, "", False)
            columns += (column,)
        return new(DataFrame, columns, self._rows, self._length)._take(keep)

    def reset_index(self, *, drop: bool = False) -> object:
        if not drop:
            raise NotImplementedError("reset_index needs drop=True")
        columns = ()
        for column in self._columns:
            cells = column.cells if column.cells is None or self._rows is None else column.cells[self._rows]
            columns += (new(Column, column.name, cells, column.gap, column.gapless),)
        return new(DataFrame, columns, None, self._length)


def _forward(function: object) -> object:
    return lambda self, other: function(self, other)


def _reflected(function: object) -> object:
    return lambda self, other: function(other, self)


class Series:
    _values: object  # an array or Texts
    _rows: ndarray | None  # its index, unless that is 0, 1 and so on
    _gap: str

    from np_reductions import all, any, max, mean, min, sum

    __add__, __radd__ = _forward(np.add), _reflected(np.add)
    __sub__, __rsub__ = _forward(np.subtract), _reflected(np.subtract)
    __mul__, __rmul__ = _forward(np.multiply), _reflected(np.multiply)
    __truediv__, __rtruediv__ = _forward(np.divide), _reflected(np.divide)
    __pow__, __rpow__ = _forward(np.power), _reflected(np.power)
    __and__, __or__ = _forward(np.bitwise_and), _forward(np.bitwise_or)
    __lt__, __le__ = _forward(np.less), _forward(np.less_equal)
    __gt__, __ge__ = _forward(np.greater), _forward(np.greater_equal)

    def __new__(cls, *args: object, **named: object) -> None:
        raise NotImplementedError("a Series can come only from read_csv; use an array")

    def _like(self, values: object, *others: object) -> object:
        """Returns the result of an operation on this Series, and on others, as a Series."""
        for other in others:
            if isinstance(other, Series):
                _check_aligned(self._rows, other._rows)
        return new(Series, values, self._rows, "")

    def _take(self, key: object) -> object:
        if isinstance(key, int):
            return self.to_numpy()[key]
        return new(Series, self._values[key], _rows_at(self._rows, len(self), key), self._gap)

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> object:
        return self.to_numpy()

    def __array__(self) -> ndarray:
        return np.asarray(self.to_numpy())

    def __bool__(self) -> bool:
        raise ValueError("the truth value of a Series is ambiguous; use any() or all()")

    def __contains__(self, x: object) -> bool:
        raise NotImplementedError("'in' looks at the index of a Series; use to_numpy()")

    def __getitem__(self, key: object) -> object:
        if isinstance(key, slice) or _is_mask(key):
            return self._take(_cells(key, self._rows))
        if self._rows is not None:
            raise NotImplementedError("after rows are chosen, pandas indexes by label; use iloc or to_numpy()")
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
    def iloc(self) -> _Indexer:
        return new(_Indexer, self._take)

    def to_numpy(self, dtype: type | None = None) -> object:
        if self._gap and np.isnan(self._values).any():
            raise ValueError(self._gap)
        return self._values if dtype is None else np.asarray(self._values, dtype)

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
        keys = self._values._codes if isinstance(self._values, Texts) else self.to_numpy()
        order = keys.argsort()
        is_first = np.append(np.ones(min(len(keys), 1), bool), np.diff(keys[order]) != 0)
        return self._values[np.sort(order[is_first])]

    def var(self, *, ddof: int = 1) -> float:
        return np.var(self, ddof=ddof)

    def std(self, *, ddof: int = 1) -> float:
        return np.std(self, ddof=ddof)

    def median(self) -> float:
        return np.median(self)

    def quantile(self, q: float = 0.5) -> float:
        return np.quantile(self, float(q))
