"""The class as a whole: one row a student, and the questions that most of them missed."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from inferlab.common.wording import counted
from inferlab.course.grading.entries import Skipped, Student
from inferlab.course.grading.items import PARTS, items
from inferlab.course.grading.marks import RIGHT_ELSEWHERE, Mark
from inferlab.course.grading.plain_text import folded, name_key, name_words, one_line

_MOST_SLIPS = 3


def totals(marks: dict[str, Mark]) -> dict[str, dict[str, int]]:
    found = {}
    for part in PARTS:
        own = [marks[item.key] for item in items() if item.part == part]
        states = Counter(mark["state"] for mark in own)
        found[part] = {
            "out_of": len(own),
            "right": states["right"],
            "first_try": states["right"] - sum(mark["retried"] for mark in own),
            "flagged": states["flagged"],
            "unchecked": states["unchecked"],
        }
    return found


def _joined(*found: dict[str, list[str]]) -> dict[str, list[str]]:
    keys = dict.fromkeys(key for each in found for key in each)
    return {k: list(dict.fromkeys(x for each in found for x in each.get(k, ()))) for k in keys}


def _with_earlier(last: Student, earlier: Student) -> Student:
    """The last hand-in may be from a computer that lacks some of the work. No mark falls for it."""

    def is_lacking(key: str) -> bool:
        now, before = last["marks"][key]["state"], earlier["marks"][key]["state"]
        return now != before and (before == "right" or now == "unanswered")

    lacking = set(filter(is_lacking, last["marks"]))
    return {
        **last,
        "marks": last["marks"] | {key: earlier["marks"][key] for key in lacking},
        "asked": last["asked"] | {k: x for k, x in earlier["asked"].items() if k in lacking},
        "code": _joined(last["code"], earlier["code"]),
        "reaches": _joined(last["reaches"], earlier["reaches"]),
        "browsers": list(dict.fromkeys(last["browsers"] + earlier["browsers"])),
        "saw_answers": last["saw_answers"] or earlier["saw_answers"],
    }


def _latest(students: Sequence[Student]) -> tuple[list[Student], list[Skipped]]:
    """One row for each student. Two names on one ID may be two people, so both are kept."""
    kept: dict[tuple[str, str], Student] = {}
    dropped = []
    by_path = sorted(students, key=lambda each: (len(each["file"]), each["file"]))
    for student in sorted(by_path, key=lambda each: each["saved_at"], reverse=True):
        who = name_key(student["name"]), folded(student["student_id"])
        last = kept.setdefault(who, student)
        if last is student:
            continue
        kept[who] = _with_earlier(last, student)
        if kept[who]["marks"] != last["marks"]:
            kept[who]["earlier_files"] = [*last["earlier_files"], student["file"]]
        else:
            when = "at the same time" if last["saved_at"] == student["saved_at"] else "later"
            cause = f"is a duplicate: “{last['file']}”, saved {when}, counts for {last['name']}"
            dropped.append(Skipped(file=student["file"], cause=cause))
    return sorted(kept.values(), key=lambda each: (name_words(each["name"]), each["file"])), dropped


def _code_used(student: Student) -> str:
    if not student["class_code"]:
        return "no class code"
    numbers = "own numbers" if student["own_numbers"] else "the same numbers for all"
    return f"class code “{student['class_code']}”, with {numbers}"


def _sharers(students: Sequence[Student]) -> dict[str, list[Student]]:
    """Who handed in work from each browser."""
    found: dict[str, list[Student]] = {}
    for student in students:
        for browser in student["browsers"]:
            found.setdefault(browser, []).append(student)
    return found


def _signs_of_cheating(student: Student, sharers: dict[str, list[Student]]) -> list[str]:
    flags = [
        f"The code for “{item.label}” may reach into the checker "
        f"({one_line(', '.join(signs))}). Read it before you trust this student's exercise marks."
        for item in items()
        if (signs := student["reaches"].get(item.key))
    ]
    others = {
        f"{other['name']} ({other['student_id']})"
        for browser in student["browsers"]
        for other in sharers[browser]
        if folded(other["student_id"]) != folded(student["student_id"])
    }
    if others:
        flags.append(
            f"Some of this work is also in the file of {one_line(', '.join(sorted(others)), 300)}. "
            "One imported the other's progress, or they shared a browser without “New student”."
        )
    if student["saw_answers"]:
        flags.append("The teachers' worked answers were opened in this student's browser.")
    return flags


def _row(student: Student, ids: Counter[str], sharers: dict[str, list[Student]]) -> dict[str, Any]:
    sums, flags = totals(student["marks"]), []
    if flagged := sums["quiz"]["flagged"]:
        right = sum(mark["note"] == RIGHT_ELSEWHERE for mark in student["marks"].values())
        flags.append(
            f"{counted(flagged, 'quiz answer')} not on the class's numbers, and not counted "
            f"({right} right on the numbers that they had). "
            f"The file names {_code_used(student)}."
        )
    flags += [
        f"The earlier hand-in “{file}” has work that the last one lacks. That work counts too."
        for file in student["earlier_files"]
    ]
    if ids[folded(student["student_id"])] > 1:
        flags.append("Another file has this student ID under another name.")
    return {**student, "totals": sums, "flags": flags + _signs_of_cheating(student, sharers)}


def _example(key: str, students: Sequence[Student]) -> str:
    """The question as one of those who missed it had it."""
    for student in students:
        mark = student["marks"][key]
        if key in student["asked"] and (mark["state"] == "wrong" or mark["retried"]):
            return student["asked"][key]["prompt"]
    return ""


def _most_missed(students: Sequence[Student]) -> list[dict[str, Any]]:
    """A miss that was put right after the hint still counts, or few would be left to see."""
    rows: list[dict[str, Any]] = []
    for item in items():
        marks = [student["marks"][item.key] for student in students]
        graded = [mark for mark in marks if mark["state"] in ("right", "wrong")]
        graded = [mark for mark in graded if mark["slips"] or not mark["unfinished"]]
        still_wrong = sum(mark["state"] == "wrong" for mark in graded)
        slips = Counter(slip for mark in graded for slip in mark["slips"]).most_common(_MOST_SLIPS)
        rows.append(
            {
                "item": item.key,
                "label": item.label,
                "example": _example(item.key, students),
                "answered": len(graded),
                "missed": still_wrong + sum(mark["retried"] for mark in graded),
                "still_wrong": still_wrong,
                "slips": [{"slip": slip, "students": count} for slip, count in slips],
            }
        )
    missed = [row for row in rows if row["missed"]]
    return sorted(missed, key=lambda row: (-row["missed"], -row["still_wrong"], row["answered"]))


def gradebook(students: Sequence[Student], skipped: Sequence[Skipped]) -> dict[str, Any]:
    counting, duplicates = _latest(students)
    ids = Counter(folded(student["student_id"]) for student in counting)
    sharers = _sharers(counting)
    return {
        "items": [item.describe() for item in items()],
        "students": [_row(student, ids, sharers) for student in counting],
        "most_missed": _most_missed(counting),
        "skipped": sorted([*skipped, *duplicates], key=lambda each: each["file"]),
    }
