"""What the measured basis knows of its own error. The classroom basis knows nothing."""

from inferlab.planner.space import Build
from inferlab.sizing.measured import error_band, outside_measured
from inferlab.sizing.measured.accuracy import Quantity


def band(quantity: Quantity, build: Build) -> tuple[float, float] | None:
    """Two factors to multiply a prediction by."""
    if build.deployment.basis != "measured":
        return None
    found = error_band(quantity, build.deployment)
    return found.low, found.high


def slowdown(build: Build) -> float:
    """For steps at the bad end: of the time per token, or of throughput, whichever is worse."""
    tpot, throughput = band("tpot", build), band("throughput", build)
    return round(max(1, tpot[1], 1 / throughput[0]), 2) if tpot and throughput else 1


def doubts(build: Build, input_tokens: float, output_tokens: float, batch: float) -> list[str]:
    if build.deployment.basis != "measured":
        return []
    sizes = (max(1, round(size)) for size in (input_tokens, output_tokens, batch))
    return list(outside_measured(build.deployment, *sizes))
