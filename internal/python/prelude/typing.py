"""The one name of typing that does anything. The others can be imported, since annotations are never evaluated."""

from records import NamedTuple
