"""The tokens of a batch choose their experts: which are read, beside the coverage formula."""

from functools import lru_cache
from itertools import accumulate
from random import Random

from inferlab.catalog import MODELS
from inferlab.catalog.feed_forward import Experts
from inferlab.common.wording import counted, percent, size
from inferlab.course import choices
from inferlab.course.choices import deploy_classroom
from inferlab.course.figure import Figure, Frame, Readout, Run, Snippet
from inferlab.course.goals import Goal
from inferlab.course.inputs import Slider, Switch, doublings, ladder
from inferlab.perf import decode_step, memory_budget
from inferlab.perf.cost.experts import expert_coverage, touched_share

_MODELS = ("mixtral-8x7b", "gpt-oss-120b", "qwen3-235b-a22b", "deepseek-v3")
_LARGEST_BATCH = 256
_BATCHES = ladder(range(1, 9), doublings(8, _LARGEST_BATCH), doublings(12, 192))


@lru_cache(maxsize=2)
def _routes(experts: Experts, favourites: bool) -> list[list[int]]:
    """The experts that each request's token picks in one layer. The first ones never change."""
    random, shelf = Random("router"), range(experts.count)
    # An illustration of skew: the nth favourite is picked 1/n as often as the first.
    appeal = [1 / (n + 1) if favourites else 1 for n in shelf]
    random.shuffle(appeal)
    running = list(accumulate(appeal))
    routes = []
    for _ in range(_LARGEST_BATCH):
        picked: set[int] = set()
        while len(picked) < experts.active:
            picked.update(
                random.choices(shelf, cum_weights=running, k=experts.active - len(picked))
            )
        routes.append(sorted(picked))
    return routes


def _story(experts: Experts, batch: int, share: float, lit: int, skewed: bool) -> tuple[str, str]:
    if batch == 1:
        return f"One diner needs only {experts.active} of the {experts.count} experts.", (
            "The others stay on the counter, so the trip is short. Add more diners."
        )
    sample = "Here some are favourites, so this table needs" if skewed else "This table needs"
    wanted = lit / experts.count if skewed else share
    amount = "nearly all" if wanted > 0.95 else f"about {percent(wanted)}"
    return f"{batch} diners need {amount} of the experts.", (
        f"Each diner needs only {experts.active}, but they pick different ones, and the cart must "
        "haul every expert that is picked. If all are equally popular, a table of this size needs "
        f"{share * experts.count:.1f} of the {experts.count} on average. {sample} {lit}."
    )


def compute(model: str, favourites: bool, batch: int) -> Run:
    experts = MODELS[model].experts
    assert experts is not None, "every model on offer is a mixture of experts"
    routes = _routes(experts, favourites)
    opened = list(accumulate((set(route) for route in routes), lambda seen, new: seen | new))
    lit, share = len(opened[batch - 1]), expert_coverage(experts.count, experts.active, batch)
    picks = [0] * experts.count
    for route in routes[:batch]:
        for expert in route:
            picks[expert] += 1
    deployment = deploy_classroom(model, weights="fp8")
    hauled = decode_step(deployment, batch, 0).weight_bytes
    state = {
        "batch": batch,
        "picks": picks,
        "newest": routes[batch - 1],
        "share": float(share),
        "curve": [
            {
                "batch": each,
                "formula": round(touched_share(experts.count, experts.active, each), 4),
                "sampled": len(opened[each - 1]) / experts.count,
            }
            for each in map(int, _BATCHES)
        ],
        "labels": {
            "share": percent(share, 3),
            "shelf": f"One layer: {lit} of {experts.count} experts are needed",
            "diners": f"{counted(batch, 'diner')}. Lines show what the last one picked",
        },
    }
    whole = size(memory_budget(deployment).weight_bytes)
    readouts = (
        Readout("Experts touched", percent(share, 3), "weights", "on average, by the formula"),
        Readout("This table", percent(lit / experts.count, 3), "plain", "in one random layer"),
        Readout("Books read", size(hauled), "memory", f"of {whole}, on an average trip"),
        Readout("Read per diner", size(hauled / batch), "token", "an equal share of that"),
    )
    return Run(
        frames=[Frame(*_story(experts, batch, share, lit, favourites), state, readouts)],
        measures={"share": float(share)},
        math=(share.working,),
        python=Snippet(
            "from inferlab.perf.cost.experts import expert_coverage",
            {f"expert_coverage({experts.count}, {experts.active}, {batch})": share},
        ),
    )


FIGURE = Figure(
    kind="calculator",
    title="How many experts does one table need?",
    blurb="Each small block is one expert. It lights up if any diner needs it.",
    inputs=(
        choices.model("deepseek-v3", _MODELS),
        Switch("favourites", "Some experts are favourites", False),
        Slider("batch", "Diners per trip (batch size)", _BATCHES, 12, main=True),
    ),
    goals=(
        Goal(
            name="nearly_every_expert",
            task="Make one trip need 90% of DeepSeek-V3's experts.",
            why="Each request picks its own few experts, so a large batch reads nearly all the "
            "weights, and they must all be in GPU memory.",
            is_met=lambda play: play["model"] == "deepseek-v3" and play["share"] >= 0.9,
            solution={"batch": 96},
        ),
    ),
    legend={"weights": "Experts that are read (more solid: picked more often)", "token": "Diners"},
    basis="Weights in FP8. Picks are drawn at random",
    compute=compute,
)
