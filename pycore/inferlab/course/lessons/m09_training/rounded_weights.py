"""A model's weights, quantised: one row close up, the error, and what the model then says."""

from functools import lru_cache, partial

import numpy as np

from inferlab.common.wording import number, percent, size
from inferlab.course import small_model
from inferlab.course.figure import Figure, Frame, PageLink, Readout, Run, Snippet
from inferlab.course.figure_model import FigureModel, on_either_model
from inferlab.course.inputs import Choice, Slider
from inferlab.nn.kernels import quantise
from inferlab.nn.layers import softmax
from inferlab.nn.model import Array, Model
from inferlab.nn.transformer import forward
from inferlab.perf import Working

_SHOWN, _ROWS, _COLUMNS = "0.up", 10, 32
_ORDER_TOKENS, _LONGEST = 10, 19
_LONGEST_REAL = 8  # Each token of a real model takes about a second here.
_GROUPS = {0: "Matrix", 32: "32", 16: "16", 8: "8"}


def _tell(using: FigureModel, before: list[int], after: list[int]) -> str:
    for at, (was, now) in enumerate(zip(before, after, strict=False)):
        if was != now:
            old, new = using.quoted_apart(was, now)
            return (
                f"The reply changes at token {at + 1}: {old} becomes "
                f"{new}, and the rest continues from there."
            )
    return (
        "This one reply is unchanged, since each of its tokens is still the most likely. That "
        "does not mean that nothing was lost: other texts can still change."
    )


def _longest(using: FigureModel) -> int:
    return _LONGEST_REAL if using.is_real else _LONGEST


def _along(model: Model, prompt: list[int], reply: list[int]) -> Array:
    """Every token's probability, at each place of the reply."""
    return softmax(forward(model, prompt + reply[:-1]).logits[len(prompt) - 1 :])


def _of_its_tokens(chances: Array, reply: list[int]) -> list[float]:
    return [round(float(row[token]), 2) for row, token in zip(chances, reply, strict=True)]


@lru_cache(maxsize=2)
def _original(using: FigureModel, prompt: tuple[int, ...]) -> tuple[list[int], list[float]]:
    reply = using.reply(prompt, _longest(using))
    return reply, _of_its_tokens(_along(using.model, list(prompt), reply), reply)


def _quantised_reply(
    using: FigureModel, small: Model, prompt: list[int], before: list[int], picks: list[int]
) -> list[int]:
    """Its `picks` hold until it first parts from `before`. Only the rest must be generated."""
    for at, (was, now) in enumerate(zip(before, picks, strict=True)):
        if was != now:
            start = picks[: at + 1]
            left = 0 if now in using.chat.stop_tokens else _longest(using) - len(start)
            return start + using.reply(prompt + start, left, small)
    return before


@lru_cache(maxsize=16)
def compute(using: FigureModel, bits: int, group: int, order: str) -> Run:
    model, (prompt, note) = using.model, using.prompt(order, _ORDER_TOKENS)
    sharing = group or None
    small = quantise.quantised(model, bits, sharing)
    before, usual = _original(using, tuple(prompt))
    now = _along(small, prompt, before)
    chances = [usual, _of_its_tokens(now, before)]
    after = _quantised_reply(using, small, prompt, before, now.argmax(axis=-1).tolist())
    exact, stored, gaps = (
        each.T[:_ROWS, :_COLUMNS]
        for each in (
            model.weights[_SHOWN],
            small.weights[_SHOWN],
            quantise.scales(model.weights[_SHOWN], bits, sharing),
        )
    )
    error, top = quantise.relative_error(model, small), quantise.top_level(bits)
    cost = quantise.bits_per_weight(bits, sharing)
    count = sum(each.size for each in quantise.layer_matrices(model).values())
    peak, span = float(np.abs(exact).max()), group or _COLUMNS
    state = {
        "exact": exact[0].tolist(),
        "stored": stored[0].tolist(),
        "gaps": gaps[0, ::span].tolist(),
        "top": top,
        "tiles": [
            small_model.shades(each, 0.7 * peak) for each in (exact, stored, abs(stored - exact))
        ],
        "peak": small_model.SHADES,
        "before": using.pieces(before),
        "after": using.pieces(after),
        "chances": chances,
    }
    scope = f"each group of {group}" if group else "the whole matrix"
    frame = Frame(
        f"{bits} bits give {2 * top + 1} levels, and an error of {percent(error)}.",
        f"The top level is the largest weight in {scope}, and every weight moves to the nearest "
        f"level. {_tell(using, before, after)}{note}",
        state,
        (
            Readout("Bits per weight, with scales", number(cost), "weights"),
            Readout(
                "Layer matrices", size(count * cost / 8), "memory", f"{size(count * 2)} in 16 bits"
            ),
            Readout("Error in the weights", percent(error), "stall", "root mean square"),
        ),
        (PageLink("The loss, measured on a real model", "/modules/m13"),),
    )
    weight, gap = float(exact[0, 0]), float(gaps[0, 0])
    return Run(
        frames=[frame],
        math=[
            Working(
                "Scale", "largest size ÷ top level", f"{number(gap * top)} ÷ {top}", number(gap)
            ),
            Working(
                "The first weight, as stored",
                "round(weight ÷ scale) × scale",
                f"round({number(weight)} ÷ {number(gap)}) × {number(gap)}",
                number(float(stored[0, 0])),
            ),
        ],
        python=Snippet(
            using.setup("from inferlab.nn.kernels.quantise import quantised, relative_error"),
            {f"relative_error(model, quantised(model, {bits}, {sharing}))": error},
        ),
    )


def _figure(using: FigureModel) -> Figure:
    wait = " Each change takes several seconds." if using.is_real else ""
    return Figure(
        kind="calculator",
        title="How few bits can the weights have before the reply changes?",
        blurb="Every matrix in every layer is quantised, and the model runs again. Get the reply "
        f"back with more bits or with smaller groups, and see which takes less memory.{wait}",
        inputs=(
            Slider("bits", "Bits", tuple(range(2, 9)), 3 if using.is_real else 2),
            Choice("group", "Weights per scale", _GROUPS, 16),
            using.text_input("two soups and a hot pie", "The capital of France is"),
        ),
        legend={"weights": "Weights", "plain": "Negative", "stall": "Error", "token": "Tokens"},
        compute=partial(compute, using),
    )


FIGURE = on_either_model(_figure)
