import numpy as np


def attention(q, k, v):
    new, total = len(q), len(k)
    scores = q @ k.T / np.sqrt(q.shape[1])
    mask = np.tri(new, total, total - new)
    scores = np.where(mask, scores, -np.inf)
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    weights = raised / raised.sum(axis=1, keepdims=True)
    return weights, weights @ v
