"""What a reader of the plans must be told."""

from collections.abc import Iterator

from inferlab.catalog.formats import format_named
from inferlab.common.wording import counted, dollars, duration, number, percent
from inferlab.perf import find_calibration
from inferlab.perf.engines import PROFILES
from inferlab.perf.money import HOURS_PER_MONTH
from inferlab.planner.evaluation.demand import Demand
from inferlab.planner.evaluation.stretches import STRETCH_REQUESTS, STRETCH_S
from inferlab.planner.scenario.recorded import Recorded
from inferlab.planner.scenario.traffic import settling_s
from inferlab.planner.search.candidates import kv_formats, weight_formats
from inferlab.planner.search.problem import Problem

# Benchmarks report milliseconds, and such a figure read as seconds would pass any plan.
_UNLIKELY_TARGETS_S = {"TTFT": 100, "TPOT": 5}
_FAIR_DRAW = 0.1  # how far the rate of a random draw may be from the rate asked for


def precision(problem: Problem) -> str:
    stored, *narrower = (
        format_named(name) for name in weight_formats(problem.scenario, problem.model)
    )
    weights = f"stay in {stored.label}, as stored"
    if narrower:
        weights = f"may go from {stored.label} down to {narrower[-1].label}"
    usual, *others = (format_named(name) for name in kv_formats(problem.scenario, problem.model))
    kv = f"may go down to {others[-1].label}" if others else f"stays in {usual.label}"
    return f"Weights {weights}, and the KV cache {kv}."


def assumptions(problem: Problem) -> Iterator[str]:
    scenario, demand = problem.scenario, problem.demand
    yield (
        f"A plan passes if p90 time to first token (TTFT) is within {duration(scenario.ttft_s)}, "
        f"and p90 time per output token (TPOT) is within {duration(scenario.tpot_s)}. p90 means "
        "nine requests in ten. Every request that the model can take must fit in memory."
    )
    yield from _about_traffic(problem)
    if find_calibration(scenario.basis):
        releases = PROFILES[scenario.engine].timed_releases
        yield f"Step times are fitted to published runs of {releases}."
        if scenario.calibration:
            yield (
                f"Your calibration is of {scenario.calibration.evidence.setup.label}. Each plan "
                "has a note that says how much of it applies."
            )
    else:
        yield "Step times are the classroom's, at 70% of peak. Real engines are usually slower."
    yield precision(problem) + " The effect of quantisation on quality is not modelled."
    for whose, own in (("Your rents", True), ("Illustrative rents, not quotes", False)):
        devices = [o.device() for o in problem.priced if (o.dollars_per_hour is not None) == own]
        prices = {each.label: each.dollars_per_hour for each in devices}
        if rents := [f"{label} {dollars(price)}" for label, price in prices.items() if price]:
            yield f"{whose}, for one device for an hour: {', '.join(rents)}."
    yield (
        f"A month is {HOURS_PER_MONTH} hours of this traffic, with no scaling down. Cost per "
        "million tokens divides the whole rent by the output tokens. The separate costs of input "
        "and output share the rent by the GPU time that prefill and decode take."
    )
    if problem.pool_groups:
        yield (
            "A disaggregated plan sends the KV cache over a 400 Gb/s network port for each GPU, or "
            "over the GPU's own link if that is slower."
        )
    if scenario.spare_replicas:
        spares = counted(scenario.spare_replicas, "spare replica")
        yield f"The cost includes {spares} for each pool. Latencies are with no spare running."
    if scenario.draft_acceptance is not None:
        yield f"{percent(scenario.draft_acceptance)} of speculative draft tokens are accepted."
    if scenario.api and demand.can_grow and demand.shared_share:
        yield f"The API bills {percent(demand.shared_share)} of input tokens at its cached price."
    yield "Times are the engine's own: the network, tokenising and start-up are left out."


def _about_traffic(problem: Problem) -> Iterator[str]:
    demand = problem.demand
    if demand.stretches:
        yield (
            "The targets must also hold in every busy stretch of the log. A stretch lasts "
            f"{STRETCH_S // 60} minutes, or longer if it needs that to hold {STRETCH_REQUESTS} "
            "requests. It is busy if it has more requests or tokens a second than the average."
        )
    if demand.users:
        pause = f"{duration(demand.mean_pause_s)} later" if demand.mean_pause_s else "at once"
        yield f"Each user waits for the whole reply, and sends the next request {pause}."
    elif demand.sustained:
        yield "The traffic keeps coming, so a plan whose queue would keep growing fails."
    else:
        yield "The traffic comes once, so a queue may grow while it lasts."


def unlikely_targets(ttft_s: float, tpot_s: float) -> Iterator[str]:
    for name, target_s in (("TTFT", ttft_s), ("TPOT", tpot_s)):
        if target_s >= _UNLIKELY_TARGETS_S[name]:
            yield (
                f"The {name} target is {number(target_s)} seconds, which hardly any deployment "
                f"could miss. Did you mean milliseconds? Then write {target_s:g}ms."
            )


def _about_refused(demand: Demand) -> str:
    count, longest = len(demand.refused), max(each.tokens for each in demand.refused)
    return (
        f"{count:,} of the {len(demand.requests):,} requests would be refused as longer than the "
        f"context limit of {demand.context_limit:,} tokens (the longest has {longest:,}). A "
        "refused request counts as missing the targets."
    )


def notes(problem: Problem, demand: Demand) -> Iterator[str]:
    """`demand` is the traffic that the first plan is for."""
    scenario = problem.scenario
    if demand.refused and not problem.is_too_long:
        yield _about_refused(demand)
    yield from demand.notes
    yield from problem.model.notes
    yield from unlikely_targets(scenario.ttft_s, scenario.tpot_s)
    if isinstance(scenario.traffic, Recorded):
        yield from scenario.traffic.notes
        if demand.sustained and demand.span_s < settling_s(demand.mean_output):
            yield (
                f"The log lasts only {duration(demand.span_s)}. We assume that requests go on "
                "at that rate. If it is a batch that comes once, turn sustained traffic off."
            )
        if not demand.has_prefixes:
            yield "The log does not show shared prefixes, so we assume no prefix cache hits."
    drawn, stated = demand.rate_per_s, demand.stated_per_s
    if drawn and stated and abs(drawn / stated - 1) > _FAIR_DRAW:
        yield (
            f"By chance, the simulated requests came to {number(drawn)} a second, where the costs "
            f"are for {number(stated)}. Simulate for longer, or try another seed."
        )
    if not demand.can_grow:
        yield "All the requests come at one instant, so there is no rate and no API bill."
    if len(demand.requests) < 100:
        yield f"With only {counted(len(demand.requests), 'request')}, p90 is not reliable."
    if unpriced := [e.device().label for e in problem.priced if not e.device().dollars_per_hour]:
        yield f"No rent was given for {', '.join(unpriced)}, so its cost is left out."
    if problem.unpriced:
        names = ", ".join(offer.device().label for offer in problem.unpriced)
        yield f"Left out because they have no price: {names}."
