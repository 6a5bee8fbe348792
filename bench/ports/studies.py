"""Ports of bench/studies."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from . import Model


def power(module: dict[str, Any], method: str = "t") -> Model:
    n, critical = 64, float(module["stats"].t.ppf(0.975, 126))
    design = np.column_stack([np.ones(2 * n), np.repeat([0, 1], n)])

    def sample(rng: Any) -> tuple[float, ...]:
        x, y = rng.standard_normal(n), rng.standard_normal(n) + 0.5
        difference, stderr = y.mean() - x.mean(), math.sqrt((x.var() + y.var()) / (n - 1))
        if method == "t":
            reject = abs(difference) > critical * stderr
        elif method == "ranks":
            ranks = np.concatenate((x, y)).argsort().argsort() + 1
            z = (ranks[:n].sum() - n * (2 * n + 1) / 2) / math.sqrt(n * n * (2 * n + 1) / 12)
            reject = math.erfc(abs(z) / math.sqrt(2)) < 0.05
        else:
            beta, residuals, _, _ = np.linalg.lstsq(design, np.concatenate((x, y)))
            variance = residuals[0] / (2 * n - 2) * np.linalg.inv(design.T @ design)[1, 1]
            reject = abs(beta[1]) > critical * math.sqrt(variance)
        return 1.0 * reject, 1.0 * (abs(difference - 0.5) <= critical * stderr), difference - 0.5

    return sample


def heston(module: dict[str, Any]) -> Model:
    steps, v0, kappa, theta, xi, rho = module["sample"].__defaults__

    def sample(rng: Any) -> tuple[float, ...]:
        dt, log_return, variance = 1 / steps, 0.0, v0
        for _ in range(steps):
            z = rng.standard_normal()
            w = rho * z + math.sqrt(1 - rho * rho) * rng.standard_normal()
            positive = max(variance, 0.0)
            log_return += -0.5 * positive * dt + math.sqrt(positive * dt) * z
            variance += kappa * (theta - positive) * dt + xi * math.sqrt(positive * dt) * w
        growth = math.exp(log_return)
        return max(100 * growth - 100, 0.0), (max(101 * growth - 100, 0.0) - max(99 * growth - 100, 0.0)) / 2

    return sample


def ising(module: dict[str, Any]) -> Model:
    size, temperature, burn_in, sweeps = module["sample"].__defaults__

    def sample(rng: Any) -> tuple[float, ...]:
        spins, bonds = 2 * rng.integers(0, 2, (size, size)) - 1, 0
        for sweep in range(burn_in + sweeps):
            for _ in range(size * size):
                # Numba's rng.integers allocates, so this is far quicker.
                i, j = int(rng.random() * size), int(rng.random() * size)
                around = spins[(i + 1) % size, j] + spins[i - 1, j] + spins[i, (j + 1) % size] + spins[i, j - 1]
                cost = 2 * spins[i, j] * around
                if cost <= 0 or rng.random() < math.exp(-cost / temperature):
                    spins[i, j] *= -1
            if sweep >= burn_in:
                for i in range(size):
                    for j in range(size):
                        bonds += spins[i, j] * (spins[i - 1, j] + spins[i, j - 1])
        return -bonds / (sweeps * size * size), abs(spins.mean())

    return sample


def ising_chain(module: dict[str, Any]) -> Model:
    size, temperature = module["chain"].__defaults__

    def chain(rng: Any) -> Iterator[tuple[float, ...]]:
        spins, accept = np.ones((size, size), np.int64), np.exp(-np.arange(9) / temperature)
        energy, magnet = -2 * size * size, size * size
        while True:
            for i in range(size):
                for j in range(size):
                    around = spins[(i + 1) % size, j] + spins[i - 1, j] + spins[i, (j + 1) % size] + spins[i, j - 1]
                    cost = 2 * spins[i, j] * around
                    if cost <= 0 or rng.random() < accept[cost]:
                        spins[i, j] *= -1
                        energy, magnet = energy + cost, magnet + 2 * spins[i, j]
            yield energy / size**2, abs(magnet) / size**2

    return chain


def epidemic(module: dict[str, Any]) -> Model:
    days, transmission, recovery = module["sample"].__defaults__
    population, contacts = module["POPULATION"], module["CONTACTS"]

    def sample(rng: Any) -> tuple[float, ...]:
        infectious, curve, force = np.array([0, 10, 0]), np.zeros(days), np.zeros(3)
        susceptible = population - infectious
        for day in range(days):
            for i in range(3):
                force[i] = 0.0
                for j in range(3):
                    force[i] += transmission * contacts[i, j] * infectious[j] / population[j]
            for i in range(3):
                infected = rng.binomial(susceptible[i], 1 - math.exp(-force[i]))
                susceptible[i] -= infected
                infectious[i] += infected - rng.binomial(infectious[i], 1 - math.exp(-recovery))
                curve[day] += infectious[i]
            if curve[day] == 0:
                break
        return 1.0 * (population - susceptible).sum(), curve.max(), curve[::7].sum()

    return sample


def losses(module: dict[str, Any]) -> Model:
    expected, share, deductible, limit = (module[name] for name in ("expected", "share", "deductible", "limit"))

    def sample(rng: Any) -> tuple[float, ...]:
        gross = ceded = 0.0
        for _ in range(rng.poisson(expected)):
            policy = np.searchsorted(share[:-1], rng.random())
            paid = min(max(rng.lognormal(1.0, 1.2) - deductible[policy], 0.0), limit[policy])
            gross, ceded = gross + paid, ceded + min(max(paid - 20.0, 0.0), 50.0)
        return gross, gross - ceded

    return sample


def bootstrap(module: dict[str, Any], statistic: str = "median") -> Model:
    x, y = module["x"].copy(), module["y"].copy()

    def sample(rng: Any) -> tuple[float, ...]:
        rows = rng.integers(0, len(x), len(x))
        if statistic == "median":
            return (np.median(x[rows]),)
        above = below = 0.0
        for row in rows:
            above, below = above + y[row], below + x[row]
        return (above / below,)

    return sample
