"""The names that every module sees."""

from complexes import complex
from containers import list
from dicts import dict
from files import open
from iteration import all, any, enumerate, filter, map, next, reversed, sorted, sum, zip
from objects import classmethod, getattr, hasattr, object, property, staticmethod, super, type
from operators import abs, divmod, isinstance, len, max, min, pow, round
from scalars import Ellipsis, NotImplemented, bool, float, int
from sequences import range, slice, tuple
from sets import frozenset, set
from strings import format, repr, str
