"""Micro-batches going through a pipeline, and the idle time around them."""

from string import ascii_uppercase
from typing import Any

from inferlab.catalog import MODELS
from inferlab.common.wording import number, percent
from inferlab.course.figure import Figure, Frame, Readout, Run, Snippet
from inferlab.course.formulas.pipeline import Turn, idle_share, schedule
from inferlab.course.inputs import Choice, Slider
from inferlab.perf import Working
from inferlab.perf.cost.parallel import pipeline_bubble

_MODEL = MODELS["llama-3.1-70b"]
_FRAMES = 84


def _places(turns: list[Turn], micro_batches: int, now: float) -> list[tuple[str, int]]:
    """For each micro-batch: "running" on a stage, "waiting" for one, or "done"."""
    places = [("done", 0)] * micro_batches
    for turn in reversed(turns):
        if now < turn.end:
            places[turn.micro_batch] = ("running" if turn.start <= now else "waiting", turn.stage)
    return places


def _is_held_by_slow_stage(stages: int, micro_batches: int, slow: int) -> bool:
    """Whether the last stage needs longer for all the micro-batches than one needs for a lap.

    It then never rests, and more micro-batches would only queue in front of it.
    """
    return slow > 0 and micro_batches * (100 + slow) >= 100 * stages + slow


def _verdict(turns: list[Turn], micro_batches: int, slow: int) -> tuple[str, str]:
    stages, laps, end = turns[-1].stage + 1, turns[-1].lap + 1, turns[-1].end
    is_held = _is_held_by_slow_stage(stages, micro_batches, slow)
    if laps > 1 and micro_batches < stages and not is_held:
        cause = "With fewer micro-batches than stages, every token brings a new bubble."
    elif slow:
        cause = "Some were lost while the pipeline filled and drained."
    else:
        cause = (
            f"Each GPU was idle for {stages - 1} of them, while the pipeline filled and drained."
        )
    if slow:
        cause += f" The last stage takes {slow}% longer, and the others wait for it."
    return (
        f"Done, with the GPUs idle for {percent(idle_share(turns))} of the time.",
        f"The work took {number(end)} slots. {cause} No micro-batch was faster than on one GPU. "
        "The gain comes from working on several at once.",
    )


def _story(
    turns: list[Turn], places: list[tuple[str, int]], slow: int, now: float
) -> tuple[str, str]:
    stages = turns[-1].stage + 1
    busy = sum(doing == "running" for doing, _ in places)
    working = f"{busy} of {stages} GPUs are working."
    if busy == stages:
        return f"Full: {working}", (
            "Each GPU has a different micro-batch, and sends it to the next stage when a new one "
            "arrives."
        )
    if now < turns[stages - 1].start:
        return f"Filling: {working}", (
            f"A layer needs the output of the one before it, so GPU {stages} has nothing to do "
            "until micro-batch A has passed all the other GPUs."
        )
    if now >= turns[-stages].end:
        return f"Draining: {working}", (
            "The last micro-batch has left GPU 1, and no more are coming. The GPUs become idle "
            "one by one."
        )
    if _is_held_by_slow_stage(stages, len(places), slow):
        return f"Slow stage: {working}", (
            f"GPU {stages} takes {slow}% longer, so the others must wait for it. More "
            "micro-batches would only make a longer queue in front of it."
        )
    return f"Too little work: {working}", (
        "A micro-batch cannot start its next token until the last GPU has chosen this one, and "
        "too few others are ready to fill the gap."
    )


def _frame(turns: list[Turn], micro_batches: int, slow: int, now: float) -> Frame:
    places, end = _places(turns, micro_batches, now), turns[-1].end
    story = _story(turns, places, slow, now) if now < end else _verdict(turns, micro_batches, slow)
    speed_up = (turns[-1].stage + 1) * (1 - idle_share(turns))
    return Frame(
        *story,
        {"now": round(now, 3), "places": places},
        [
            Readout("Time", f"{now:.1f} slots"),
            Readout("Idle, over the whole run", percent(idle_share(turns)), "stall"),
            Readout("Speed-up over one GPU", f"{number(speed_up)}×", "compute"),
        ],
    )


def _row(turns: list[Turn], stage: int) -> dict[str, Any]:
    own = [turn for turn in turns if turn.stage == stage]
    first, last = (len(_MODEL.layers) * cut // (turns[-1].stage + 1) for cut in (stage, stage + 1))
    gaps = zip([0, *(t.end for t in own)], [*(t.start for t in own), turns[-1].end], strict=True)
    return {
        "layers": f"layers {first + 1}–{last}",
        "turns": [(t.micro_batch, t.lap, round(t.start, 3), round(t.end, 3)) for t in own],
        "gaps": [(round(start, 3), round(end, 3)) for start, end in gaps if end - start > 1e-9],
    }


def compute(stages: int, micro_batches: int, slow: int, laps: int) -> Run:
    times = [1.0] * (stages - 1) + [1 + slow / 100]
    turns = schedule(times, micro_batches, laps)
    end, busy = turns[-1].end, micro_batches * laps * sum(times)
    counted = Working(
        "Idle share, from the schedule",
        "1 − busy slots ÷ (stages × total slots)",
        f"1 − {number(busy)} ÷ ({stages} × {number(end)})",
        percent(idle_share(turns), 3),
    )
    has_closed_form = not slow and (laps == 1 or micro_batches >= stages)
    closed_form = pipeline_bubble(stages, micro_batches * laps).working
    return Run(
        scene={
            "rows": [_row(turns, stage) for stage in range(stages)],
            "names": ascii_uppercase[:micro_batches],
            "end": round(end, 3),
        },
        frames=[
            _frame(turns, micro_batches, slow, end * (n / _FRAMES)) for n in range(_FRAMES + 1)
        ],
        math=[counted, closed_form] if has_closed_form else [counted],
        python=Snippet(
            "from inferlab.course.formulas.pipeline import idle_share, schedule\n\n"
            f"turns = schedule({times}, micro_batches={micro_batches}, laps={laps})",
            {"turns[-1].end": end, "idle_share(turns)": idle_share(turns)},
        ),
    )


_GUESS_CASE = {"micro_batches": 6}
FIGURE = Figure(
    kind="loop",
    title="Why do the GPUs in a pipeline have idle time?",
    blurb=f"{_MODEL.label} is split into stages. Add micro-batches to make the red bubble "
    "smaller. Then try decode, which makes three tokens, with fewer micro-batches than stages.",
    inputs=(
        Slider("stages", "Stages", tuple(range(2, 9)), 4, flag="--pipeline-parallel-size"),
        Slider("micro_batches", "Micro-batches", tuple(range(1, 17)), 3),
        Choice("slow", "Last stage", {0: "Equal", 50: "50% slower"}, 0),
        Choice("laps", "Work", {1: "Prefill", 3: "Decode"}, 1),
    ),
    legend={"token": "Micro-batch", "weights": "Layers", "compute": "Working", "stall": "Bubble"},
    basis="Transfers between stages take no time",
    compute=compute,
    guess_case=_GUESS_CASE,
    former_defaults=_GUESS_CASE,
    loop_poster=0.62,
)
