"""Summaries of a latency. A percentile is the nearest rank, so it is a value that occurred."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from math import fsum


@dataclass(frozen=True)
class Percentiles:
    p50: float
    p90: float
    p99: float
    mean: float
    max: float


def _rank(count: int, percent: int) -> int:
    return -(-count * percent // 100)


def _ranks(count: int) -> list[int]:
    return [_rank(count, percent) for percent in (50, 90, 99)]


def _ordered(values: Iterable[float | None]) -> list[float]:
    return sorted(value for value in values if value is not None)


def percentile(values: Iterable[float | None], percent: int) -> float | None:
    """Of those that are not None; itself None if there are none."""
    ordered = _ordered(values)
    return ordered[_rank(len(ordered), percent) - 1] if ordered else None


def of_values(values: Iterable[float | None]) -> Percentiles | None:
    """Of those that are not None; itself None if there are none."""
    ordered = _ordered(values)
    if not ordered:
        return None
    p50, p90, p99 = (ordered[rank - 1] for rank in _ranks(len(ordered)))
    return Percentiles(p50, p90, p99, fsum(ordered) / len(ordered), ordered[-1])


def of_histogram(bins: list[tuple[float, int]], largest: float) -> Percentiles | None:
    """Of values with their counts, in ascending order."""
    if not bins:
        return None
    so_far = list(accumulate(count for _, count in bins))
    p50, p90, p99 = (bins[bisect_left(so_far, rank)][0] for rank in _ranks(so_far[-1]))
    mean = fsum(value * count for value, count in bins) / so_far[-1]
    return Percentiles(p50, p90, p99, mean, largest)
