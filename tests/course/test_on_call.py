"""Each incident is broken as it claims, its fix works, and the tempting wrong fixes do not.

`INFERLAB_INCIDENT_VARIANTS=50` tries every variant that a learner can get.
"""

import json
import os
import re
from pathlib import Path
from statistics import median

import pytest

from inferlab.common.errors import InputError
from inferlab.course.grading.items import items_of
from inferlab.course.grading.marks import mark_work
from inferlab.course.grading.work import Try, Work, read_work
from inferlab.course.on_call.causes import CAUSES
from inferlab.course.on_call.flags import changed
from inferlab.course.on_call.incident import VARIANTS, Case
from inferlab.course.on_call.incidents import INCIDENTS, case_of, in_order
from inferlab.course.on_call.metrics import metrics
from inferlab.course.on_call.monitor import SCRAPE_S, record
from inferlab.course.on_call.stories import STORIES
from inferlab.course.on_call.verdict import judge, p95
from inferlab.course.on_call.view import view
from tooling import lessons

TRIED = min(VARIANTS, int(os.environ.get("INFERLAB_INCIDENT_VARIANTS", "4")))
SAMPLE = Path(__file__).parent / "samples" / "on-call-progress-v3.json"

# For each incident: other fixes that must count, and changes that must not.
OTHER_FIXES = {
    "maths_tutor": [{"kv": "fp8", "memory_percent": 80}],
    "writing_helper": [{"token_budget": 1024}],
    "story_writer": [{"draft_tokens": 2}],
    "code_review": [{"kv": "fp8"}],
    "ticket_sorter": [{"max_queued": 8, "timeout_s": 10}],
}
TEMPTING = {
    "maths_tutor": [{"max_num_seqs": 512}, {"max_num_seqs": 32}, {"replicas": 2}],
    "shop_assistant": [{"token_budget": 16_384}, {"memory_percent": 95}, {"replicas": 4}],
    "study_chat": [{"memory_percent": 95}, {"replicas": 8}],
    "writing_helper": [{"max_num_seqs": 32}, {"token_budget": 16_384}, {"replicas": 2}],
    "translator": [{"token_budget": 16_384}, {"max_queued": 16}, {"replicas": 4}],
    "contract_search": [{"replicas": 6}, {"token_budget": 16_384}],
    "story_writer": [{"max_num_seqs": 32}, {"replicas": 2}],
    "meeting_notes": [{"tp": 8}, {"token_budget": 16_384}, {"replicas": 2}],
    "code_review": [{"memory_percent": 100}, {"max_model_len": 8192}, {"tp": 2}],
    "ticket_sorter": [{"retry": "backoff"}, {"replicas": 4}],
    "news_digest": [{"max_queued": 16}, {"draft_tokens": 2, "token_budget": 8192}, {"replicas": 8}],
}


def outcome(case, changes):
    flags = changed(case.incident.flags, changes)
    return judge(case, flags, record(case, flags)[1]).outcome


@pytest.mark.parametrize("variant", range(TRIED))
@pytest.mark.parametrize("name", INCIDENTS)
def test_the_fix_works_and_the_tempting_ones_do_not(name, variant):
    case = Case(INCIDENTS[name], variant)
    assert outcome(case, {}) in ("missed", "down")
    for fix in (case.incident.fix, *OTHER_FIXES.get(name, ())):
        assert outcome(case, fix) == "fixed", fix
    for wrong in TEMPTING[name]:
        assert outcome(case, wrong) != "fixed", wrong
    assert_shows_what_its_debrief_says(case)


def assert_shows_what_its_debrief_says(case):
    name, (startup, recording) = case.incident.name, record(case, case.incident.flags)
    if name == "code_review":
        assert "max seq len (393216)" in startup.log[-1]
        return
    series = metrics(recording, case.incident.flags)

    def late(key, line=""):
        return [each for each in series[key][line][-10:] if each is not None]

    claims = {
        "maths_tutor": lambda: median(late("kv_share")) > 0.95 and sum(late("preemptions")) > 10,
        "shop_assistant": lambda: series["hits"][""][2] > 0.9 and max(late("hits")) == 0,
        "study_chat": lambda: recording.results.prefix_hit_rate < 0.6,
        "writing_helper": lambda: max(series["step"][""]) > 16_000,
        "translator": lambda: set(late("running")) == {8} and max(late("kv_share")) < 0.1,
        "contract_search": lambda: (
            min(late("waiting", "prefill")) > 10 > max(late("waiting", "decode"))
        ),
        "story_writer": lambda: max(late("running")) > 80 and max(late("waiting")) <= 2,
        "meeting_notes": lambda: any("PCIe" in line for line in startup.log),
        "ticket_sorter": lambda: (
            sum(late("arrivals", "retries")) > 2 * sum(late("arrivals", "new"))
        ),
        "news_digest": lambda: late("waiting")[-1] > late("waiting")[0] > 0,
    }
    assert claims[name]()


