"""A score at a time, with the log of the total and a result that is always normalised."""

import numpy as np


class OnlineSoftmax:
    def __init__(self, size):
        self.log_total, self.output = -np.inf, [0] * size

    def add(self, scores, values):
        for score, value in zip(scores, values, strict=True):
            self.log_total = np.logaddexp(self.log_total, score)
            value -= self.output
            self.output = list(self.output + np.exp(score - self.log_total) * value)

    def result(self):
        return self.output
