import enum
from collections import namedtuple
from dataclasses import asdict, astuple, dataclass, field, replace
from typing import ClassVar, NamedTuple


class Account:
    fee = 0.5

    def __init__(self, balance):
        self._balance = balance
        self.__moves = 0
        self.history = []

    @property
    def balance(self):
        return self._balance

    @balance.setter
    def balance(self, amount):
        self.history.append(amount)
        self.__moves += 1
        self._balance = amount - self.fee

    @classmethod
    def empty(cls):
        return cls(0)

    @staticmethod
    def rate():
        return 0.25

    def moves(self):
        return self.__moves

    def __len__(self):
        return len(self.history)

    def __iter__(self):
        yield from self.history


class Savings(Account):
    def __init__(self, balance, bonus=1):
        super().__init__(balance + bonus)
        self.__moves = 100

    def moves(self):
        return super().moves() + self.__moves


def methods_and_inheritance(rng):
    a = Savings.empty() if rng.random() < 0.5 else Account(rng.random())
    if rng.random() < 0.5:
        a.fee = 0
    for _ in range(rng.integers(4)):
        a.balance += Account.rate()
    return a.balance, a.moves(), bool(a), sum(a), isinstance(a, Savings), isinstance(a, Account), getattr(a, "x", 3)


def objects_in_a_list_are_shared(rng):
    accounts = [Account(i) for i in range(rng.integers(2, 9))]
    first = accounts[0]
    for _ in range(20):
        accounts[rng.integers(len(accounts))].balance += 1
    richest = max(accounts, key=lambda a: a.balance)
    accounts.remove(richest)
    return first.balance, richest is first, first in accounts, len({first, richest}), len(accounts)


class Late:
    def start(self):
        self.began = 1


def an_attribute_may_be_missing(rng):
    late = Late()
    if rng.random() < 0.6:
        late.start()
    return hasattr(late, "began"), late.began


@dataclass(frozen=True, order=True)
class Vector:
    x: float
    y: float = 0.0
    axes: ClassVar[int] = 2

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    def __rmul__(self, k):
        return type(self)(k * self.x, y=k * self.y)


@dataclass
class Walker:
    at: Vector
    path: list = field(default_factory=list)
    reach: float = field(init=False)

    def __post_init__(self):
        self.reach = abs(self.at.x)


START = Walker(Vector(-1.0))


def dataclasses(rng):
    walker = Walker(START.at)
    while walker.at.x < 2:
        walker.at += rng.random() * Vector(1, 2)
        walker.path.append(walker.at)
    flat = replace(walker.at, y=0)
    return (
        asdict(walker.at), astuple(min(walker.path)), walker.reach, flat == Vector(walker.at.x), flat >= walker.at,
        flat in set(walker.path), Vector.axes,
    )


def frozen_means_frozen(rng):
    v = Vector(rng.random())
    if v.x < 0.5:
        v.y = 1
    return v.x


Pair = namedtuple("Pair", "low, high", defaults=[9])


class Step(NamedTuple):
    size: float
    turns: int = 0

    def __add__(self, other):
        return Step(self.size + other.size, self.turns + 1)


def named_tuples(rng):
    pairs = sorted(Pair(rng.integers(5)) for _ in range(rng.integers(1, 20)))
    low, high = pairs[0]._replace(high=rng.random())
    step = Step(size=1.0)
    for pair in pairs:
        step += Step(pair.low)
    return low, high, pairs[-1]._asdict(), pairs[0] == (low, 9), step, step.turns, pairs[0] + (1,), Pair._make([1, 2])


class State(enum.Enum):
    WELL = enum.auto()
    ILL = enum.auto()
    DEAD = 7


def enums(rng):
    states = [State(rng.integers(1, 3)) for _ in range(40)]
    states[rng.integers(40)] = State["DEAD"]
    return {s.name: states.count(s) for s in State}, states[0] is State.ILL, states[1].value, states[2] != State.WELL


RULES = {"sum": lambda xs: sum(x * x for x in xs), "most": max}


def names_in_a_long_loop_stay_constant(rng):
    result = {}
    for name, rule in RULES.items():
        result[name] = [rule([rng.random() ** 0.3 for _ in range(30)]) for _ in range(9)]
    return result
