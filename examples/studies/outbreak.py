"""An SIR epidemic event by event, and day by day in three age groups with a school closure."""
import numpy as np

GROUPS = ("children", "adults", "elderly")
POPULATION = np.array([20_000, 60_000, 20_000])
CONTACTS = np.array([[9.0, 5.0, 1.0],
                     [1.7, 8.0, 1.3],
                     [1.0, 3.9, 3.0]])


def gillespie(rng, N, beta, gamma):
    S, I, R = N - 1, 1, 0
    t = 0.0
    times, prevalence = [t], [I]
    while I:
        infection, recovery = beta * S * I / N, gamma * I
        total = infection + recovery
        t += rng.exponential(1 / total)
        if rng.uniform(0, total) < infection:
            S, I = S - 1, I + 1
        else:
            I, R = I - 1, R + 1
        times.append(t)
        prevalence.append(I)
    peak = max(prevalence)
    return R, peak, times[prevalence.index(peak)]


def daily(rng, R0, gamma, days, closure_day, closure_effect):
    q = R0 * gamma / np.max(np.abs(np.linalg.eigvals(CONTACTS)))
    I = rng.multinomial(10, POPULATION / POPULATION.sum())
    S = POPULATION - I
    reported = []
    for day in range(days):
        contacts = CONTACTS.copy()
        if day >= closure_day:
            contacts[0, 0] *= 1 - closure_effect
        force = q * contacts @ (I / POPULATION)
        infections = rng.binomial(S, 1 - np.exp(-force))
        recoveries = rng.binomial(I, -np.expm1(-gamma))
        S -= infections
        I += infections - recoveries
        mean = 0.3 * infections.sum()
        reported.append(rng.negative_binomial(10, 10 / (10 + mean)) if mean > 0 else 0)
    return np.array(reported), 1 - S / POPULATION


def sample(rng, R0=2.0, infectious_days=5.0, N=1000, days=364, closure_day=30, closure_effect=0.5):
    gamma = 1 / infectious_days
    size, peak, peak_time = gillespie(rng, N, R0 * gamma, gamma)
    major = size > 0.1 * N
    reported, attack = daily(rng, R0, gamma, days, closure_day, closure_effect)
    result = {
        "major": major,
        "final_size_if_major": size / N if major else None,
        "peak": peak,
        "peak_time_if_major": peak_time if major else None,
        "peak_day": int(reported.argmax()),
        "weekly": reported.reshape(-1, 7).sum(axis=1)[:20],
    }
    result.update({"attack_" + group: rate for group, rate in zip(GROUPS, attack)})
    return result
