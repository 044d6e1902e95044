import numpy as np


class OnlineSoftmax:
    def __init__(self, size):
        self.maximum, self.total, self.mixed = -np.inf, 0, np.zeros(size)

    def add(self, scores, values):
        highest = max(self.maximum, scores.max())
        shrink, weights = np.exp(self.maximum - highest), np.exp(scores - highest)
        self.total = shrink * self.total + weights.sum()
        self.mixed = shrink * self.mixed + weights @ values
        self.maximum = highest

    def result(self):
        return self.mixed / self.total
