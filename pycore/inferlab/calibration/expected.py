"""What a deployment should give under the load of a run."""

from math import inf
from typing import NamedTuple

from inferlab.calibration.benchmark import Run
from inferlab.common.errors import InputError
from inferlab.perf import CostModel, UniformLoad
from inferlab.perf.memory.budget import MemoryBudget
from inferlab.perf.memory.fitting import shortfall
from inferlab.perf.prediction import running_at_once

_ANY_NUMBER = 10**9


class Speed(NamedTuple):
    """Means. None is what a file does not say, or what cannot be known without it."""

    ttft_s: float | None
    tpot_s: float | None
    output_tokens_per_s: float | None

    @classmethod
    def of(cls, run: Run) -> "Speed":
        return cls(run.ttft_s, run.tpot_s, run.output_tokens_per_s)


class Trial(NamedTuple):
    """A run, with all that is known of it before any step is timed."""

    run: Run
    input_tokens: int
    output_tokens: int
    fitting: int
    """The requests that have KV memory at one time."""
    max_num_seqs: int

    @classmethod
    def of(cls, run: Run, memory: MemoryBudget) -> "Trial":
        deployment = memory.deployment
        prompt, reply = (max(1, round(each or 0)) for each in (run.input_tokens, run.output_tokens))
        if not (fitting := running_at_once(memory, prompt, reply, _ANY_NUMBER)):
            raise InputError(
                f"{run.source} cannot have run on {deployment.label}: "
                f"{shortfall(memory, prompt + reply)}",
                field="tp",
            )
        limits = deployment.engine_profile.batch_limits(deployment)
        return cls(run, prompt, reply, fitting, limits.max_num_seqs)

    def load(self, costs: CostModel) -> UniformLoad:
        return UniformLoad.of(costs, self.input_tokens, self.output_tokens)

    def expected(self, costs: CostModel) -> Speed:
        """For a fixed number of users, this is what `predict` gives."""
        load, run = self.load(costs), self.run
        users = round(run.concurrency or 0)
        most = min(self.fitting, users or self.max_num_seqs)
        if run.rate_per_s and (steady := _at_rate(load, run.rate_per_s, most)):
            return steady
        state = load.fixed_users(min(most, round(users or run.requests or most)))
        if users:
            ttft_s = state.queue_s(users) + state.prefill_s
            return Speed(ttft_s, state.tpot_s, state.output_tokens_per_s)
        if not run.requests:  # The queue grows for as long as requests come.
            return Speed(None, state.tpot_s, state.output_tokens_per_s)
        return _in_waves(load, state.batch, run.requests, run.rate_per_s or inf)


def wait_at_rate_s(costs: CostModel, step_s: float) -> float:
    """A request that comes at random misses half a step, and the next, which is already planned."""
    return costs.front_end_s + 1.5 * step_s


def _at_rate(load: UniformLoad, rate_per_s: float, most: int) -> Speed | None:
    """None if the replica cannot keep up."""
    if not (state := load.fixed_rate(rate_per_s, max(1.5, most))):
        return None
    # Prompts wait for each other as in an M/D/1 queue.
    queue_s = state.prompt_s * state.prefill_share / (1 - state.prefill_share) / 2
    own_s = wait_at_rate_s(load.costs, state.step_s) + state.decode_s + state.prompt_s
    return Speed(queue_s + own_s, state.step_s, rate_per_s * load.output_tokens)


def _in_waves(load: UniformLoad, batch: int, requests: float, rate_per_s: float) -> Speed:
    """More requests than the replica can keep up with, so it runs full until they are done."""
    decode_s = load.step_s(batch)
    prompts_s = (load.step_s(batch, (batch - 1) / load.steps) - decode_s) * load.steps
    first_wave = batch / requests
    # In the first wave, half of the others' prompts come before one's own, and half after it.
    early_s = first_wave * prompts_s / 2
    wave_s = load.prefill_alone_s + prompts_s + (load.output_tokens - 1) * decode_s
    queue_s = max(0, (1 - first_wave) * wave_s / first_wave - requests / rate_per_s) / 2
    return Speed(
        queue_s + early_s + load.prefill_alone_s,
        decode_s + (prompts_s - early_s) / load.output_tokens,
        batch * load.output_tokens / wave_s,
    )
