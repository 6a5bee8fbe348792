"""The names of pandas that a model can use."""

from frames import DataFrame, read_csv
from series import Series
