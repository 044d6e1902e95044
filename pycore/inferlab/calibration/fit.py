"""Fits an `Adjustment` to a few runs: least squares on logarithms, held towards no change.

Eight factors are too many for three runs, so what the runs do not settle stays near 1.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import exp, log
from operator import mul
from typing import NamedTuple

from inferlab.calibration.expected import Trial, wait_at_rate_s
from inferlab.perf import CostModel, Deployment, cost_model
from inferlab.perf.calibration.adjustment import Adjustment

# How far each factor's logarithm is likely to be from 0. Kernels vary least between set-ups.
_SPREAD = Adjustment(
    weights=0.3,
    arithmetic=0.3,
    kv=0.3,
    links=0.4,
    layers=0.5,
    sequences=0.7,
    launching=0.5,
    first_token=1,
)
_SHARED_SPREAD = 0.2  # A slow machine is slow at everything.
_TPOT_NOISE, _TTFT_NOISE = 0.025, 0.12
_OUTLIER = 2  # times the noise. A larger miss counts in proportion, and not squared.
_ROUNDS, _NUDGE, _SETTLED = 12, 1e-4, 0.01
LARGEST_FACTOR = 100
_BUSY_SHARE = 0.5  # of the time spent on prompts, past which TTFT is mostly queueing
HELD_BACK = 0.7  # If fewer than this share of the expected batch ran, something else limited it.
WARM_CACHE = 0.2
MANY_FAILED = 0.1


class Miss(NamedTuple):
    log_ratio: float
    noise: float


def decoding(trial: Trial) -> float | None:
    """How many requests were really being decoded at one time, by Little's law."""
    run = trial.run
    if run.tpot_s and run.concurrency and run.ttft_s and not run.rate_per_s:
        decode_s = trial.output_tokens * run.tpot_s
        return run.concurrency * decode_s / (decode_s + run.ttft_s)
    return run.output_tokens_per_s * run.tpot_s if run.output_tokens_per_s and run.tpot_s else None


def is_held_back(trial: Trial) -> bool:
    """Whether users waited although we expect room for them, as with a low `max_num_seqs`."""
    users, running = trial.run.concurrency, decoding(trial)
    if not users or not running or trial.run.rate_per_s:
        return False
    return running + 1 < HELD_BACK * min(users, trial.fitting)


def _misses(trial: Trial, costs: CostModel) -> Iterator[Miss]:
    run, running = trial.run, decoding(trial)
    trusts_ttft = run.ttft_s and (run.cached_share or 0) < WARM_CACHE
    if run.concurrency and not run.rate_per_s and not is_held_back(trial):
        expected = trial.expected(costs)
        if run.tpot_s and expected.tpot_s:
            yield Miss(log(expected.tpot_s / run.tpot_s), _TPOT_NOISE)
        elif run.output_tokens_per_s and expected.output_tokens_per_s:
            yield Miss(log(expected.output_tokens_per_s / run.output_tokens_per_s), _TPOT_NOISE)
        if trusts_ttft and run.ttft_s and expected.ttft_s and run.concurrency <= trial.fitting:
            yield Miss(log(expected.ttft_s / run.ttft_s), _TTFT_NOISE)
        return
    # Near full load, a small change in speed changes the batch a lot. So we take the batch that
    # really ran, and compare the time of a step at that batch.
    if not running and run.tpot_s and run.rate_per_s:
        running = run.rate_per_s * trial.output_tokens * run.tpot_s
    if not (running and run.tpot_s):
        return
    load, batch = trial.load(costs), min(trial.fitting, round(running) + 1)
    prompts = min(running, batch - 1) / trial.output_tokens
    step_s = load.step_s(batch, prompts)
    yield Miss(log(step_s / run.tpot_s), _TPOT_NOISE)
    if trusts_ttft and run.ttft_s and run.rate_per_s and _is_calm(trial):
        ttft_s = wait_at_rate_s(costs, step_s) + load.step_s(batch, min(batch, 1 + prompts))
        yield Miss(log(ttft_s / run.ttft_s), _TTFT_NOISE)


def _is_calm(trial: Trial) -> bool:
    """Whether a prompt seldom had to wait for another."""
    return (trial.run.rate_per_s or 0) * (trial.run.ttft_s or 0) < _BUSY_SHARE


def fit_adjustment(deployment: Deployment, trials: Sequence[Trial]) -> Adjustment:
    """By Gauss-Newton steps. The last unknown is shared by all the factors."""
    calibration, spreads = deployment.calibration, (*_SPREAD, _SHARED_SPREAD)
    assert calibration

    def adjustment(position: Sequence[float]) -> Adjustment:
        *own, shared = map(mul, position, spreads)
        factors = (exp(each + shared) for each in own)
        return Adjustment(*(min(LARGEST_FACTOR, max(1 / LARGEST_FACTOR, f)) for f in factors))

    def misses(position: Sequence[float]) -> list[float]:
        adjusted = replace(calibration, adjustment=adjustment(position))
        costs = cost_model(replace(deployment, calibration=adjusted))
        return [miss.log_ratio / miss.noise for each in trials for miss in _misses(each, costs)]

    # In units of each unknown's spread, so that the pull towards 0 is the same on all of them.
    position = [0.0] * len(spreads)
    for _ in range(_ROUNDS if trials else 0):
        errors = misses(position)
        nudged = (
            [x + _NUDGE * (i == j) for j, x in enumerate(position)] for i in range(len(spreads))
        )
        slopes = [
            [(b - a) / _NUDGE for a, b in zip(errors, misses(p), strict=True)] for p in nudged
        ]
        step = _newton_step(errors, slopes, position)
        longest = max(abs(each) for each in map(mul, step, spreads))
        position = [x + dx / max(1, longest) for x, dx in zip(position, step, strict=True)]
        if longest < _SETTLED:
            break
    return Adjustment(*(round(each, 4) for each in adjustment(position)))


def _newton_step(errors: list[float], slopes: list[list[float]], away: list[float]) -> list[float]:
    """Solves the normal equations by elimination. They are positive definite, so no pivot is 0."""
    weights = [1 / max(1, abs(error) / _OUTLIER) for error in errors]
    rows = []
    for i, slope in enumerate(slopes):
        weighted = list(map(mul, slope, weights))
        row = [sum(map(mul, weighted, other)) + (i == j) for j, other in enumerate(slopes)]
        rows.append([*row, -sum(map(mul, weighted, errors)) - away[i]])
    for i in range(len(rows)):
        pivot = rows[i] = [each / rows[i][i] for each in rows[i]]
        for j, row in enumerate(rows):
            if j != i:
                rows[j] = [a - row[i] * b for a, b in zip(row, pivot, strict=True)]
    return [row[-1] for row in rows]
