"""Fits the constants to runs: many fits at once, each of which sees its own part of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inferlab.perf.calibration.kernels import generation
from inferlab.perf.calibration.value import Quantity
from inferlab.perf.cost.measured import MeasuredCosts
from tooling.speed_fit.least_squares import NUDGE, Floats, newton_step, nudged
from tooling.speed_fit.runs import Run
from tooling.speed_fit.unknowns import PULL, design, values

_ROUNDS = 8
# Misses well past the scale count for little, since some runs hide a cache or a drafter.
_SCALES = {"tpot": 0.05, "throughput": 0.08, "ttft": 0.3}
# The runs of one deployment share most of their error, so together they count as this many.
_RUNS_PER_DEPLOYMENT = 12
# All of a source's first tokens share the way in which its benchmark starts and streams.
_TTFT_WEIGHT = 0.5


class Observation(NamedTuple):
    run: Run
    quantity: Quantity


def observations(runs: list[Run]) -> list[Observation]:
    """The figures that the fit learns from."""
    return [Observation(run, quantity) for run in runs for quantity in _telling(run)]


def _telling(run: Run) -> Iterator[Quantity]:
    if "tpot" in run.measured:
        yield "tpot"
    elif "throughput" in run.measured:  # Beside the two times, it would say nothing new.
        yield "throughput"
    # A queue tells of memory, not of speed. And `predict` assumes ten requests from each user.
    is_short = run.users > 1 and int(run.row["requests"] or 10 * run.users) < 10 * run.users
    # A median leaves out the opening rush, which is part of the mean that `predict` gives.
    is_median = run.users > 1 and run.row["statistic"] == "median"
    if "ttft" in run.measured and run.users == run.batch and not (is_short or is_median):
        yield "ttft"


def run_weights(runs: Sequence[Run]) -> Floats:
    """So that a deployment with many runs counts little more than one with few."""
    keys = [(run.row["source"], run.group) for run in runs]
    counts = Counter(keys)
    return np.array([_RUNS_PER_DEPLOYMENT / (_RUNS_PER_DEPLOYMENT + counts[key]) for key in keys])


def _weights(seen: list[Observation]) -> Floats:
    is_ttft, weights = np.array([each.quantity == "ttft" for each in seen]), np.zeros(len(seen))
    for part, weight in ((is_ttft, _TTFT_WEIGHT), (~is_ttft, 1)):
        weights[part] = weight * run_weights([each.run for each in compress(seen, part)])
    return weights


def _errors_and_slopes(
    seen: list[Observation], positions: Floats
) -> Iterator[tuple[Floats, Floats]]:
    """For each position: log(predicted ÷ measured), and its slope in each unknown."""
    kinds = defaultdict(list)
    for index, (run, _) in enumerate(seen):
        kinds[run.deployment.engine, generation(run.deployment.device), run.is_old].append(index)
    found = []
    for kind, indices in kinds.items():
        matrix = design(*kind)
        constants, adjustment = values(np.array([nudged(each) for each in positions @ matrix]))
        ratios, last, predicted = [], None, {}
        costs = cache(lambda each: MeasuredCosts(each, constants, adjustment))  # noqa: B023
        for run, quantity in (seen[index] for index in indices):
            if run is not last:
                last, predicted = run, run.by_formula(costs(run.deployment))
            ratios.append(predicted[quantity] / run.measured[quantity])
        found.append((indices, matrix, np.log(ratios)))
    for fit in range(len(positions)):
        errors, slopes = np.zeros(len(seen)), np.zeros((len(seen), len(PULL)))
        for indices, matrix, logs in found:
            errors[indices] = logs[:, fit, 0]
            slopes[indices] = (logs[:, fit, 1:] - logs[:, fit, :1]) / NUDGE @ matrix.T
        yield errors, slopes.T


def solve(seen: list[Observation], uses: NDArray[np.bool_]) -> Floats:
    """A position for each row of `uses`, which marks the observations that this fit may see."""
    weights, scales = _weights(seen), np.array([_SCALES[each.quantity] for each in seen])
    positions = np.zeros((len(uses), len(PULL)))
    for _ in range(_ROUNDS):
        linearised = _errors_and_slopes(seen, positions.copy())
        for position, used, (errors, slopes) in zip(positions, uses, linearised, strict=True):
            # Slopes are the costly part, so each set of them serves for two steps.
            for _ in range(2):
                step = newton_step(errors, slopes, used * weights, scales, position, PULL)
                position += step
                errors = errors + step @ slopes
    return positions
