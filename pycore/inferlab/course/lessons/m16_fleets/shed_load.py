"""One overloaded replica, twice: it accepts every request, or it refuses those over a limit."""

from bisect import bisect_right
from functools import lru_cache
from typing import Any, NamedTuple

from inferlab.common.wording import counted, number, percent
from inferlab.course.figure import Figure, Frame, Readout, Run, Snippet
from inferlab.course.formulas.load_tests import admitted_s
from inferlab.course.inputs import Slider
from inferlab.course.lessons.m16_fleets import _service
from inferlab.course.lessons.m16_fleets._service import FRAMES, SLOTS, TRAFFIC
from inferlab.perf import Working
from inferlab.serving import Client, Controls, QueueLimits, simulate_controlled
from inferlab.workload import generate

SECONDS, TIMEOUT_S, RATE_PER_S = 240, 45, 2.0
_END_S, _ROWS = SECONDS + TIMEOUT_S, 56


class Outcome(NamedTuple):
    ends_s: dict[str, list[float]]  # in order, for "served", "timeout" and "refused"
    rows: list[dict[str, Any]]  # an even sample of the requests
    wasted_share: float  # of the output tokens

    def by(self, now_s: float) -> dict[str, int]:
        return {fate: bisect_right(times_s, now_s) for fate, times_s in self.ends_s.items()}


@lru_cache(maxsize=8)
def serve(rate_per_s: float, limit: int | None) -> Outcome:
    results = simulate_controlled(
        generate(TRAFFIC, rate_per_s, SECONDS, seed=1),
        _service.server(),
        _service.config(),
        controls=Controls(Client(timeout_s=TIMEOUT_S), QueueLimits(limit)),
    )
    ends_s: dict[str, list[float]] = {"served": [], "timeout": [], "refused": []}
    rows = []
    for each in results.attempts:
        fate, end_s = each.failure or "served", each.failed_s or each.end_s
        ends_s[fate].append(end_s)
        times_s = each.request.arrival_s, min(admitted_s(each), end_s), end_s
        rows.append({"fate": fate, "times": [round(time_s, 1) for time_s in times_s]})
    wasted = results.wasted_output_tokens
    return Outcome(
        {fate: sorted(times_s) for fate, times_s in ends_s.items()},
        [rows[len(rows) * n // _ROWS] for n in range(_ROWS)],
        wasted / (wasted + results.output_tokens),
    )


def _verdict(unlimited: Outcome, limited: Outcome, limit: int) -> tuple[str, str]:
    before, after = unlimited.by(_END_S), limited.by(_END_S)
    if not after["refused"]:
        return "The limit is never reached, so it changes nothing.", (
            f"Both servers finish {before['served']} requests, and "
            f"{counted(before['timeout'], 'client')} timed out."
        )
    if limit < SLOTS:
        cause = f"The limit is below the batch's {SLOTS} slots, so some slots always stay empty."
    elif limited.wasted_share > 0.1:
        cause = (
            "The limit is so high that accepted requests still time out: "
            f"{percent(limited.wasted_share)} of the output tokens are wasted."
        )
    elif before["timeout"]:
        cause = (
            f"With no limit, {percent(unlimited.wasted_share)} of the output tokens go into "
            "replies that are never finished. A short queue leaves time to finish."
        )
    else:
        cause = "This load needs no limit: the refused requests would have finished in time."
    return (
        f"{after['served']} requests are served with the limit, and {before['served']} without.",
        (f"The limit refuses {after['refused']} at once. {cause}"),
    )


def _story(now_s: float, rate: float, counts: list[dict[str, int]]) -> tuple[str, str]:
    before, after = counts
    refused = f"The server with a limit has refused {counted(after['refused'], 'request')}."
    if not before["timeout"]:
        return "No client has timed out yet.", (
            f"Requests arrive at {number(rate)} per second, and a replica can finish about "
            f"{number(_service.capacity_per_s(), 2)}. {refused}"
        )
    return f"With no limit, {counted(before['timeout'], 'client')} timed out by {now_s:.0f} s.", (
        f"A request that queues for too long cannot finish within {TIMEOUT_S} s. The GPU works on "
        f"it until its client leaves. {refused}"
    )


def compute(limit: int, rate: float) -> Run:
    outcomes, frames = (serve(rate, None), serve(rate, limit)), []
    for index in range(FRAMES + 1):
        now_s = _END_S * index / FRAMES
        counts = [each.by(now_s) for each in outcomes]
        labels = [
            f"{each['served']} served, {each['timeout']} timed out, {each['refused']} refused"
            for each in counts
        ]
        story = _verdict(*outcomes, limit) if index == FRAMES else _story(now_s, rate, counts)
        readouts = [
            Readout("Served with no limit", f"{counts[0]['served']}", "token"),
            Readout("Served with the limit", f"{counts[1]['served']}", "token"),
        ]
        frames.append(Frame(*story, {"now": now_s, "labels": labels}, readouts))
    capacity = _service.capacity_per_s()
    return Run(
        scene={
            "endS": _END_S,
            "lanes": [
                {"title": title, "rows": each.rows}
                for title, each in zip(("No limit", f"Limit of {limit}"), outcomes, strict=True)
            ],
        },
        frames=frames,
        math=[
            Working(
                "Little's law: the most in flight, if the mean request is to finish in time",
                "capacity × timeout",
                f"{number(capacity)} requests/s × {TIMEOUT_S} s",
                f"{number(capacity * TIMEOUT_S, 2)} requests",
            )
        ],
        python=Snippet(
            f"{_service.setup_code('Client, QueueLimits')}"
            f"requests = generate(traffic, {rate}, {SECONDS}, seed=1)\n\n"
            "def served(limit):\n"
            f"    controls = Controls(Client(timeout_s={TIMEOUT_S}), QueueLimits(limit))\n"
            "    results = simulate_controlled(requests, server, config, controls=controls)\n"
            "    return len(results.completed)\n",
            {"served(None)": counts[0]["served"], f"served({limit})": counts[1]["served"]},
        ),
    )


_GUESS_CASE = {"rate": RATE_PER_S}
FIGURE = Figure(
    kind="loop",
    title="Can refusing requests serve more of them?",
    blurb=f"Each line is one of a sample of the requests. Clients give up after {TIMEOUT_S} s. "
    "What goes wrong if the limit is too low, or too high?",
    inputs=(
        Slider(
            "limit",
            "Limit on requests in flight",
            (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 128),
            40,
            flag="--max-num-queued-reqs",
        ),
        Slider("rate", "Demand", (0.5, 1.0, 1.5, 2.0, 2.5, 3.0), 1.5, "requests/s"),
    ),
    legend={
        "plain": "Queued (a cross if refused)",
        "token": "Running, and served",
        "stall": "Running, then timed out",
    },
    basis=_service.BASIS,
    compute=compute,
    guess_case=_GUESS_CASE,
    former_defaults=_GUESS_CASE,
    loop_seconds=12,
    loop_poster=1,
)
