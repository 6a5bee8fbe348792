"""Systems biology: Gillespie's algorithm for transcription and translation."""
import numpy as np

# Columns: mRNA, protein.
STOICHIOMETRY = np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])


def propensities(state, k_m, g_m, k_p, g_p):
    mrna, protein = state
    return np.array([k_m, g_m * mrna, k_p * mrna, g_p * protein])


def sample(rng, k_m=2.0, g_m=1.0, k_p=5.0, g_p=0.2, t_end=15.0):
    state = np.zeros(2, dtype=int)
    t = 0.0
    while True:
        a = propensities(state, k_m, g_m, k_p, g_p)
        a0 = a.sum()
        t += rng.exponential(1 / a0)
        if t > t_end:
            return {"mrna": state[0], "protein": state[1]}
        reaction = np.searchsorted(np.cumsum(a), rng.random() * a0)
        state += STOICHIOMETRY[reaction]
