"""Reads, compares and shows arrays, for the exercises that use NumPy."""

from collections.abc import Mapping
from random import Random

import numpy as np

from inferlab.course.exercises.exercise import Exhibit, Failure
from inferlab.course.exercises.values import said, wrong_kind
from inferlab.nn.model import Array

# Loose enough for float32, and a cell that is marked wrong differs in the digits shown.
TOLERANCE = 1e-3
_MOST_SHOWN = 12  # rows, and columns


def small_numbers(random: Random, *shape: int) -> Array:
    """Halves from −2 to 2, which a learner can multiply on paper."""
    cells = [random.choice((-4, -3, -2, -1, 1, 2, 3, 4)) / 2 for _ in range(int(np.prod(shape)))]
    return np.array(cells, dtype=np.float64).reshape(shape)


def _cell(value: float) -> str:
    if abs(value) >= 1e5:
        return f"{value:.2g}"
    return f"{round(value, 3) + 0:.8g}".replace("-", "−")  # Adding 0 turns −0 into 0.


def grid(label: str, array: Array, unlike: Array | None = None) -> Exhibit:
    """The array as rows of text, with the cells marked in which it differs from `unlike`."""
    wrong = np.zeros(array.shape, np.bool_) if unlike is None else ~_close(array, unlike)
    rows, marks = (each.reshape(-1, array.shape[-1]) for each in (array, wrong))
    if max(rows.shape) > _MOST_SHOWN:
        label = f"{label} (the first {_MOST_SHOWN} rows and columns at most)"
    corner = np.s_[:_MOST_SHOWN, :_MOST_SHOWN]
    return {
        "label": label,
        "rows": [[_cell(value) for value in row] for row in rows[corner].tolist()],
        "wrong": marks[corner].tolist(),
    }


def as_array(value: object, shape: tuple[int, ...], what: str) -> Array:
    try:
        found = np.asarray(value)
    except ValueError:  # Its rows differ in length.
        found = np.asarray(None)
    if found.dtype.kind not in "iuf":
        raise wrong_kind(value, what, f"an array of numbers, of shape {shape}")
    if found.shape != shape:
        flipped = len(shape) > 1 and found.shape == shape[::-1]
        raise Failure(
            f"{what} has the wrong shape.",
            said("Expected", str(shape)),
            said("You gave", str(found.shape)),
            slip="Its rows and columns are swapped." if flipped else "",
        )
    return found.astype(np.float64)


def _close(actual: Array, expected: Array) -> np.typing.NDArray[np.bool_]:
    return np.isclose(actual, expected, rtol=0, atol=TOLERANCE)


def expect_array(
    value: object, expected: Array, what: str, slips: Mapping[str, Array] | None = None
) -> None:
    """`slips` has each typical mistake, in words, with the array that it leads to."""
    actual = as_array(value, expected.shape, what)
    if not (wrong := int((~_close(actual, expected)).sum())):
        return
    known = (words for words, each in (slips or {}).items() if _close(actual, each).all())
    raise Failure(
        f"{what} is wrong in {wrong} of {expected.size} cells.",
        grid("Expected", expected),
        grid("You gave", actual, unlike=expected),
        slip=next(known, "") if np.isfinite(actual).all() else _NOT_FINITE,
    )


_NOT_FINITE = (
    "NaN comes from ∞ ÷ ∞, 0 ÷ 0 or 0 × ∞. `exp` gives ∞ above about 709 and 0 below about −745, "
    "so subtract the largest score first."
)


def drawable(array: Array) -> list[list[float | None]]:
    """Rows for a drawing, with None for what JSON cannot carry."""
    return [[round(x, 4) if abs(x) < 1e9 else None for x in row] for row in array.tolist()]


def wrong_cells(actual: Array, expected: Array) -> list[list[int]]:
    cells: list[list[int]] = np.argwhere(~_close(actual, expected)).tolist()
    return cells
