"""An incident is solved by a try that names its cause, and whose fix works when it is rerun."""

from collections.abc import Sequence
from typing import NamedTuple

from inferlab.common.errors import InputError
from inferlab.course.grading.work import Try
from inferlab.course.on_call.causes import CAUSES
from inferlab.course.on_call.flags import differences, in_words
from inferlab.course.on_call.incidents import INCIDENTS, case_of
from inferlab.course.on_call.tries import Answer, read
from inferlab.course.on_call.verdict import saved_outcome

# The page saves only fixes that worked, so one rerun is usually enough. This bounds the others.
_MOST_RERUNS = 4


class Finding(NamedTuple):
    solved_by: Try | None
    note: str
    wrong_causes: list[str]
    is_cause_named: bool
    is_first_cause_right: bool


def _works(name: str, seed: int, answer: Answer) -> bool:
    try:
        return saved_outcome(case_of(name, seed), answer.flags) == "fixed"
    except InputError:
        return False


def examine(name: str, tries: Sequence[Try], is_own: bool) -> Finding:
    """A learner's own page has just run each fix, and does not run it again."""
    incident, answers, note = INCIDENTS[name], [], ""
    for each in tries:
        try:
            answers.append((each, read(incident, each.text)))
        except InputError as error:
            note = str(error)
    named = [(each, answer) for each, answer in answers if answer.cause == incident.cause]
    wrong = [CAUSES[answer.cause].label for _, answer in answers if answer.cause != incident.cause]
    fixes = [(each, answer) for each, answer in named if answer.flags != incident.flags]
    solved_by = None
    if named:
        note = "No rerun has yet brought the SLO back with only the GPUs that are needed."
    for each, answer in fixes[:_MOST_RERUNS]:
        if is_own or _works(name, each.seed, answer):
            solved_by, note = (
                each,
                f"The fix was “{in_words(differences(incident.flags, answer.flags))}”.",
            )
            break
    return Finding(solved_by, note, wrong, bool(named), bool(named) and answers[0] == named[0])
