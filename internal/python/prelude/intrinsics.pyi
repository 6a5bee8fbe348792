"""The operations that the compiler itself provides to the prelude. None raises unless it says so."""

from collections.abc import Callable, Iterable
from typing import Any

# IEEE 754 operations.
def fma(a: float, b: float, c: float) -> float: ...
def divide(a: float, b: float) -> float: ...
def sqrt(x: float) -> float: ...
def fabs(x: float) -> float: ...
def floor(x: float) -> float: ...
def ceil(x: float) -> float: ...
def trunc(x: float) -> float: ...
def round_even(x: float) -> float: ...
def fmin(a: float, b: float) -> float:
    """a if a < b else b."""

def fmax(a: float, b: float) -> float:
    """a if a > b else b."""

# Operations on 64 bits. In the prelude, a constant from 2**63 to 2**64 stands for its two's complement.
def to_bits(x: float) -> int: ...
def from_bits(n: int) -> float: ...
def to_int(x: float) -> int:
    """Truncates x, which must fit."""

def wrapping_add(a: int, b: int) -> int: ...
def wrapping_sub(a: int, b: int) -> int: ...
def wrapping_mul(a: int, b: int) -> int: ...
def mul32(a: int, b: int) -> int:
    """The product of the low halves, unsigned."""

def shift_left(n: int, count: int) -> int: ...
def shift_right(n: int, count: int) -> int:
    """Fills with zeros."""

# Each takes the sample's next draw.
def draw_bits() -> int: ...
def draw_uniform() -> float: ...
def draw_normal() -> float: ...
def draw_exponential() -> float: ...
def draw_classic() -> float:
    """A classic generator's uniform, from 0 to 1, or a negative number once the sample has no more."""

# What the compiler knows, and what it may assume.
def select(condition: object, yes: Any, no: Any) -> Any:
    """yes if condition else no, with both computed and no branch."""

def proven(condition: object) -> bool:
    """Whether the condition is known, while compiling, to hold."""

def may_defer() -> bool:
    """Whether the array that is about to be made may stay a formula. Only the first to ask is told so."""

def is_constant(x: object) -> bool: ...
def within(x: Any, low: float, high: float) -> Any:
    """x, with a promise that wherever it matters it lies from low to high."""

def rarely(condition: object, usual: Any, function: Callable[[Any, Any], Any], a: float, b: float) -> Any:
    """function(a, b) if condition else usual. The function is a module's own, and neither draws nor raises."""

def unknown(cls: type) -> Any:
    """A bool, int or float of which nothing is known, for use in a trial."""

def if_reached(function: Callable[[], Any]) -> Any:
    """Calls a function whose TypeErrors are not found while compiling, but by a sample that gets there."""

def trial(function: Callable[[], Any]) -> Any:
    """Calls the function and undoes all that it did. Its result must be constant; None stands for an exception."""

# Conversions, which raise as Python's do.
def as_float(x: object) -> float: ...
def as_real(x: object) -> float:
    """as_float, for numbers only."""

def as_int(x: object) -> int: ...
def as_index(x: object) -> int:
    """as_int, for bools and ints only."""

def as_tuple(iterable: Iterable[Any]) -> tuple[Any, ...]: ...
def as_text(x: object, quoted: bool) -> str: ...
def format_text(x: object, spec: str) -> str: ...
def from_hex(text: str) -> float: ...
def lower(text: str) -> str: ...
def upper(text: str) -> str: ...
def characters(text: str) -> tuple[str, ...]: ...

# Types and objects.
def type_name(x: object) -> str: ...
def type_of(x: object) -> type | None:
    """Like type_name, it counts a number that may be an int or a float as a float."""

def is_instance(x: object, classes: type | tuple[type, ...]) -> bool: ...
def has_method(x: object, name: str) -> bool: ...
def new(cls: type, *fields: object) -> Any:
    """An immutable instance, with a value for each field that the class declares."""

def tuple_size(items: tuple[Any, ...]) -> int: ...

