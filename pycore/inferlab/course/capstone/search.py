"""Every plan that a learner can make, and the cheapest that passes."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product

from inferlab.course.capstone.clients import Client
from inferlab.course.capstone.plan import (
    GPUS_A_REPLICA,
    KV_FORMATS,
    MOST_REPLICAS,
    WEIGHT_FORMATS,
    Plan,
)
from inferlab.course.capstone.score import passes
from inferlab.course.choices import DENSE_MODELS, RENTED_GPUS

_EITHER = (False, True)
OPTIONS: dict[str, Sequence[str | int]] = {
    "model": DENSE_MODELS,
    "gpu": RENTED_GPUS,
    "gpus": GPUS_A_REPLICA,
    "weights": WEIGHT_FORMATS,
    "kv": KV_FORMATS,
    "replicas": range(1, MOST_REPLICAS + 1),
    "near": _EITHER,
    "continuous": _EITHER,
    "paging": _EITHER,
    "chunking": _EITHER,
    "prefix_cache": _EITHER,
    "speculation": _EITHER,
    "pools": _EITHER,
}
# No cheapest plan is lost by fixing these, as a test of every plan confirms.
_SAFE_BETS: dict[str, str | int] = {
    "kv": "fp8",
    "continuous": True,
    "paging": True,
    "prefix_cache": True,
    "pools": False,
}


def every_plan(**fixed: str | int) -> Iterator[Plan]:
    options = ([fixed[name]] if name in fixed else OPTIONS[name] for name in Plan._fields)
    return map(Plan._make, product(*options))


@cache
def cheapest(client: Client) -> Plan:
    by_rent = sorted(every_plan(**_SAFE_BETS), key=lambda plan: plan.dollars_per_hour)
    return next(plan for plan in by_rent if passes(client, plan))
