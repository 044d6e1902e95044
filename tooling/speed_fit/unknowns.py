"""The constants as the solver sees them: logarithms, each with a plausible value and a range.

An engine's constant is a value that all engines share, times the engine's own difference from it.
So an engine with few runs of some kind borrows from the others.
"""

from typing import Any

import numpy as np

from inferlab.perf import ENGINES
from inferlab.perf.calibration.adjustment import Adjustment
from inferlab.perf.calibration.constants import Constants
from inferlab.perf.calibration.kernels import BORROWED
from tooling.speed_fit.least_squares import Floats

# A plausible value, and the standard deviations of the logarithm: shared, and for each engine.
PRIORS: dict[str, tuple[float, float, float]] = {
    "start_factor": (0.7, 0.15, 0.2),
    "expert_start_factor": (0.7, 0.3, 0.2),
    "expert_factor": (1, 0.05, 0.1),
    "expert_flops_factor": (1, 0.15, 0.2),
    "sparse_factor": (2, 0.25, 0.1),
    "step_s": (0.4e-3, 0.35, 0.5),
    "layer_s": (15e-6, 0.35, 0.5),
    "expert_layer_s": (10e-6, 0.35, 0.5),
    "latent_layer_s": (10e-6, 0.35, 0.5),
    "indexer_layer_s": (40e-6, 0.35, 0.2),
    "recurrent_layer_s": (15e-6, 0.35, 0.3),
    "expert_parallel_layer_s": (5e-6, 0.5, 0.7),
    "all_to_all_s": (20e-6, 0.35, 0.5),
    "sequence_s": (12e-6, 0.35, 0.4),
    "expert_s": (0.1e-6, 0.5, 0.5),
    "block_layer_s": (15e-6, 0.35, 0.5),
    "fp4_layer_s": (8e-6, 0.35, 0.3),
    "qk_norm_layer_s": (6e-6, 0.35, 0.5),
    "logit_bytes": (20, 0.35, 0.3),
    "residual_bytes": (12, 0.25, 0.3),
    "routing_spread": (0.85, 0.35, 0.3),
    "imbalance": (0.1, 0.35, 0.3),
    "eager_layer_s": (300e-6, 0.05, 0.3),
    "eager_expert_layer_s": (100e-6, 0.2, 0.2),
    "eager_recurrent_layer_s": (400e-6, 0.35, 0.3),
    "graphed_share": (0.35, 0.25, 0.3),
    "front_end_s": (8e-3, 0.1, 0.25),
    "bunched_prompts": (3, 0.35, 0.7),
    "drift_steps": (300, 0.35, 0.3),
    "request_s": (6e-3, 0.35, 0.3),
    "opening_share": (0.05, 0.075, 0.1),
    # Half of the running step, one that is already scheduled, and one until the output is read.
    "steps_waited": (2.5, 0.15, 0.2),
}
# How far each part of an `Adjustment` may plausibly be from 1.
_UNTIMED_GENERATION = Adjustment(0.2, 0.3, 0.3, 0.3, 0.4, 0.1, 0.2, 0.05)
_OLD_RELEASE = Adjustment(0.1, 0.2, 0.4, 0.4, 0.8, 1.2, 0.8, 0.8)

_NAMES = Constants._fields
_IS_SHARE = np.isin(
    _NAMES + Adjustment._fields, ["routing_spread", "graphed_share"]
)  # kept under 1
_VALUE, _SHARED_SPREAD, _ENGINE_SPREAD = np.transpose([PRIORS[name] for name in _NAMES])
_BLOCKS: dict[str, Any] = {
    "shared": _SHARED_SPREAD,
    **dict.fromkeys(ENGINES, _ENGINE_SPREAD),
    **dict.fromkeys(BORROWED, _UNTIMED_GENERATION),
    **{f"old {engine}": _OLD_RELEASE for engine in ENGINES},
}
_ENDS = dict(zip(_BLOCKS, np.cumsum([len(each) for each in _BLOCKS.values()]), strict=True))
PULL: Floats = np.concatenate(list(_BLOCKS.values())) ** -2.0
"""Towards a position of 0, which stands for the plausible values."""
_ORIGIN = np.concatenate([_VALUE, Adjustment()])
_ORIGIN = np.log(_ORIGIN / (1 - _IS_SHARE * _ORIGIN))


def design(engine: str, generation: str, is_old: bool = False) -> Floats:
    """The matrix that takes a position to the logarithms that one run depends on."""
    matrix = np.zeros((len(PULL), len(_ORIGIN)))
    adjusted = [generation] * (generation in BORROWED) + [f"old {engine}"] * is_old
    for first_column, blocks in ((0, ["shared", engine]), (len(_NAMES), adjusted)):
        for block in blocks:
            size = len(_BLOCKS[block])
            matrix[_ENDS[block] - size + np.arange(size), first_column + np.arange(size)] = 1
    return matrix


def values(logarithms: Floats) -> tuple[Constants, Adjustment]:
    """From `position @ design(...)`. With more than one axis, each value is an array."""
    grown = np.exp(logarithms + _ORIGIN)
    found = np.ascontiguousarray(np.moveaxis(grown / (1 + _IS_SHARE * grown), -1, 0))
    return Constants(*found[: len(_NAMES)]), Adjustment(*found[len(_NAMES) :])
