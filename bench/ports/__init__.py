"""Ports to Numba. Each keeps its model's algorithm, and uses plain loops where those are faster."""

from collections.abc import Callable
from typing import Any

import numba

Model = Callable[[Any], Any]
jit: Callable[[Any], Any] = numba.njit(fastmath=True, error_model="numpy")
