"""Keeps the last of what a learner's code prints during one check.

A check may call the code thousands of times, and a `print` left in for debugging must not fail it.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout

from inferlab.course.lab.output import Flooded

_KEPT_CHARACTERS = 2000
_KEPT_LINES = 20
_MOST_WRITES = 300_000


class Tail(io.TextIOBase):
    def __init__(self) -> None:
        self._text, self._writes = "", 0

    def write(self, text: str) -> int:
        self._text = (self._text + text[-_KEPT_CHARACTERS:])[-_KEPT_CHARACTERS:]
        self._writes += 1
        if self._writes > _MOST_WRITES:
            raise Flooded("It printed without end.")
        return len(text)

    @property
    def text(self) -> str:
        return "\n".join(self._text.splitlines()[-_KEPT_LINES:])


@contextmanager
def tail() -> Iterator[Tail]:
    with redirect_stdout(kept := Tail()), redirect_stderr(kept):
        yield kept
