"""The functions of NumPy that also make or take arrays of complex numbers or of strings, which are not ndarrays."""

import complexes
import np_array
import np_creation
import np_reductions
from complexes import ComplexArray
from intrinsics import alternatives, has_method, proven, trial, unknown, within
from tables import Texts


def _contents(arms: tuple) -> tuple:
    """Returns each string that may be in nested lists, and the class complex if such a number may be."""
    found = ()
    for arm in arms:
        if isinstance(arm, str):
            found += (arm,)
        elif has_method(arm, "_ufunc"):
            found += (complex,)
        elif isinstance(arm, (list, tuple)) and not proven(len(arm) == 0):
            i = within(unknown(int), 0, len(arm) - 1)
            found += _contents(alternatives(arm[i] if isinstance(arm, tuple) else arm._get(i)))
    return found


def _made_by(make: object) -> object:
    def array(object: object, dtype: type | None = None) -> object:
        if isinstance(object, Texts) and dtype is None:
            return object
        contents = trial(lambda: _contents((object,))) if not isinstance(object, np_array.ndarray) else ()
        if not contents and dtype is not complex:
            return make(object, dtype)
        if dtype is complex or complex in contents:
            made = complexes.as_array(object)
            return made if make is np_array.asarray else made.copy()
        if dtype is not None:
            return make([dtype(item) for item in object], dtype)
        codes = np_array.asarray([text._position(contents) for text in object], int)
        return Texts(codes, contents, "an array of strings can only be indexed, iterated and compared with a string")

    return array


array = _made_by(np_creation.array)
asarray = _made_by(np_array.asarray)


def _filled(make: object) -> object:
    def filled(shape: object, dtype: type = float) -> object:
        return make(shape) + 0j if dtype is complex else make(shape, dtype)

    return filled


zeros = _filled(np_creation.zeros)
ones = _filled(np_creation.ones)


def _or_method(function: object, name: str) -> object:
    def call(a: object, *args: object, **named: object) -> object:
        return getattr(a, name)(*args, **named) if isinstance(a, ComplexArray) else function(a, *args, **named)

    return call


sum = _or_method(np_reductions.sum, "sum")
mean = _or_method(np_reductions.mean, "mean")
cumsum = _or_method(np_reductions.cumsum, "cumsum")
