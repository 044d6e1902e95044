"""One real outlier channel, the error that it causes, and what each method does about it."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from inferlab.common.wording import number, percent
from inferlab.common.working import Working
from inferlab.course.figure import Figure, Frame, Readout, Run, Snippet
from inferlab.course.inputs import Choice
from inferlab.course.lessons.m13_quantisation._measured import CORNER_CODE, MODEL, recorded
from inferlab.course.small_model import shades
from inferlab.nn.kernels import outliers
from inferlab.nn.kernels.number_formats import NumberFormat, integers
from inferlab.nn.model import Array

MATRIX, _SAMPLE, _TEST = (
    np.array(recorded("corner")[name]) for name in ("matrix", "sample", "test")
)
_EXACT, _CHANNELS, _SHOWN_OUTPUTS = _TEST @ MATRIX, len(MATRIX), 8
SIZES = np.abs(_TEST).mean(axis=0)
LOUD = int(SIZES.argmax())
_METHODS = {"awq": "AWQ", "gptq": "GPTQ", "smoothquant": "SmoothQuant"}


def _error(inputs: Array, matrix: Array) -> float:
    return float(np.linalg.norm(inputs @ matrix - _EXACT) / np.linalg.norm(_EXACT))


@dataclass(frozen=True)
class _Moment:
    """The two sides of the product, and the output's error after each channel is rounded."""

    inputs: Array
    matrix: Array
    errors: list[float]


def _rounding(factors: Array, format: NumberFormat, both: bool) -> tuple[_Moment, _Moment]:
    """Before and after rounding, with each channel's size moved into its weights by a factor."""
    inputs, matrix = _TEST / factors, MATRIX * factors[:, None]
    stored = format.rounded(matrix)
    read = format.rounded(inputs.T).T if both else inputs  # a scale for each token
    done = np.tri(_CHANNELS, dtype=np.bool_)
    errors = [
        _error(np.where(each, read, inputs), np.where(each[:, None], stored, matrix))
        for each in done
    ]
    return _Moment(inputs, matrix, []), _Moment(read, stored, errors)


_Step = tuple[str, str, _Moment]


def _result(name: str, plain: _Moment, mended: _Moment) -> str:
    was, now = percent(plain.errors[-1]), percent(mended.errors[-1])
    return f"With {name}, the output's error is {now} instead of {was}."


def _awq(format: NumberFormat, plain: _Moment) -> tuple[list[_Step], str]:
    factors, strength = outliers.awq_factors(_SAMPLE, MATRIX, format)
    moved, mended = _rounding(factors, format, both=False)
    return [
        (
            f"AWQ multiplies that channel's weights by {number(factors[LOUD], 2)}, and divides its "
            "activations by the same number.",
            "The product is unchanged. Every channel gets a factor, which grows with the size of "
            "its activations on sample text. AWQ tries several powers of that size, and "
            f"{strength} did best.",
            moved,
        ),
        (
            _result("AWQ", plain, mended),
            "The same rounding follows. But the outlier channel's rounding errors are now "
            "multiplied by smaller activations, so its step in the curve is lower. Every weight "
            f"still has {format.bits} bits.",
            mended,
        ),
    ], (
        "factors = outliers.awq_factors(sample, matrix, format)[0]\n"
        "output = (test / factors) @ format.rounded(matrix * factors[:, None])"
    )


def _gptq(format: NumberFormat, plain: _Moment) -> tuple[list[_Step], str]:
    corrected = outliers.gptq(_SAMPLE, MATRIX, format)
    errors = [_error(_TEST, corrected.after(done + 1)) for done in range(_CHANNELS)]
    part, mended = (_Moment(_TEST, corrected.after(n), errors[:n]) for n in (LOUD + 1, _CHANNELS))
    return [
        (
            "GPTQ rounds one channel at a time, and adjusts the channels that are left.",
            "On sample text, some channels rise and fall together. So a change in one channel's "
            "weights can cancel part of another's rounding error. After the outlier channel, the "
            f"error is {percent(errors[LOUD])}. With plain rounding it was "
            f"{percent(plain.errors[LOUD])}.",
            part,
        ),
        (
            _result("GPTQ", plain, mended),
            "Many weights did not go to their nearest level, so the weights themselves are less "
            "accurate. GPTQ aims only to keep the output accurate.",
            mended,
        ),
    ], f"output = test @ outliers.gptq(sample, matrix, format).after({_CHANNELS})"


