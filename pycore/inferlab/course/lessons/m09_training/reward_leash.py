"""A reward model learns from three choices, and the model is then tuned under a KL penalty."""

from functools import partial

import numpy as np

from inferlab.common.wording import compact, number
from inferlab.course import small_model
from inferlab.course.figure import Figure, Frame, Readout, Run, Snippet
from inferlab.course.inputs import Choice, Slider
from inferlab.course.lessons.m09_training import _replies
from inferlab.course.lessons.m09_training._replies import FEATURES, REPLIES, is_right
from inferlab.course.small_model import chance
from inferlab.nn.model import Array
from inferlab.nn.tuning.reward import agreement, kl, learn, leashed
from inferlab.perf import Working

_LEARNING, _CHASING = 30, 40  # frames
_BETAS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0, 2.0, 5.0, 10.0)
# Each choice's two answers: a label, and a place in REPLIES. The two differ in one phrase.
_PAIRS = {
    "greeting": {"chef": ("yes chef", 0), "heard": ("heard", 2)},
    "mood": {"bright": ("right up!", 0), "calm": ("soon.", 3)},
    "length": {"brief": ("soon", 5), "full": ("in a minute", 4)},
}


def _signed(value: float) -> str:
    return f"{round(value, 2) + 0.0:+.2f}".replace("-", "−")


def _odds(share: float) -> str:
    """A probability, in words that still tell the very small ones apart."""
    if share >= 0.01:
        return chance(share)
    return f"1 in {compact(round(1 / share))}" if share > 1e-12 else "almost 0"


def _tell_chase(beta: float, chances: Array, broken: float) -> tuple[str, str]:
    best = int(chances.argmax())
    ending = (
        "The reward model never saw a wrong order, so it gives no lower reward for one. This is "
        "reward hacking. A larger β would prevent it."
        if broken > 0.05
        else "Replies with a wrong order were very unlikely at the start, so their penalty is "
        "large. A lower β makes every penalty smaller."
    )
    return f"At β = {number(beta, 2)}, the most likely reply is “{REPLIES[best]}”", (
        f"Its probability was {_odds(_replies.reference()[best])}, and is now "
        f"{chance(chances[best])}. {ending}"
    )


def _frame(differences: Array, weights: Array, beta: float | None) -> Frame:
    """With no `beta`, the reward model is still learning and the model has not moved."""
    reference, rewards = _replies.reference(), _replies.features() @ weights
    rewards = rewards - reference @ rewards  # only differences matter, so measure from the start
    chances = leashed(reference, rewards, beta) if beta else reference
    broken = float(chances @ np.array([not is_right(reply) for reply in REPLIES]))
    agreed = float(agreement(weights, differences).mean())
    strayed, gained = kl(chances, reference), float(chances @ rewards)
    learning = (
        f"First, the reward model learns. It gives your choices a probability of {chance(agreed)}.",
        "Each step changes its three weights, so that the replies that you chose get higher "
        "rewards. It then scores all ten replies, even those that are unlike any that you "
        "compared.",
    )
    state = {
        "weights": np.round(weights, 3).tolist(),
        "rewards": np.round(rewards, 2).tolist(),
        "chances": np.round(chances, 3).tolist(),
        "labels": [chance(share) for share in chances],
        # The new probabilities are the softmax of score ÷ β, so the highest score wins.
        "scores": beta and np.round(rewards + beta * np.log(reference), 3).tolist(),
        "beta": beta and f"β = {number(beta, 2)}",
    }
    readouts = (
        Readout("Reward gained", _signed(gained), "weights"),
        Readout("KL from the start", f"{strayed:.2f} nats"),
        Readout("Wrong orders", chance(broken), "stall" if broken > 0.05 else "plain"),
    )
    return Frame(*(_tell_chase(beta, chances, broken) if beta else learning), state, readouts)


def compute(beta: float, **chosen: str) -> Run:
    features, reference, rows = _replies.features(), _replies.reference(), []
    for name, answers in _PAIRS.items():
        (loser,) = (at for answer, (_, at) in answers.items() if answer != chosen[name])
        rows.append(features[answers[chosen[name]][1]] - features[loser])
    differences = np.array(rows)
    history = learn(differences, _LEARNING)
    weights, frame = history[-1], partial(_frame, differences)
    frames = [frame(each, None) for each in history]
    frames += [frame(weights, beta * (_CHASING / n) ** 2) for n in range(1, _CHASING + 1)]
    rewards = features @ weights
    strayed = kl(leashed(reference, rewards, beta), reference)
    last = frames[-1].state
    return Run(
        scene={
            "replies": [
                {"text": reply, "isRight": is_right(reply), "start": _odds(share)}
                for reply, share in zip(REPLIES, reference, strict=True)
            ],
            "features": FEATURES,
            "reference": np.round(reference, 3).tolist(),
            "rewardRange": [min(last["rewards"]), max(last["rewards"])],
            "largestWeight": round(float(np.abs(history).max()), 3),
        },
        frames=frames,
        math=[
            Working(
                "A reply's reward",
                "sum of weight × feature",
                " ".join(
                    f"{_signed(w)} × {x:g}" for w, x in zip(weights, features[0], strict=True)
                ),
                f"{_signed(rewards[0])} for the first reply, before the mean is subtracted",
            ),
            Working(
                "The best probabilities under the KL penalty",
                "probability ∝ starting probability × exp(reward ÷ β)",
                f"starting probability × exp(reward ÷ {number(beta)})",
                f"{strayed:.2f} nats from the start",
            ),
        ],
        python=Snippet(
            "import numpy as np\nfrom inferlab.nn.tuning.reward import kl, learn, leashed\n\n"
            f"weights = learn(np.array({differences.tolist()}), {_LEARNING})[-1]\n"
            f"rewards = np.array({features.astype(np.int64).tolist()}) @ weights\n"
            f"start = np.array([{', '.join(f'{share:.7e}' for share in reference)}])",
            {f"round(kl(leashed(start, rewards, {beta}), start), 3)": round(strayed, 3)},
        ),
    )


def _pair(name: str, label: str) -> Choice:
    options = {answer: words for answer, (words, _) in _PAIRS[name].items()}
    return Choice(name, label, options, next(iter(options)))


_GUESS_CASE = {"beta": 0.05}
FIGURE = Figure(
    kind="loop",
    title="When does a model start to exploit its reward model?",
    blurb="The order is “two soups”. Your three choices between correct replies train a reward "
    "model. Then β falls to the value that you set, and the penalties shrink. Find the lowest β "
    "at which a correct reply wins.",
    inputs=(
        Slider("beta", "Strength of the KL penalty, β", _BETAS, 0.5),
        _pair("greeting", "Which greeting?"),
        _pair("mood", "Which tone?"),
        _pair("length", "Short or long?"),
    ),
    legend={
        "weights": "Reward",
        "plain": "Penalty",
        "token": "Correct reply",
        "stall": "Wrong order",
    },
    basis=small_model.BASIS,
    compute=compute,
    guess_case=_GUESS_CASE,
    former_defaults=_GUESS_CASE,
    loop_poster=1,
)
