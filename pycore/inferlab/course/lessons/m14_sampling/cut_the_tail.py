"""Min-p, top-k and top-p on two real distributions: an open choice, and a nearly certain one."""

from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from inferlab.common.wording import counted, number, percent
from inferlab.common.working import Working
from inferlab.course.figure import Figure, Frame, Readout, Run, Snippet
from inferlab.course.figure_model import FigureModel, on_either_model
from inferlab.course.inputs import Slider
from inferlab.course.small_model import chance
from inferlab.nn import sampling
from inferlab.nn.model import Array

ORDER, TEMPERATURE, TOP_P = "two soups and a pie", 2.0, 0.95
_ORDER_TOKENS, _LOOKED_AT, _BARS = 12, 4, 8
_FILTERS = ("min-p", "top-k", "top-p")


class Position(NamedTuple):
    tokens: list[int]  # all that comes before it
    logits: Array

    def ranked(self, temperature: float) -> Array:
        return -np.sort(-sampling.probabilities(self.logits, temperature))


@lru_cache(maxsize=8)
def positions(using: FigureModel, order: str) -> tuple[Position, Position, str]:
    """The least and the most certain of the greedy reply's first positions."""
    tokens, note = using.prompt(order, _ORDER_TOKENS)
    found = []
    for step in using.steps(using.model, tokens, _LOOKED_AT):
        found.append(Position(tokens, step.read.logits[-1].astype(np.float64)))
        tokens = [*tokens, step.token]
    found.sort(key=lambda each: float(each.ranked(1)[0]))
    return found[0], found[-1], note


def _panel(
    using: FigureModel,
    title: str,
    position: Position,
    temperature: float,
    min_p: float,
    top_k: int,
    top_p: float,
) -> dict[str, Any]:
    ranked = position.ranked(temperature)
    left = sampling.survivors(ranked, min_p, top_k, top_p)
    kept, tokens = left[-1], np.argsort(-position.logits, kind="stable")[:_BARS].tolist()
    share, tail_kept = float(ranked[:kept].sum()), float(ranked[_BARS:kept].sum())
    cuts = [
        {"rule": rule, "count": count, "share": float(ranked[:count].sum())}
        for rule, was, count in zip(_FILTERS, [len(ranked), *left], left, strict=False)
        if count < was
    ]
    return {
        "title": title,
        "after": " ".join(using.pieces(position.tokens[-3:])),
        "bars": [
            {"text": using.piece(token), "share": float(each), "label": chance(each)}
            for token, each in zip(tokens, ranked, strict=False)
        ],
        "tail": {
            "text": f"{len(ranked) - _BARS:,} others",
            "share": float(ranked[_BARS:].sum()),
            "kept": tail_kept,
            "label": chance(float(ranked[_BARS:].sum())),
        },
        "kept": kept,
        "keptShare": share,
        "cuts": cuts,
        "floor": min_p * float(ranked[0]),
        "verdict": f"{counted(kept, 'token')} kept",
        "tailDraws": tail_kept / share,
    }


def _why(panel: dict[str, Any], min_p: float, top_k: int, top_p: float) -> str:
    """The filter that has the last word at the open position."""
    if not panel["cuts"]:
        return "No filter removes anything there, so even the least likely token can be drawn."
    return {
        "min-p": f"Min-p keeps the tokens that are at least {percent(min_p)} as likely as the best "
        "one. So its line rises when the model is sure.",
        "top-k": f"Top-k keeps at most {counted(top_k, 'token')}, however sure the model is.",
        "top-p": f"Top-p keeps the most likely tokens until they add up to {percent(top_p)}. If "
        "the best few do not reach that sum, part of the tail stays too.",
    }[panel["cuts"][-1]["rule"]]


def compute(
    using: FigureModel, temperature: float, top_p: float, top_k: int, min_p: float, order: str
) -> Run:
    unsure, sure, note = positions(using, order)
    panels = [
        _panel(using, title, each, temperature, min_p, top_k, top_p)
        for title, each in (("Unsure", unsure), ("Sure", sure))
    ]
    first, second = panels
    frame = Frame(
        f"The sampler keeps {counted(first['kept'], 'token')} where the model is unsure, and "
        f"{second['kept']:,} where it is sure.",
        f"{_why(first, min_p, top_k, top_p)} The token is then drawn from those that are "
        f"kept.{note}",
        {"panels": panels},
        [
            Readout(
                f"Draws from the tail, when {each['title'].lower()}",
                percent(each["tailDraws"]),
                "stall",
                f"past the best {_BARS} tokens",
            )
            for each in panels
        ],
    )
    best = first["bars"][0]["share"]
    return Run(
        frames=[frame],
        math=[
            Working(
                "Min-p's line, when unsure",
                "min-p × the highest probability",
                f"{number(min_p)} × {percent(best, 3)}",
                percent(first["floor"], 3),
            ),
            Working(
                "The best token's probability, after the filters",
                "its probability ÷ the sum for all kept tokens",
                f"{percent(best, 3)} ÷ {percent(first['keptShare'], 3)}",
                percent(best / first["keptShare"], 3),
            ),
        ],
        python=Snippet(
            using.setup("import numpy as np", "from inferlab.nn import sampling, transformer")
            + f"logits = transformer.forward(model, {unsure.tokens}).logits[-1].astype(float)\n"
            f"ranked = -np.sort(-sampling.probabilities(logits, {temperature}))",
            {f"sampling.survivors(ranked, {min_p=}, {top_k=}, {top_p=})[-1]": first["kept"]},
        ),
    )


def _figure(using: FigureModel) -> Figure:
    guess_case = {} if using.is_real else {"temperature": TEMPERATURE}
    return Figure(
        kind="calculator",
        title="Which tokens does each filter keep?",
        blurb="These are two positions in one reply. Find settings that keep the good choices at "
        "the first, and only one token at the second. Then change the temperature.",
        inputs=(
            Slider("temperature", "Temperature", tuple(n / 10 for n in range(1, 31)), 1.0),
            Slider(
                "top_p",
                "Top-p (1 is off)",
                (0.1, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1.0),
                TOP_P,
            ),
            Slider("top_k", "Top-k (0 is off)", (0, 1, 2, 3, 4, 5, 6, 8, 10, 20, 50, 100), 0),
            Slider(
                "min_p", "Min-p (0 is off)", (0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.8), 0.0
            ),
            using.text_input(ORDER, "Last summer we flew to Buenos"),
        ),
        legend={"token": "Kept", "stall": "Removed"},
        compute=partial(compute, using),
        guess_case=guess_case,
        former_defaults=guess_case,
    )


FIGURE = on_either_model(_figure)
