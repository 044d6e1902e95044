"""The parts that docs/authoring.md asks of a module."""

import re

import pytest

from inferlab.course import registry
from inferlab.course.questions import Check, Prediction
from inferlab.course.why import Why
from tests.figures import readouts, run
from tooling import lessons

OUTLINE = {entry["route"]: entry for entry in lessons.outline()}
MODULES = [entry for route, entry in OUTLINE.items() if re.fullmatch(r"/modules/m\d+", route)]
# These stand above a stepper whose first frame has other numbers. Any other needs a `guess_case`.
NOT_IN_THE_OPENING_FRAME = {
    "attention_share",
    "tokens_per_round",
    "cached_ttft",
    "all_techniques",
}
each_module = pytest.mark.parametrize(
    "module", [pytest.param(each, id=each["id"]) for each in MODULES]
)


def test_every_lesson_on_a_path_has_objectives_for_the_teacher():
    lacking = {
        each["id"] for each in OUTLINE.values() if "path" in each and "objectives" not in each
    }
    assert lacking == set()


@each_module
def test_it_says_what_you_will_be_able_to_do_and_what_to_know_first(module):
    assert 2 <= len(module["objectives"]) <= 5
    assert all(re.fullmatch(r"[A-Z].+\.", each) for each in module["objectives"])
    assert module["know_first"]
    assert module["simplifies"]
    for needed in module["know_first"]:
        assert needed["topic"]
        if "route" in needed:
            taught = OUTLINE[needed["route"]]
            assert taught not in MODULES[MODULES.index(module) :]


@each_module
def test_it_has_a_guess_just_before_a_figure_a_check_and_a_why(module):
    questions = registry.questions(module["id"])
    assert {type(each) for each in questions.values()} == {Prediction, Check, Why}
    before_figures = re.findall(
        r'data-question="(\w+)"></div>\s*(?:</section>\s*)?</?figure', lessons.prose(module["id"])
    )
    assert any(isinstance(questions[name], Prediction) for name in before_figures)


@each_module
def test_a_figure_gives_the_answer_to_its_guess_only_once_that_is_locked_in(module):
    prose = lessons.prose(module["id"])
    pairs = r'data-question="(\w+)"></div>\s*</section>\s*<figure data-figure="(\w+)"'
    for guess, name in re.findall(pairs, prose):
        figure, opening = registry.figure(module["id"], name), run(module["id"], name)
        assert bool(figure.guess_case) != (guess in NOT_IN_THE_OPENING_FRAME), guess
        assert bool(figure.guess_case) == (f'"{name}" data-guess="{guess}"' in prose)
        assert figure.accept(figure.guess_case)[1] == {}
        assert all(opening["settings"][key] != value for key, value in figure.guess_case.items())
        answer = registry.question(module["id"], guess).worked(0).answer
        for frame in opening["frames"][: 1 if figure.kind == "stepper" else None]:
            said = " ".join([frame["headline"], frame["caption"], *readouts(frame).values()])
            assert not re.search(rf"(?<![\d.,]){re.escape(answer)}", said), guess


@each_module
def test_its_headings_are_distinct_and_fit_the_contents_rail(module):
    headings = re.findall(r"<h2[^>]*>(.*?)</h2>", lessons.prose(module["id"]), re.DOTALL)
    assert len(set(headings)) == len(headings) >= 4
    assert [each for each in headings if len(each) > 50] == []


@each_module
def test_a_control_for_an_engine_setting_shows_its_flag(module):
    flags = {
        r"kv (cache )?format": "--kv-cache-dtype",
        r"token budget": "--max-num-batched-tokens",
        r"max.* sequences": "--max-num-seqs",
    }
    for name in lessons.figure_names(module["id"]):
        for control in registry.figure(module["id"], name).inputs:
            for label, flag in flags.items():
                if re.match(label, control.label, re.IGNORECASE):
                    assert control.describe()["flag"] == flag, (name, control.name)
