"""Who is in the next step. Like vLLM's: running sequences first, then the queue."""

from collections import deque
from sys import maxsize

from inferlab.serving.engine.admission import WaitingQueue
from inferlab.serving.engine.config import EngineConfig
from inferlab.serving.engine.decode_batch import DecodeBatch
from inferlab.serving.engine.sequence import Phase, Sequence
from inferlab.serving.engine.server import Server
from inferlab.serving.kvcache.manager import KVCache
from inferlab.serving.kvcache.prefix_tree import GPU
from inferlab.serving.kvcache.transfers import Transfers


class SchedulerOutput:
    """One step's work, besides a token for each member of the decode batch."""

    def __init__(self) -> None:
        self.chunks: list[tuple[Sequence, int]] = []  # each with its prefill tokens
        self.preempted: list[Sequence] = []
        self.resumed: list[Sequence] = []  # decoding again after a preemption
        self.transfers: list[tuple[Sequence, float]] = []  # each with the time it lands
        self.swap_out_s = 0.0


class Scheduler:
    def __init__(self, server: Server, config: EngineConfig, prefill_only: bool) -> None:
        self._server = server
        self._prefill_only = prefill_only
        self._transfers = Transfers(server, config)
        self.kv = KVCache(server, config)
        self.waiting = WaitingQueue(config.admission)
        # All who have been admitted, oldest first. Each is loading, prefilling or decoding.
        self.running: dict[Sequence, None] = {}
        self.loading: dict[Sequence, None] = {}
        self.prefilling: deque[Sequence] = deque()
        self.decoding = DecodeBatch(config, server)
        self.loaded: list[Sequence] = []  # still in `loading`, until the next step
        self.too_late: set[Sequence] = set()  # for the next step, which was scheduled ahead
        # The head of the queue, if it did not fit. It is not tried again until memory is freed.
        self._blocked: Sequence | None = None
        self.configure(config)

    def configure(self, config: EngineConfig) -> None:
        """Take new switches between two steps. Paging and the block size must stay as they are."""
        self._config = config
        self._max_running = min(config.max_running, self._server.state_slots or maxsize)
        self._tokens_per_decode = 1 + config.draft_tokens
        self._blocked = None
        self.kv.caching = config.prefix_cache
        for each in self.running:  # It may hold room for draft tokens that will not come now.
            self.kv.trim(each, config.held_tokens(each.request, each.known_tokens, self._server))
        earlier, self.decoding = self.decoding, DecodeBatch(config, self._server)
        for sequence in earlier.members:
            earlier.update(sequence)
            self.start_decoding(sequence)

    def schedule(self, now_s: float) -> SchedulerOutput:
        scheduled = SchedulerOutput()
        if not (self.decoding.members or self.prefilling):
            self.too_late.clear()  # There was no work to schedule ahead.
        while (owed := self.decoding.owed_blocks()) > self.kv.growth_blocks:
            self.preempt(scheduled, now_s)
        self.kv.promise(owed)
        if self.loaded:
            self._resume_loaded(scheduled, now_s)
        if not self._config.continuous and not self.running:
            while self._admit(scheduled, now_s):
                pass
        if self.prefilling or ((head := self.waiting.peek()) and head not in self.too_late):
            self._schedule_prefills(scheduled, now_s)
        return scheduled

    def _schedule_prefills(self, scheduled: SchedulerOutput, now_s: float) -> None:
        config = self._config
        budget = (
            config.max_num_batched_tokens - len(self.decoding.members) * self._tokens_per_decode
        )
        if not (config.continuous or config.chunked_prefill):
            budget = maxsize  # A static batch reads all its prompts together.
        # With DP attention each rank has its part of the budget, and reads only its own prompts.
        ranks = self._server.dp_ranks if config.chunked_prefill else 1
        rank_budgets, position = [-(-budget // ranks)] * ranks, 0
        while budget > 0:
            if position == len(self.prefilling):
                # Memory that a preemption has just freed is for those still running.
                if config.continuous and not scheduled.preempted and self._admit(scheduled, now_s):
                    continue
                return
            sequence = self.prefilling[position]
            rank = self.kv.allocations[sequence].rank if ranks > 1 else 0
            tokens = remaining = sequence.known_tokens - sequence.computed_tokens
            if config.chunked_prefill:
                tokens = min(remaining, budget, rank_budgets[rank])
            elif tokens > budget and scheduled.chunks:
                return  # It leads the next step, where it goes whole however long it is.
            if tokens:
                self._add_chunk(scheduled, sequence, tokens, now_s)
            budget -= tokens
            rank_budgets[rank] -= tokens
            if tokens == remaining:
                del self.prefilling[position]
                # Already now, so that the next prompt in this same step can share it.
                self._publish(sequence, sequence.known_tokens)
            else:
                position += 1

    def _add_chunk(
        self, scheduled: SchedulerOutput, sequence: Sequence, tokens: int, now_s: float
    ) -> None:
        phase = Phase.RECOMPUTE if sequence.preemptions else Phase.PREFILL
        if sequence.marks[-1][1] is not phase:
            sequence.enter(phase, now_s)
        scheduled.chunks.append((sequence, tokens))

    def _admit(self, scheduled: SchedulerOutput, now_s: float) -> bool:
        """Admit the head of the queue, with its memory. Nobody overtakes one that must wait."""
        sequence = self.waiting.peek()
        if sequence is None or sequence is self._blocked or len(self.running) >= self._max_running:
            return False
        if sequence in self.too_late:
            return False
        # Room for the whole prompt, not only its first chunk, or long prompts would thrash.
        tokens = sequence.known_tokens
        if not self._prefill_only:
            tokens = self._config.held_tokens(sequence.request, tokens, self._server)
        allocation = self.kv.allocate(sequence, tokens)
        if allocation is None:
            self._blocked = sequence
            return False
        self.running[self.waiting.pop()] = None
        if (ready_s := self._fetch_kv(sequence, allocation.found_blocks, now_s)) is None:
            self._queue_prefill(sequence, now_s)
        else:
            self.loading[sequence] = None
            sequence.enter(Phase.TRANSFER, now_s)
            scheduled.transfers.append((sequence, ready_s))
        return True

    def _fetch_kv(self, sequence: Sequence, found_blocks: list[int], now_s: float) -> float | None:
        """Start to bring in the KV that exists elsewhere. Returns when it lands, if any does."""
        on_gpu = found_blocks[GPU] * self._config.block_size
        if sequence.computed_tokens:
            channel = self._transfers.swap_in if sequence.swapped else self._transfers.handoff
            sequence.computed_tokens = max(sequence.computed_tokens, on_gpu)
            return channel.send(sequence.computed_tokens - on_gpu, now_s)
        prefix, ready_s = on_gpu, now_s
        if self._config.offload:
            prefix, ready_s = self._transfers.load_prefix(
                found_blocks, sequence.known_tokens, now_s
            )
        sequence.computed_tokens = prefix
        if sequence.prefix_hit_tokens is None:
            sequence.prefix_hit_tokens = prefix
        return ready_s if prefix > on_gpu else None

    def _resume_loaded(self, scheduled: SchedulerOutput, now_s: float) -> None:
        for sequence in self.loaded:
            del self.loading[sequence]
            if sequence.generated_tokens and sequence.computed_tokens == sequence.known_tokens - 1:
                self._publish(sequence, sequence.computed_tokens)
                if sequence.first_token_s is None:
                    sequence.stream(now_s)  # It came from the prefill replica, with the KV.
                else:
                    scheduled.resumed.append(sequence)
                sequence.enter(Phase.DECODE, now_s)
                self.start_decoding(sequence)
            else:
                self._queue_prefill(sequence, now_s)
            sequence.swapped = False
        self.loaded.clear()

    def _queue_prefill(self, sequence: Sequence, now_s: float) -> None:
        sequence.enter(Phase.WAIT_PREFILL, now_s)
        self.prefilling.append(sequence)

    def preempt(self, scheduled: SchedulerOutput, now_s: float) -> None:
        """Take back the memory of the newest sequence, which has the least to lose."""
        victim = next(each for each in reversed(self.running) if each not in self.loading)
        if victim in self.decoding.members:
            self.decoding.remove(victim)
            victim.stream(now_s)
        else:
            self.prefilling.remove(victim)
        victim.preemptions += 1
        victim.enter(Phase.PREEMPTED, now_s)
        del self.running[victim]
        self.release(victim)
        if self._config.preemption == "swap" and victim.computed_tokens:
            victim.swapped = True
            # The step cannot reuse the blocks until they are copied out.
            scheduled.swap_out_s = (
                self._transfers.swap_out.send(victim.computed_tokens, now_s) - now_s
            )
        else:
            victim.computed_tokens = 0
        self.waiting.put_back(victim)
        scheduled.preempted.append(victim)

    def remove(self, sequence: Sequence) -> None:
        """Its reply has ended, or its user has left: take it from wherever it is."""
        if sequence not in self.running:
            self.waiting.remove(sequence)
            return
        if sequence in self.decoding.members:
            self.decoding.remove(sequence)
        elif sequence in self.prefilling:
            self.prefilling.remove(sequence)
        del self.running[sequence]
        self.release(sequence)

    def start_decoding(self, sequence: Sequence) -> None:
        allocation = self.kv.allocations[sequence]
        self.decoding.add(sequence, len(allocation.block_table), allocation.side_blocks)

    def _publish(self, sequence: Sequence, tokens: int) -> None:
        self.kv.publish(sequence, tokens)
        self._blocked = None

    def release(self, sequence: Sequence) -> None:
        self.kv.release(sequence)
        self._blocked = None

    def queue_reason(self, scheduled: SchedulerOutput) -> Phase:
        """Why whoever is in the queue during this step is still there."""
        if not self._config.continuous and self.running:
            return Phase.WAIT_BATCH
        if len(self.running) >= self._max_running:
            return Phase.WAIT_SLOT
        if scheduled.preempted or (self._blocked and self._blocked is self.waiting.peek()):
            return Phase.WAIT_MEMORY
        return Phase.WAIT_PREFILL if scheduled.chunks else Phase.WAIT_STEP
