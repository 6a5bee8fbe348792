"""Enough of pandas to choose the rows and columns of a file, and to make arrays of them."""

import numpy as np
from intrinsics import new
from np_array import forward, is_sequence, ndarray, reflected
from series import COUNTING, UNDEFINED, Index, Indexer, Series, is_mask
from tables import MISSING, Column, Texts, columns_of, find, numbered, read, rows_skipped


def read_csv(
    path: object,
    *,
    sep: str = ",",
    delimiter: str | None = None,
    decimal: str = ".",
    thousands: str | None = None,
    na_values: object = (),
    encoding: str | None = None,
    comment: str | None = None,
    skipinitialspace: bool = False,
    header: object = "infer",
    names: object = None,
    usecols: object = None,
    skiprows: int = 0,
    nrows: int | None = None,
    index_col: object = None,
    parse_dates: bool = False,
) -> object:
    """The file itself shows its separator, decimal mark, encoding and where its header is."""
    for mark in (na_values,) if isinstance(na_values, (str, int, float)) else na_values:
        if str(mark).lower() not in MISSING:
            raise NotImplementedError(f"{mark!r} cannot stand for a missing value; choose the other rows with a mask")
    data = read(path, decimal == "," or thousands == ".")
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
    if not isinstance(parse_dates, bool):
        raise NotImplementedError("dates can be parsed only in the index, by parse_dates=True")
    frame = new(DataFrame, columns, COUNTING, rows)
    if first != 0 or nrows is not None:
        frame = frame._take(slice(first, None))[:nrows].reset_index(drop=True)
    return frame if index_col is None or index_col is False else frame._indexed_by(index_col)


