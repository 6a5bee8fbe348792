"""Supply chains: the daily cost of an (s, S) policy with a random lead time."""
from dataclasses import dataclass


@dataclass
class Store:
    level: int
    on_order: int = 0
    due: int = -1
    cost: float = 0.0

    def order(self, quantity, day):
        self.on_order = quantity
        self.due = day
        self.cost += 32 + 3 * quantity

    def receive(self):
        self.level += self.on_order
        self.on_order = 0

    @property
    def backlog(self):
        return max(-self.level, 0)


def sample(rng, s=20, S=60, days=120, demand=5.0):
    store = Store(level=S)
    for day in range(days):
        if store.due == day:
            store.receive()
        store.level -= rng.poisson(demand)
        store.cost += 0.1 * max(store.level, 0) + 2.0 * store.backlog
        if store.level < s and not store.on_order:
            store.order(S - store.level, day + rng.integers(1, 5))
    return store.cost / days
