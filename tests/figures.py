"""Every figure on the site, and seeded settings for it."""

import contextlib
import io
import re
from random import Random

import pytest

from inferlab.common.errors import InputError
from inferlab.course import registry
from inferlab.course.inputs import Choice, Slider, Text
from tooling import lessons

EVERY_FIGURE = [
    (entry["id"], name) for entry in lessons.outline() for name in lessons.figure_names(entry["id"])
]


def run(lesson, name, **settings):
    """A figure's result, as the page gets it."""
    result = registry.figure(lesson, name).run(settings)
    assert result["refused"] == {}
    return result


def guessed(lesson, name, **settings):
    """A figure's result once its guess is locked in."""
    return run(lesson, name, **{**registry.figure(lesson, name).guess_case, **settings})


def readouts(frame):
    return {readout["label"]: readout["value"] for readout in frame["readouts"]}


def seeded_runs(lesson, name, count):
    """Results for settings other than the defaults, skipping those that do not go together."""
    figure, random, results = registry.figure(lesson, name), Random(name), []
    for _ in range(20 * count):
        settings = {each.name: each.sample(random) for each in figure.inputs}
        if settings == figure.defaults():
            continue
        try:
            results.append(run(lesson, name, **settings))
        except InputError:
            continue
        if len(results) == count:
            return results
    raise AssertionError(f"{name} refuses nearly all of its own settings")


def reproduced(python):
    """Runs a figure's code, and checks each line printed against the value in its comment."""
    claimed = re.findall(r"^print\(.*\)  # (.*)$", python, re.MULTILINE)
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(python, {})
    printed = output.getvalue().splitlines()
    if 'print(f"{' in python and " = :" in python:
        printed = [line.rpartition(" = ")[2] for line in printed]
    assert printed
    for line, claim in zip(printed, claimed, strict=True):
        assert line == claim or float(line) == pytest.approx(float(claim), rel=1e-5)
    return printed


def _extremes(control):
    """The values of one input that are most likely to break a sentence."""
    if isinstance(control, Slider):
        low, high = control.stops[0], control.stops[-1]
        # A typed value, between two stops.
        typed = [control.default + 1] if control.unit == "tokens" and control.default < high else []
        return [low, high, *typed]
    if isinstance(control, Choice):
        return [*control.options]
    if isinstance(control, Text):
        return ["a", "two soups please", "a b c d e f g h i j k l m n"]
    return [False, True]


def extreme_settings(figure, corners):
    """The defaults, each input alone at each extreme, and some seeded mixes of extremes."""
    defaults, random = figure.defaults(), Random(figure.title)
    extremes = {each.name: _extremes(each) for each in figure.inputs}
    alone = [{name: value} for name, values in extremes.items() for value in values]
    mixed = [{name: random.choice(each) for name, each in extremes.items()} for _ in range(corners)]
    distinct = {tuple((defaults | each).items()): None for each in [{}, *alone, *mixed]}
    return [dict(each) for each in distinct]
