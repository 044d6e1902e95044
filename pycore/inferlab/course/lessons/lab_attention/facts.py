import numpy as np

from inferlab.course.exercises.attention import EXERCISE, true_attention


def facts() -> dict[str, str]:
    q, k, v = np.array([[[1.0], [1.0]], [[0.0], [2.0]], [[10.0], [20.0]]])
    weights, output = true_attention(q, k, v)
    return EXERCISE.facts() | {
        "first": f"{weights[1, 0]:.2f}",
        "second": f"{weights[1, 1]:.2f}",
        "output": f"{output[1, 0]:.1f}",
    }
