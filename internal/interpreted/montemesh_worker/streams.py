"""Each sample's random numbers."""

import random
import sys
from collections.abc import Callable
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
        _entropy_from(random.Random(f"entropy {self._seed}").getrandbits)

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


def state_reader(value: object) -> Callable[[], object] | None:
    """Returns a function whose result changes when the value is drawn from, if it is a generator."""
    if isinstance(value, np.random.Generator):
        return lambda: _comparable(value.bit_generator.state)
    if isinstance(value, np.random.RandomState) and value is not np.random.mtrand._rand:
        return lambda: _comparable(value.get_state(legacy=False))
    if type(value) is random.Random:
        return value.getstate
    return None


def _comparable(state: Any) -> object:
    if isinstance(state, dict):
        return [_comparable(part) for part in state.values()]
    return state.tobytes() if isinstance(state, np.ndarray) else state
