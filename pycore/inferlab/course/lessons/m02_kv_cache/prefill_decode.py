"""One request, pass by pass: a prefill over the whole prompt, then a decode step for each token."""

from itertools import accumulate
from statistics import fmean
from typing import Any

from inferlab.common.wording import counted, duration, flops, number, percent, size
from inferlab.course import choices
from inferlab.course.choices import deploy_classroom
from inferlab.course.figure import Figure, Frame, Readout, Run, Snippet
from inferlab.course.inputs import Slider, Text, doublings, ladder
from inferlab.course.word_pieces import word_pieces
from inferlab.perf import (
    MemoryBudget,
    StepCost,
    Working,
    decode_step,
    memory_budget,
    prefill_step,
)

_MOST_PROMPT_COLUMNS = 7
_MOST_REPLY_TOKENS = 5


def _columns(earlier: int, prompt: list[str], reply: list[str]) -> list[dict[str, Any]]:
    """Tokens to draw. Those that have no column of their own share the first."""
    shown = prompt[-_MOST_PROMPT_COLUMNS:]
    hidden = earlier + len(prompt) - len(shown)
    texts = [(counted(hidden, "token"), False, True)] if hidden else []
    texts += [(each, False, False) for each in shown] + [(each, True, False) for each in reply]
    return [{"text": text, "isReply": out, "isMany": many} for text, out, many in texts]


def _meters(compute_s: float, memory_s: float, total_s: float, when: str) -> list[dict[str, Any]]:
    return [
        {
            "label": f"{label} busy{when}",
            "value": percent(busy / total_s),
            "share": busy / total_s,
            "tone": tone,
        }
        for label, busy, tone in (
            ("Arithmetic units", compute_s, "compute"),
            ("Memory bus", memory_s, "memory"),
        )
    ]


def _readouts(done: list[StepCost], cache_bytes: float) -> tuple[Readout, ...]:
    return (
        Readout("Time so far", duration(sum(each.seconds for each in done)), "token"),
        Readout("Weights read so far", size(sum(each.weight_bytes for each in done)), "weights"),
        Readout("Arithmetic so far", flops(sum(each.flops for each in done)), "compute"),
        Readout("KV cache held", size(cache_bytes), "kv"),
    )


def _tell_pass(index: int, step: StepCost, reply: list[str], cached: int) -> tuple[str, str]:
    if index == 0:
        limit = (
            "Each weight is used so many times that arithmetic is the limit."
            if step.binds == "compute"
            else "A prompt this short cannot keep the arithmetic units busy. Add earlier tokens."
        )
        going = f"all {cached:,} tokens go through together" if cached > 1 else "one token goes in"
        return f"Prefill: {going}.", (
            "The weights are read once, and every layer stores a key and a value for each token. "
            f"{limit} “{reply[0]}” comes out after {duration(step.seconds)}. That is the TTFT."
        )
    headline = f"Decode: “{reply[index - 1]}” goes in alone, and “{reply[index]}” comes out."
    if index == 1:
        return headline, (
            f"It attends to {counted(cached - 1, 'cached token')}, with nothing to recompute. "
            f"But all {size(step.weight_bytes)} of weights are read for this one token, so the "
            f"arithmetic units work for only {percent(step.compute_s / step.seconds)} of the "
            f"{duration(step.seconds)}."
        )
    return headline, (
        "This pass had to wait for the token from the previous pass. It reads the same weights "
        f"again, so the gap between the two tokens (the ITL) is {duration(step.seconds)}. The "
        f"cache grows to {cached:,} tokens."
    )


def _tell_total(passes: list[StepCost], prompt_tokens: int) -> tuple[str, str]:
    each = f", or {duration(passes[0].seconds / prompt_tokens)} each" if prompt_tokens > 1 else ""
    reading = (
        f"Prefill read {counted(prompt_tokens, 'token')} in {duration(passes[0].seconds)}{each}."
    )
    if len(passes) == 1:
        return "A reply of one token needs no decode.", f"{reading} Make the reply longer."
    tpot_s = fmean(each.seconds for each in passes[1:])
    ratio = tpot_s * prompt_tokens / passes[0].seconds
    return f"An output token took {number(ratio, 2)}× as long as a prompt token.", (
        f"{reading} Decode took {duration(tpot_s)} per token, which is the TPOT. The reply is "
        "finished, so the engine can free its cache for the next request."
    )


