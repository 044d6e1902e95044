"""Speculative decoding: trips sampled guess by guess, beside what the formula expects."""

from functools import lru_cache
from random import Random

from inferlab.common.wording import counted, number
from inferlab.course.figure import Figure, Frame, Readout, Run, Snippet
from inferlab.course.goals import Goal
from inferlab.course.inputs import Choice, Slider, ladder
from inferlab.perf.cost.speculation import best_draft_length, speculation_speedup, tokens_per_step

_MOST_GUESSES = 12
_SAMPLED_TRIPS = 1000
_DRAWN_TRIPS = 6
# A difference in speed-up too small to show in a readout.
_SLIGHT = 0.005


@lru_cache(maxsize=1)
def _guesses_kept(acceptance: float, k: int, evening: int) -> list[int]:
    """For each trip, the guesses before the first miss."""
    random, kept = Random(f"day {evening}"), []
    for _ in range(_SAMPLED_TRIPS):
        # Luck is drawn for the longest draft, so that a trip keeps its luck when k changes.
        luck = [random.random() for _ in range(_MOST_GUESSES)]
        kept.append(next((place for place in range(k) if luck[place] >= acceptance), k))
    return kept


def _guesses(count: int) -> str:
    return "1 guess" if count == 1 else f"{count} guesses"


def _story(k: int, best: int, tokens: float, trip: float, speedups: list[float]) -> tuple[str, str]:
    now = speedups[k]
    if now > 1 + _SLIGHT:
        headline = f"The reply comes {number(now)}× as fast."
    elif now < 1 - _SLIGHT:
        headline = "The sous-chef makes the reply slower."
    else:
        headline = "The sous-chef makes almost no difference."
    if speedups[best] < 1 + _SLIGHT:
        advice = "No number of guesses would save time."
    elif speedups[best] - now < _SLIGHT:
        advice = f"No other k up to {_MOST_GUESSES} does noticeably better."
    else:
        reason = "More guesses would help" if best > k else "The last guesses are rarely kept"
        advice = f"{reason}: {_guesses(best)} would give {number(speedups[best])}×."
    length = f"{number(trip)}× as long as" if trip > 1 else "no longer than"
    return headline, (
        f"With {_guesses(k)}, a trip gives {number(tokens)} plates on average, and takes "
        f"{length} a normal one. {advice}"
    )


def compute(k: int, agreement: int, draft_cost: int, evening: int) -> Run:
    acceptance, cost = agreement / 100, draft_cost / 100
    tokens = tokens_per_step(acceptance, k)
    speedups = [speculation_speedup(acceptance, each, cost) for each in range(_MOST_GUESSES + 1)]
    best = best_draft_length(acceptance, cost, _MOST_GUESSES)
    kept = _guesses_kept(acceptance, k, evening)
    sampled = 1 + sum(kept) / len(kept)
    # Time is counted in plain trips. Whole percentages keep the count of finished ones exact.
    trip_percent = 100 + k * draft_cost
    plain_trips = _DRAWN_TRIPS * trip_percent // 100
    state = {
        "k": k,
        "trips": [{"kept": each, "plates": each + 1} for each in kept[:_DRAWN_TRIPS]],
        "sampled": {
            "name": "Sampled",
            "shares": [sum(each > place for each in kept) / len(kept) for place in range(k)],
            "total": number(sampled),
        },
        "formula": {
            "name": "Formula",
            "shares": [round(acceptance ** (place + 1), 4) for place in range(k)],
            "total": number(tokens),
        },
        "speedups": {
            "curve": [round(each, 4) for each in speedups],
            "free": [round(tokens_per_step(acceptance, n), 4) for n in range(_MOST_GUESSES + 1)],
            "best": best,
            "label": f"{number(speedups[k])}×",
        },
        "race": {
            "guess": cost,
            "trip": trip_percent / 100,
            "plainTrips": plain_trips,
            "helped": counted(sum(kept[:_DRAWN_TRIPS]) + _DRAWN_TRIPS, "plate"),
            "alone": counted(plain_trips, "plate"),
        },
    }
    gains = speedups[k] > 1 - _SLIGHT
    readouts = (
        Readout("Plates per trip (tokens per pass)", number(tokens), "token", "by the formula"),
        Readout("Sampled", number(sampled), "plain", f"average of {len(kept):,} trips"),
        Readout(
            "Speed-up",
            f"{number(speedups[k])}×",
            "token" if gains else "stall",
            "compared with no sous-chef",
        ),
        Readout(
            "Best k",
            str(best),
            "plain",
            f"for a speed-up of {number(speedups[best])}×",
        ),
    )
    story = _story(k, best, tokens, trip_percent / 100, [*speedups])
    return Run(
        frames=[Frame(*story, state, readouts)],
        measures={"speedup": speedups[k]},
        math=(tokens.working, speedups[k].working),
        python=Snippet(
            "from inferlab.perf.cost import speculation",
            {
                f"speculation.tokens_per_step({acceptance}, {k})": tokens,
                f"speculation.speculation_speedup({acceptance}, {k}, {cost})": speedups[k],
                f"speculation.best_draft_length({acceptance}, {cost}, {_MOST_GUESSES})": best,
            },
        ),
    )


FIGURE = Figure(
    kind="calculator",
    title="How far ahead should the sous-chef guess?",
    blurb="Acceptance is how often a guess is right. Draft cost is the time for one guess, as a "
    "share of one trip.",
    inputs=(
        Slider("k", "Guesses per trip (draft tokens, k)", tuple(range(1, _MOST_GUESSES + 1)), 4),
        Slider("agreement", "Acceptance rate (α)", tuple(range(10, 101, 5)), 80, unit="%"),
        Slider("draft_cost", "Draft cost", ladder(range(11), range(15, 51, 5)), 5, unit="%"),
        Choice("evening", "Random sample", {1: "1", 2: "2", 3: "3"}, 1),
    ),
    goals=(
        Goal(
            name="three_times",
            task="Make the reply at least 3 times as fast.",
            why="One pass of the large model checks all the guesses, so every accepted guess is "
            "an almost free token.",
            is_met=lambda play: play["speedup"] >= 3,
            solution={"k": 7},
        ),
        Goal(
            name="a_loss",
            task="Make the sous-chef slow the reply down.",
            why="Every guess takes time, even a rejected one, and here that time is more than "
            "the accepted guesses save.",
            is_met=lambda play: play["speedup"] < 1 - _SLIGHT,
            solution={"agreement": 30, "draft_cost": 25},
        ),
    ),
    legend={
        "token": "Plates kept",
        "stall": "Rejected",
        "weights": "Large model's trip",
        "compute": "Sous-chef guessing",
    },
    basis="Checking all the guesses takes one normal pass",
    compute=compute,
)