class DataFrame:
    _columns: tuple
    _index: Index  # whose rows are those of the columns that it has
    _length: int

    __add__, __radd__ = forward(np.add), reflected(np.add)
    __sub__, __rsub__ = forward(np.subtract), reflected(np.subtract)
    __mul__, __rmul__ = forward(np.multiply), reflected(np.multiply)
    __truediv__, __rtruediv__ = forward(np.divide), reflected(np.divide)
    __matmul__, __rmatmul__ = forward(np.matmul), reflected(np.matmul)

    def __new__(cls, *args: object, **named: object) -> None:
        raise NotImplementedError("a DataFrame can come only from read_csv")

    def _take(self, key: object) -> object:
        index = self._index.take(self._length, key)
        return new(DataFrame, self._columns, index, len(index.rows))

    def _indexed_by(self, name: object) -> object:
        """Sets a column aside. Its labels are never read, so all that would use them is refused."""
        if is_sequence(name):
            raise NotImplementedError("index_col must be one name or position")
        chosen = self._columns[name] if isinstance(name, int) else find(self._columns, name)
        if isinstance(chosen.cells, ndarray) and chosen.cells.dtype is float:
            raise NotImplementedError("pandas may slice an index of floats by label; leave it out with usecols")
        place = name % len(self._columns) if isinstance(name, int) else self.columns.index(chosen.name)
        return new(DataFrame, self._columns[:place] + self._columns[place + 1 :], new(Index, None, []), self._length)

    def _cells(self, column: Column) -> object:
        return column.cells if column.cells is None or self._index.rows is None else column.cells[self._index.rows]

    def _by_column(self, function: object) -> object:
        """Returns the table of a function from Series to Series."""
        rows, columns = self._index.rows, ()
        if rows is not None and np.bincount(rows).max(initial=0) > 1:
            raise NotImplementedError("the table repeats rows; use reset_index(drop=True) first")
        for column in self._columns:
            cells = values = function(self._series(column)).to_numpy()
            if rows is not None:
                cells = np.zeros(len(column.cells), values.dtype)
                cells[rows] = values
            columns += (new(Column, column.name, cells, UNDEFINED, False),)
        return new(DataFrame, columns, self._index, self._length)

    def _apply(self, function: object, args: tuple) -> object:
        """Applies one of NumPy's functions of single items."""
        if len(args) == 1:
            return self._by_column(function)
        if is_sequence(args[0]) and is_sequence(args[1]):
            raise NotImplementedError("a table can be combined only with a number; use to_numpy()")
        return self._by_column(lambda x: function(x, args[1]) if is_sequence(args[0]) else function(args[0], x))

    def _product(self, a: object, b: object) -> Series:
        """Returns a @ b, where one of them is this table."""
        names = new(Index, None, self.columns)
        vector, summed, kept = (b, names, self._index) if isinstance(a, DataFrame) else (a, self._index, names)
        if np.ndim(vector) != 1:
            raise NotImplementedError("a table can be multiplied only by a vector; use to_numpy()")
        if isinstance(vector, Series):
            summed.check_aligned(vector._index)
        return new(Series, np.dot(a, b), kept, UNDEFINED)

    def _series(self, column: Column) -> object:
        if column.cells is None:
            column.checked()
        return new(Series, self._cells(column), self._index, column.gap)

    def __len__(self) -> int:
        return self._length

    def __contains__(self, name: object) -> bool:
        return name in self.columns

    def _missing_attribute(self, name: str) -> object:
        if name not in self.columns:
            raise NotImplementedError(f"DataFrame.{name} is neither a column nor supported")
        return self[name]

    def __getitem__(self, key: object) -> object:
        if isinstance(key, slice) or is_mask(key):
            return self._take(self._index.cells(key))
        if not is_sequence(key):
            return self._series(find(self._columns, key))
        return new(DataFrame, tuple(find(self._columns, name) for name in tuple(key)), self._index, self._length)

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
    def loc(self) -> Indexer:
        def get(key: object) -> object:
            rows, names = key if isinstance(key, tuple) else (key, list(self.columns))
            if not (is_mask(rows) or isinstance(rows, slice) and (rows.start, rows.stop, rows.step) == (None,) * 3):
                raise NotImplementedError("loc chooses rows only by a mask; use iloc for positions")
            return self[rows][names]

        return new(Indexer, get)

    @property
    def iloc(self) -> Indexer:
        def get(key: object) -> object:
            rows, columns = key if isinstance(key, tuple) else (key, slice(None))
            if isinstance(columns, int):
                return self._series(self._columns[columns]).iloc[rows]
            if isinstance(rows, int):
                raise NotImplementedError('to read one row, take it from each column, as in df["x"].iloc[i]')
            chosen = self._columns[columns] if isinstance(columns, slice) else tuple(self._columns[i] for i in columns)
            return new(DataFrame, chosen, self._index, self._length)._take(rows)

        return new(Indexer, get)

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
        return new(DataFrame, columns, self._index, self._length)._take(keep)

    def reset_index(self, *, drop: bool = False) -> object:
        if not drop:
            raise NotImplementedError("reset_index needs drop=True")
        columns = ()
        for column in self._columns:
            columns += (new(Column, column.name, self._cells(column), column.gap, column.gapless),)
        return new(DataFrame, columns, COUNTING, self._length)

    def sort_values(self, by: object, *, ascending: object = True, kind: str = "quicksort") -> object:
        names, order = tuple(by) if is_sequence(by) else (by,), np.arange(self._length)
        upward = tuple(ascending) if is_sequence(ascending) else (ascending,) * len(names)
        for name, up in tuple(zip(names, upward, strict=True))[::-1]:
            keys = self[name]._sort_keys() * (1 if up else -1)
            order = order[keys[order].argsort()]
            if len(names) == 1 and kind not in ("stable", "mergesort") and (np.diff(keys[order]) == 0).any():
                raise ValueError(f'pandas leaves the order of ties in {name!r} open; pass kind="stable"')
        return self._take(order)

    def shift(self, periods: int = 1) -> object:
        return self._by_column(lambda column: column.shift(periods))

    def diff(self, periods: int = 1) -> object:
        return self._by_column(lambda column: column.diff(periods))

    def pct_change(self, periods: int = 1) -> object:
        return self._by_column(lambda column: column.pct_change(periods))

    def _numbers(self, numeric_only: bool) -> tuple[ndarray, Index]:
        """Returns the columns as floats, and an index of their names."""
        names = ()
        for column in self._columns:
            names += () if numeric_only and isinstance(column.cells, Texts) else (column.name,)
        return self[names].to_numpy(float), new(Index, None, names)

    def mean(self, *, numeric_only: bool = False) -> Series:
        data, names = self._numbers(numeric_only)
        return new(Series, data.mean(0), names, UNDEFINED)

    def std(self, *, ddof: int = 1, numeric_only: bool = False) -> Series:
        data, names = self._numbers(numeric_only)
        return new(Series, data.std(0, ddof=ddof), names, UNDEFINED)

    def _pairwise(self, statistic: object, numeric_only: bool) -> object:
        data, names = self._numbers(numeric_only)
        # Without its first value, a constant column has exactly no spread.
        matrix, columns = np.atleast_2d(statistic(data - data[:1], rowvar=False)), ()
        for name in names.labels:
            columns += (new(Column, name, matrix[:, len(columns)], UNDEFINED, False),)
        return new(DataFrame, columns, names, len(columns))

    def cov(self, *, numeric_only: bool = False) -> object:
        return self._pairwise(np.cov, numeric_only)

    def corr(self, *, numeric_only: bool = False) -> object:
        return self._pairwise(np.corrcoef, numeric_only)
