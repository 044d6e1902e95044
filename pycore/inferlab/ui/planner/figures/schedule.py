"""A plan's GPUs hour by hour, under the log's requests."""

from collections.abc import Iterator

from inferlab.common.wording import dollars, duration, percent
from inferlab.common.working import Working
from inferlab.course.figure import Frame, Readout
from inferlab.planner import Report
from inferlab.planner.report.results import Schedule
from inferlab.planner.report.sentences import about_schedule

PANEL = {
    "title": "What would scaling by the hour save?",
    "blurb": "The plan that costs least when each hour gets only the replicas that it needs.",
    "legend": {
        "token": "Requests",
        "memory": "GPUs rented",
        "stall": "Cold start",
        "plain": "Saved, against a fixed fleet",
    },
    "inputs": ["cold_start_s"],
}


def frame(schedule: Schedule, report: Report) -> Frame:
    plan, rank = report.plans[0], report.rank_of(schedule.plan_id)
    scaled = report.plans[rank - 1]
    # On one scale of GPUs, the fixed fleet can be drawn only if both plans use the same GPU.
    fixed = plan if plan.device == scaled.device else scaled
    state = {
        "hours": [{"requests": each.requests, "gpus": each.gpus} for each in schedule.hours],
        "fixedGpus": fixed.gpus,
        "fixedLabel": f"fixed fleet: {fixed.gpus:,} × {fixed.device_label}",
        "coldStartHours": schedule.cold_start_s / 3600,
    }
    readouts = [
        Readout("Plan 1, fixed", dollars(plan.dollars_per_month), note="a month"),
        Readout(
            f"Plan {rank}, by the hour", dollars(schedule.dollars_per_month), "memory", "a month"
        ),
        Readout(
            "Cold starts",
            f"{schedule.cold_starts:,}",
            "stall",
            f"of {duration(schedule.cold_start_s)} each",
        ),
    ]
    return Frame(*about_schedule(schedule, rank), state, readouts)


def working(schedule: Schedule) -> Iterator[Working]:
    yield Working(
        "The saving",
        "1 − the log's rent by the hour, with cold starts ÷ its rent on a fixed fleet",
        f"1 − {dollars(schedule.dollars)} ÷ {dollars(schedule.fixed_dollars)}",
        percent(schedule.saving_share),
    )
