"""Telecommunications: the bit error rate of QPSK over a Rayleigh fading channel."""
import numpy as np


def sample(rng, snr_db=10.0, symbols=128):
    bits = rng.integers(0, 2, size=(2, symbols))
    sent = ((1 - 2 * bits[0]) + 1j * (1 - 2 * bits[1])) / np.sqrt(2)
    fading = (rng.standard_normal(symbols) + 1j * rng.standard_normal(symbols)) / np.sqrt(2)
    sigma = np.sqrt(10 ** (-snr_db / 10) / 2)
    noise = sigma * (rng.standard_normal(symbols) + 1j * rng.standard_normal(symbols))
    equalised = (fading * sent + noise) / fading
    errors = np.sum((equalised.real < 0) != bits[0]) + np.sum((equalised.imag < 0) != bits[1])
    return errors / bits.size
