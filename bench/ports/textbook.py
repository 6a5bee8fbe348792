"""Ports of bench/models/textbook. Numba's rng.integers allocates, so they scale a uniform in its place."""

import heapq
import math
from typing import Any

import numpy as np

from . import Model, jit

Outputs = tuple[float, ...]


@jit
def shuffle_front(rng: Any, items: Any, count: int) -> None:
    for i in range(count):
        j = i + int(rng.random() * (len(items) - i))
        items[i], items[j] = items[j], items[i]


def bandit(module: dict[str, Any]) -> Model:
    (rounds,), payout = module["sample"].__defaults__, (0.3, 0.45, 0.5, 0.6)

    def sample(rng: Any) -> Outputs:
        wins, losses, regret = np.ones(4), np.ones(4), 0.0
        for _ in range(rounds):
            arm, best = 0, -1.0
            for k in range(4):
                belief = rng.beta(wins[k], losses[k])
                if belief > best:
                    arm, best = k, belief
            if rng.random() < payout[arm]:
                wins[arm] += 1
            else:
                losses[arm] += 1
            regret += 0.6 - payout[arm]
        return (regret,)

    return sample


def beam(module: dict[str, Any]) -> Model:
    width, height, length = module["sample"].__defaults__

    def sample(rng: Any) -> Outputs:
        strength, modulus = rng.normal(40_000, 2_000), rng.lognormal(math.log(2.9e7), 0.05)
        horizontal, vertical = rng.normal(500, 100), 955 - 78 * math.log(rng.standard_exponential())
        stress = 600 * vertical / (width * height**2) + 600 * horizontal / (width**2 * height)
        load = math.hypot(vertical / height**2, horizontal / width**2)
        return 1.0 * (stress > strength), 1.0 * (4 * length**3 / (modulus * width * height) * load > 2.25)

    return sample


def call_centre(module: dict[str, Any]) -> Model:
    agents, arrival_rate, calls = module["sample"].__defaults__

    def sample(rng: Any) -> Outputs:
        free_at, now, total_wait = [0.0] * agents, 0.0, 0.0
        for _ in range(calls):
            now += rng.exponential(1 / arrival_rate)
            start = max(now, heapq.heappop(free_at))
            total_wait += start - now
            heapq.heappush(free_at, start + rng.lognormal(-0.125, 0.5))
        return (total_wait / calls,)

    return sample


def dosing(module: dict[str, Any]) -> Model:
    dose, interval, doses, target = module["sample"].__defaults__
    typical, factor = module["TYPICAL"], np.linalg.cholesky(module["OMEGA"])

    def sample(rng: Any) -> Outputs:
        weight = min(max(rng.normal(75, 14), 40), 140) / 70
        a, b, c = rng.standard_normal(), rng.standard_normal(), rng.standard_normal()
        cl = typical[0] * math.exp(factor[0, 0] * a) * weight**0.75
        v = typical[1] * math.exp(factor[1, 0] * a + factor[1, 1] * b) * weight
        ka, ke = typical[2] * math.exp(factor[2, 0] * a + factor[2, 1] * b + factor[2, 2] * c), cl / v
        peak, least, auc, last = 0.0, math.inf, 0.0, 0.0
        for i in range(25):
            conc = 0.0
            for k in range(doses):
                since = (doses - 1 - k + i / 24) * interval
                conc += dose * ka / (v * (ka - ke)) * (math.exp(-ke * since) - math.exp(-ka * since))
            auc += (i > 0) * (conc + last) * interval / 48
            peak, least, last = max(peak, conc), min(least, conc), conc
        return peak, last, auc, 1.0 * (least > target)

    return sample


def election(module: dict[str, Any]) -> Model:
    voters, candidates = module["sample"].__defaults__

    def sample(rng: Any) -> Outputs:
        places = np.empty((voters, candidates), np.int64)
        for voter in range(voters):
            for k in range(candidates):
                places[voter, k] = k
            shuffle_front(rng, places[voter], candidates - 1)
        for a in range(candidates):
            for b in range(candidates):
                ahead = 0
                for voter in range(voters):
                    ahead += places[voter, a] < places[voter, b]
                if b != a and ahead <= voters / 2:
                    break
            else:
                return (0.0,)
        return (1.0,)

    return sample


