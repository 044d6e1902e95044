"""One decode step on paper and in a real engine, as GPUs are added."""

from functools import lru_cache
from typing import Any

from inferlab.common.errors import InputError
from inferlab.common.wording import counted, duration, number, percent
from inferlab.course import choices
from inferlab.course.figure import Figure, Frame, Readout, Run, Snippet
from inferlab.course.inputs import Choice, Slider, doublings
from inferlab.course.real_systems import parts, real_working
from inferlab.perf import (
    Batch,
    CostModel,
    MemoryBudget,
    StepCost,
    cost_model,
    deploy,
    memory_budget,
)
from inferlab.perf.deployment import ENGINE_LABELS

_GPUS = (1, 2, 4, 8)
_MODELS = ("llama-3.1-8b", "qwen3-32b", "llama-3.1-70b", "qwen3-30b-a3b", "qwen3-235b-a22b")


def _strip(step: StepCost) -> dict[str, Any]:
    return {
        "seconds": step.seconds,
        "time": duration(step.seconds),
        "parts": [
            {**part._asdict(), "time": duration(part.seconds, 2)} for part in parts(step).values()
        ],
    }


def _story(steps: dict[int, tuple[StepCost, StepCost]]) -> tuple[str, str]:
    fewest, most = min(steps), max(steps)
    paper, real = steps[most]
    fixed_s = parts(real)["overheads"].seconds
    account = (
        f"On {counted(most, 'GPU')}, overheads take {duration(fixed_s, 2)} of a "
        f"{duration(real.seconds)} step, and communication takes "
        f"{duration(real.communication_s, 2)}. Each layer's small kernels take the same time, "
        "however few of the weights a GPU holds."
    )
    if fewest == most:
        return f"A real step takes {number(real.seconds / paper.seconds, 2)}× as long.", account
    promised, got = (a.seconds / b.seconds for a, b in zip(steps[fewest], steps[most], strict=True))
    return (
        f"{most // fewest}× the GPUs gives {number(promised, 2)}× the speed on paper, and "
        f"{number(got, 2)}× in a real engine."
    ), account


@lru_cache(maxsize=len(_GPUS))  # The sliders change only the load.
def _replica(
    model: str, gpu: str, engine: str, tp: int
) -> tuple[MemoryBudget, CostModel, CostModel]:
    """Its memory, and its costs on paper and in the engine."""
    paper, real = (
        deploy(model, gpu, tp=tp, weights="fp8", kv="fp8", basis=basis, engine=engine)
        for basis in ("classroom", "measured")
    )
    return memory_budget(real), cost_model(paper), cost_model(real)


def compute(model: str, gpu: str, engine: str, context: int, batch: int) -> Run:
    steps = {}
    for tp in _GPUS:
        memory, paper, real = _replica(model, gpu, engine, tp)
        if memory.users(context) >= batch:
            load = Batch.decode(batch, context, real.spans)
            steps[tp] = paper.step(load), real.step(load)
    if not steps:
        raise InputError(
            f"{batch:,} users of {context:,} tokens do not fit on {_GPUS[-1]} of these GPUs. "
            "Use fewer users or fewer tokens."
        )
    most = max(steps)
    on_paper, in_engine = steps[most]
    state = {
        "rows": [
            {"name": counted(tp, "GPU"), "strips": list(map(_strip, steps.get(tp, ())))}
            for tp in _GPUS
        ]
    }
    where = f"tokens/s per user, on {counted(most, 'GPU')}"
    fixed = parts(in_engine)["overheads"].seconds / in_engine.seconds
    readouts = (
        Readout("On paper", number(1 / on_paper.seconds), "plain", where),
        Readout("What real systems get", number(1 / in_engine.seconds), "token", where),
        Readout("Overheads", percent(fixed), "stall", "of that step"),
    )
    return Run(
        frames=[Frame(*_story(steps), state, readouts)],
        math=(*in_engine.working()[:-1], real_working(in_engine)),
        python=Snippet(
            f'import inferlab\n\nreplica = inferlab.deploy("{model}", "{gpu}", tp={most}, '
            f'weights="fp8", kv="fp8",\n{" " * 26}basis="measured", engine="{engine}")\n'
            f"step = inferlab.decode_step(replica, {batch}, {context})",
            {"step.seconds": in_engine.seconds},
        ),
    )


FIGURE = Figure(
    kind="calculator",
    title="Where does the rest of a step's time go?",
    blurb="“Real” is what the measured basis predicts. Compare the hatched overheads as GPUs "
    "are added. Then pick a small model or a faster GPU.",
    inputs=(
        choices.model(names=_MODELS),
        Choice("gpu", "GPU", {name: name.upper() for name in ("h100", "h200", "b200")}, "h200"),
        Choice(
            "engine",
            "Engine",
            ENGINE_LABELS,
            "vllm",
        ),
        choices.context(2048, longest=16_384),
        Slider("batch", "Users in the batch", doublings(1, 256), 32),
    ),
    legend={
        "weights": "Reading weights",
        "kv": "KV cache",
        "compute": "Waiting for arithmetic",
        "plain": "GPUs talk (communication)",
        "stall": "Overheads",
    },
    basis="Both bases; FP8",
    compute=compute,
)
