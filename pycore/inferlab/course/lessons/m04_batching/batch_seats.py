"""The same arrivals served twice: in static batches, and with the batch remade at each step."""

from random import Random

from inferlab.common.wording import counted, duration, number
from inferlab.course.figure import Figure, Frame, Readout, Run, Snippet
from inferlab.course.inputs import Choice, Slider
from inferlab.course.lessons.m04_batching._lane import Lane
from inferlab.course.lessons.m04_batching._serve import BASIS, NAMES, serve, serve_code
from inferlab.serving import EngineConfig
from inferlab.workload import Request

_REQUESTS, _FRAMES = 14, 80
_PROMPT_TOKENS, _TYPICAL_REPLY_TOKENS, _KV_TOKENS = 24, 8, 4096


def arrivals(slots: int, spread: int, rate: int, traffic: int) -> list[Request]:
    """A full first batch, so that static batching starts fairly, and then Poisson arrivals."""
    random, now_s, requests = Random(traffic), 0.0, []
    for index in range(_REQUESTS):
        gap_s, stretch = random.expovariate(rate), 3.2 ** (random.uniform(-1, 1) * spread / 100)
        now_s += gap_s if index >= slots else 0
        requests.append(
            Request(round(now_s, 3), _PROMPT_TOKENS, round(_TYPICAL_REPLY_TOKENS * stretch))
        )
    return requests


def _tell(static: Lane, continuous: Lane, now_s: float) -> tuple[str, str]:
    if static.finished(now_s) == continuous.finished(now_s) == _REQUESTS:
        ratio = static.results.duration_s / continuous.results.duration_s
        headline = (
            f"Static batching took {number(ratio, 2)}× as long."
            if ratio >= 1.06
            else "Both finish at about the same time."
        )
        return headline, (
            f"The same {static.results.output_tokens} tokens took {len(static.steps)} steps in "
            f"static batches and {len(continuous.steps)} with continuous batching. The mean time "
            f"in the queue was {duration(static.mean_wait_s)} with static batching, and "
            f"{duration(continuous.mean_wait_s)} with continuous batching."
        )
    headline = (
        f"Requests finished: {static.finished(now_s)} with static batching, "
        f"{continuous.finished(now_s)} with continuous."
    )
    empty, queue = static.empty_slots(now_s), len(static.waiting(now_s))
    if empty and queue:
        return headline, (
            f"The static batch has {counted(empty, 'empty slot')} and {counted(queue, 'request')} "
            "waiting, because no request can join until the longest reply ends. Continuous "
            "batching fills a free slot at the next step."
        )
    if empty:
        return (
            headline,
            "No request is waiting for the static batch, so its empty slots cause no delay yet.",
        )
    return (
        headline,
        "The static batch is full, so it wastes nothing at the moment. Watch what happens to a "
        "slot when its reply ends.",
    )


def _frame(static: Lane, continuous: Lane, now_s: float) -> Frame:
    lanes = {"Static": static, "Continuous": continuous}
    readouts = []
    for name, lane in lanes.items():
        speed = number(lane.results.output_tokens_per_s)
        readouts += [
            Readout(f"{name}: throughput", speed, "plain", "tokens/s, over the run"),
            Readout(
                f"{name}: mean queue time", duration(lane.mean_wait_s), "stall", "part of TTFT"
            ),
        ]
    state = {"now": round(now_s, 4), "waiting": [lane.waiting(now_s) for lane in lanes.values()]}
    return Frame(*_tell(static, continuous, now_s), state, readouts)


def run_both(requests: list[Request], slots: int) -> tuple[Lane, Lane]:
    static, continuous = (
        Lane(*serve(requests, EngineConfig(continuous=on, max_num_seqs=slots), _KV_TOKENS), slots)
        for on in (False, True)
    )
    return static, continuous


def compute(seats: int, spread: int, rate: int, traffic: int) -> Run:
    requests = arrivals(seats, spread, rate, traffic)
    static, continuous = run_both(requests, seats)
    # A little past the end, so that the last frame sees everything finished.
    span_s = 1.004 * max(static.results.duration_s, continuous.results.duration_s)
    return Run(
        scene={
            "span": round(span_s, 4),
            "arrivals": [
                {"name": NAMES[i], "at": each.arrival_s} for i, each in enumerate(requests)
            ],
            "lanes": [static.scene("Static batching"), continuous.scene("Continuous batching")],
        },
        frames=[_frame(static, continuous, span_s * (n + 1) / _FRAMES) for n in range(_FRAMES)],
        math=[static.slot_use("static"), continuous.slot_use("continuous")],
        python=Snippet(
            f"{serve_code(requests, _KV_TOKENS)}\n"
            f"static = EngineConfig(continuous=False, max_num_seqs={seats})\n"
            f"continuous = EngineConfig(max_num_seqs={seats})",
            {
                "simulate(requests, server, static).duration_s": static.results.duration_s,
                "simulate(requests, server, continuous).duration_s": continuous.results.duration_s,
            },
        ),
    )


_GUESS_CASE = {"rate": 16}
FIGURE = Figure(
    kind="loop",
    title="What happens to a batch slot when its reply ends early?",
    blurb=(
        "Two schedulers get the same requests. Each column is a step, and each cell is a token. "
        "If all replies have the same length, most of the waste disappears."
    ),
    inputs=(
        Slider("seats", "Max concurrent sequences", (2, 3, 4, 5, 6), 4, flag="--max-num-seqs"),
        Slider("spread", "Spread of reply lengths", (0, 25, 50, 75, 100), 100, unit="%"),
        Slider("rate", "Requests per second", (4, 6, 8, 12, 16, 24, 40), 40),
        Choice("traffic", "Random seed", {1: "1", 2: "2", 3: "3"}, 1),
    ),
    legend={"compute": "Prefill", "token": "Decode", "stall": "Empty while others wait"},
    basis=BASIS,
    compute=compute,
    guess_case=_GUESS_CASE,
    former_defaults=_GUESS_CASE,
    loop_seconds=14,
    loop_poster=0.75,
)
