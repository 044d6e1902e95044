import numpy as np


def draw(chances, random):
    return random.choices(range(len(chances)), weights=chances)[0]


def verify(guesses, q, p, random):
    for i, guess in enumerate(guesses):
        if random.random() >= p[i][guess] / q[i][guess]:
            return [*guesses[:i], draw(np.maximum(p[i] - q[i], 0), random)]
    return [*guesses, draw(p[-1], random)]
