"""Each sample's random numbers."""

import gc
import random
import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np


class _Seeds:
    """Stands for the generator's SeedSequence, so that what a sample spawns is its own."""

    def __init__(self, root: Any) -> None:
        self.root, self.sample, self.spawned = root, 0, 0

    def generate_state(self, *args: Any, **named: Any) -> Any:
        return self.root.generate_state(*args, **named)

    def spawn(self, count: int) -> Any:
        # The key is longer than any label's, so no child is the root of another series.
        key = (*self.root.spawn_key, *divmod(self.sample, 2**32))
        parent = np.random.SeedSequence(self.root.entropy, spawn_key=key, n_children_spawned=self.spawned)
        self.spawned += count
        return parent.spawn(count)


np.random.bit_generator.ISpawnableSeedSequence.register(_Seeds)


class Streams:
    """Gives sample i the draws of Philox(seed).jumped(i), and makes every global generator follow from them."""

    def __init__(self, seed: int, label: int) -> None:
        self._seed = seed
        self._seeds = _Seeds(np.random.SeedSequence(seed, spawn_key=divmod(label, 2**32)[::-1] if label else ()))
        self._bits = np.random.Philox(self._seeds)
        self._start = self._bits.state
        self._counter = self._start["state"]["counter"]
        self._rng = np.random.Generator(self._bits)
        self._series = (label << 64 | seed) << 64

    def before_import(self) -> None:
        """Makes what the top of a file draws the same on every machine."""
        np.random.set_bit_generator(np.random.MT19937(self._seed))
        random.seed(self._seed)
        _entropy_from(random.getrandbits)

    def before_samples(self) -> None:
        _entropy_from(lambda bits: int.from_bytes(self._rng.bytes(bits // 8), "little"))

    def start(self, sample: int) -> Any:
        """Returns the generator, at the sample's first draw."""
        self._counter[2] = self._seeds.sample = sample
        self._seeds.spawned = 0
        self._bits.state = self._start
        np.random.set_bit_generator(self._bits)
        random.seed((1 << 192) + self._series + sample)
        return self._rng


def _entropy_from(bits: Callable[[int], int]) -> None:
    """Chooses what seeds a NumPy generator that is made without a seed."""
    sys.modules["numpy.random.bit_generator"].__dict__["randbits"] = bits


class Stray:
    """A generator that outlives a sample, and so does not follow from it."""

    def __init__(self, source: Any) -> None:
        self._source = source
        self._state = self._read()

    def _read(self) -> object:
        return self._source.getstate() if type(self._source) is random.Random else _comparable(self._source.state)

    def has_drawn(self) -> bool:
        state, self._state = self._state, self._read()
        return state != self._state

    def is_held_by(self, value: object) -> bool:
        is_numpys = isinstance(value, np.random.Generator | np.random.RandomState)
        return (value._bit_generator if is_numpys else value) is self._source  # type: ignore[attr-defined]


def strays(users_globals: Iterable[object]) -> list[Stray]:
    """Finds NumPy's generators wherever they are kept. Libraries have harmless ones of Python's, for names and such."""
    found = [x for x in gc.get_objects() if issubclass(type(x), np.random.BitGenerator)]
    found = [x for x in found if x is not np.random.get_bit_generator() and not isinstance(x._seed_seq, _Seeds)]
    return [Stray(x) for x in found + [x for x in users_globals if type(x) is random.Random]]


def _comparable(state: Any) -> object:
    if isinstance(state, dict):
        return [_comparable(part) for part in state.values()]
    return state.tobytes() if isinstance(state, np.ndarray) else state
