"""One deployment on the traffic, in the simulator: in slices, and no further than it must go."""

from collections import Counter
from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import TypeAlias, TypeVar

from inferlab.planner.backlog import keeps_growing, needs_longer_run
from inferlab.planner.demand import Demand
from inferlab.planner.results import Limit
from inferlab.planner.space import Candidate
from inferlab.serving import Phase, Request, Results, Slo
from inferlab.serving.costs import SlowedCost
from inferlab.serving.engine import Simulation
from inferlab.serving.percentiles import Percentiles
from inferlab.serving.sequence import Sequence

_Answer = TypeVar("_Answer")
# Work that can pause. It yields the effort of each slice, in simulator events, and then returns.
Work: TypeAlias = Generator[float, None, _Answer]

_SLICE_EVENTS = 1000
# What else takes as long as one event: routing past replicas, and looking up shared text.
_REPLICAS_AN_EVENT, _SHARED_TOKENS_AN_EVENT, _REQUESTS_AN_EVENT = 50, 500, 5
_MARGIN_S = 1e-6  # more than the simulator's clock rounds by
_CLEAR_SHARE = 0.15  # of requests that miss, where p90 allows 0.1
_SAMPLED = 300


@dataclass(frozen=True)
class Figures:
    """Of a run that went to its end."""

    ttft_s: Percentiles | None
    tpot_s: Percentiles | None
    output_tokens_per_s: float
    peak_kv_share: float
    prefix_hit_rate: float
    preemptions: int
    time_share: dict[Phase, float]


@dataclass(frozen=True)
class Verdict:
    fails: Limit | None
    filled_seats: bool  # If not, more seats would have changed nothing.
    clearly: bool = False  # It missed by far more than a reshuffle of steps could make up.
    figures: Figures | None = None
    repeated: Figures | None = None  # on `demand.repeated`, if that was needed


def trial(
    candidate: Candidate,
    replicas: int,
    demand: Demand,
    slo: Slo,
    *,
    slowdown: float = 1,
    to_the_end: bool = False,
) -> Work[Verdict]:
    server, config = candidate.build.server, replace(candidate.config, replicas=replicas)
    if slowdown != 1:
        server = replace(server, cost=SlowedCost(server.cost, slowdown))

    def run(requests: list[Request], misses: _Misses | None) -> Work[Simulation]:
        simulation = Simulation(requests, server, config)
        yield len(requests) / _REQUESTS_AN_EVENT
        seen = 0
        while events := simulation.events.run(_SLICE_EVENTS):
            new, seen = simulation.arrived[seen:], len(simulation.arrived)
            shared = sum(each.request.prompt_tokens for each in new if each.request.text)
            yield (
                events + len(new) * replicas / _REPLICAS_AN_EVENT + shared / _SHARED_TOKENS_AN_EVENT
            )
            if misses and misses.count(new, simulation.events.now_s) and not to_the_end:
                break
        return simulation

    def filled(simulation: Simulation) -> bool:
        return any(
            max(each.history.running, default=0) >= config.seats for each in simulation.replicas
        )

    misses = _Misses(demand, slo)
    first = yield from run(demand.requests, misses)
    if misses.fails and not to_the_end:
        return Verdict(misses.fails, filled(first), misses.most > _CLEAR_SHARE * len(first.arrived))
    results = first.run()
    figures = _figures(results)
    verdict = Verdict(_failure(results, slo), filled(first), figures=figures)
    if verdict.fails or not (demand.sustained and needs_longer_run(first.arrived, demand)):
        return verdict
    longer = yield from run(demand.repeated, None)
    fails: Limit | None = "queue" if keeps_growing(longer.arrived, demand) else None
    return Verdict(fails, filled(first) or filled(longer), False, figures, _figures(longer.run()))


class _Misses:
    """Counts requests that are sure to miss a target. One more than a tenth, and p90 is lost."""

    def __init__(self, demand: Demand, slo: Slo) -> None:
        self._demand, self._slo = demand, slo
        self._silent: list[Sequence] = []
        self._streaming: list[Sequence] = []
        self._late = self._slow = 0
        self.fails: Limit | None = None

    @property
    def most(self) -> int:
        return max(self._late, self._slow)

    def count(self, arrived: list[Sequence], now_s: float) -> bool:
        """Returns whether the run has failed."""
        silent, self._silent = self._silent + [e for e in arrived if e.request.output_tokens], []
        for each in silent:
            until_s = now_s if each.first_token_s is None else each.first_token_s
            if until_s - each.request.arrival_s > self._slo.ttft_s + _MARGIN_S:
                self._late += 1
            elif each.first_token_s is None:
                self._silent.append(each)
        streaming = self._streaming + [e for e in arrived if e.request.output_tokens > 1]
        self._streaming = []
        for each in streaming:
            if not each.end_s:
                self._streaming.append(each)
            elif (each.tpot_s or 0) > self._slo.tpot_s:
                self._slow += 1
        if any(each.rejection for each in arrived):
            self.fails = "memory"
        elif self._late > self._demand.answered // 10:
            self.fails = "ttft"
        elif self._slow > self._demand.streamed // 10:
            self.fails = "tpot"
        return self.fails is not None


def _failure(results: Results, slo: Slo) -> Limit | None:
    """The target that is missed by the larger factor."""
    if results.rejected:
        return "memory"
    ttft_s, tpot_s = (found.p90 if found else 0 for found in (results.ttft_s, results.tpot_s))
    if ttft_s <= slo.ttft_s and tpot_s <= slo.tpot_s:
        return None
    return "ttft" if ttft_s / slo.ttft_s > tpot_s / slo.tpot_s else "tpot"


def _figures(results: Results) -> Figures:
    spent_s: Counter[Phase] = Counter()
    for each in results.completed[:: 1 + len(results.completed) // _SAMPLED]:
        spent_s.update(results.time_by_phase_s(each.index))
    return Figures(
        results.ttft_s,
        results.tpot_s,
        results.output_tokens_per_s,
        results.peak_kv_share,
        results.prefix_hit_rate,
        results.preemptions,
        {phase: spent_s[phase] / (spent_s.total() or 1) for phase in Phase},
    )
