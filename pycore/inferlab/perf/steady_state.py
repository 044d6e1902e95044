"""A replica in a steady state, by formula. All of it is Little's law over the cost of a step.

Load comes in two kinds: a fixed number of users, each of whom sends a request as soon as the last
one ends, or a fixed rate of arrivals, whatever becomes of them.
"""

from bisect import bisect_right
from dataclasses import dataclass
from typing import NamedTuple

from inferlab.perf.cost.batch import Batch
from inferlab.perf.cost.model import CostModel
from inferlab.perf.cost.speculation import Speculation

_ROUNDS, _SETTLED = 40, 0.01
_FULL_STEP_TOKENS = 8192


class SteadyState(NamedTuple):
    """Means, for a fixed number of users."""

    batch: int
    """The users that run at once."""
    output_tokens: float
    prefill_s: float
    """From admission to the first token."""
    tpot_s: float

    @property
    def request_s(self) -> float:
        """From admission to the last token."""
        return self.prefill_s + (self.output_tokens - 1) * self.tpot_s

    @property
    def output_tokens_per_s(self) -> float:
        return self.batch * self.output_tokens / self.request_s

    def queue_s(self, users: int) -> float:
        """The wait for admission, when there are more users than run at once."""
        return (users - self.batch) / self.batch * self.request_s


class OpenState(NamedTuple):
    """Means, for a fixed rate of arrivals."""

    batch: float
    """The sequences that a request decodes among, itself included."""
    decode_s: float
    """A step with no prompt in it."""
    prompt_s: float
    """What one prompt adds to a step."""
    prefill_share: float
    """Of the replica's time."""
    decodes: Batch

    @property
    def step_s(self) -> float:
        return self.decode_s / (1 - self.prefill_share)


@dataclass(frozen=True)
class UniformLoad:
    """A replica whose requests are all alike."""

    costs: CostModel
    prompt: Batch
    """The prefill of one request."""
    context_tokens: float
    """Of a sequence that is decoding, on average."""
    output_tokens: float
    speculation: Speculation | None = None

    @classmethod
    def of(
        cls,
        costs: CostModel,
        input_tokens: float,
        output_tokens: float,
        cached_tokens: float = 0,
        speculation: Speculation | None = None,
    ) -> "UniformLoad":
        prompt = Batch.prefill(input_tokens - cached_tokens, cached_tokens, costs.spans)
        # The average reply is half written.
        return cls(costs, prompt, input_tokens + output_tokens / 2, output_tokens, speculation)

    @property
    def tokens_per_step(self) -> float:
        return self.speculation.tokens_per_step if self.speculation else 1

    @property
    def steps(self) -> float:
        """That a request lasts."""
        return self.output_tokens / self.tokens_per_step

    def decodes(self, sequences: int, tokens_each: int = 1) -> Batch:
        return Batch.decode(sequences, self.context_tokens, self.costs.spans, tokens_each)

    def step_s(self, batch: int, prompts: float = 0) -> float:
        """A step for `batch` users, of whom on average `prompts` send one and the rest decode."""
        drafted, draft_s = 0, 0.0
        if draft := self.speculation:
            drafted = draft.draft_tokens
            draft_s = draft.drafting_s(self.costs.step_s(self.decodes(batch)))

        def with_prompts_s(count: int) -> float:
            decodes = self.decodes(batch - count, 1 + drafted)
            return self.costs.step_s(decodes + self.prompt * count if count else decodes)

        # Prompts come whole, so 0.2 of one means that one step in five carries one.
        whole, part = divmod(prompts, 1)
        seconds = with_prompts_s(int(whole))
        if part:
            seconds = (1 - part) * seconds + part * with_prompts_s(min(batch, int(whole) + 1))
        return draft_s + seconds

    def fixed_users(self, batch: int) -> SteadyState:
        """With `batch` users running at once, whose prompts share steps with the decodes."""
        costs, others = self.costs, batch - 1
        first_s = costs.front_end_s + self.step_s(batch, 1 + others / self.steps)
        later_s = self.step_s(batch, others / self.steps)
        if others and (ahead := costs.prompts_ahead(others, self.steps)):
            decode_s, packed_s = self.step_s(batch), self._packed_prompt_s()
            first_s = first_s + costs.steps_waited * decode_s + ahead.seconds(packed_s)
            # The later tokens are spared those prompts, and the rest come in bunches too.
            lone_s = (later_s - decode_s) * self.steps / others
            each_s = (lone_s + ahead.bunched * packed_s) / (1 + ahead.bunched)
            later_s = decode_s + (others - ahead.bunched - ahead.opening) * each_s / self.steps
        return SteadyState(batch, self.output_tokens, first_s, later_s / self.tokens_per_step)

    def _packed_prompt_s(self) -> float:
        """One prompt's share of a step that is full of them."""
        count = self.costs.attention_pools * max(1, _FULL_STEP_TOKENS // self.prompt.tokens)
        return self.costs.step_s(self.prompt * count) / count

    def disaggregated(self, batch: int, handoff_s: float = 0) -> SteadyState:
        """The same on a decode replica, if a prefill replica is always free."""
        tpot_s = self.step_s(batch) / self.tokens_per_step
        return SteadyState(batch, self.output_tokens, self.prefill_alone_s + handoff_s, tpot_s)

    @property
    def prefill_alone_s(self) -> float:
        return self.costs.step_s(self.prompt)

    def largest_decode_batch(self, tpot_s: float, most: int) -> int:
        """That keeps within `tpot_s` on a decode replica. 0 if not even one sequence does."""
        return bisect_right(range(1, most + 1), tpot_s * self.tokens_per_step, key=self.step_s)

    def fixed_rate(self, requests_per_s: float, most: float) -> OpenState | None:
        """None if prompts take all the time, or the batch outgrows `most` sequences."""
        batch = 1.0
        for _ in range(_ROUNDS):
            decodes = self.decodes(round(batch))
            decode_s = self.costs.step_s(decodes)
            prompt_s = max(0, self.costs.step_s(decodes + self.prompt) - decode_s)
            prefill_share = requests_per_s * prompt_s
            if prefill_share >= 1:
                return None
            step_s = decode_s / (1 - prefill_share)
            before, batch = batch, 1 + requests_per_s * self.output_tokens * step_s
            if batch > most:
                return None
            if abs(batch - before) < _SETTLED * batch:
                break
        return OpenState(batch, decode_s, prompt_s, prefill_share, decodes)
