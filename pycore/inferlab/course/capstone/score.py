"""Whether a plan meets a brief. A plan passes only if it meets every criterion."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from inferlab.catalog import DEVICES, FORMATS, MODELS
from inferlab.course.capstone.clients import Client
from inferlab.course.capstone.load import pace, tickets
from inferlab.course.capstone.plan import Plan

Name = Literal["budget", "model", "precision", "fit", "first_token", "speed", "pause"]
_FLOORS = ("model", "precision", "speed")


class Criterion(NamedTuple):
    name: Name
    value: float
    limit: float

    @property
    def is_floor(self) -> bool:
        return self.name in _FLOORS

    @property
    def is_met(self) -> bool:
        return self.value >= self.limit if self.is_floor else self.value <= self.limit


def counter_bytes(client: Client, plan: Plan) -> tuple[float, float]:
    """What one replica's books take, and its tickets."""
    deployment, room, _ = plan.kitchen
    ticket_bytes = tickets(client, plan).total * room.kv_bytes_per_token
    return room.weight_bytes_per_gpu * deployment.gpus, ticket_bytes


def limits(client: Client, plan: Plan) -> dict[Name, float]:
    return {
        "model": MODELS[client.smallest_model].parameters,
        "precision": client.fewest_bits,
        "fit": plan.gpus * DEVICES[plan.gpu].memory_bytes,
        "first_token": client.first_token_s,
        "speed": client.tokens_per_s,
        "pause": client.longest_pause_s,
        "budget": client.dollars_per_hour,
    }


def _criteria(client: Client, plan: Plan) -> Iterator[Criterion]:
    """The quickest to check come first, so that a search can stop early."""
    limit = limits(client, plan)

    def measured(name: Name, value: float) -> Criterion:
        return Criterion(name, value, limit[name])

    yield measured("budget", plan.dollars_per_hour)
    yield measured("precision", FORMATS[plan.weights].bits)
    yield measured("model", MODELS[plan.model].parameters)
    yield (fit := measured("fit", sum(counter_bytes(client, plan))))
    if fit.is_met:  # A kitchen that cannot seat its diners has no steady pace to time.
        times = pace(client, plan)
        yield measured("first_token", plan.network_s + times.first_token_s)
        yield measured("speed", 1 / times.token_s)
        yield measured("pause", times.pause_s)


def score(client: Client, plan: Plan) -> dict[Name, Criterion]:
    return {criterion.name: criterion for criterion in _criteria(client, plan)}


def passes(client: Client, plan: Plan) -> bool:
    return all(criterion.is_met for criterion in _criteria(client, plan))
