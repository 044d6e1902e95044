"""A figure: declared inputs, and a function from their values to frames of domain state."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from inferlab.common.errors import InputError
from inferlab.common.working import Working
from inferlab.course.goals import Goal
from inferlab.course.inputs import Input

if TYPE_CHECKING:
    from inferlab.nn.chat_model import ChatModel

# What a colour means, everywhere. web/styles/theme.css says which colour that is.
Tone = Literal["token", "weights", "kv", "compute", "attention", "memory", "stall", "plain"]


@dataclass(frozen=True)
class Readout:
    """One headline number under the drawing."""

    label: str
    value: str
    tone: Tone = "plain"
    note: str = ""


@dataclass(frozen=True)
class PageLink:
    """A page to read next, shown under the caption."""

    label: str
    route: str  # such as /kitchen/counter


@dataclass(frozen=True)
class Frame:
    """One moment. The headline says what just changed; the caption why, with this run's numbers."""

    headline: str
    caption: str
    state: Mapping[str, Any] = field(default_factory=dict)
    readouts: Sequence[Readout] = ()
    links: Sequence[PageLink] = ()

    def describe(self) -> dict[str, Any]:
        return {
            **vars(self),
            "readouts": [vars(readout) for readout in self.readouts],
            "links": [vars(link) for link in self.links],
        }


@dataclass(frozen=True)
class Snippet:
    """Python that reproduces a run. Tests execute it, and compare each expression to its value."""

    setup: str
    values: Mapping[str, float | str]
    is_labelled: bool = False  # for more numbers than a reader can match to their lines

    def text(self) -> str:
        form = 'print(f"{{{} = :g}}")  # {}' if self.is_labelled else "print({})  # {}"
        prints = [
            form.format(expression, f"{value:.6g}" if isinstance(value, float) else value)
            for expression, value in self.values.items()
        ]
        return "\n".join([self.setup.strip(), *prints])


@dataclass(frozen=True, kw_only=True)
class Run:
    """All that a figure shows for one choice of settings."""

    frames: Sequence[Frame]
    math: Sequence[Working]
    python: Snippet
    scene: Mapping[str, Any] = field(default_factory=dict)  # what all frames share
    idle_inputs: Sequence[str] = ()  # inputs that cannot matter now, and are disabled
    named_inputs: Sequence[str] = ()  # inputs that the caption asks for, and that must be on show
    measures: Mapping[str, Any] = field(default_factory=dict)  # results that goals are judged on


@dataclass(frozen=True, kw_only=True)
class Figure:
    kind: Literal["stepper", "loop", "calculator"]
    title: str  # the one question that it answers
    blurb: str  # what to try
    inputs: Sequence[Input]
    legend: Mapping[Tone, str]
    compute: Callable[..., Run]  # takes each input by name
    basis: str = ""  # where its numbers come from, such as the classroom model
    loop_seconds: float = 10  # a loop's length at normal speed
    loop_poster: float = 0.8  # how far in a loop stands before it is played
    goals: Sequence[Goal] = ()
    guess_case: Mapping[str, object] = field(default_factory=dict)  # settings that answer its guess
    # A released address leaves out each setting that was at its default, so it still means these.
    former_defaults: Mapping[str, object] = field(default_factory=dict)
    on_real_model: "Callable[[ChatModel], Figure] | None" = None  # see `figure_model`

    def defaults(self) -> dict[str, object]:
        return {each.name: each.read(each.default) for each in self.inputs}

    def describe(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "title": self.title,
            "blurb": self.blurb,
            "inputs": [each.describe() for each in self.inputs],
            "legend": dict(self.legend),
            "basis": self.basis,
            "takesRealModel": bool(self.on_real_model),
            "loopSeconds": self.loop_seconds,
            "loopPoster": self.loop_poster,
            "goals": [goal.describe() for goal in self.goals],
            "guessCase": dict(self.guess_case),
            "formerDefaults": dict(self.former_defaults),
        }

    def opening(self) -> dict[str, Any]:
        """All that a page needs to show it."""
        return {**self.describe(), "defaultRun": self.run({})}

    def accept(self, raw: Mapping[str, object]) -> tuple[dict[str, object], dict[str, str]]:
        """The settings to run with, and the reason for each one that was refused."""
        inputs = {each.name: each for each in self.inputs}
        settings, refused = self.defaults(), {}
        for name, value in raw.items():
            try:
                if name not in inputs:
                    raise InputError("This figure has no such setting.")
                settings[name] = inputs[name].read(value)
            except InputError as error:
                refused[name] = str(error)
        return settings, refused

    def run(self, raw: Mapping[str, object]) -> dict[str, Any]:
        settings, refused = self.accept(raw)
        run = self.compute(**settings)
        played = {**settings, **run.measures}
        return {
            "settings": settings,
            "refused": refused,
            "scene": run.scene,
            "frames": [frame.describe() for frame in run.frames],
            "math": [vars(working) for working in run.math],
            "python": run.python.text(),
            "idleInputs": list(run.idle_inputs),
            "namedInputs": list(run.named_inputs),
            "goalsMet": [goal.name for goal in self.goals if goal.is_met(played)],
        }
