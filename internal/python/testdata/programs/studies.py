"""Studies as people write them for NumPy. Each must agree with CPython."""

import numpy as np

CORRELATION = np.full((5, 5), 0.3) + 0.7 * np.eye(5)
FACTOR = np.linalg.cholesky(CORRELATION)
START = np.array([100.0, 90.0, 110.0, 95.0, 105.0])
DATA = np.arange(1.0, 101.0) ** 1.5
CONTACTS = np.array([[3.0, 1.0], [1.0, 2.0]])


def basket(rng, steps=40):
    prices, dt = START, 1 / steps
    for _ in range(steps):
        prices = prices * np.exp(-0.02 * dt + 0.2 * np.sqrt(dt) * (FACTOR @ rng.standard_normal(5)))
    return max(prices.mean() - 100, 0)


def drawdown(rng, steps=100):
    path = 100 * np.exp(np.cumsum(rng.normal(0, 0.01, steps)))
    return {"worst": np.max(1 - path / np.maximum.accumulate(path)), "weekly": path[::20]}


def welch(rng, n=20):
    x, y = rng.normal(size=n), rng.normal(0.5, 2, n)
    t = (y.mean() - x.mean()) / np.sqrt(x.var(ddof=1) / n + y.var(ddof=1) / n)
    ranks = np.concatenate([x, y]).argsort().argsort() + 1
    return {"t": t, "rank sum": ranks[:n].sum()}


def logistic_fit(rng, n=60):
    X = np.column_stack([np.ones(n), rng.normal(size=n)])
    y = rng.random(n) < 1 / (1 + np.exp(-X @ [0.2, 1.0]))
    beta = np.zeros(2)
    for _ in range(25):
        p = 1 / (1 + np.exp(-X @ beta))
        step = np.linalg.solve(X.T @ (X * (p * (1 - p))[:, None]), X.T @ (y - p))
        beta += step
        if np.abs(step).max() < 1e-6:
            break
    return beta


def ising(rng, size=6, sweeps=3):
    spins = np.ones((size, size), dtype=int)
    for _ in range(sweeps * size * size):
        i, j = rng.integers(size), rng.integers(size)
        field = spins[(i + 1) % size, j] + spins[i - 1, j] + spins[i, (j + 1) % size] + spins[i, j - 1]
        if rng.random() < np.exp(-2 * spins[i, j] * field / 2.5):
            spins[i, j] *= -1
    energy = -np.sum(spins * (np.roll(spins, 1, axis=0) + np.roll(spins, 1, axis=1)))
    return energy / size**2, abs(spins.mean())


def epidemic(rng, days=45):
    susceptible, infectious = np.array([990.0, 500.0]), np.array([10.0, 0.0])
    curve = []
    for _ in range(days):
        new = susceptible * (1 - np.exp(-0.1 * CONTACTS @ infectious / 1500)) * rng.uniform(0.5, 1.5, 2)
        susceptible -= new
        infectious = 0.8 * infectious + new
        curve.append(infectious.sum())
    return {"curve": np.array(curve), "peak day": np.argmax(curve)}


def aggregate_loss(rng):
    claims = rng.exponential(10, size=rng.integers(30))
    ceded = np.clip(claims - 15, 0, 20)
    return {"net": (claims - ceded).sum(), "largest": claims.max() if len(claims) else None}


def bootstrap(rng):
    resample = DATA[rng.integers(0, len(DATA), len(DATA))]
    return np.median(resample), np.corrcoef(resample, DATA)[0, 1]


def arrays_swapped_and_shared(rng):
    """Memory is compacted many times while views and aliases of moving blocks are alive."""
    a = rng.random(40)
    b, tail = a, a[30:]
    history = []
    for step in range(60):
        a, b = b * 0.5 + rng.random(40) - a * 0.1, a
        tail += 1
        if rng.random() < 0.2:
            b, tail = a, a[5:]
        if step % 25 == 0:
            history.append(b)
    return a.sum(), b.sum(), tail.sum(), np.array(history).sum()


def population_of_changing_size(rng):
    ages = np.zeros(5)
    for _ in range(50):
        ages = np.append(ages[rng.random(len(ages)) < 0.8] + 1, np.zeros(rng.integers(4)))
    return len(ages), ages.sum()
