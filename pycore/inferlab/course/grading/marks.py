"""One student's mark for each item, worked out again from what they typed."""

from collections.abc import Sequence
from typing import Any, Literal, TypedDict
from urllib.parse import parse_qsl, urlencode

from inferlab.common.errors import InputError
from inferlab.common.wording import dollars
from inferlab.course import registry
from inferlab.course.capstone import CLIENTS, Plan, cheapest, score
from inferlab.course.grading.code import candidates
from inferlab.course.grading.items import Item
from inferlab.course.grading.plain_text import one_line
from inferlab.course.grading.work import Try, Work

# Flagged: answered, but not on the class's numbers. Unchecked: code that has not been run.
State = Literal["right", "wrong", "unanswered", "flagged", "unchecked"]

RIGHT_ELSEWHERE = "On the numbers that they had, it is right."
_WRONG_ELSEWHERE = "On the numbers that they had, it is wrong."
_MISSED_CRITERIA = {
    "budget": "Over budget.",
    "model": "The model is too small.",
    "precision": "The weights have too few bits.",
    "fit": "It does not fit in memory.",
    "first_token": "The first token is late.",
    "speed": "Replies are too slow.",
    "pause": "Replies pause for too long.",
}


class Mark(TypedDict):
    state: State
    retried: bool  # right, but only after a wrong answer and its hint
    unfinished: bool  # no mark yet, but right so far: an incident's cause without its fix
    answers: list[str]  # as typed, oldest first
    slips: list[str]
    note: str
    earned_by: dict[str, Any] | None  # the `seed` and `text` of the try that earned it


def _mark(
    state: State,
    note: str = "",
    *,
    retried: bool = False,
    unfinished: bool = False,
    tries: Sequence[Try] = (),
    slips: Sequence[str] = (),
    earned_by: Try | None = None,
) -> Mark:
    return Mark(
        state=state,
        retried=retried,
        unfinished=unfinished,
        answers=[one_line(each.text, 60) for each in tries],
        slips=list(dict.fromkeys(slips)),
        note=one_line(note),
        earned_by={"seed": earned_by.seed, "text": earned_by.text} if earned_by else None,
    )


def _question(item: Item, tries: list[Try], seed: int | None) -> Mark:
    """Right if any try is, whatever came after it. A typing error is not a try."""
    counted = [each for each in tries if seed in (None, each.seed)]
    if not counted:
        is_right = _question(item, tries, None)["state"] == "right"
        return _mark("flagged", RIGHT_ELSEWHERE if is_right else _WRONG_ELSEWHERE, tries=tries)
    check = registry.question(item.lesson, item.name)
    assert isinstance(check, registry.Graded)
    outcomes: list[tuple[Try, bool]] = []
    slips, refusal = [], ""
    for each in counted:
        try:
            grade = check.regrade(each.seed, each.text, each.is_migrated)
        except InputError as error:
            refusal = str(error)
            continue
        outcomes.append((each, grade["correct"]))
        if grade["explanation"] in check.worked(each.seed).slips:
            slips.append(grade["explanation"])
    if right := [each for each, is_right in outcomes if is_right]:
        retried = not outcomes[0][1]
        return _mark("right", retried=retried, tries=counted, slips=slips, earned_by=right[-1])
    return _mark("wrong", "" if outcomes else refusal, tries=counted, slips=slips)


def _read_plan(item: Item, text: str) -> Plan:
    settings, refused = registry.figure(item.lesson, item.name).accept(dict(parse_qsl(text[:1000])))
    if refused or not settings["submitted"]:
        raise InputError("This is not a plan that the page submits.")
    return Plan._make(settings[name] for name in Plan._fields)


def _plan(item: Item, tries: list[Try]) -> Mark:
    """Students are told to submit as often as they like, so their cheapest hired plan counts."""
    client = CLIENTS[item.name.removeprefix("capstone_")]
    slips: list[str] = []
    hired, note = [], ""
    for each in tries:
        try:
            plan = _read_plan(item, each.text)
            missed = [name for name, found in score(client, plan).items() if not found.is_met]
        except InputError as error:
            slips, note = [], str(error)
            continue
        slips, note = [_MISSED_CRITERIA[name] for name in missed], "Turned down."
        if not missed:
            hired.append(plan)
    if not hired:
        return _mark("wrong", note, slips=slips)
    best = min(reversed(hired), key=lambda plan: plan.dollars_per_hour)
    rent, lowest = (dollars(plan.dollars_per_hour) for plan in (best, cheapest(client)))
    settings = best._asdict() | {"submitted": True, "doors": False, "hint": False}
    text = urlencode({name: str(value).lower() for name, value in settings.items()})
    note = f"Hired at {rent} per hour. The cheapest plan costs {lowest}."
    return _mark("right", note, earned_by=Try(0, text))


def _incident(item: Item, tries: list[Try], is_own: bool) -> Mark:
    from inferlab.course.grading.incidents import examine  # late, for a quicker start

    found = examine(item.name, tries, is_own)
    return _mark(
        "right" if found.solved_by else "wrong",
        found.note,
        retried=bool(found.solved_by) and not found.is_first_cause_right,
        unfinished=found.is_cause_named and not found.solved_by,
        slips=[f"Named as the cause: “{label}”." for label in found.wrong_causes],
        earned_by=found.solved_by,
    )


def _exercise(item: Item, work: Work, is_own: bool) -> Mark:
    found = candidates(item, work)
    if not found:
        return _mark("unanswered")
    if is_own and found[0].passed:
        return _mark("right", earned_by=Try(0, found[0].text))
    return _mark("wrong" if is_own and found[0].passed is False else "unchecked")


def _item(item: Item, work: Work, quiz_seed: int | None, is_own: bool) -> Mark:
    if item.part == "exercises":
        return _exercise(item, work, is_own)
    # The same answer again, on the same numbers, is not another try.
    tries = list(dict.fromkeys(work.tries.get(item.key, ())))
    if not tries:
        return _mark("unanswered")
    if item.part == "plans":
        return _plan(item, tries)
    if item.part == "incidents":
        return _incident(item, tries, is_own)
    return _question(item, tries, quiz_seed if item.part == "quiz" else None)


def mark_work(
    items: Sequence[Item], work: Work, quiz_seed: int | None, *, is_own: bool = False
) -> dict[str, Mark]:
    """Without a `quiz_seed`, any set of numbers counts.

    Code is never run here. A learner's own page (`is_own`) remembers how each run ended, and a
    teacher's page runs the code again.
    """
    return {item.key: _item(item, work, quiz_seed, is_own) for item in items}
