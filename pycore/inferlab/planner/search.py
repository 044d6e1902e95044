"""The search as a whole: what is simulated, in which order, and for how long."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from inferlab.errors import InputError
from inferlab.planner import assumptions, blocker, error
from inferlab.planner.bill import api_bill
from inferlab.planner.describe import describe, ranked, title
from inferlab.planner.problem import Problem
from inferlab.planner.prover import Prover
from inferlab.planner.results import Blocker, Plan, Report
from inferlab.planner.scenario import Scenario
from inferlab.planner.shortlist import shortlist
from inferlab.planner.space import Candidate
from inferlab.planner.stepper import Stepper
from inferlab.planner.sweep import Sweep, most_load
from inferlab.planner.trial import Verdict, Work, trial
from inferlab.wording import duration, number

# Simulator events for a whole search, unless it is thorough: about 40 s in CPython.
EFFORT = 1_600_000
_EFFORT_A_REQUEST = 80  # so that a very long trace still gets its proof
_CHEAP_LAYOUTS, _MOST_LAYOUTS = 5, 8


class Search(Stepper):
    def __init__(self, scenario: Scenario) -> None:
        super().__init__(self._run())
        self._problem = problem = Problem(scenario)
        self._estimates = shortlist(problem)
        self._prover = Prover(problem, self._announce)
        self._layouts: dict[str, list[Candidate]] = {}
        for each in problem.candidates:
            self._layouts.setdefault(each.build.layout, []).append(each)
        self._plans: dict[str, Plan] = {}  # by id: each is described once
        self._loads: dict[str, float] = {}
        self._cautious: Plan | None = None
        self._slowdown: float | None = None
        self._blocker: Blocker | None = None if problem.builds else blocker.nothing_fits(problem)
        self._notes = list(assumptions.notes(problem))
        self._simulations, self._activity = 0, ""
        self._stage, self._progress = ("", 0.0, 0.0), 0.0

    def _run(self) -> Work[None]:
        prover, everything = self._prover, self._problem.candidates
        if not everything:
            return
        may_go_on = self._begin("Looking for the cheapest", share=0.75, progress=0.4)
        yield from prover.cheapest(everything, may_go_on)
        if not prover.settled:
            yield from self._find_nearest()
            return
        yield from prover.widen(everything, may_go_on)
        if self._problem.scenario.basis == "measured":
            yield from self._find_cautious(self._begin("With slowed steps", 0.3, progress=0.55))
        yield from self._find_loads(self._begin("Under more load", 0.1, progress=0.6))
        may_go_on = self._begin("Looking for alternatives", 0.3, progress=0.85)
        for layout in self._worth_showing():
            yield from prover.cheapest(self._layouts[layout], may_go_on)
            yield from prover.widen(self._layouts[layout], may_go_on)
        yield from self._find_loads(self._begin("Under more load", 0.15, progress=1))

    def _begin(self, stage: str, share: float, progress: float) -> Callable[[], bool]:
        """A stage may start simulations until it has used its share of the effort."""
        whole = max(EFFORT, _EFFORT_A_REQUEST * len(self._problem.demand.requests))
        until = min(whole, self.effort + share * whole)
        self._progress = self._stage[2]
        self._stage = stage, self._progress, progress
        return lambda: self._problem.scenario.thorough or self.effort < until

    def _announce(self, candidate: Candidate, replicas: int) -> None:
        stage, _, end = self._stage
        self._simulations += 1
        self._activity = f"{stage}: {title(candidate, replicas)}"
        # How many runs a stage needs is not known, so each closes a part of the gap.
        self._progress += (end - self._progress) / 8

    def _worth_showing(self) -> list[str]:
        """The layouts that seem cheapest, and those that seem fastest for their cost."""
        chosen = [
            candidate.build.layout
            for rank, (candidate, plan) in enumerate(self._estimates)
            if rank < _CHEAP_LAYOUTS or plan.on_frontier
        ]
        return chosen[:_MOST_LAYOUTS]

    def _find_cautious(self, may_go_on: Callable[[], bool]) -> Work[None]:
        problem, everything = self._problem, self._problem.candidates
        slowdown = cache(error.slowdown)
        slowed = Prover(problem, self._announce, slowdown)
        for each, replicas in self._prover.fails.items():
            slowed.fails[each] = max(slowed.fails[each], replicas)
        yield from slowed.cheapest(everything, may_go_on)
        best, unfinished = slowed.best(everything), slowed.undecided(everything)
        self._slowdown = slowdown((best or self._shown()[0]).build)
        steps = f"with steps {number(self._slowdown)} times as long"
        if unfinished:
            self._notes.append(f"Not every cheaper candidate was tried {steps}.")
        if best is None:
            self._notes.append(f"No plan was found that still passes {steps}.")
            return
        # If the plan that is shown for this layout passes too, it is the one to mark.
        shown = self._prover.best(self._layouts[best.build.layout])
        replicas, verdict = slowed.settled[best]
        if shown and shown is not best and self._prover.settled[shown][0] == replicas:
            self._announce(shown, replicas)
            own = yield from trial(
                shown, replicas, problem.demand, problem.slo, slowdown=slowdown(shown.build)
            )
            best, verdict = (best, verdict) if own.fails else (shown, own)
        known, usual = self._prover.settled.get(best, (0, verdict))
        if known != replicas:
            self._announce(best, replicas)
            usual = yield from trial(best, replicas, problem.demand, problem.slo, to_the_end=True)
        assert verdict.figures
        times = (verdict.figures.ttft_s, verdict.figures.tpot_s)
        ttft, tpot = (duration(each.p90 if each else 0) for each in times)
        plan = self._plan(best, replicas, usual)
        note = f"Simulated {steps}, its p90 is {ttft} to the first token and {tpot} a token."
        self._cautious = replace(plan, cautious=True, notes=[note, *plan.notes])

    def _find_loads(self, may_go_on: Callable[[], bool]) -> Work[None]:
        for candidate in self._shown() if self._problem.demand.rate_per_s else ():
            replicas = self._prover.settled[candidate][0]
            if candidate.id(replicas) not in self._loads and may_go_on():
                self._announce(candidate, replicas)
                load = yield from most_load(self._problem, candidate, replicas)
                self._loads[candidate.id(replicas)] = load

    def _find_nearest(self) -> Work[None]:
        problem = self._problem
        self._begin("Looking for the nearest miss", 1, progress=1)
        candidate = blocker.nearest_candidate(problem)
        replicas = problem.most(candidate.build)
        self._announce(candidate, replicas)
        verdict = yield from trial(
            candidate, replicas, problem.demand, problem.slo, to_the_end=True
        )
        if verdict.fails:
            nearest = self._plan(candidate, replicas, verdict)
            self._blocker = blocker.missed(problem, nearest, verdict.fails)
        else:  # The search ran out of effort before it came to this one.
            self._prover.fails[candidate] = min(self._prover.fails[candidate], replicas - 1)
            yield from self._prover.cheapest([candidate], lambda: True)

    def _shown(self) -> list[Candidate]:
        found = filter(None, map(self._prover.best, self._layouts.values()))
        return sorted(found, key=self._prover.cost)

    def _plan(self, candidate: Candidate, replicas: int, verdict: Verdict) -> Plan:
        if (key := candidate.id(replicas)) not in self._plans:
            self._plans[key] = describe(self._problem, candidate, replicas, verdict)
        return self._plans[key]

    def _finished(self, plan: Plan) -> Plan:
        if self._cautious and self._cautious.id == plan.id:
            plan = self._cautious
        return replace(plan, headroom=replace(plan.headroom, load=self._loads.get(plan.id)))

    def report(self) -> Report:
        problem, prover = self._problem, self._prover
        shown = (self._plan(each, *prover.settled[each]) for each in self._shown())
        plans = ranked([self._finished(each) for each in shown])
        cautious = self._cautious and self._finished(self._cautious)
        undecided = len(prover.undecided(problem.candidates))
        stopped = (
            f"The search stopped at its limit of effort, with {undecided:,} candidates that might "
            "cost less still untried. A thorough search tries them all."
        )
        return Report(
            model=problem.model.label,
            basis=problem.scenario.basis,
            exact=problem.model.exact,
            ttft_target_s=problem.slo.ttft_s,
            tpot_target_s=problem.slo.tpot_s,
            precision=assumptions.precision(problem),
            traffic=problem.demand.summary(),
            plans=plans,
            estimates=[plan for _, plan in self._estimates],
            cautious=next((each for each in plans if each.cautious), cautious),
            slowdown=self._slowdown,
            blocker=self._blocker,
            api=api_bill(problem.scenario, problem.demand),
            candidates=len(problem.candidates),
            ruled_out=sum(problem.least(e) > problem.most(e.build) for e in problem.candidates),
            simulations=self._simulations,
            proven=not undecided,
            done=self.done,
            progress=1.0 if self.done else self._progress,
            activity="" if self.done else self._activity,
            assumptions=list(assumptions.assumptions(problem)),
            notes=[*([stopped] if self.done and undecided else []), *self._notes],
        )

    def sweep(self, plan_id: str) -> Sweep:
        """For any plan of any report, estimates included."""
        replicas = plan_id.rpartition("/x")[2]
        for each in self._problem.candidates if replicas.isdecimal() else ():
            if each.id(int(replicas)) == plan_id:
                return Sweep(self._problem, each, int(replicas))
        raise InputError(f"this search has no plan {plan_id!r:.80}")


def plan(scenario: Scenario) -> Report:
    search = Search(scenario)
    while not search.done:
        search.step()
    return search.report()
