"""What an exercise is made of, and how one of its checks says that it failed."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random
from typing import Any

from inferlab.course.figure import Frame

# Something to show beside a failure: {label, text}, or {label, rows, wrong} for an array.
Exhibit = dict[str, Any]
# The names that the learner's source defined.
Code = Mapping[str, Any]
# It returns if the code passes, and raises `Failure` if not.
Check = Callable[[Code, Random], None]


@dataclass(frozen=True, kw_only=True)
class Exercise:
    starter: str
    defines: tuple[str, ...]  # the functions and classes that the source must have
    checks: Mapping[str, Check]  # by title, smallest case first
    picture: Callable[[Code], Frame]  # what the code does, for the page to draw

    def facts(self) -> dict[str, str]:
        """What its page shows before any Python has run."""
        return {"starter": self.starter, "checks": "\n".join(self.checks)}


class Failure(BaseException):
    """Not an `Exception`, so that it passes through a learner's own `except Exception`."""

    def __init__(self, message: str, *exhibits: Exhibit, slip: str = "") -> None:
        self.message = message
        self.exhibits = list(exhibits)  # the expected and the actual value
        self.slip = slip  # the likely cause, where the wrong value gives it away
        self.given: list[Exhibit] = []  # the input
        self.error: BaseException | None = None  # what the code raised, if it did


@contextmanager
def given(*exhibits: Exhibit) -> Iterator[None]:
    """Whatever goes wrong inside becomes a `Failure` that shows these inputs."""
    try:
        yield
    except Failure as failure:
        failure.given[:0] = exhibits
        raise
    except BaseException as error:
        raised = Failure(f"Your code raised {type(error).__name__}.")
        raised.given, raised.error = list(exhibits), error
        raise raised from None
