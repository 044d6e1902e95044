"""The measured cost of a step: its kernels as they were timed alone, and what an engine adds.

Nothing here branches on a constant or changes one in place, so the fit can pass arrays of them
through this very code.
"""

from math import ceil, log2
from operator import mul

from inferlab.perf.calibration.adjustment import Adjustment
from inferlab.perf.calibration.constants import Constants
from inferlab.perf.calibration.kernels import overlapped
from inferlab.perf.cost.batch import Batch
from inferlab.perf.cost.exchange import Exchange
from inferlab.perf.cost.experts import busiest_share, touched_share
from inferlab.perf.cost.matrices import Matrices, tally_matrices
from inferlab.perf.cost.mixers import tally_mixers
from inferlab.perf.cost.model import CostModel, Line, PromptsAhead
from inferlab.perf.cost.overheads import tally_overheads
from inferlab.perf.cost.roofline import Kernel
from inferlab.perf.cost.step import StepCost
from inferlab.perf.deployment import Deployment

# The CPU launches one layer while the GPU runs the last, so the slower of the two all but decides.
_LAUNCH_OVERLAP = 4


class MeasuredCosts(CostModel):
    def __init__(self, deployment: Deployment, constants: Constants, by: Adjustment) -> None:
        super().__init__(deployment)
        self._constants, self._first_token = constants, by.first_token
        self._exchange = Exchange(deployment, constants, by.links)
        dense, routed = tally_matrices(deployment)
        mixers = tally_mixers(deployment, self._attention)
        overheads = tally_overheads(deployment, constants)

        self._dense = Matrices(
            dense.bytes,
            read_s=by.weights * dense.read_s,
            token_s=by.arithmetic * dense.token_s,
            sequence_s=by.arithmetic * dense.sequence_s,
        )
        self._ep = deployment.ep
        uneven = 1 + constants.imbalance * log2(self._ep)
        self._routed = Matrices(
            routed.bytes,
            read_s=by.weights * (routed.read_s * constants.expert_factor + overheads.experts_s),
            token_s=by.arithmetic * routed.token_s * constants.expert_flops_factor * uneven,
        )
        sparse = [constants.sparse_factor if span.selected else 1 for span in self.spans]
        self._seen_s = [by.kv * a * b for a, b in zip(mixers.seen_s, sparse, strict=True)]
        self._pair_s = [by.arithmetic * a * b for a, b in zip(mixers.pair_s, sparse, strict=True)]
        self._seen_arithmetic_s = [by.kv * each for each in mixers.seen_arithmetic_s]
        self._state_s = by.kv * mixers.sequence_s

        starts_s = (dense.start_s + mixers.start_s) * constants.start_factor
        expert_starts_s = routed.start_s * constants.expert_start_factor
        self._layers_s = by.layers * (starts_s + expert_starts_s + overheads.fixed_s)
        moving_s = dense.activation_s + mixers.token_s + overheads.token_s
        self._own_token_s = by.arithmetic * moving_s
        self._dispatch_s = by.arithmetic * routed.activation_s
        self._sequence_s = by.sequences * overheads.sequence_s
        self._launching_s = by.launching * overheads.launching_s
        self._graphed_tokens = overheads.graphed_tokens
        self.front_end_s = by.first_token * constants.front_end_s
        self.steps_waited = by.first_token * constants.steps_waited

    def step_s(self, batch: Batch) -> float:
        return self._terms(batch)[0]

    def step(self, batch: Batch) -> StepCost:
        _, matrices_s, seen_s, pairs_s, touched, *others_s = self._terms(batch)
        micro, own = self._shares(batch.sequences)
        dense, routed, tp = self._dense, self._routed, self._tp
        weight_bytes = tp * (dense.bytes + touched * routed.bytes)
        flops = self._flops_per_token * batch.tokens * micro
        read_s = dense.read_s + touched * routed.read_s
        arithmetic_s = batch.tokens * (own * dense.token_s + micro * routed.token_s)
        matrices = Kernel(weight_bytes, flops, weight_bytes / read_s, flops / arithmetic_s)
        kv_bytes, kv_flops = (tp * own * each for each in self._attention.work(batch))
        decoding_s = own * sum(map(mul, batch.kv_tokens, self._seen_arithmetic_s))
        # With no context there is no work, and the matrices' rates stand in.
        attention = Kernel(
            kv_bytes,
            kv_flops,
            kv_bytes / seen_s if kv_bytes else matrices.bytes_per_s,
            kv_flops / (pairs_s + decoding_s) if kv_flops else matrices.flops_per_s,
        )
        return StepCost(matrices, attention, matrices_s, seen_s + pairs_s, *others_s)

    def decode_lines(self, sequences: int) -> tuple[Line, ...]:
        nothing, (_, own) = (0,) * len(self.spans), self._shares(sequences)
        fixed_s = self.step_s(Batch(sequences, sequences, nothing, nothing))
        return (Line(fixed_s, tuple(own * each for each in self._seen_s)),)

    def _terms(self, batch: Batch) -> tuple[float, ...]:
        """The step's time, and then what `step` shows of it. This is the simulator's hot path."""
        sequences, prompts = batch.sequences, batch.prompts
        micro, own = self._shares(sequences)
        tokens, own_tokens, own_pairs = micro * batch.tokens, own * batch.tokens, own
        if prompts and self.attention_pools > 1:
            # A prompt goes whole to one attention pool, and the other pools wait for it.
            own_pairs = micro * min(1, ceil(prompts / self.attention_pools) / prompts)
            own_tokens += (own_pairs - own) * (batch.tokens - sequences + prompts)

        dense = self._dense
        arithmetic_s = own_tokens * dense.token_s + own * sequences * dense.sequence_s
        matrices_s, touched = overlapped(dense.read_s, arithmetic_s), 0.0
        if experts := self._experts:
            # Routers have favourites, so a batch touches what fewer tokens would at random.
            spread = tokens**self._constants.routing_spread
            touched = touched_share(experts.count, experts.active, spread)
            read_s = busiest_share(touched, experts.count, self._ep) * self._routed.read_s
            matrices_s = matrices_s + overlapped(read_s, tokens * self._routed.token_s)

        seen_s, pairs_s = own * sequences * self._state_s, 0.0
        for index, seen in enumerate(batch.kv_tokens):
            seen_s = seen_s + own * seen * self._seen_s[index]
            pairs_s = pairs_s + own_pairs * (batch.pairs[index] - seen) * self._pair_s[index]

        links_s = self._exchange.seconds(tokens)
        moving_s = own_tokens * self._own_token_s + tokens * self._dispatch_s
        gpu_s = matrices_s + seen_s + pairs_s + links_s + self._layers_s + moving_s
        seconds = gpu_s + own * sequences * self._sequence_s
        if prompts:  # Such a step also waits for the CPU to launch its layers.
            launching_s = self._launching_s
            if own_tokens <= self._graphed_tokens:
                launching_s = launching_s * self._constants.graphed_share
            both = seconds**_LAUNCH_OVERLAP + launching_s**_LAUNCH_OVERLAP
            seconds = both ** (1 / _LAUNCH_OVERLAP)
        host_s = seconds - gpu_s
        return (
            seconds,
            matrices_s,
            seen_s,
            pairs_s,
            touched,
            links_s,
            self._layers_s,
            moving_s,
            host_s,
        )

    def prompts_ahead(self, others: int, steps: float) -> PromptsAhead:
        constants = self._constants
        drifted = 1 + (steps / constants.drift_steps) ** 2
        most = self._first_token * constants.bunched_prompts / drifted
        # The user's factor acts on odds, so that the two counts stay under `others` together.
        bunched = others * most / (others + most)
        odds = self._first_token * constants.opening_share
        opening = (others - bunched) * odds / (1 + odds)
        return PromptsAhead(bunched, opening, opening * constants.request_s)
