"""Runs a learner's accept rule many times, and judges the shares that come out."""

from collections.abc import Mapping, Sequence
from random import Random

import numpy as np

from inferlab.course.exercises.arrays import grid
from inferlab.course.exercises.exercise import Code, Failure, given
from inferlab.course.exercises.values import as_wholes, said, shown
from inferlab.nn.model import Array

TRIALS = 2000
# Luck alone puts a share this many standard errors out about once in a million tries.
_STANDARD_ERRORS = 5

Trial = tuple[list[int], list[int]]  # the guesses, and the tokens that came back


def verified(code: Code, guesses: list[int], q: Array, p: Array, random: Random) -> list[int]:
    tokens = as_wholes(code["verify"](guesses.copy(), q.copy(), p.copy(), random), "The result")
    if tokens and not 0 <= tokens[-1] < p.shape[1]:
        raise Failure(f"Tokens run from 0 to {p.shape[1] - 1}.", shown("You gave", tokens))
    if not 0 < len(tokens) <= len(guesses) + 1 or tokens[:-1] != guesses[: len(tokens) - 1]:
        raise Failure(
            "The result should be the guesses that were kept, then one token of the target's.",
            shown("You gave", tokens),
            slip="Stop at the first rejection: later guesses built on the rejected one."
            if tokens
            else "A rejection still yields a token, drawn from what is left over.",
        )
    return tokens


def trials(
    code: Code, q: Array, p: Array, random: Random, guesses: Sequence[int] = (), count: int = TRIALS
) -> list[Trial]:
    """Unless the guesses are given, the draft draws them afresh for each trial."""
    columns = [random.choices(range(len(row)), row, k=count) for row in q.tolist()]
    # The learner's draws come from a stream of their own, so later inputs are the same for all.
    theirs, done = Random(random.getrandbits(64)), []
    for drawn in zip(*columns, strict=True):
        tried = list(guesses or drawn)
        try:
            done.append((tried, verified(code, tried, q, p, theirs)))
        except BaseException:
            with given(*[] if guesses else [shown("guesses", tried)]):
                raise
    return done


def shares(outcomes: Sequence[int], kinds: int) -> Array:
    return np.array([outcomes.count(each) / max(1, len(outcomes)) for each in range(kinds)])


def beyond_luck(found: Array, expected: Array, count: int) -> np.typing.NDArray[np.bool_]:
    error = np.sqrt(np.abs(expected * (1 - expected)) / max(1, count))
    far: np.typing.NDArray[np.bool_] = np.abs(found - expected) > _STANDARD_ERRORS * error + 1e-9
    return far


def expect_shares(
    outcomes: Sequence[int], expected: Array, message: str, slips: Mapping[str, Array]
) -> None:
    found = shares(outcomes, len(expected))
    if not (far := beyond_luck(found, expected, len(outcomes))).any():
        return
    fits = (
        words for words, each in slips.items() if not beyond_luck(found, each, len(outcomes)).any()
    )
    raise Failure(
        message,
        grid("Expected", expected),
        {**grid("You gave", found), "wrong": [far.tolist()]},
        said("Measured over", f"{len(outcomes):,} trials"),
        slip=next(fits, ""),
    )