def extinction(module: dict[str, Any]) -> Model:
    years, capacity, threshold = module["sample"].__defaults__
    survival, fecundity = tuple(module["SURVIVAL"]), tuple(module["FECUNDITY"])

    def sample(rng: Any) -> Outputs:
        young, middle, old = 60.0, 30.0, 50.0
        for year in range(1, years + 1):
            quality = rng.lognormal(0, 0.3) * (0.3 if rng.random() < 0.04 else 1.0)
            young, middle, old = (
                quality * (fecundity[0] * young + fecundity[1] * middle + fecundity[2] * old),
                min(1.0, rng.normal(survival[0], 0.05)) * young,
                min(1.0, rng.normal(survival[1], 0.05)) * middle + min(1.0, rng.normal(survival[2], 0.05)) * old,
            )
            total = young + middle + old
            if total > capacity:
                young, middle, old = young * capacity / total, middle * capacity / total, old * capacity / total
            elif total < threshold:
                return 1.0, 1.0 * year
        return 0.0, 1.0 * years

    return sample


def gene_expression(module: dict[str, Any]) -> Model:
    k_m, g_m, k_p, g_p, t_end = module["sample"].__defaults__
    changes = module["STOICHIOMETRY"]

    def sample(rng: Any) -> Outputs:
        mrna, protein, t = 0, 0, 0.0
        while True:
            first = k_m + g_m * mrna
            second = first + k_p * mrna
            total = second + g_p * protein
            t += rng.exponential(1 / total)
            if t > t_end:
                return 1.0 * mrna, 1.0 * protein
            point = rng.random() * total
            reaction = int(point > k_m) + int(point > first) + int(point > second)
            mrna, protein = mrna + changes[reaction, 0], protein + changes[reaction, 1]

    return sample


def inventory(module: dict[str, Any]) -> Model:
    low, high, days, demand = module["sample"].__defaults__

    def sample(rng: Any) -> Outputs:
        level, on_order, due, cost = high, 0, -1, 0.0
        for day in range(days):
            if due == day:
                level, on_order = level + on_order, 0
            level -= rng.poisson(demand)
            cost += 0.1 * max(level, 0) + 2.0 * max(-level, 0)
            if level < low and not on_order:
                on_order, due = high - level, day + 1 + int(4 * rng.random())
                cost += 32 + 3 * on_order
        return (cost / days,)

    return sample


def particle_filter(module: dict[str, Any]) -> Model:
    particles, steps = module["sample"].__defaults__
    drift = jit(module["drift"])

    def sample(rng: Any) -> Outputs:
        x, cloud, squares = 0.1, rng.normal(0, 2, particles), 0.0
        moved, w = np.empty(particles), np.empty(particles)
        for k in range(steps):
            x = drift(x, k) + rng.normal(0, math.sqrt(10))
            y = x**2 / 20 + rng.normal()
            for i in range(particles):
                moved[i] = drift(cloud[i], k) + rng.normal(0, math.sqrt(10))
                w[i] = -0.5 * (y - moved[i] ** 2 / 20) ** 2
            largest, total, mean = w.max(), 0.0, 0.0
            for i in range(particles):
                weight = math.exp(w[i] - largest)
                total, mean = total + weight, mean + weight * moved[i]
                w[i] = total
            squares += (mean / total - x) ** 2
            for i in range(particles):
                cloud[i] = moved[np.searchsorted(w, rng.random() * total)]
        return (math.sqrt(squares / steps),)

    return sample


