"""Reads what a learner's code returned, however it is typed, and shows it back to them."""

import re
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from math import isclose
from typing import Any

from inferlab.course.exercises.exercise import Exhibit, Failure

_LONGEST_TEXT = 300  # characters
_LARGEST_NUMBER = 1e18  # past any answer, and still safe to multiply and to draw


def plain(value: Any) -> Any:
    """NumPy's arrays and scalars as Python's own."""
    return value.tolist() if hasattr(value, "dtype") and hasattr(value, "tolist") else value


def spelt(value: object) -> str:
    """A value as Python would show it, short, and the same from run to run."""
    value = plain(value)
    if isinstance(value, list):
        value = [plain(each) for each in value[:_LONGEST_TEXT]]
    text = re.sub(r" at 0x[0-9a-f]+", "", repr(value))
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"


def shown(label: str, value: object) -> Exhibit:
    return {"label": label, "text": spelt(value)}


def said(label: str, *lines: str) -> Exhibit:
    return {"label": label, "text": "\n".join(lines)}


def wrong_kind(value: object, what: str, wanted: str) -> Failure:
    slip = "A function gives None when it ends without `return`." if value is None else ""
    return Failure(f"{what} should be {wanted}.", shown("You gave", value), slip=slip)


def as_number(value: object, what: str) -> float:
    found = plain(value)
    if not isinstance(found, int | float | Fraction | Decimal) or isinstance(found, bool):
        raise wrong_kind(value, what, "a number")
    if not -_LARGEST_NUMBER < found < _LARGEST_NUMBER:  # NaN fails this too.
        raise wrong_kind(value, what, "a finite number, under 10^18")
    return float(found)


def as_whole(value: object, what: str) -> int:
    if type(value) is int and abs(value) < _LARGEST_NUMBER:
        return value  # The usual case, and a check may ask thousands of times.
    found = as_number(value, what)
    if not found.is_integer():
        slip = "`/` keeps the fraction. `//` rounds down."
        raise Failure(f"{what} should be a whole number.", shown("You gave", value), slip=slip)
    return int(found)


def as_wholes(value: object, what: str) -> list[int]:
    found = plain(value)
    if isinstance(found, str | dict | set) or not hasattr(found, "__iter__"):
        raise wrong_kind(value, what, "a list of whole numbers")
    found = list(found)
    try:
        return [as_whole(each, what) for each in found]
    except Failure:
        raise wrong_kind(found, what, "a list of whole numbers") from None


def expect_number(actual: float, expected: float, what: str, slips: Mapping[str, float]) -> None:
    """`slips` has each typical mistake, in words, with the value that it leads to."""
    if isclose(actual, expected, rel_tol=1e-9):
        return
    slip = next((words for words, value in slips.items() if isclose(actual, value)), "")
    raise Failure(
        f"{what} is too {'large' if actual > expected else 'small'}.",
        said("Expected", f"{expected:,.12g}"),
        said("You gave", f"{actual:,.12g}"),
        slip=slip,
    )


def shared_state_slip(kind: object) -> str:
    """A list in the body of a class is one list for all its objects, which is seldom meant."""
    for name, value in getattr(kind, "__dict__", {}).items():
        if isinstance(value, list | dict | set) and value and not name.startswith("__"):
            return (
                f"`{name}` belongs to the class, so every object shares it. Set it in `__init__`."
            )
    return ""
