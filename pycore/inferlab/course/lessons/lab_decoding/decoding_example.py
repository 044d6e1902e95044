"""The picture of exercise 3, with the core's own loop in place of the learner's."""

from functools import cache

from inferlab.common.working import Working
from inferlab.course import small_model
from inferlab.course.exercises.decoding import LIMIT, ORDER, staircase
from inferlab.course.exercises.decoding_watch import Pass
from inferlab.course.figure import Figure, Run, Snippet
from inferlab.course.inputs import Switch
from inferlab.nn import sampling, shipped, tokenizer


@cache
def compute(cached: bool) -> Run:
    prompt = tokenizer.prompt(ORDER)
    text, passes = prompt.copy(), []
    for step in sampling.steps(shipped.load(), prompt, limit=LIMIT, cached=cached):
        held = len(text) - len(step.read.logits)
        passes.append(Pass(held, text[held:]))
        text.append(step.token)
    counts = [len(each.read) for each in passes]
    added = " + ".join(map(str, counts))
    return Run(
        frames=[staircase(ORDER, passes, text[len(prompt) :])],
        math=[Working("Tokens computed", "the sum over the passes", added, str(sum(counts)))],
        python=Snippet(
            "from inferlab.nn import sampling, shipped, tokenizer\n\n"
            f'prompt = tokenizer.prompt("{ORDER}")\n'
            f"steps = sampling.steps(shipped.load(), prompt, limit={LIMIT}, {cached=})",
            {"sum(len(step.read.logits) for step in steps)": sum(counts)},
        ),
    )


FIGURE = Figure(
    kind="calculator",
    title="What does each pass have to compute?",
    blurb="Each row is one call of the model. Turn the cache off to see what it saves.",
    inputs=(Switch("cached", "Keep a KV cache", True),),
    legend={"compute": "Computed", "kv": "Found in the cache", "stall": "Computed again"},
    basis=small_model.BASIS,
    compute=compute,
)
