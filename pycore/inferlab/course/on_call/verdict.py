"""Whether a rerun has brought the SLO back, and whether it rented GPUs that it did not need."""

from functools import lru_cache, partial
from typing import Literal, NamedTuple

from inferlab.course.on_call.flags import Flags
from inferlab.course.on_call.incident import JUDGED_FROM_S, Case, Objectives
from inferlab.course.on_call.monitor import Recording, record
from inferlab.serving.metrics.percentiles import percentile

Outcome = Literal["down", "missed", "costly", "fixed"]
# A saved fix is judged with targets this much looser than the page's. So a small correction to the
# simulator in a later release takes away no mark that was earned by a narrow margin.
_SAVED_SLACK = 1.1

p95 = partial(percentile, percent=95)


class Verdict(NamedTuple):
    outcome: Outcome
    achieved: Objectives | None  # None if the replicas did not start
    missed: list[str]  # names of objectives
    last_error: str = ""  # why a request failed


def _achieved(recording: Recording) -> Objectives:
    sent = [each for each in recording.results.sequences if each.request.arrival_s >= JUDGED_FROM_S]
    return Objectives(
        ttft_s=p95(each.ttft_s for each in sent) or 0,
        tpot_s=p95(each.tpot_s for each in sent) or 0,
        pause_s=max(
            (gap_s for at_s, gap_s, _ in recording.gaps if at_s >= JUDGED_FROM_S), default=0
        ),
        failed_share=sum(bool(each.rejection) for each in sent) / len(sent),
    )


def judge(case: Case, flags: Flags, recording: Recording | None, slack: float = 1) -> Verdict:
    if recording is None:
        return Verdict("down", None, [])
    incident, achieved = case.incident, _achieved(recording)
    missed = [
        name
        for name, value, target in zip(Objectives._fields, achieved, incident.slo, strict=True)
        if value > target * slack
    ]
    is_costly = flags.gpus > incident.flags.gpus + incident.extra_gpus
    outcome: Outcome = "missed" if missed else "costly" if is_costly else "fixed"
    errors = [each.rejection for each in recording.results.rejected if each.rejection]
    return Verdict(outcome, achieved, missed, errors[-1] if errors else "")


@lru_cache(maxsize=4096)
def saved_outcome(case: Case, flags: Flags) -> Outcome:
    return judge(case, flags, record(case, flags)[1], _SAVED_SLACK).outcome