def _frames(
    budget: MemoryBudget, passes: list[StepCost], prompt_tokens: int, reply: list[str], columns: int
) -> list[Frame]:
    """`columns` is how many the prompt takes in the drawing."""
    frames = []
    for index, step in enumerate(passes):
        state = {
            "known": columns + index + 1,
            "cached": columns + index,
            "active": [columns + index - 1] if index else list(range(columns)),
            "passesDone": index + 1,
            "phase": f"Pass {index + 1}: {'decode' if index else 'prefill'}",
            "meters": _meters(step.compute_s, step.memory_s, step.seconds, ""),
        }
        cached = prompt_tokens + index
        readouts = _readouts(passes[: index + 1], budget.kv_bytes_per_sequence(cached))
        frames.append(Frame(*_tell_pass(index, step, reply, cached), state, readouts))
    totals = (
        sum(getattr(each, part) for each in passes) for part in ("compute_s", "memory_s", "seconds")
    )
    compute_s, memory_s, total_s = totals
    done = {
        "known": columns + len(reply),
        "cached": columns + len(reply) - 1,
        "active": [],
        "passesDone": len(passes),
        "phase": "Done",
        "meters": _meters(compute_s, memory_s, total_s, ", overall"),
    }
    return [*frames, Frame(*_tell_total(passes, prompt_tokens), done, frames[-1].readouts)]


def compute(prompt: str, reply: str, model: str, gpu: str, earlier: int) -> Run:
    deployment = deploy_classroom(model, gpu, weights="fp8", kv="fp8")
    words, answer = word_pieces(prompt), word_pieces(reply)[:_MOST_REPLY_TOKENS]
    prompt_tokens = earlier + len(words)
    passes = [prefill_step(deployment, prompt_tokens)]
    passes += [decode_step(deployment, 1, prompt_tokens + n) for n in range(1, len(answer))]
    tokens = _columns(earlier, words, answer)
    ends = list(accumulate(each.seconds for each in passes))
    depth = len(deployment.model.layers)
    next_step = decode_step(deployment, 1, prompt_tokens + 1)
    return Run(
        scene={
            "tokens": tokens,
            "layers": ["1", "2", "…", str(depth)],
            "ruler": f"Time, to scale: {duration(ends[-1])} in total",
            "passes": [
                {
                    "start": (end - step.seconds) / ends[-1],
                    "end": end / ends[-1],
                    "name": "decode" if index else "prefill",
                    "time": duration(step.seconds),
                }
                for index, (step, end) in enumerate(zip(passes, ends, strict=True))
            ],
        },
        frames=_frames(
            memory_budget(deployment), passes, prompt_tokens, answer, len(tokens) - len(answer)
        ),
        math=[
            Working(f"{phase}: {each.title.lower()}", each.formula, each.substituted, each.result)
            for phase, step in (("Prefill", passes[0]), ("Decode", next_step))
            for each in step.working()
        ],
        python=Snippet(
            f"import inferlab\n\n{choices.deploy_code(deployment)}",
            {
                f"inferlab.prefill_step(replica, {prompt_tokens}).seconds": passes[0].seconds,
                f"inferlab.decode_step(replica, 1, {prompt_tokens + 1}).seconds": next_step.seconds,
            },
        ),
    )


_GUESS_CASE = {"earlier": 1000}
FIGURE = Figure(
    kind="stepper",
    title="Why is reading a prompt so much faster than writing a reply?",
    blurb="Watch the two meters when decode starts. You can type both the prompt and the reply, "
    "because only the number of tokens changes the cost. The split into tokens is approximate.",
    inputs=(
        Text("prompt", "Prompt", "What is the soup today?"),
        Text("reply", f"Reply (its first {_MOST_REPLY_TOKENS} tokens)", "Leek and potato."),
        choices.model(names=choices.DENSE_MODELS[:4]),
        choices.gpu(),
        Slider(
            "earlier",
            "Earlier tokens in the prompt",
            ladder([0], doublings(125, 16_000)),
            500,
            unit="tokens",
        ),
    ),
    legend={
        "token": "Tokens",
        "weights": "Weights",
        "compute": "Computed in this pass",
        "kv": "Cached key and value",
        "attention": "Attention",
    },
    basis=f"{choices.SPEED_BASIS}, FP8",
    compute=compute,
    guess_case=_GUESS_CASE,
    former_defaults=_GUESS_CASE,
)
