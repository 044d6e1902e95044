"""The published runs, each with the deployment that it describes."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import get_args

from inferlab import InputError, deploy, load_model, predict
from inferlab.catalog import Model
from inferlab.perf import Calibration, CostModel, Deployment, UniformLoad, cost_model
from inferlab.perf.calibration.value import Quantity
from tooling.speed_fit.sources import COLUMNS, Row

QUANTITIES: tuple[Quantity, ...] = get_args(Quantity)
FIRST_CURRENT_RELEASES = {"vllm": (0, 10), "sglang": (0, 5), "trtllm": (1, 0)}
"""All from the summer of 2025. Earlier ones are far slower, and get an adjustment of their own."""


def is_old(row: Row) -> bool:
    found = re.search(r"(\d+)\.(\d+)", row["release"])
    first = FIRST_CURRENT_RELEASES[row["engine"]]
    return found is not None and (int(found[1]), int(found[2])) < first


@dataclass(frozen=True, eq=False)
class Run:
    row: Row
    deployment: Deployment
    input_tokens: int
    output_tokens: int
    users: int
    batch: int
    """The users that run at once, as `predict` has it."""
    measured: dict[Quantity, float]

    @property
    def is_old(self) -> bool:
        return is_old(self.row)

    @property
    def group(self) -> tuple[str, ...]:
        """Runs that share this are nearly alike, so validation holds them out together."""
        return tuple(self.row[name] for name in ("model", "device", "tp", "weights"))

    def by_formula(self, costs: CostModel) -> dict[Quantity, float]:
        """What `predict` gives while no user queues. The fit passes arrays through this."""
        load = UniformLoad.of(costs, self.input_tokens, self.output_tokens)
        if self.row["load"] == "decode":
            return {"tpot": load.step_s(self.users)}
        state = load.fixed_users(self.batch)
        speed = state.output_tokens_per_s
        return {"tpot": state.tpot_s, "ttft": state.prefill_s, "throughput": speed}

    def predicted(self, calibration: Calibration | None) -> dict[Quantity, float]:
        """What a user would be told. Empty where it does not fit, as happens in the classroom."""
        deployment = replace(self.deployment, calibration=calibration)
        if self.row["load"] == "decode":
            return self.by_formula(cost_model(deployment))
        with suppress(InputError):
            found = predict(deployment, self.input_tokens, self.output_tokens, self.users)
            speed = found.output_tokens_per_s
            return {"tpot": found.tpot_s, "ttft": found.ttft_s, "throughput": speed}
        return {}


def model_finder(data: Path | None) -> Callable[[str], Model]:
    """Models by the tables' names: from the data's own configs, or else from the catalog."""

    @cache
    def find(name: str) -> Model:
        paths = (data / "configs" / f"{name}.json", data / "checkpoints" / name) if data else ()
        return load_model(next((path for path in paths if path.exists()), name))

    return find


def deployment_of(row: Row, model: Callable[[str], Model]) -> Deployment:
    return deploy(
        model(row["model"]),
        row["device"],
        tp=int(row["tp"]),
        pp=int(row["pp"]),
        ep=int(row["ep"]),
        dp_attention=bool(row["dp_attention"]),
        weights=row["weights"],
        kv=row["kv"],
        engine=row["engine"],
    )


def read_runs(rows: Iterable[Row], model: Callable[[str], Model]) -> tuple[list[Run], list[str]]:
    """The runs, and for each row that the product refuses, the reason."""
    runs, refused = [], []
    deployments: dict[tuple[str, ...], Deployment] = {}
    for row in rows:
        key = tuple(row[name] for name in COLUMNS[1:10])  # from the model to the engine
        lengths = int(row["input_tokens"]), int(row["output_tokens"])
        try:
            deployment = deployments[key] = deployments.get(key) or deployment_of(row, model)
            if row["load"] == "decode":
                users = batch = int(row["users"])
            else:
                found = predict(deployment, *lengths, int(row["users"] or 0) or "max")
                users, batch = found.concurrency, found.batch
        except InputError as error:
            refused.append(str(error))
        else:
            measured = {name: float(row[name]) for name in QUANTITIES if row[name]}
            runs.append(Run(row, deployment, *lengths, users, batch, measured))
    return runs, refused
