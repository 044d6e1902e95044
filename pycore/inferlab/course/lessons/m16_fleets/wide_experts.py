"""DeepSeek-V3's experts spread over 8 to 64 GPUs, in one rack or in machines of eight."""

from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from inferlab.catalog import DEVICES, MODELS
from inferlab.common.wording import duration, number, percent, size
from inferlab.course import choices
from inferlab.course.figure import Figure, Frame, Readout, Run, Snippet
from inferlab.course.formulas.expert_placement import route
from inferlab.course.inputs import Choice, Slider, doublings, ladder
from inferlab.perf import (
    Batch,
    CostModel,
    MemoryBudget,
    StepCost,
    Working,
    cost_model,
    deploy,
    memory_budget,
)

MODEL, GPU, CONTEXT = "deepseek-v3", "gb200", 4096
WIDTHS = (8, 16, 32, 64)
RACK, MACHINE = DEVICES[GPU].per_node, 8


class Group(NamedTuple):
    memory: MemoryBudget
    costs: CostModel

    def step(self, users_per_gpu: int) -> StepCost:
        users = users_per_gpu * self.memory.deployment.gpus
        return self.costs.step(Batch.decode(users, CONTEXT, self.costs.spans))

    @property
    def most_users_per_gpu(self) -> int:
        return self.memory.pool.sequences(CONTEXT)


@cache
def group(gpus: int, domain: int = RACK, basis: str = "classroom") -> Group:
    """The GPU is the same in both layouts, so that only the link differs."""
    device = replace(DEVICES[GPU], per_node=domain)
    replica = deploy(MODEL, device, tp=gpus, ep=gpus, dp_attention=True, kv="fp8", basis=basis)
    return Group(memory_budget(replica), cost_model(replica))


@cache
def _experts() -> tuple[int, list[int]]:
    """How many a layer has, and those of one token."""
    experts = MODELS[MODEL].experts
    assert experts
    return experts.count, route(1, experts.count, experts.active, skew=0, seed=3)[0]


def _strip(gpus: int, domain: int, users: int) -> dict[str, Any]:
    step = group(gpus, domain).step(users)
    parts = (
        (step.matrices_s, "weights", "Weights"),
        (step.attention_s, "kv", "KV"),
        (step.communication_s, "stall" if gpus > domain else "plain", "All-to-all"),
    )
    fits = users <= group(gpus, domain).most_users_per_gpu
    return {
        "gpus": gpus,
        "label": f"{gpus} GPUs: {duration(step.seconds)}{'' if fits else ' (does not fit)'}",
        "seconds": step.seconds,
        "parts": [
            {"seconds": seconds, "tone": tone, "name": name, "time": duration(seconds, 2)}
            for seconds, tone, name in parts
        ],
    }


def _story(gpus: int, domain: int, users: int) -> tuple[str, str]:
    wide, narrow = group(gpus, domain), group(WIDTHS[0], domain)
    step, before, each = wide.step(users), narrow.step(users), _experts()[0] // gpus
    if users > wide.most_users_per_gpu:
        return f"{users:,} requests per GPU do not fit.", (
            f"The weights take {size(wide.memory.weight_bytes_per_gpu)} of each GPU, which leaves "
            f"room for {wide.most_users_per_gpu:,} requests of {CONTEXT:,} tokens."
        )
    if gpus == WIDTHS[0]:
        return f"On {gpus} GPUs, each holds {each} experts of every layer.", (
            f"A step reads {size(step.weight_bytes / gpus)} of weights on each GPU. That is "
            f"{percent(step.matrices_s / step.seconds)} of its time."
        )
    saving = (
        f"Each GPU holds {each} experts per layer, so its time on the weights goes from "
        f"{duration(before.matrices_s, 2)} to {duration(step.matrices_s, 2)}."
    )
    if step.matrices.compute_s > step.matrices.memory_s:
        saving += " At this batch size the weights are compute-bound, so more GPUs cannot cut that."
    link = "must cross InfiniBand" if gpus > domain else "stays on NVLink"
    speed = number(before.seconds / step.seconds, 2)
    headline = (
        f"Throughput per GPU is {speed}× what it is on {WIDTHS[0]} GPUs."
        if users <= narrow.most_users_per_gpu
        else f"{users:,} requests per GPU fit on {gpus} GPUs, but not on {WIDTHS[0]}."
    )
    return headline, (
        f"{saving} The all-to-all {link}, and takes {duration(step.communication_s, 2)}."
    )


def compute(gpus: int, domain: int, users: int) -> Run:
    chosen, (experts, routed) = group(gpus, domain), _experts()
    step, memory = chosen.step(users), chosen.memory
    fits = users <= chosen.most_users_per_gpu
    kv_bytes = users * memory.pool.sequence_bytes(CONTEXT)
    state = {
        "gpus": gpus,
        "domain": domain,
        "rack": RACK,
        "experts": experts,
        "routed": routed,
        "strips": [_strip(each, domain, users) for each in WIDTHS],
        "memory": {
            "weights": memory.weight_bytes_per_gpu / memory.total_bytes_per_gpu,
            "kv": kv_bytes / memory.total_bytes_per_gpu,
            "label": f"Weights {size(memory.weight_bytes_per_gpu)}, KV cache {size(kv_bytes)}",
        },
    }
    per_gpu = f"{number(users / step.seconds)} tokens/s"
    readouts = [
        Readout("Experts per GPU", f"{experts // gpus}", "weights", "in each layer"),
        Readout("TPOT", duration(step.seconds) if fits else "–", "token"),
        Readout("Throughput per GPU", per_gpu if fits else "–"),
        Readout("Requests that fit", f"{chosen.most_users_per_gpu:,}", "token", "on each GPU"),
    ]
    return Run(
        frames=[Frame(*_story(gpus, domain, users), state, readouts)],
        math=[
            *step.working(),
            Working(
                "Throughput per GPU",
                "requests per GPU ÷ step time",
                f"{users:,} ÷ {duration(step.seconds)}",
                per_gpu,
            ),
        ],
        python=Snippet(
            "from dataclasses import replace\n\nfrom inferlab.catalog import DEVICES\n"
            "from inferlab.perf import decode_step, deploy\n\n"
            f'gpu = replace(DEVICES["{GPU}"], per_node={domain})\n'
            f'replica = deploy("{MODEL}", gpu, tp={gpus}, ep={gpus}, dp_attention=True,\n'
            '    kv="fp8", basis="classroom")\n'
            f"step = decode_step(replica, {gpus} * {users}, {CONTEXT})\n",
            {"step.seconds": step.seconds, "step.communication_s": step.communication_s},
        ),
    )


_GUESS_CASE = {"users": 64}
FIGURE = Figure(
    kind="calculator",
    title="Why spread the experts over a whole rack?",
    blurb="The lines follow one token to its experts. Change the number of GPUs, then split the "
    "rack into machines.",
    inputs=(
        Choice("gpus", "GPUs per replica", {each: str(each) for each in WIDTHS}, 32),
        Choice("domain", "NVLink joins", {RACK: f"{RACK} GPUs", MACHINE: f"{MACHINE} GPUs"}, RACK),
        Slider("users", "Requests per GPU", ladder(doublings(8, 1024), doublings(12, 768)), 256),
    ),
    legend={
        "weights": "Weights",
        "kv": "KV cache",
        "token": "A token",
        "plain": "All-to-all on NVLink",
        "stall": "InfiniBand, or overflow",
    },
    basis=f"{choices.SPEED_BASIS}, DeepSeek-V3, GB200",
    compute=compute,
    guess_case=_GUESS_CASE,
    former_defaults=_GUESS_CASE,
)
