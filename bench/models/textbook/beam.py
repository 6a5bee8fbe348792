"""Structural engineering: the chance that a cantilever beam yields or bends too far."""
import math


def sample(rng, width=2.4, height=3.6, length=100.0):
    strength = rng.normal(40_000, 2_000)
    modulus = rng.lognormal(math.log(2.9e7), 0.05)
    horizontal = rng.normal(500, 100)
    vertical = rng.gumbel(955, 78)
    stress = 600 * vertical / (width * height**2) + 600 * horizontal / (width**2 * height)
    deflection = 4 * length**3 / (modulus * width * height) * math.hypot(vertical / height**2, horizontal / width**2)
    return {"yields": stress > strength, "bends": deflection > 2.25}
