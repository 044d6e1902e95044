from math import exp

import numpy as np

from inferlab.course.exercises.online_softmax import EXERCISE
from inferlab.nn.layers import softmax


def facts() -> dict[str, str]:
    weights = softmax(np.array([1.0, 3.0]))
    return EXERCISE.facts() | {
        "shrink": f"{exp(1 - 3):.3f}",
        "total": f"{1 / weights[1]:.3f}",
        "mixed": f"{weights @ [10, 20] / weights[1]:.2f}",
        "result": f"{weights @ [10, 20]:.1f}",
    }