def percolation(module: dict[str, Any]) -> Model:
    size, p = module["sample"].__defaults__

    def sample(rng: Any) -> Outputs:
        is_open = rng.random((size, size)) < p
        frontier = [(0, c) for c in range(size) if is_open[0, c]]
        seen, first = set(frontier), 0
        while first < len(frontier):
            (r, c), first = frontier[first], first + 1
            if r == size - 1:
                return (1.0,)
            for dr, dc in ((1, 0), (-1, 0), (0, 1), (0, -1)):
                nr, nc = r + dr, c + dc
                if 0 <= nr < size and 0 <= nc < size and is_open[nr, nc] and (nr, nc) not in seen:
                    seen.add((nr, nc))
                    frontier.append((nr, nc))
        return (0.0,)

    return sample


def poker(module: dict[str, Any]) -> Model:
    def sample(rng: Any) -> Outputs:
        deck = np.arange(52)
        shuffle_front(rng, deck, 5)
        pairs, flush = 0, True
        for i in range(5):
            flush &= deck[i] % 4 == deck[0] % 4
            for j in range(i):
                pairs += deck[i] // 4 == deck[j] // 4
        return 1.0 * (pairs == 1), 1.0 * (pairs == 2), 1.0 * (pairs == 4), 1.0 * flush

    return sample


def polymer(module: dict[str, Any]) -> Model:
    (length,), steps = module["sample"].__defaults__, tuple(module["STEPS"])

    def sample(rng: Any) -> Outputs:
        x = y = 0
        visited, weight, free = {(0, 0)}, 1.0, np.empty((4, 2), np.int64)
        for _ in range(length):
            n = 0
            for dx, dy in steps:
                if (x + dx, y + dy) not in visited:
                    free[n, 0], free[n, 1], n = x + dx, y + dy, n + 1
            if n == 0:
                return 0.0, 0.0
            weight, chosen = weight * n / 2.638, int(rng.random() * n)
            x, y = free[chosen, 0], free[chosen, 1]
            visited.add((x, y))
        return weight, weight * (x * x + y * y)

    return sample


def project_plan(module: dict[str, Any]) -> Model:
    (deadline,), tasks = module["sample"].__defaults__, module["TASKS"]
    times = np.array([task[:3] for task in tasks.values()], float)
    numbers = {name: i + 1 for i, name in enumerate(tasks)}
    before = np.array([([numbers[name] for name in task[3]] + [0, 0])[:2] for task in tasks.values()])

    def sample(rng: Any) -> Outputs:
        finish = np.zeros(len(times) + 1)
        for i in range(len(times)):
            start = max(finish[before[i, 0]], finish[before[i, 1]])
            finish[i + 1] = start + rng.triangular(times[i, 0], times[i, 1], times[i, 2])
        return finish.max(), 1.0 * (finish.max() > deadline)

    return sample


def qpsk(module: dict[str, Any]) -> Model:
    snr_db, symbols = module["sample"].__defaults__
    sigma, root_half = math.sqrt(10 ** (-snr_db / 10) / 2), math.sqrt(0.5)

    def sample(rng: Any) -> Outputs:
        errors = 0
        for _ in range(symbols):
            a, b = rng.random() < 0.5, rng.random() < 0.5
            sent = complex(1 - 2 * a, 1 - 2 * b) * root_half
            fading = complex(rng.standard_normal(), rng.standard_normal()) * root_half
            equalised = (fading * sent + sigma * complex(rng.standard_normal(), rng.standard_normal())) / fading
            errors += int((equalised.real < 0) != a) + int((equalised.imag < 0) != b)
        return (errors / (2 * symbols),)

    return sample


def random_graph(module: dict[str, Any]) -> Model:
    n, mean_degree = module["sample"].__defaults__

    @jit
    def find(parent: Any, v: int) -> int:
        while parent[v] != v:
            parent[v] = parent[parent[v]]
            v = parent[v]
        return v

    def sample(rng: Any) -> Outputs:
        parent, sizes = np.arange(n), np.zeros(n)
        for u in range(n):
            for v in range(u + 1, n):
                if rng.random() < mean_degree / (n - 1):
                    parent[find(parent, u)] = find(parent, v)
        for v in range(n):
            sizes[find(parent, v)] += 1
        return sizes.max() / n, 1.0 * np.count_nonzero(sizes)

    return sample


