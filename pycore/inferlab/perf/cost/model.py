"""What a cost model must answer, and all that follows from its answer."""

from abc import ABC, abstractmethod
from math import ceil
from typing import NamedTuple

from inferlab.perf.cost.attention import tally_attention
from inferlab.perf.cost.batch import Batch
from inferlab.perf.cost.step import StepCost
from inferlab.perf.deployment import Deployment


class Line(NamedTuple):
    """seconds = fixed_s + the sum, over the spans, of tokens seen × per_token_s"""

    fixed_s: float
    per_token_s: tuple[float, ...]


class PromptsAhead(NamedTuple):
    """Other users' prompts that are read before a request's first token, on average."""

    bunched: float
    """Of users who keep in step with it."""
    opening: float
    """From the rush with which a benchmark opens."""
    host_s: float
    """What the wait takes besides reading them."""

    def seconds(self, prompt_s: float) -> float:
        return (self.bunched + self.opening) * prompt_s + self.host_s


class CostModel(ABC):
    """The cost of a step on one deployment. The simulator and the planner know only this.

    All that does not depend on the batch is worked out once, so build one and ask it often.
    """

    front_end_s: float = 0
    """What a first token takes outside the engine's steps."""
    steps_waited: float = 0
    """Other users' steps that pass between a benchmark's request and its first token."""

    def __init__(self, deployment: Deployment) -> None:
        self._tp, self._stages = deployment.tp, deployment.pp
        self.attention_pools = deployment.tp // deployment.attention_tp
        self._experts = deployment.model.experts
        self._flops_per_token = 2 * deployment.model.active_parameters
        self._attention = tally_attention(deployment)
        self.spans = self._attention.spans

    @abstractmethod
    def step(self, batch: Batch) -> StepCost:
        """The cost, term by term. Every other time in the package agrees with this one."""

    def step_s(self, batch: Batch) -> float:
        """Only the total, for callers that ask very often."""
        return self.step(batch).seconds

    @abstractmethod
    def decode_lines(self, sequences: int) -> tuple[Line, ...]:
        """A plain decode step of this many sequences takes the highest of these lines.

        Only attention depends on the context, and its bytes and FLOPs grow evenly in each span.
        """

    def prompts_ahead(self, others: int, steps: float) -> PromptsAhead | None:
        """In a benchmark with this many other users, whose requests last this many steps."""
        return None  # On paper, users are spread evenly in time.

    def _shares(self, sequences: int) -> tuple[float, float]:
        """The share of a batch in one micro-batch, and in the busiest attention pool of that."""
        if self._stages == 1 == self.attention_pools:
            return 1.0, 1.0
        # A pipeline keeps a micro-batch in each stage, and a step is one pass through them all.
        together = ceil(sequences / self._stages)
        return together / sequences, ceil(together / self.attention_pools) / sequences
