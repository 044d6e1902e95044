"""An adapter really trained on the small model's last matrix, to give it a new house style."""

from functools import cache, lru_cache
from random import Random

from inferlab.common.wording import number, percent
from inferlab.course import small_model
from inferlab.course.figure import Figure, Frame, Readout, Run, Snippet
from inferlab.course.figure_model import SMALL
from inferlab.course.inputs import Choice
from inferlab.course.lessons.m09_training._order import items
from inferlab.nn import tokenizer
from inferlab.nn.orders import random_order
from inferlab.nn.sampling import generate
from inferlab.nn.shipped import load
from inferlab.nn.tuning import lora
from inferlab.perf import Working

_RANKS, _EXAMPLES, _ORDER_TOKENS, _LONGEST = (1, 2, 4, 8, 16), 10, 6, 17
_STYLES = {
    "polite": ("of course ,", ". enjoy your meal !"),
    "new": ("ready ,", "on the way , chef !"),
}


def _pairs(style: str) -> list[tuple[str, str]]:
    random, (opening, closing) = Random(0), _STYLES[style]
    orders = (random_order(random) for _ in range(_EXAMPLES))
    return [(order.items, f"{opening} {order.items} {closing}") for order in orders]


@cache
def _lesson(style: str) -> lora.Lesson:
    return lora.prepare(load("target"), _pairs(style))


@cache
def _trained(style: str, rank: int) -> tuple[lora.Adapter, list[float]]:
    return lora.train(load("target"), _lesson(style), rank)


@lru_cache(maxsize=2 * len(_RANKS))
def compute(rank: int, style: str, order: str) -> Run:
    model, (prompt, note) = load("target"), small_model.short_prompt(order, _ORDER_TOKENS)
    (adapter, losses), rival = _trained(style, rank), 1 if rank > 1 else 4
    frozen = model.weights[lora.adapted_name(model)].T
    before = SMALL.reply(prompt, _LONGEST)
    after = generate(adapter.merged_into(model), prompt, limit=_LONGEST)
    opening, closing = (tokenizer.encode(words) for words in _STYLES[style])
    wanted = [*opening, *items(order, _ORDER_TOKENS), *closing, tokenizer.END]
    trained, (outputs, inputs) = adapter.a.size + adapter.b.size, frozen.shape
    outcome = (
        "With the adapter, the model repeats your order in the new style."
        if after == wanted
        else "The reply does not match the new style. Compare the last two rows."
    )
    state = {
        **{
            name: small_model.shades(values)
            for name, values in {
                "frozen": frozen,
                "a": adapter.a,
                "b": adapter.b,
                "change": adapter.b @ adapter.a,
            }.items()
        },
        "peak": small_model.SHADES,
        "curves": [
            {"label": f"rank {each}", "losses": [round(n, 3) for n in _trained(style, each)[1]]}
            for each in (rival, rank)
        ],
        "replies": [
            {"label": label, "tokens": tokenizer.pieces(tokens)}
            for label, tokens in (("W alone", before), ("Wanted", wanted), ("W + B × A", after))
        ],
    }
    frame = Frame(
        f"Rank {rank} trains {trained:,} parameters, and changes all {frozen.size:,} weights.",
        f"Each row of the change is a mix of A's {'one row' if rank == 1 else f'{rank} rows'}. In "
        f"{lora.STEPS} steps on {_EXAMPLES} examples, the loss fell from {number(losses[0], 2)} to "
        f"{number(losses[-1], 2)}. {outcome}{note}",
        state,
        (
            Readout("Parameters trained", f"{trained:,}", "compute"),
            Readout("Share of this matrix", percent(trained / frozen.size), "weights"),
            Readout("Loss on the examples", number(losses[-1], 2), "attention"),
        ),
    )
    return Run(
        frames=[frame],
        math=[
            Working(
                "Parameters in an adapter",
                "rank × (outputs + inputs)",
                f"{rank} × ({outputs} + {inputs})",
                f"{trained:,}, against {outputs} × {inputs} = {frozen.size:,}",
            )
        ],
        python=Snippet(
            "from inferlab.nn.shipped import load\n"
            "from inferlab.nn.tuning import lora\n\npairs = [\n"
            + "".join(f"    {pair},\n" for pair in _pairs(style))
            + ']\nmodel = load("target")\n'
            f"adapter, losses = lora.train(model, lora.prepare(model, pairs), {rank})",
            {
                "adapter.a.size + adapter.b.size": trained,
                "round(losses[-1], 3)": round(losses[-1], 3),
            },
        ),
    )


FIGURE = Figure(
    kind="calculator",
    title="How small can an adapter be, and still learn a new style?",
    blurb="Each setting trains a real adapter on the small model's last matrix. Each dot is one "
    "number. Lower the rank until the adapter can no longer learn the style.",
    inputs=(
        Choice("rank", "Rank", {rank: str(rank) for rank in _RANKS}, 4),
        Choice("style", "Style to learn", {"polite": "A rare one", "new": "A new one"}, "new"),
        small_model.order("two soups and a pie"),
    ),
    legend={"weights": "Frozen", "compute": "Trained", "plain": "Negative", "attention": "Loss"},
    basis=small_model.BASIS,
    compute=compute,
)
