"""Eight GPUs divided between the phases, against the same eight each doing both."""

from inferlab.common.wording import duration, number, percent
from inferlab.course.figure import Figure, Frame, Readout, Run, Snippet, Tone
from inferlab.course.formulas.disaggregation import decode_requests_per_s, prefill_requests_per_s
from inferlab.course.inputs import Choice, Slider, ladder
from inferlab.course.lessons.m07_disaggregation import _pools, _setup
from inferlab.course.lessons.m07_disaggregation._pools import GPUS, SLO, Served, attainment

_FRAMES = 80
_BUDGETS = {tokens: f"{tokens:,}" for tokens in (_pools.SMALL_BUDGET, 512, _pools.USUAL_BUDGET)}


def _verdict(split: tuple[Served, ...], shared: tuple[Served, ...]) -> str:
    ours, theirs = attainment(split), attainment(shared)
    if ours == theirs:
        return f"In both fleets, {percent(ours)} of requests meet both targets."
    winner = "Disaggregation is better" if ours > theirs else "Shared GPUs are better"
    best, other = max(ours, theirs), min(ours, theirs)
    return f"{winner}: {percent(best)} of requests meet both targets, against {percent(other)}."


def _readout(fleet: str, served: tuple[Served, ...], tone: Tone) -> Readout:
    late = sum(each.ttft_s > SLO.ttft_s for each in served)
    slow = sum(each.tpot_s > SLO.tpot_s for each in served)
    misses = f"{late} miss TTFT, {slow} miss TPOT"
    return Readout(f"{fleet}: on time", percent(attainment(served)), tone, misses)


def _diagnosis(capacities: list[tuple[float, float]], prefill_gpus: int, rate: int) -> str:
    prefill_per_s, decode_per_s = capacities[prefill_gpus - 1]
    carried = (
        f"{rate} requests arrive per second. The prefill pool can serve {number(prefill_per_s)}, "
        f"and the decode pool can serve {number(decode_per_s)}."
    )
    if all(min(pools) < rate for pools in capacities):
        return (
            f"{carried} This run is a short burst. If the traffic continued, no split of {GPUS} "
            "GPUs would keep up."
        )
    if prefill_per_s < rate:
        return f"{carried} The prefill pool is too small, so its queue grows and TTFT keeps rising."
    if decode_per_s < rate:
        return f"{carried} The decode pool is too small, so its batches grow and TPOT keeps rising."
    return f"{carried} Both keep up on average, and no prompt interrupts a reply."


def _pool(name: str, gpus: int, each_per_s: float, rate: int) -> dict[str, object]:
    spare_per_s = gpus * each_per_s - rate
    verdict = "spare:" if spare_per_s >= 0 else "short by"
    return {
        "name": name,
        "gpus": gpus,
        "eachPerS": round(each_per_s, 3),
        "label": f"{gpus} × {number(each_per_s)} requests/s",
        "balance": f"{verdict} {number(abs(spare_per_s), 2)}/s",
    }


def _shown(request: Served) -> dict[str, object]:
    return {
        "times": [round(time_s, 3) for time_s in request[:4]],
        "reads": [[round(time_s, 2) for time_s in span] for span in request.prefills_s],
        "gpus": (request.prefill_gpu, request.decode_gpu),
        "ttftS": round(request.ttft_s, 3),
        "tpotMs": round(1000 * request.tpot_s, 2),
        "met": request.met,
    }


def compute(prefill_gpus: int, prompt: int, reply: int, rate: int, budget: int) -> Run:
    replica = _setup.replica()
    fleets = (prefill_gpus, _pools.USUAL_BUDGET), (0, budget)
    split, shared = (_pools.serve(*fleet, prompt, reply, rate) for fleet in fleets)
    reads = prefill_requests_per_s(replica, prompt)
    writes = decode_requests_per_s(replica, prompt, reply, SLO.tpot_s)
    capacities = [(gpus * reads, (GPUS - gpus) * writes) for gpus in range(1, GPUS)]
    story = _verdict(split, shared), _diagnosis(capacities, prefill_gpus, rate)
    readouts = [
        _readout(f"Split {prefill_gpus}:{GPUS - prefill_gpus}", split, "token"),
        _readout(f"All {GPUS} shared", shared, "plain"),
    ]
    end_s = max(each.end_s for each in split + shared) + 0.01
    return Run(
        scene={
            "gpus": GPUS,
            "prefillGpus": prefill_gpus,
            "split": [_shown(each) for each in split],
            "shared": [_shown(each) for each in shared],
            "target": {"ttftS": SLO.ttft_s, "tpotMs": 1000 * SLO.tpot_s},
            "rate": rate,
            "endS": round(end_s, 3),
            "pools": [
                _pool("Prefill", prefill_gpus, reads, rate),
                _pool("Decode", GPUS - prefill_gpus, writes, rate),
            ],
        },
        frames=[
            Frame(*story, {"now": round(end_s * index / _FRAMES, 3)}, readouts)
            for index in range(_FRAMES + 1)
        ],
        math=[reads.working, writes.working],
        python=Snippet(
            _pools.code(prompt, reply, rate),
            {f"on_time{fleets[0]}": attainment(split), f"on_time{fleets[1]}": attainment(shared)},
        ),
    )


_GUESS_CASE = {"prompt": 4000, "reply": 200, "rate": 10}
FIGURE = Figure(
    kind="loop",
    title="How should eight GPUs be divided?",
    blurb=(
        "Both fleets get the same traffic. A request is on time if its TTFT is at most "
        f"{duration(SLO.ttft_s)} and its TPOT is at most {duration(SLO.tpot_s)}. Find the "
        "best split for long prompts and short replies. Then see whether a smaller token budget "
        "lets the shared GPUs do as well."
    ),
    inputs=(
        Slider("prefill_gpus", "GPUs for prefill", ladder(range(1, GPUS)), GPUS // 2),
        Slider("prompt", "Mean prompt", (500, 1000, 2000, 3000, 4000, 6000, 8000), 3000, "tokens"),
        Slider("reply", "Mean reply", (50, 100, 150, 200, 300, 400, 600), 600, "tokens"),
        Slider("rate", "Requests per second", ladder(range(2, 21)), 11),
        Choice(
            "budget",
            "Token budget of the shared GPUs",
            _BUDGETS,
            _pools.USUAL_BUDGET,
            flag="--max-num-batched-tokens",
        ),
    ),
    legend={
        "compute": "Block: prefill",
        "token": "Line: decode",
        "stall": "Bar: queue. Dashes: TPOT too high",
    },
    basis=f"{_setup.BASIS}, Llama 3.1 70B, H200",
    compute=compute,
    guess_case=_GUESS_CASE,
    former_defaults=_GUESS_CASE,
    loop_seconds=14,
    loop_poster=0.75,
)
