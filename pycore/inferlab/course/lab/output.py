"""Catches what a learner's code prints, passes it to the page as it comes, and caps it."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

MAX_CHARACTERS = 100_000
MAX_LINES = 5_000

# Hears (stream, text). The stream is "stdout" or "stderr", or "flood" once the cap is passed.
Listener = Callable[[str, str], None]

_listener: ContextVar[Listener | None] = ContextVar("output_listener", default=None)


class Flooded(BaseException):
    """Too much was printed. Not an Exception, so that `except Exception` lets it through."""


class NoKeyboardError(EOFError):
    """The code tried to read what is typed."""


class Output:
    """All that was printed, on either stream, up to the cap."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._characters_left, self._lines_left = MAX_CHARACTERS, MAX_LINES

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    def add(self, stream: str, text: str) -> None:
        kept = text[: self._characters_left]
        *lines, rest = kept.split("\n", self._lines_left)
        if len(lines) == self._lines_left:
            kept = kept.removesuffix(rest)
        self._characters_left -= len(kept)
        self._lines_left -= len(lines)
        listener = _listener.get() or (lambda _stream, _text: None)
        if kept:
            self._pieces.append(kept)
            listener(stream, kept)
        if len(kept) < len(text):
            reason = f"It printed more than {MAX_LINES:,} lines or {MAX_CHARACTERS:,} characters."
            # The page ends the worker on hearing this, even if the code swallows the error.
            listener("flood", reason)
            raise Flooded(reason)


class _Stream(io.TextIOBase):
    def __init__(self, name: str, output: Output) -> None:
        self._name, self._output = name, output

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._output.add(self._name, text)
        return len(text)


class _NoKeyboard(io.TextIOBase):
    def read(self, size: int | None = -1) -> str:
        raise NoKeyboardError("there is no keyboard to read from")

    readline = read  # type: ignore[assignment]


@contextmanager
def streamed_to(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def captured() -> Iterator[Output]:
    """Inside this, `print` goes to the Output and to the page, and `input` fails at once."""
    output, before = Output(), (sys.stdin, sys.stdout, sys.stderr)
    sys.stdin = _NoKeyboard()
    sys.stdout, sys.stderr = _Stream("stdout", output), _Stream("stderr", output)
    try:
        yield output
    finally:
        sys.stdin, sys.stdout, sys.stderr = before