def test_more_gpus_bring_the_slo_back_and_still_earn_nothing():
    shown = view(0, "translator", "few_sequences", {"replicas": 4})
    assert shown["headline"] == f"The SLO is back, for ${3 * 2.5 * 730:,.0f} a month more."
    assert not shown["debrief"]
    assert shown["evidence"] == "cause=few_sequences"


def test_the_charts_agree_with_the_requests_that_were_served():
    case = Case(INCIDENTS["translator"], 0)
    flags = changed(case.incident.flags, case.incident.fix)
    series, requests = metrics(record(case, flags)[1], flags), case.requests("end")
    total = {key: sum(series[key][""]) * SCRAPE_S for key in ("computed", "generated")}
    assert sum(series["arrivals"]["new"]) * SCRAPE_S == pytest.approx(len(requests))
    assert total["computed"] == pytest.approx(sum(r.prompt_tokens for r in requests), rel=0.01)
    # The last replies go on after the dashboard ends.
    assert total["generated"] == pytest.approx(sum(r.output_tokens for r in requests), rel=0.06)


def test_seeds_change_the_order_and_the_numbers():
    assert len({tuple(in_order(seed)) for seed in range(20)}) == 20
    assert INCIDENTS.keys() - {in_order(seed)[0] for seed in range(200)} == {"code_review"}
    assert {case_of("translator", seed).variant for seed in range(500)} == set(range(VARIANTS))


@pytest.mark.parametrize("name", INCIDENTS)
def test_a_solved_incident_is_explained_and_only_then(name):
    incident = INCIDENTS[name]
    shown = view(3, name, incident.cause, dict(incident.fix))
    assert shown["debrief"]["lesson"]["route"] in {each["route"] for each in lessons.outline()}
    assert not view(3, name, "caching_off", dict(incident.fix))["debrief"]
    named = f"{name} {STORIES[name].title} {STORIES[name].complaint}"
    assert not re.search("cache|preempt|budget|rout|retr|specul|link|memory|overload", named, re.I)
    assert incident.cause in CAUSES


def test_its_python_gives_the_numbers_on_the_page(capsys):
    source = view(3, "writing_helper", "", {"token_budget": 2048})["python"]
    exec(source, {})
    first, *numbers = capsys.readouterr().out.split()
    promised = re.findall(r"# (\S+)$", source, re.MULTILINE)
    assert first == promised[0] == "fixed"
    assert [*map(float, numbers)] == pytest.approx([*map(float, promised[1:])], rel=1e-5)


@pytest.mark.parametrize(
    ("name", "cause", "changes", "message"),
    [
        ("nothing", "", {}, "no incident"),
        ("translator", "luck", {}, "no cause"),
        ("translator", "", {"tp": 3}, "no choice"),
        ("translator", "", {"colour": 3}, "no setting"),
        ("translator", "", {"prefill_replicas": 1}, "must decode"),
    ],
)
def test_bad_input_is_named(name, cause, changes, message):
    with pytest.raises(InputError, match=message):
        view(0, name, cause, changes)


def mark(*texts):
    work = Work({"on_call/translator": [Try(7, text) for text in texts]}, {}, {}, [], [])
    return mark_work(items_of("on_call"), work, None)["on_call/translator"]


def test_a_mark_needs_the_cause_and_a_fix_that_works_when_it_is_rerun():
    solved = "cause=few_sequences&max_num_seqs=64"
    assert (mark(solved)["state"], mark(solved)["retried"]) == ("right", False)
    assert mark("cause=overload", solved, "cause=routing")["retried"]
    for text in (
        "cause=few_sequences",
        "cause=overload&max_num_seqs=64",
        "cause=few_sequences&replicas=4",
        "cause=few_sequences&token_budget=8192",
        "cause=few_sequences&max_num_seqs=63",
        "%%=&&",
    ):
        assert mark(text)["state"] == "wrong", text


def test_the_right_cause_without_a_fix_is_unfinished_and_no_other_answer_is():
    assert mark("cause=overload", "cause=few_sequences")["unfinished"]
    assert mark("cause=few_sequences&replicas=4")["unfinished"]
    for text in ("cause=overload&max_num_seqs=64", "cause=few_sequences&max_num_seqs=64"):
        assert not mark(text)["unfinished"], text


def test_a_p95_is_the_nearest_rank():
    assert [p95([None, *range(count, 0, -1)]) for count in (0, 1, 20, 21)] == [None, 1, 19, 20]


def test_stored_fixes_keep_their_marks_and_their_seeds_keep_their_numbers():
    sample = json.loads(SAMPLE.read_text())
    work = read_work(sample["progress"])
    marks = mark_work(items_of("on_call"), work, None)
    assert {marks[key]["state"] for key in work.tries} == {"right"}
    for name, ttft_s in sample["ttft_s_after_the_fix"].items():
        earned = marks[f"on_call/{name}"]["earned_by"]
        case = case_of(name, earned["seed"])
        flags = changed(case.incident.flags, case.incident.fix)
        achieved = judge(case, flags, record(case, flags)[1]).achieved
        # Well inside the slack that a saved fix is given.
        assert achieved.ttft_s == pytest.approx(ttft_s, rel=0.03), name
