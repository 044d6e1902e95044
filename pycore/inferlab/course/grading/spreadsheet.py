"""A gradebook as CSV, which a spreadsheet opens without running or changing what students typed."""

import csv
import io
import re
from typing import Any

from inferlab.course.grading.items import PARTS

_BYTE_ORDER_MARK = "\ufeff"  # Without it, Excel garbles accents.
_CELLS = {"right": 1, "wrong": 0, "unanswered": "", "flagged": "flagged", "unchecked": "unchecked"}
_SHORT_NUMBER = re.compile(r"[1-9][0-9]{0,10}")  # From twelve digits, Excel writes 1.23E+11.
_DATE_OR_TRUTH = re.compile(
    r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ ./-]?[0-9][0-9 ,./-]*|true|false",
    re.IGNORECASE,
)
# Where lists are split at semicolons, a cell begins after each one, quoted or not.
_AFTER_SEMICOLON = re.compile(r';(?=[ "]*[-=+@])')


def as_text(typed: str) -> str:
    """An apostrophe goes before whatever could be taken for a formula, a number or a date."""
    is_word = typed[:1].isalpha() and not _DATE_OR_TRUTH.fullmatch(typed)
    guard = "" if not typed or is_word or _SHORT_NUMBER.fullmatch(typed) else "'"
    return guard + _AFTER_SEMICOLON.sub(";'", typed)


def _totals(totals: dict[str, dict[str, int]]) -> dict[str, int | str]:
    cells: dict[str, int | str] = {}
    for part, title in PARTS.items():
        found = totals[part]
        cells[f"{title} (of {found['out_of']})"] = (
            "unchecked" if found["unchecked"] else found["right"]
        )
        if part in ("quiz", "checks"):
            cells[f"{title} at first try"] = found["first_try"]
    return cells


def gradebook_csv(book: dict[str, Any]) -> str:
    rows = [
        {
            "Name": as_text(student["name"]),
            "Student ID": as_text(student["student_id"]),
            **_totals(student["totals"]),
            **{i["label"]: _CELLS[student["marks"][i["key"]]["state"]] for i in book["items"]},
            "Flags": _AFTER_SEMICOLON.sub(";'", " ".join(student["flags"])),
            "Class code": as_text(student["class_code"]),
            "Saved (UTC)": student["saved_at"][:19].replace("T", " "),
            "File": as_text(student["file"]),
        }
        for student in book["students"]
    ]
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0] if rows else (), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return _BYTE_ORDER_MARK + text.getvalue()
