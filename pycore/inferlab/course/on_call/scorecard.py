"""The verdict in words, and each objective before and after a rerun."""

from typing import Any

from inferlab.catalog import find_device
from inferlab.common.wording import counted, dollars, duration, percent
from inferlab.common.working import Working
from inferlab.course.on_call.flags import Flags
from inferlab.course.on_call.incident import Incident
from inferlab.course.on_call.verdict import Verdict
from inferlab.perf.money import HOURS_PER_MONTH

_LABELS = {
    "ttft_s": "TTFT, p95",
    "tpot_s": "TPOT, p95",
    "pause_s": "Longest ITL",
    "failed_share": "Errors",
}


def _rent(gpus: int) -> float:
    return gpus * (find_device("h100").dollars_per_hour or 0)


def _reading(verdict: Verdict, name: str) -> tuple[str, bool]:
    """Its value in words, and whether it meets the target."""
    if name == "failed_share":
        share = verdict.achieved.failed_share if verdict.achieved else 1
        return percent(share), bool(verdict.achieved) and name not in verdict.missed
    seconds = getattr(verdict.achieved, name, 0)
    if not seconds:  # A chart may still have values, from attempts whose clients had left.
        return "no replies", False
    return duration(seconds), name not in verdict.missed


def tiles(incident: Incident, flags: Flags, now: Verdict, before: Verdict) -> list[dict[str, Any]]:
    is_rerun, found = flags != incident.flags, []
    for name, label in _LABELS.items():
        value, is_met = _reading(now, name)
        target = (percent if name == "failed_share" else duration)(getattr(incident.slo, name))
        was = _reading(before, name)[0] if is_rerun else ""
        found.append({"label": f"{label} ≤ {target}", "value": value, "was": was, "isMet": is_met})
    cost = {
        "label": f"Rent per hour, {counted(flags.gpus, 'GPU')}",
        "value": dollars(_rent(flags.gpus)),
        "was": dollars(_rent(incident.flags.gpus)) if is_rerun else "",
        "isMet": False if now.outcome == "costly" else None,
    }
    return [*found, cost]


def _extra_rent(incident: Incident, flags: Flags) -> str:
    extra = _rent(flags.gpus - incident.flags.gpus) * HOURS_PER_MONTH
    if not extra:
        return "at no extra cost"
    return f"for {dollars(abs(extra))} a month {'more' if extra > 0 else 'less'}"


def narration(incident: Incident, flags: Flags, now: Verdict, is_named: bool) -> tuple[str, str]:
    """A headline and a caption."""
    if now.outcome == "down":
        return "The server does not start.", "It has no metrics. Read the start-up log."
    if flags == incident.flags:
        advice = "Look through the views above, and name the cause."
        return "The SLO is missed.", "Now change a setting, and rerun." if is_named else advice
    if now.outcome == "missed":
        missed = ", ".join(_LABELS[name].removesuffix(", p95") for name in now.missed)
        error = f" The last error: {now.last_error}." if "failed_share" in now.missed else ""
        return "The SLO is still missed.", f"Over the target: {missed}.{error}"
    headline = f"The SLO is back, {_extra_rent(incident, flags)}."
    if now.outcome == "costly":
        return headline, "That does not count as a fix, because fewer GPUs are enough."
    return headline, "Solved. Read below what happened." if is_named else "Now name the cause."


def monthly_rent(flags: Flags) -> Working:
    return Working(
        "Rent for a month",
        "replicas × GPUs per replica × rent per GPU-hour × hours",
        f"{flags.replicas} × {flags.tp} × {dollars(_rent(1))} × {HOURS_PER_MONTH}",
        dollars(_rent(flags.gpus) * HOURS_PER_MONTH),
    )