def reservoir(module: dict[str, Any]) -> Model:
    capacity, demand, years, rho, sigma = module["sample"].__defaults__
    mean_log_flow = module["MEAN_LOG_FLOW"]

    def sample(rng: Any) -> Outputs:
        anomaly, storage, failures, floods = 0.0, capacity, 0, 0.0
        for year in range(years):
            flood = 0.0
            for month in range(12):
                if year + month > 0:
                    anomaly = rho * anomaly + rng.normal(0, sigma * math.sqrt(1 - rho**2))
                inflow = math.exp(mean_log_flow[month] + anomaly)
                storage, flood = min(storage + inflow - demand, capacity), max(flood, inflow)
                failures, storage = failures + (storage < 0), max(storage, 0.0)
            floods += flood
        return 1 - failures / (12 * years), floods / years

    return sample


def soft_shadow(module: dict[str, Any]) -> Model:
    (rays,) = module["sample"].__defaults__
    scene = np.array([(s.centre.x, s.centre.y, s.centre.z, s.radius) for s in module["SCENE"]])

    def sample(rng: Any) -> Outputs:
        px, py, lit = rng.uniform(-2, 2), rng.uniform(-2, 2), 0
        for _ in range(rays):
            r, phi = math.sqrt(rng.random()), 2 * math.pi * rng.random()
            dx, dy, dz = r * math.cos(phi), r * math.sin(phi), math.sqrt(1 - r * r)
            hit = False
            for k in range(len(scene)):
                x, y, z = scene[k, 0] - px, scene[k, 1] - py, scene[k, 2]
                along = x * dx + y * dy + z * dz
                hit |= (along > 0) & (x * x + y * y + z * z - along**2 < scene[k, 3] ** 2)
            lit += not hit
        return (lit / rays,)

    return sample


def traffic(module: dict[str, Any]) -> Model:
    cells, cars, v_max, dawdle, steps = module["sample"].__defaults__

    def sample(rng: Any) -> Outputs:
        road = np.arange(cells)
        shuffle_front(rng, road, cars)
        position, speed, moved = np.sort(road[:cars]), np.zeros(cars, np.int64), 0
        for _ in range(steps):
            for i in range(cars):
                v = min(speed[i] + 1, v_max, (position[(i + 1) % cars] - position[i] - 1) % cells)
                speed[i] = v - ((rng.random() < dawdle) & (v > 0))
            for i in range(cars):
                position[i] = (position[i] + speed[i]) % cells
                moved += speed[i]
        return (moved / (steps * cells),)

    return sample


def unit_root(module: dict[str, Any]) -> Model:
    n, critical = module["sample"].__defaults__

    def sample(rng: Any) -> Outputs:
        y, dy = np.empty(n), rng.standard_normal(n)
        level = rng.standard_normal()
        for i in range(n):
            y[i], level = level, level + dy[i]
        y_mean, dy_mean, sxx, sxy, squares = y.mean(), dy.mean(), 0.0, 0.0, 0.0
        for i in range(n):
            sxx, sxy = sxx + (y[i] - y_mean) ** 2, sxy + (y[i] - y_mean) * dy[i]
        for i in range(n):
            squares += (dy[i] - dy_mean - sxy / sxx * (y[i] - y_mean)) ** 2
        t = sxy / math.sqrt(squares / (n - 2) * sxx)
        return t, 1.0 * (t < critical)

    return sample


def wright_fisher(module: dict[str, Any]) -> Model:
    n, s, first_copies = module["sample"].__defaults__

    def sample(rng: Any) -> Outputs:
        copies, generations = first_copies, 0
        while 0 < copies < 2 * n:
            p = copies / (2 * n)
            copies, generations = rng.binomial(2 * n, p * (1 + s) / (1 + p * s)), generations + 1
        return 1.0 * (copies == 2 * n), 1.0 * generations

    return sample
