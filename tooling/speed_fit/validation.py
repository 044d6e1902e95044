"""Predicts each run with a fit that saw nothing like it, and scores those predictions."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from inferlab.perf import ENGINES, Calibration
from inferlab.perf.calibration.evidence import family
from inferlab.perf.calibration.kernels import BORROWED
from inferlab.perf.calibration.value import BAND_COVERS, Quantity, built_in_calibration
from tooling.speed_fit.least_squares import Floats
from tooling.speed_fit.runs import Run
from tooling.speed_fit.solver import observations, run_weights, solve
from tooling.speed_fit.unknowns import design, values

Predictions = dict[Run, dict[Quantity, float]]
_DEPLOYMENT_FOLDS = 16  # There are too many to fit once for each, so several go out together.
LEFT_OUT: dict[str, Callable[[Run], Hashable]] = {
    "by_source": lambda run: run.row["source"],
    "by_model": lambda run: run.row["model"],
    "by_gpu": lambda run: run.row["device"],
    "by_deployment": lambda run: run.group,
}
# A user's own benchmark is always a new source, and often a new model.
_BANDS_FROM = ("by_source", "by_model")


def calibration_at(position: Floats) -> Calibration:
    def at(engine: str, generation: str, part: int) -> Any:
        found = values(position @ design(engine, generation))[part]
        return type(found)(*(float(f"{each:.3g}") for each in found))

    return replace(
        built_in_calibration(),
        engines=tuple((engine, at(engine, "hopper", 0)) for engine in ENGINES),
        generations=tuple((name, at("vllm", name, 1)) for name in BORROWED),
    )


def held_out(runs: list[Run], ways: Sequence[str]) -> dict[str, Predictions]:
    """For each way of `LEFT_OUT`: each run by `predict`, after a fit that saw none of its group."""
    folds = {way: _folds(runs, way) for way in ways}
    fits = list(dict.fromkeys((way, fold) for way in ways for fold in folds[way].values()))
    seen = observations(runs)
    uses = np.array([[folds[way][each.run] != fold for each in seen] for way, fold in fits])
    fitted = dict(zip(fits, map(calibration_at, solve(seen, uses)), strict=True))
    return {way: {run: run.predicted(fitted[way, folds[way][run]]) for run in runs} for way in ways}


def _folds(runs: list[Run], way: str) -> dict[Run, int]:
    group_of = LEFT_OUT[way]
    numbers = {group: n for n, group in enumerate(dict.fromkeys(map(group_of, runs)))}
    count = _DEPLOYMENT_FOLDS if way == "by_deployment" else len(numbers)
    return {run: numbers[group_of(run)] % count for run in runs}


def cross_validate(runs: list[Run]) -> dict[str, Predictions]:
    classroom = {run: run.predicted(None) for run in runs}
    return held_out(runs, list(LEFT_OUT)) | {"classroom": classroom}


def ratios(runs: Sequence[Run], predicted: Predictions, quantity: Quantity) -> Floats:
    """Predicted ÷ measured."""
    timed = (run for run in runs if quantity in run.measured and predicted[run])
    return np.array([predicted[run][quantity] / run.measured[quantity] for run in timed])


def score(found: Floats) -> dict[str, float]:
    median, p90 = np.quantile(np.abs(found - 1), [0.5, 0.9])
    figures = {"median": median, "p90": p90, "bias": np.median(found) - 1}
    return {"runs": len(found)} | {name: round(float(each), 3) for name, each in figures.items()}


def band(runs: Sequence[Run], every: dict[str, Predictions], quantity: Quantity) -> list[float]:
    """Quantiles of measured ÷ predicted, with the runs weighted as they are in the fit."""
    timed = [run for run in runs if quantity in run.measured]
    found = np.concatenate([ratios(timed, every[name], quantity) for name in _BANDS_FROM])
    weights, tail = np.tile(run_weights(timed), len(_BANDS_FROM)), (1 - BAND_COVERS) / 2
    ends = np.quantile(1 / found, [tail, 1 - tail], weights=weights, method="inverted_cdf")
    return [round(float(each), 2) for each in ends]


def share_inside(
    runs: list[Run], every: dict[str, Predictions], left_out: str, quantity: Quantity
) -> float:
    """How often a run lies in a band that was set without any run of its group."""
    group_of, inside = LEFT_OUT[left_out], []
    keys = {
        run: (group_of(run), family(run.deployment.model))
        for run in runs
        if quantity in run.measured
    }
    for group, kind in set(keys.values()):
        others = [run for run, key in keys.items() if key[0] != group and key[1] == kind]
        if others:
            low, high = band(others, every, quantity)
            own = [run for run, key in keys.items() if key == (group, kind)]
            inside += [low <= 1 / each <= high for each in ratios(own, every[left_out], quantity)]
    return round(float(np.mean(inside)), 3)
