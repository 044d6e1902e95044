from math import exp
from random import Random

from inferlab.common.wording import compact, number
from inferlab.course.inputs import Slider
from inferlab.course.questions import Check, Prediction, Problem
from inferlab.course.why import Reasons, Why

_ONE_IN, _BETA = 1_000_000, 0.05


def _unlikely_reply() -> tuple[float, str]:
    boost = exp(1 / _BETA)
    return 100 * boost / (boost + _ONE_IN - 1), (
        f"Its probability is multiplied by exp(1 ÷ {_BETA}), which is about {compact(boost)}. With "
        "so weak a penalty, a small error in the reward model decides the reply. The figure below "
        f"shows such a case at β = {_BETA}."
    )


def _why_ttft_stays() -> Reasons:
    return Reasons(
        prompt="A team quantises a model's weights from BF16 to 4 bits, and keeps the activations "
        "in BF16. TPOT falls a lot. Why does the TTFT of a long prompt stay about the same?",
        reason="Prefill is limited by arithmetic, and that is still done in 16 bits.",
        explanation="The kernel converts each weight back to 16 bits before it multiplies. Fewer "
        "bytes help decode, which waits for memory. A long prefill waits for the same FLOPs as "
        "before.",
        misconceptions={
            "The engine keeps a BF16 copy of the weights, and uses that for prefill.": (
                "Only the 4-bit weights are kept in HBM, and both phases read them. A second copy "
                "would use all the memory that was saved, and more."
            ),
            "Prefill mostly waits for the KV cache to be written, and that is still BF16.": (
                "The cache does keep its own format. But writing it takes a very small part of a "
                "prefill's time."
            ),
            "TTFT is mostly the time to tokenise the prompt, which happens on the CPU.": (
                "Turning text into tokens takes milliseconds. Running a long prompt through a "
                "large model takes far longer."
            ),
        },
    )


def _preference(random: Random) -> Problem:
    low, gap = random.choice((3.0, 4.0, 5.0)), random.choice((0.5, 1.0, 1.5, 2.0))
    answer = 100 / (1 + exp(-gap))
    return Problem(
        prompt=f"A reward model scores reply A at {number(low + gap)} and reply B at "
        f"{number(low)}. What probability does it give that a person prefers A?",
        answer=answer,
        unit="%",
        hint="Only the difference counts. Put it through the sigmoid, 1 ÷ (1 + exp(−x)).",
        explanation=f"The difference is {number(gap)}, and 1 ÷ (1 + exp(−{number(gap)})) is "
        f"{number(answer / 100)}.",
        slips={
            "That is A's share of the two scores. Only their difference counts.": 100
            * (low + gap)
            / (2 * low + gap),
            "That is the probability of preferring B.": 100 - answer,
        },
    )


def _adapter_size(random: Random) -> Problem:
    inputs, outputs = random.choice(((4096, 14_336), (4096, 1024), (8192, 28_672), (8192, 1024)))
    rank = random.choice((4, 8, 16, 32))
    return Problem(
        prompt=f"A matrix has {inputs:,} inputs and {outputs:,} outputs. How many parameters does "
        f"its LoRA adapter have, at rank {rank}?",
        answer=rank * (inputs + outputs),
        unit="parameters",
        tolerance=0.01,
        hint="There are two thin matrices. One side of each is the rank.",
        explanation=f"A is {rank} × {inputs:,}, and B is {outputs:,} × {rank}.",
        slips={
            "That is A alone. B is trained too.": rank * inputs,
            "That is B alone. A is trained too.": rank * outputs,
            "That is the size of their product, which is never trained directly.": inputs * outputs,
        },
    )


def _quantised_size(random: Random) -> Problem:
    billions, bits = random.choice((8, 32, 70)), random.choice((3, 4))
    group = random.choice((16, 32, 64))
    each = bits + 16 / group
    return Problem(
        prompt=f"A model has {billions} billion weights of {bits} bits each. Every {group} "
        "weights share one 16-bit scale. How much memory do the weights and scales take?",
        answer=billions * each / 8,
        unit="GB",
        hint="Divide the scale's bits by the size of the group. Add the weight's own bits. Then "
        "convert bits to bytes.",
        explanation=f"Each weight costs {bits} + 16 ÷ {group} = {number(each)} bits, and a byte "
        "has 8 bits.",
        slips={
            "That leaves out the scales.": billions * bits / 8,
            "That counts bits. Divide by 8.": billions * each,
        },
    )


QUESTIONS = {
    "unlikely_reply": Prediction(
        f"A useless reply has a starting probability of 1 in {_ONE_IN:,}. By mistake, the reward "
        f"model scores it 1 point above all other replies. With β = {_BETA}, what is its "
        "probability after training?",
        Slider("guess", "Your guess", (0.001, 0.01, 0.1, 1, 2, 5, 10, 20, 50, 75, 100), 0.1, "%"),
        _unlikely_reply,
    ),
    "why_ttft_stays": Why(_why_ttft_stays),
    "preference": Check(_preference),
    "adapter_size": Check(_adapter_size),
    "quantised_size": Check(_quantised_size),
}
