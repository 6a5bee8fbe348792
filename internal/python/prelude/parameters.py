"""Arrays that a job gives as parameters. They arrive as nested tuples."""

from np_array import ndarray
from np_creation import array


def like_default(items: tuple, default: object) -> object:
    """Returns a tuple or a list if the default is one, and otherwise a NumPy array."""
    if isinstance(default, tuple):
        return items
    if isinstance(default, list):
        return [like_default(item, default) if isinstance(item, tuple) else item for item in items]
    floats = default.dtype is float if isinstance(default, ndarray) else isinstance(default, float)
    return array(items, float if floats else None)
