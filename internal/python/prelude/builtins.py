"""The names that every module sees."""

from containers import dict, list
from iteration import all, any, enumerate, filter, map, reversed, sorted, sum, zip
from operators import abs, divmod, isinstance, len, max, min, pow, property, round
from scalars import Ellipsis, NotImplemented, bool, float, int
from sequences import range, slice, tuple
from strings import format, repr, str
