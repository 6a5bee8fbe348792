"""The chance that a particle crosses a slab that scatters and absorbs it."""


def sample(rng, thickness=5.0, absorption=0.1):
    """Lengths are in mean free paths, and absorption is the chance at each collision."""
    depth, cosine = 0.0, 1.0
    while True:
        depth += cosine * rng.exponential()
        if depth >= thickness:
            return True
        if depth < 0.0 or rng.random() < absorption:
            return False
        cosine = rng.uniform(-1.0, 1.0)
