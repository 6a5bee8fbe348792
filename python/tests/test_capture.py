"""A function that travels must mean what it means here, so each test compares with a call in CPython."""

import dataclasses
import enum
import functools
import importlib
import math
import sys
import tempfile
import unittest
from collections import namedtuple
from math import exp as grow
from pathlib import Path

import helpers
import montemesh
import numpy as np
import pandas as pd
import scipy.interpolate
import scipy.stats
from numpy import max
from scipy.stats import norm

SCALE = 2
LIMITS = {"low": -math.inf, "steps": [1, 2.5], "name": "it's"}
MATRIX = np.arange(6.0).reshape(2, 3).T
LONG = [i / 7 for i in range(100_000)]
TRIAL = pd.DataFrame({"weight": [0.1, np.nan, 1 / 3, 4e-300], "group": ["a", "b", "a", "b, c"], 7: [1, 2, 3, 4]})
KEPT = TRIAL.dropna()["weight"]
LAW = scipy.stats.t(df=5)
GENERATOR = np.random.default_rng(1)


@dataclasses.dataclass
class Market:
    vol: float
    pair: tuple

    @property
    def variance(self):
        return self.vol**2


MARKET = Market(0.2, namedtuple("Pair", "left right")(3, 4))


class Side(enum.Enum):
    CALL = 1
    PUT = -1


@dataclasses.dataclass(frozen=True, order=True)
class Leg:
    strike: float
    side: Side = Side.CALL
    notes: list = dataclasses.field(default_factory=list, compare=False)


class Option:
    fee = 0.25

    def __init__(self, strike):
        self.leg = Leg(2 * strike, Side.PUT)

    def pays(self, spot):
        return self.leg.side.value * (spot - self.leg.strike) - self.fee

    @staticmethod
    def unit():
        return SCALE


class Double(Option):
    def pays(self, spot):
        return Option.unit() * super().pays(spot)


HELD = Double(5)
HELD.leg = Leg(3.0)
PAYS = HELD.pays


def twice(function):
    @functools.wraps(function)
    def wrapper(x):
        return 2 * function(x)

    return wrapper


@twice
def shifted(x: "float", by=SCALE + 1) -> float:
    return x + by


@functools.cache
def factorial(n):
    return 1 if n == 0 else n * factorial(n - 1)


def adder(amount):
    return lambda x: x + amount


RULES = {"small": adder(1), "large": adder(100), "third": functools.partial(shifted, 1.0)}
FIRST, SECOND = lambda x: x + 1, lambda x: (lambda y: y * 10)(x)