def alternatives(x: object) -> tuple[Any, ...]:
    """All that x may be in different samples, where any number stands for itself."""

# Users' classes. An attribute's name is taken as it would be in a user's code, so it never reaches a private one.
def super() -> Any: ...
def get_attribute(x: object, name: str, *default: object) -> Any: ...
def has_attribute(x: object, name: str) -> bool: ...
def set_field(x: object, name: str, value: object) -> None:
    """Sets an attribute, even of a frozen instance, while it is initialised."""

def set_member(cls: type, name: str, value: object) -> None:
    """Given NotImplemented, removes the member."""

def set_private(cls: type, name: str, value: object) -> None:
    """set_member, for a name that only the prelude can see."""

def defines(cls: type, name: str) -> bool:
    """Whether the class itself has the member, and not just a base."""

def declared(cls: type, annotated: bool) -> tuple[str, ...]:
    """The names that the body of a class annotates, or else those that it assigns."""

def subclass(base: type, name: str, annotated: tuple[str, ...]) -> type: ...
def named_tuple(cls: type, items: tuple[Any, ...]) -> Any: ...

# Loops and indices.
def counted(n: int) -> Iterable[int]:
    """range(n), for an n that is not negative."""

def seldom_counted(n: int) -> Iterable[int]:
    """counted(n), for a loop that is seldom run, and so is not worth unrolling."""

def positions(buffer: Buffer, n: int) -> Iterable[int]:
    """counted(n), for a loop over a buffer. The loop is unrolled if the buffer has a few strings or functions."""

def indices(shape: tuple[int, ...]) -> Iterable[tuple[int, ...]]:
    """The indices of an array of that shape, the last changing fastest."""

def offset(start: int, index: tuple[int, ...], strides: tuple[int, ...]) -> int:
    """start plus the products of the strides and the last entries of the index."""

def position(index: int, length: int, message: str) -> int:
    """An index, which may count from the end, counted from the start. Raises with the message if it is outside."""

class Buffer:
    """Mutable slots. Indices are not checked, and a slot is stored before it is loaded."""

def allocate(size: int, cls: type | None) -> Buffer:
    """Slots for bools, ints or floats or, given None, for anything. Raises if the sample has no memory left."""

def allocate_like(old: Buffer, size: int) -> Buffer: ...
def enlarge(old: Buffer, size: int) -> Buffer:
    """allocate_like, for a buffer that replaces one of at most half its size."""

def load(buffer: Buffer, index: int) -> Any: ...
def store(buffer: Buffer, index: int, value: object) -> None: ...
def fill(buffer: Buffer, size: int, value: object) -> None: ...
def guide(buffer: Buffer, start: int, n: int) -> tuple[Buffer, int, float, float, int] | None:
    """For many constant floats in order, (firsts, buckets, low, scale, span), and otherwise None.

    The place of x among them is within span of firsts[int((x - low) * scale)], with that index kept below buckets.
    """

def same_buffer(a: Buffer, b: Buffer) -> bool:
    """Whether a store to one can change the other."""

def is_buffer(a: Buffer, b: Buffer) -> bool:
    """Whether they are one object, as "is" asks."""

def find(buffer: Buffer, length: int, key: object) -> int | None:
    """The first index of the key or -1, if that is plain while compiling, and otherwise None."""

class OpenFile: ...

def open_file(path: str) -> OpenFile: ...
def guess_in(file: Any) -> str:
    """Says why a file's numbers may be wrong if it has decimal commas, or is empty."""

def column_named(file: OpenFile, name: str) -> int:
    """The position of the column with exactly that name, or -1."""

def read_data(file: str | OpenFile) -> tuple[Any, ...]:
    """A file of the model's folder, as (rows, columns, named, lines, shape). See package dataset.

    A column is (name, buffer or None, dtype, labels, remark, gapless).
    """

def read_to_end(file: OpenFile) -> None:
    """Notes that an open file is used up. Another line that reads it is refused."""
