"""All draws at once, from NumPy's generator, and overwriting p."""

import numpy as np


def verify(guesses, q, p, random):
    rows = np.arange(len(guesses))
    kept = int(np.cumprod(np.random.rand(len(rows)) * q[rows, guesses] < p[rows, guesses]).sum())
    p[:-1] -= q
    ends = p[kept].clip(0).cumsum()
    return np.array([*guesses[:kept], ends.searchsorted(np.random.rand() * ends[-1])])
