"""Telling a user's objects from those of libraries, and saving arrays and tables."""

import csv
import pickle
import pkgutil
import sys
import sysconfig
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any


class Unsendable(Exception):
    """Says why a value cannot travel."""


def is_a(value: object, module: str, *classes: str) -> bool:
    """Is isinstance, without importing a library that the user has not."""
    library = sys.modules.get(module)
    return library is not None and isinstance(value, tuple(getattr(library, name) for name in classes))


def is_library(module: ModuleType | None) -> bool:
    """Reports whether a module is installed, and so is imported where it is needed and does not travel."""
    if module is None or module.__name__ == "__main__":
        return False
    if module.__name__.partition(".")[0] in sys.stdlib_module_names and not hasattr(module, "__file__"):
        return True
    path = Path(getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", [])), ""))
    return path.is_relative_to(sysconfig.get_path("stdlib")) or bool({"site-packages", "dist-packages"} & {*path.parts})


def is_users(value: object) -> bool:
    """Reports whether a function or class was written by the user."""
    name = value.__globals__.get("__name__") if isinstance(value, FunctionType) else getattr(value, "__module__", "")
    return not is_library(sys.modules.get(str(name)))


def refuse_generator(value: object) -> None:
    if is_a(value, "numpy.random", "Generator", "RandomState") or is_a(value, "random", "Random"):
        raise Unsendable("every sample would get the same draws from it; pass on the model's own rng")


def public_name(value: object) -> tuple[str, str] | None:
    """Returns a library's module and name from which a value can be imported."""
    home = (getattr(value, "__module__", None) or type(getattr(value, "__self__", value)).__module__) + "."
    found = [
        (not home.startswith(path + "."), path.count("."), name != getattr(value, "__name__", ""), path, name)
        for path, module in list(sys.modules.items())
        if "._" not in "." + path and path != "sys"
        for name, member in list(getattr(module, "__dict__", {}).items())
        if member is value and not name.startswith("_") and is_library(module)
    ]
    return min(found)[-2:] if found else None


def is_numeric_array(value: Any) -> bool:
    if not is_a(value, "numpy", "ndarray") or type(value).__name__ != "ndarray":  # a subclass means more than its items
        return False
    return bool(value.size and value.ndim and (value.dtype.kind in "biu" or value.dtype.char in "fd"))


def save_array(array: Any, path: Path) -> None:
    sys.modules["numpy"].save(path, array, allow_pickle=False)


def save_table(frame: Any, path: Path) -> None:
    # A float32 would be written with too few digits to read back as the same float64.
    frame = frame.astype({name: float for name, dtype in frame.dtypes.items() if dtype.name == "float32"})
    frame.to_csv(path, index=False, na_rep="NaN", quoting=csv.QUOTE_NONNUMERIC)


def save_pickle(value: object, path: Path) -> None:
    with path.open("wb") as file:
        try:
            _Pickler(file, protocol=4).dump(value)
        except (TypeError, AttributeError, pickle.PicklingError) as why:
            raise Unsendable(why) from None


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # SciPy's objects hold NumPy's global generator, which on a worker follows the sample.
        if value is getattr(sys.modules.get("numpy.random.mtrand"), "_rand", self):
            return pkgutil.resolve_name, ("numpy.random.mtrand:_rand",)
        refuse_generator(value)
        if isinstance(value, type | FunctionType) and is_users(value):
            raise Unsendable(f"it holds your own {value.__name__}; make it inside the model's function")
        return NotImplemented