def _smoothquant(format: NumberFormat, plain: _Moment) -> tuple[list[_Step], str]:
    factors = outliers.smoothquant_factors(_SAMPLE, MATRIX)
    # Only the factors' ratios matter. This keeps an ordinary channel the same size in the drawing.
    moved, mended = _rounding(factors / np.median(factors), format, both=True)
    return [
        (
            f"SmoothQuant divides that channel by {number(factors[LOUD] / np.median(factors), 2)}, "
            "and multiplies its weights by the same number.",
            "The product is unchanged. The weights had no outlier, so they can take a part of "
            "this one. Every channel gets its own factor, from its largest weight and its largest "
            "activation on sample text.",
            moved,
        ),
        (
            _result("SmoothQuant", plain, mended),
            "Each token's scale is now smaller, so the ordinary channels get more levels. Both "
            f"sides are {format.label}, so the GPU can multiply them directly.",
            mended,
        ),
    ], (
        "factors = outliers.smoothquant_factors(sample, matrix)\n"
        "output = format.rounded((test / factors).T).T @ format.rounded(matrix * factors[:, None])"
    )


def _state(moment: _Moment, plain: _Moment | None, as_changes: bool) -> dict[str, Any]:
    """GPTQ's adjustments are too small to see in the weights, so they are drawn `as_changes`."""
    shown, peak = (moment.matrix - MATRIX, 0.6) if as_changes else (moment.matrix, 3)
    return {
        "sizes": np.abs(moment.inputs).mean(axis=0).round(3).tolist(),
        "weights": shades(shown.T[:_SHOWN_OUTPUTS], peak * float(MATRIX.std())),
        "asChanges": as_changes,
        "errors": np.round(moment.errors, 5).tolist(),
        "plain": np.round(plain.errors, 5).tolist() if plain else [],
    }


@cache
def compute(method: str, bits: int) -> Run:
    both = method == "smoothquant"
    format = integers(8 if both else bits, _CHANNELS)
    start, plain = _rounding(np.ones(_CHANNELS), format, both)
    later, code = {"awq": _awq, "gptq": _gptq, "smoothquant": _smoothquant}[method](format, plain)
    ratio = float(SIZES[LOUD] / np.median(SIZES))
    steps = [
        (
            f"One channel's activations are {number(ratio, 2)} times as large as a typical "
            "channel's.",
            "Each column is one input channel of a real layer. Each activation is multiplied by "
            "the weights below it, and each row's products are added up to make one output.",
            start,
        ),
        (
            f"Plain rounding to {format.label} gives the output an error of "
            f"{percent(plain.errors[-1])}.",
            "Here the activations are rounded too, with one scale for each token. The outlier sets "
            "that scale, so every ordinary channel gets only a few levels and adds to the error."
            if both
            else "The channels are rounded from left to right. Each weight's rounding error is "
            "multiplied by its activation, so the curve jumps at the outlier channel.",
            plain,
        ),
        *later,
    ]
    frames = [
        Frame(
            headline,
            caption,
            _state(moment, plain if at > 1 else None, method == "gptq" and at > 1),
            (
                Readout("Channels rounded", f"{len(moment.errors)} of {_CHANNELS}", "weights"),
                Readout(
                    "Error in the output",
                    percent([0, *moment.errors][-1]),
                    "stall",
                    "on other text than the sample",
                ),
            ),
        )
        for at, (headline, caption, moment) in enumerate(steps)
    ]
    error, whole = later[-1][2].errors[-1], float(np.linalg.norm(_EXACT))
    highest = max(each for *_, moment in steps for each in moment.errors)
    return Run(
        frames=frames,
        scene={
            "loud": LOUD,
            "tallest": float(SIZES[LOUD]),
            "highest": highest,
            "method": _METHODS[method],
        },
        idle_inputs=("bits",) if both else (),
        math=[
            Working(
                f"The output's error, with {_METHODS[method]}",
                "√(sum of squared errors) ÷ √(sum of squared outputs)",
                f"{number(error * whole)} ÷ {number(whole)}",
                percent(error),
            )
        ],
        python=Snippet(
            CORNER_CODE.format(imports="from inferlab.nn.kernels import number_formats, outliers")
            + 'sample, test = np.array(corner["sample"]), np.array(corner["test"])\n'
            f"format = number_formats.integers({format.bits}, {_CHANNELS})\n{code}",
            {"np.linalg.norm(output - test @ matrix) / np.linalg.norm(test @ matrix)": error},
        ),
    )


FIGURE = Figure(
    kind="stepper",
    title="What do AWQ, GPTQ and SmoothQuant do about an outlier?",
    blurb="This is a small part of a real matrix, with the activations that it multiplies. Step "
    "through each method. The first two quantise only the weights. SmoothQuant puts both in INT8.",
    inputs=(
        Choice("method", "Method", _METHODS, "awq"),
        Choice("bits", "Format, for AWQ and GPTQ", {4: "INT4", 3: "INT3"}, 4),
    ),
    legend={"token": "Activations", "weights": "Weights", "plain": "Negative", "stall": "Error"},
    basis=f"Weights and activations of {MODEL}",
    compute=compute,
)
