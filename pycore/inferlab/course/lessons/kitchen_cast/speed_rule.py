"""Speed is bandwidth over bytes: what each cart hauls in 100 ms, cut into sets of books."""

from functools import cache
from typing import Any

from inferlab.common.wording import duration, number, size
from inferlab.course import choices
from inferlab.course.choices import deploy_classroom
from inferlab.course.figure import Figure, Frame, Run, Snippet
from inferlab.course.goals import Goal
from inferlab.course.real_systems import real_costs
from inferlab.perf import Batch, Deployment, Working, decode_step, memory_budget
from inferlab.perf.cost.roofline import Kernel

_BLINK_S = 0.1


@cache
def _haul(deployment: Deployment) -> Kernel:
    return decode_step(deployment, 1, 0).matrices


def _speed(deployment: Deployment) -> float:
    return 1 / _haul(deployment).memory_s


@cache
def _real_speed(deployment: Deployment) -> float:
    costs = real_costs(deployment)
    return 1 / costs.step(Batch.decode(1, 0, costs.spans)).seconds


def _division(deployment: Deployment) -> str:
    haul = _haul(deployment)
    return f"{number(haul.bytes_per_s / 1e9)} GB/s ÷ {size(haul.bytes)}"


def _lane(deployment: Deployment) -> dict[str, Any]:
    return {
        "gpu": deployment.device.label,
        "hauled": _haul(deployment).bytes_per_s * _BLINK_S,
        "realHauled": _real_speed(deployment) * _BLINK_S * _haul(deployment).bytes,
        "real": f"real systems get about {number(_real_speed(deployment), 2)}",
        "fits": memory_budget(deployment).fits,
        "counter": size(deployment.device.memory_bytes),
        "division": _division(deployment),
        "speed": f"{number(_speed(deployment))} tokens/s",
    }


def _story(kitchens: list[Deployment]) -> tuple[str, str]:
    slowest, fastest = min(kitchens, key=_speed), max(kitchens, key=_speed)
    if cramped := [each.device.label for each in kitchens if not memory_budget(each).fits]:
        books = size(_haul(fastest).bytes, 4)
        names = " or ".join(filter(None, (", ".join(cramped[:-1]), cramped[-1])))
        return f"These books take {books}.", (
            f"They do not fit on the counter of the {names}. The {fastest.device.label} writes "
            f"{number(_speed(fastest))} tokens per second. Pick a smaller format for the books."
        )
    return f"For every plate, the cart hauls {size(_haul(fastest).bytes)}.", (
        f"The {fastest.device.label} has {number(_speed(fastest) / _speed(slowest), 2)}× the "
        f"bandwidth of the {slowest.device.label}, so it writes faster by the same factor. If "
        "the books were half the size, every kitchen would be twice as fast."
    )


@cache
def compute(model: str, weights: str) -> Run:
    kitchens = [deploy_classroom(model, gpu, weights=weights) for gpu in choices.RENTED_GPUS]
    state = {
        "title": f"What each cart hauls in {duration(_BLINK_S)}",
        "books": _haul(kitchens[0]).bytes,
        "lanes": [_lane(each) for each in kitchens],
    }
    return Run(
        frames=[Frame(*_story(kitchens), state)],
        measures={"tokens_per_s": {each.device.name: _speed(each) for each in kitchens}},
        math=[
            Working(
                f"One diner's speed on the {each.device.label}",
                "achieved bandwidth ÷ bytes of weights",
                _division(each),
                f"{number(_speed(each))} tokens/s",
            )
            for each in kitchens
            if memory_budget(each).fits
        ],
        python=Snippet(
            f"import inferlab\n\n{choices.deploy_code(kitchens[-1])}\n"
            "haul = inferlab.decode_step(replica, 1, 0).matrices",
            {"haul.bytes_per_s / haul.bytes": _speed(kitchens[-1])},
        ),
    )


FIGURE = Figure(
    kind="calculator",
    title="What sets the speed of a reply?",
    blurb="Each plate needs all the books once. BF16, FP8 and INT4 store a number in 2, 1 and "
    "½ bytes.",
    inputs=(
        choices.model(names=choices.DENSE_MODELS[1:4]),
        choices.weights(label="Books (weight format)"),
    ),
    goals=(
        Goal(
            name="smaller_weights",
            task="Get more than 100 plates per second from the H100.",
            why="Smaller weights mean fewer bytes to read for each token, so the same bandwidth "
            "gives more tokens.",
            is_met=lambda play: play["tokens_per_s"]["h100"] > 100,
            solution={"model": "llama-3.1-8b"},
        ),
    ),
    legend={"memory": "Cart", "weights": "Books", "token": "Plates", "stall": "No room"},
    basis=choices.SPEED_BASIS,
    compute=compute,
)
