"""Ecology: the viability of a stage-structured population in a varying environment."""
import random

SURVIVAL = [0.35, 0.6, 0.8]
FECUNDITY = [0.0, 0.3, 0.9]


def sample(rng, years=50, capacity=400, threshold=20):
    stages = [60.0, 30.0, 50.0]
    for year in range(1, years + 1):
        quality = random.lognormvariate(0, 0.3)
        if random.random() < 0.04:
            quality *= 0.3  # a drought
        births = quality * sum(f * n for f, n in zip(FECUNDITY, stages))
        young, middle, old = (min(1.0, random.gauss(s, 0.05)) * n for s, n in zip(SURVIVAL, stages))
        stages = [births, young, middle + old]
        total = sum(stages)
        if total > capacity:
            stages = [n * capacity / total for n in stages]
        elif total < threshold:
            return {"extinct": True, "years": year}
    return {"extinct": False, "years": years}