class Travels(unittest.TestCase):
    flags = {}

    def check(self, function, **params):
        rows = montemesh.run(function, 1, params=params, **self.flags).rows
        expected = function(None, **params)
        np.testing.assert_allclose([row["mean"] for row in rows], np.ravel(expected), rtol=1e-13)

    def test_constants_and_libraries(self):
        def sample(rng):
            low = LIMITS["low"] < 0 and LIMITS["name"] == "it's"
            return low, sum(LIMITS["steps"]), grow(1), norm.cdf(1), scipy.stats.norm.ppf(0.3), LAW.cdf(1), max(MATRIX)

        self.check(sample)

    def test_series_are_never_aligned_by_position(self):
        weights, alike = pd.Series({"a": 1.0, "b": 10.0}), pd.Series({"a": 5.0, "b": 7.0})
        returns, tags = pd.Series({"b": 2.0, "a": 3.0}), pd.Series(["#1", "x", "y", "z"])
        self.check(lambda rng: ((weights * alike).sum(), returns.iloc[0], len(tags)))
        if self.flags:
            self.check(lambda rng: (weights * returns).sum())
        else:
            with self.assertRaisesRegex(Exception, "pandas would align these"):
                montemesh.run(lambda rng: (weights * returns).sum(), 1)

    def test_names_that_collide(self):
        def builtin_min(x):
            return min(x, 2)

        def sample(rng):
            SCALE_2 = helpers_scaled = 1000
            local = [SCALE * 5 for SCALE in range(SCALE + 1)][-1]
            return SCALE, helpers.scaled(1), helpers.SCALE, SCALE_2 + helpers_scaled, local, builtin_min(5)

        self.check(sample)

    def test_closures_decorators_and_lambdas(self):
        self.check(
            lambda rng: (RULES["small"](1), RULES["large"](1), RULES["third"](), factorial(5), FIRST(1), SECOND(1))
        )

    def test_attributes_of_objects(self):
        self.check(lambda rng: (MARKET.vol, MARKET.variance, MARKET.pair.right, MARKET.pair[0]))

    def test_classes_and_instances(self):
        self.check(lambda rng: (HELD.pays(1), PAYS(2), Double(5).pays(1), Leg(1) < HELD.leg, isinstance(HELD, Option)))
        self.check(lambda rng, market: (market.variance, sum(market.pair), Market(3, ()).variance), market=MARKET)

    def test_arrays_and_tables(self):
        def sample(rng):
            chosen = TRIAL[TRIAL["group"] == "a"]
            return MATRIX[2, 0], LONG[99_999], chosen["weight"].sum(), TRIAL[7].sum(), KEPT.iloc[2], len(KEPT)

        self.check(sample)

    def test_any_value_is_a_parameter(self):
        def sample(rng, rule, table, weights, label, count=1):
            return rule(table[7].to_numpy()[0]) + weights[1] * count + (label == "1,2")

        self.check(sample, rule=adder(5), table=TRIAL, weights=np.array([1, 2]), label="1,2", count=np.int64(3))


class TravelsToCPython(Travels):
    flags = {"engine": "python", "threads": 1}

    # Each run starts an interpreter, so these stand for the rest.
    test_constants_and_libraries = test_names_that_collide = test_attributes_of_objects = None
    test_closures_decorators_and_lambdas = test_any_value_is_a_parameter = None

    def test_objects_of_libraries(self):
        curve = scipy.interpolate.CubicSpline([0, 1, 2, 3], [0, 1, 8, 27])
        observed = scipy.stats.rv_histogram(([1, 1], [0, 1, 2]))
        with self.assertRaisesRegex(montemesh.ModelError, 'cannot send curve: .* try engine="python"'):
            montemesh.run(lambda rng: curve(1.5))
        result = montemesh.run(lambda rng: {"y": curve(1.5) + KEPT[3], "x": observed.rvs()}, 4, packets=2, **self.flags)
        self.assertAlmostEqual(result.row("y")["mean"], 1.5**3)
        self.assertGreater(result.row("x")["sd"], 0)


class Refuses(unittest.TestCase):
    def test_a_generator_from_outside(self):
        with self.assertRaisesRegex(montemesh.ModelError, "cannot send GENERATOR: every sample would get the same"):
            montemesh.run(lambda rng: GENERATOR.random())

    def test_state_that_outlives_a_sample(self):
        calls = 0

        def sample(rng):
            nonlocal calls
            calls += 1
            return calls

        with self.assertRaisesRegex(montemesh.ModelError, "cannot change calls"):
            montemesh.run(sample)

    def test_a_label_that_did_not_travel(self):
        with self.assertRaisesRegex(montemesh.ModelError, "by label"):
            montemesh.run(lambda rng: KEPT[2])

    def test_a_file_that_has_changed(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "edited.py")
            path.write_text("def sample(rng):\n    return rng.random() + 1\n")
            sys.path.append(folder)
            self.addCleanup(sys.path.pop)
            edited = importlib.import_module("edited")
            self.assertGreater(montemesh.run(edited.sample, 1000).mean, 1)
            path.write_text("def sample(rng):\n    return rng.random() - 1  # edited\n")
            with self.assertRaisesRegex(montemesh.Error, "has changed since sample was defined"):
                montemesh.run(edited.sample)
