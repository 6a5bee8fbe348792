"""The names of pandas that a model can use."""

from frames import DataFrame, Series, read_csv
