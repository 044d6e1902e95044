"""With loops and lists."""

from math import exp, sqrt


def attention(q, k, v):
    weights, output = [], []
    for seen, query in enumerate(q, len(k) - len(q) + 1):
        scores = [sum(query * key) / sqrt(len(key)) for key in k[:seen]]
        raised = [exp(score - max(scores)) for score in scores]
        weights.append([each / sum(raised) for each in raised] + [0] * (len(k) - seen))
        output.append(sum(weight * value for weight, value in zip(weights[-1], v, strict=True)))
    return [weights, output]
