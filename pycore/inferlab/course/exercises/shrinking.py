"""Cuts a failing run of calls down to one that a learner can follow."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from typing import TypeVar

from inferlab.course.exercises.exercise import Failure, given
from inferlab.course.exercises.values import said, shared_state_slip

Call = TypeVar("Call")


def _failure(play: Callable[[list[Call]], None], calls: list[Call]) -> Failure | None:
    try:
        with given():
            play(calls)
    except Failure as failure:
        return failure
    return None


def _simpler(
    calls: list[Call], smaller: Callable[[list[Call]], Iterable[list[Call]]]
) -> Iterator[list[Call]]:
    yield from (calls[:count] for count in range(len(calls)))
    # Some calls can only go together, such as taking blocks and giving them back.
    for count in (1, 2):
        for dropped in combinations(range(len(calls)), count):
            yield [call for index, call in enumerate(calls) if index not in dropped]
    yield from smaller(calls)


def expect_to_play(
    kind: object,
    made: str,
    calls: list[Call],
    play: Callable[[list[Call]], None],
    smaller: Callable[[list[Call]], Iterable[list[Call]]],
) -> None:
    """If `play` fails, raises with a run from which no call or pair of calls can be dropped.

    `play` makes a new object of the class `kind`, as the words `made` say. `smaller` gives the
    same calls with smaller arguments.
    """
    if not (failure := _failure(play, calls)):
        return
    while True:
        tries = ((each, _failure(play, each)) for each in _simpler(calls, smaller))
        shorter, found = next((each for each in tries if each[1]), (calls, None))
        if not found:
            break
        calls, failure = shorter, found
    _failure(play, calls)  # Once more, so that the last lines printed are this run's.
    failure.given = [said("The shortest run that fails", made, *(f"  .{call}" for call in calls))]
    failure.slip = shared_state_slip(kind) or failure.slip
    raise failure
