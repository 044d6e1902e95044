"""Three users are reading their replies when a long prompt arrives. Three ways to schedule it."""

from itertools import pairwise
from typing import Any

from inferlab.common.wording import counted, duration, number
from inferlab.course import choices
from inferlab.course.figure import Figure, Frame, Readout, Run, Snippet, Tone
from inferlab.course.inputs import Slider, doublings, ladder
from inferlab.course.lessons.m07_disaggregation import _setup
from inferlab.course.lessons.m07_disaggregation._stall import USERS, Outcome, watch
from inferlab.perf import Working, decode_step, prefill_step
from inferlab.serving import EngineConfig, Server, simulate
from inferlab.workload import Request

_THEIR_PROMPT, _THEIR_REPLY = 200, 2000  # The replies outlast anything that is drawn.
_TONES: tuple[Tone, ...] = ("stall", "compute", "token")
_FRAMES = 72


def _lane(title: str, outcome: Outcome, start_s: float, usual_s: float) -> dict[str, Any]:
    times_s = [round(time_s, 4) for time_s in outcome.token_times_s if time_s > start_s]
    return {
        "title": title,
        "tokens": times_s,
        "stalls": [(a, b) for a, b in pairwise(times_s) if b - a > 2 * usual_s],
        "chunks": [(round(a, 4), round(b, 4)) for a, b in outcome.chunks],
        "firstS": round(outcome.ttft_s, 4),
        "first": f"TTFT {duration(outcome.ttft_s)}",
    }


def _story(now_s: float, outcomes: list[Outcome], prompt: int, usual_s: float) -> tuple[str, str]:
    whole, chunked, apart = outcomes
    if now_s < whole.chunks[0][0]:
        return f"{USERS} users each get a token every {duration(usual_s)}.", (
            f"They share every step. A prompt of {prompt:,} tokens is about to join them."
        )
    if now_s < whole.ttft_s:
        read = sum(end_s <= now_s for _, end_s in chunked.chunks)
        progress = (
            f"The engine with chunked prefill has finished {read} of its {len(chunked.chunks)} "
            "steps, and each step gives every user a token."
            if len(chunked.chunks) > 1
            else "The prompt fits in the budget, so the engine with chunked prefill stalls too."
        )
        return "Without chunking, the prompt stalls every reply.", (
            "The users' next tokens are in the same step, and a step cannot be interrupted. "
            f"{progress} With disaggregation, the users see no change."
        )
    gaps_s = [each.longest_gap_s(now_s) for each in outcomes]
    if len(chunked.chunks) == 1:
        headline = "The prompt fits in the budget, so chunking changes nothing."
    else:
        headline = (
            f"Chunking cuts the longest ITL from {duration(gaps_s[0])} to {duration(gaps_s[1])}."
        )
    slower = chunked.ttft_s / whole.ttft_s
    cost = (
        f"The new request's TTFT is {number(slower)}× as long, because each small step reads the "
        "weights again."
        if slower > 1.1
        else "The same work is spread over several steps, so the new request's TTFT hardly changes."
        if len(chunked.chunks) > 1
        else "Lower the budget to split it into chunks."
    )
    return headline, (
        f"{cost} Disaggregation keeps the ITL at {duration(apart.longest_gap_s(now_s))}, but "
        "needs a second GPU."
    )


def compute(model: str, prompt: int, budget: int) -> Run:
    replica = _setup.replica(model)
    server = Server.of(replica)
    usual_s = decode_step(replica, USERS, _THEIR_PROMPT).seconds
    arrival_s = round(35 * usual_s, 3)  # By then the users are all decoding.
    requests = [Request(0, _THEIR_PROMPT, _THEIR_REPLY)] * USERS + [Request(arrival_s, prompt, 2)]
    settings: dict[str, dict[str, Any]] = {
        "No chunking": {"chunked_prefill": False},
        "Chunked": {"max_num_batched_tokens": budget},
        "Disaggregated": {"replicas": 2, "prefill_replicas": 1, "chunked_prefill": False},
    }
    # Large blocks change no timing, and make each step's snapshot cheap.
    configs = [EngineConfig(block_size=1024, **each) for each in settings.values()]
    waits_s = [simulate(requests, server, each).sequences[USERS].ttft_s or 0 for each in configs]
    margin_s = max(0.18 * max(waits_s), 4 * usual_s)
    start_s, end_s = -min(margin_s, 20 * usual_s), max(waits_s) + margin_s
    outcomes = [
        watch(requests, server, config, ttft_s, end_s)
        for config, ttft_s in zip(configs, waits_s, strict=True)
    ]
    frames = []
    for index in range(_FRAMES + 1):
        now_s = start_s + (end_s - start_s) * index / _FRAMES
        gaps = [duration(each.longest_gap_s(now_s)) for each in outcomes]
        readouts = [
            Readout(f"{name}: longest ITL", gap, tone)
            for name, gap, tone in zip(settings, gaps, _TONES, strict=True)
        ]
        story = _story(now_s, outcomes, prompt, usual_s)
        frames.append(Frame(*story, {"now": round(now_s, 4)}, readouts))
    chunks = len(outcomes[1].chunks)
    titles = ("No chunking", f"In {counted(chunks, 'chunk')}", "Disaggregated")
    lanes = [_lane(*each, start_s, usual_s) for each in zip(titles, outcomes, strict=True)]
    return Run(
        scene={"fromS": start_s, "toS": end_s, "users": USERS, "lanes": lanes},
        frames=frames,
        math=[
            *prefill_step(replica, prompt).working(),
            Working(
                "Chunks",
                "prompt ÷ (budget − decoding users), rounded up",
                f"⌈{prompt:,} ÷ ({budget:,} − {USERS})⌉",
                f"{chunks}",
            ),
        ],
        python=Snippet(
            f"{_setup.server_code(replica, 'Request')}"
            f"requests = [Request(0, {_THEIR_PROMPT}, {_THEIR_REPLY})] * {USERS}"
            f" + [Request({arrival_s}, {prompt}, 2)]\n\n"
            "def first_token_s(**settings):\n"
            "    return simulate(requests, server, "
            "EngineConfig(**settings)).sequences[-1].ttft_s\n",
            {
                f"first_token_s({', '.join(f'{k}={v}' for k, v in each.items())})": wait_s
                for each, wait_s in zip(settings.values(), waits_s, strict=True)
            },
        ),
    )


_GUESS_CASE = {"prompt": 8000}
FIGURE = Figure(
    kind="loop",
    title="What does one long prompt do to the other requests?",
    blurb=(
        "Each tick is a token that reaches a user. Lower the budget until the stalls disappear. "
        "Then lower it further, and watch the TTFT of the long prompt."
    ),
    inputs=(
        choices.model(names=_setup.MODELS),
        Slider("prompt", "Long prompt", ladder(range(1000, 16_001, 1000)), 3000, "tokens"),
        Slider(
            "budget",
            "Token budget",
            doublings(64, 8192),
            1024,
            "tokens",
            flag="--max-num-batched-tokens",
        ),
    ),
    legend={
        "token": "A token",
        "compute": "Prefill",
        "kv": "KV transfer",
        "stall": "ITL over twice the usual",
    },
    basis=f"{_setup.BASIS}, H200",
    compute=compute,
    guess_case=_GUESS_CASE,
    former_defaults=_GUESS_CASE,
    loop_poster=1,
)
