"""The picture of exercise 11, with the core's own mask in place of the learner's."""

from functools import cache

from inferlab.common.wording import percent
from inferlab.common.working import Working
from inferlab.course import small_model
from inferlab.course.exercises.grammar import ORDER, hardest
from inferlab.course.figure import Figure, Run, Snippet
from inferlab.course.formulas.guided_reply import MENU
from inferlab.course.inputs import Switch
from inferlab.nn import tokenizer


@cache
def compute(masked: bool) -> Run:
    turns = list(
        MENU.turns(tokenizer.prompt(ORDER), MENU.with_mask if masked else MENU.without_mask)
    )
    frame = hardest(turns)
    count, whole = len(frame.state["allowed"]), len(MENU.vocabulary)
    written = next(
        turn.written for turn in turns if turn.written.lstrip() == frame.state["written"]
    )
    return Run(
        frames=[frame],
        math=[
            Working(
                "Share of the vocabulary allowed",
                "allowed ÷ all tokens",
                f"{count} ÷ {whole}",
                percent(count / whole),
            )
        ],
        python=Snippet(
            "from inferlab.course.formulas.guided_reply import MENU\nfrom inferlab.nn import "
            f"grammar\n\nstate = grammar.advance(MENU.moves, 0, {written!r})",
            {"grammar.allowed(MENU.moves, state, MENU.vocabulary).sum()": count},
        ),
    )


FIGURE = Figure(
    kind="calculator",
    title="What does the mask leave?",
    blurb=f"The order is “{ORDER}”, and the grammar has no pizza. This is one step of the reply. "
    "Turn the mask off to see where the reply first breaks the grammar. "
    "The sign ␣ is a space.",
    inputs=(Switch("masked", "Apply the mask", True),),
    legend={"token": "Allowed", "stall": "Forbidden"},
    basis=small_model.BASIS,
    compute=compute,
)
