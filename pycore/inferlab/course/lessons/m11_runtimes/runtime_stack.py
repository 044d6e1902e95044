"""A stack built from real projects: who supplies each layer, and what they call each technique."""

from typing import Any

from inferlab.course.figure import Figure, Frame, Run, Snippet
from inferlab.course.inputs import Choice
from inferlab.course.lessons.m11_runtimes._projects import (
    CHECKED,
    ENGINES,
    FRONTS,
    LAYERS,
    SITES,
    TECHNIQUES,
    TRITON_BACKENDS,
    Entry,
    Technique,
)
from inferlab.course.lessons.m11_runtimes._toy_run import toy_run
from inferlab.sizing import Working

PROJECTS = FRONTS | ENGINES
_ENGINE_LAYER = LAYERS.index("Scheduler")  # from here down, a front only ever plugs in


def _connects(front: str, engine: str) -> bool:
    return front != "triton" or engine in TRITON_BACKENDS


def supplier(technique: Technique, engine: str, front: str) -> str:
    """The project that does this job in the chosen stack."""
    takes_over = front in technique.entries and technique.layer < _ENGINE_LAYER
    return front if takes_over and _connects(front, engine) else engine


def _card(project: str, entry: Entry, role: str) -> dict[str, str]:
    source = f"{SITES[project]}: {entry.page}" if entry.page else ""
    return {"project": PROJECTS[project], **entry._asdict(), "source": source, "role": role}


def _front_card(technique: Technique, engine: str, front: str) -> dict[str, str]:
    if not _connects(front, engine):
        return _card(front, Entry(f"No {ENGINES[engine]} backend found in its docs", "", ""), "gap")
    if entry := technique.entries.get(front):
        return _card(
            front, entry, "used" if supplier(technique, engine, front) == front else "other"
        )
    if front != "triton":
        return _card(front, Entry("Left to the engine", "", ""), "absent")
    if technique.layer == 0:
        return _card(front, Entry("Needs a layer above it", "", ""), "absent")
    return _card(front, TRITON_BACKENDS[engine], "absent")


def _frame(technique: Technique, engine: str, front: str) -> Frame:
    used = supplier(technique, engine, front)
    cards = [_front_card(technique, engine, front)] if front in FRONTS else []
    cards += [
        _card(each, technique.entries[each], "used" if each == used else "other")
        for each in ENGINES
    ]
    caption = technique.note
    if not _connects(front, engine):
        caption += f" Without a Triton backend, {ENGINES[engine]} runs alone here."
    headline = f"{technique.title}: in this stack, {PROJECTS[used]}'s job."
    return Frame(headline, caption, {"job": TECHNIQUES.index(technique), "cards": cards})


def _line(project: str, engine: str, front: str) -> dict[str, Any]:
    """The jobs that a project can do, and whether it was chosen but cannot reach the engine."""
    return {
        "name": PROJECTS[project],
        "stops": [job for job, each in enumerate(TECHNIQUES) if project in each.entries],
        "isCutOff": project == front and not _connects(front, engine),
    }


def compute(engine: str, front: str) -> Run:
    chosen = [(each, supplier(each, engine, front)) for each in TECHNIQUES]
    entries = [(each, project, each.entries[project]) for each, project in chosen]
    return Run(
        scene={
            "layers": LAYERS,
            "jobs": [
                {"key": job.key, "title": job.title, "layer": job.layer} for job in TECHNIQUES
            ],
            "projects": [_line(each, engine, front) for each in PROJECTS],
            "route": [list(PROJECTS).index(project) for _, project in chosen],
            "toy": toy_run(),
        },
        frames=[_frame(each, engine, front) for each in TECHNIQUES],
        math=[
            Working(
                f"{each.title}, from {SITES[project]}: {entry.page}",
                f"{PROJECTS[project]}'s name for it",
                entry.name,
                entry.setting,
            )
            for each, project, entry in entries
        ],
        python=Snippet(
            "from inferlab.course.lessons.m11_runtimes._projects import TECHNIQUES\n\n"
            "entries = {each.key: each.entries for each in TECHNIQUES}",
            {
                f'entries["{each.key}"]["{project}"].setting': entry.setting
                for each, project, entry in entries
            },
        ),
    )


FIGURE = Figure(
    kind="stepper",
    title="Which project does which job?",
    blurb="Build a stack, then step through its jobs. Each project's line stops at the jobs that "
    "it "
    "can do, and the thick line is the way that your requests take. The pictures are toy cases.",
    inputs=(
        Choice("engine", "Engine", ENGINES, "vllm"),
        Choice("front", "In front of it", {**FRONTS, "none": "None"}, "dynamo"),
    ),
    legend={
        "token": "Tokens",
        "compute": "Compute",
        "kv": "KV cache",
        "weights": "Weights",
        "stall": "Waiting, or lost",
    },
    basis=f"From each project's documentation, {CHECKED}",
    compute=compute,
)
