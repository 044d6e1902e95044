"""One copy of the model and its engine loop: schedule, run, postprocess."""

from collections.abc import Callable
from typing import Protocol

from inferlab.serving.cluster.events import STEP_END, STEP_START, TRANSFER_END, Events
from inferlab.serving.engine.config import EngineConfig
from inferlab.serving.engine.costs import ModelCost, with_speculation
from inferlab.serving.engine.decode_run import Run
from inferlab.serving.engine.scheduler import Scheduler, SchedulerOutput
from inferlab.serving.engine.sequence import Phase, Sequence
from inferlab.serving.engine.server import Server
from inferlab.serving.engine.snapshot import Step, snapshot
from inferlab.serving.metrics.history import History
from inferlab.serving.metrics.inter_token import Gaps


class Cluster(Protocol):
    """What a replica needs from the simulation around it."""

    events: Events
    gaps: Gaps
    jump: bool
    on_step: Callable[[Step], None] | None

    def finish(self, sequence: Sequence, now_s: float) -> None: ...
    def hand_off(self, sequence: Sequence, now_s: float) -> None: ...
    def handoff_arrived(self, sequence: Sequence, now_s: float) -> None: ...


class Replica:
    def __init__(
        self, index: int, server: Server, config: EngineConfig, cluster: Cluster, prefill_only: bool
    ) -> None:
        self.index = index
        self._prefill_only = prefill_only
        self.scheduler = Scheduler(server, config, self._prefill_only)
        self.history = History()
        self._step_s = with_speculation(server.cost, config.speculation)
        cost = server.cost
        self._may_bend = (
            bool(config.speculation) or not isinstance(cost, ModelCost) or cost.may_bend
        )
        self._config = config
        self._async_scheduling = server.async_scheduling
        self._cluster = cluster
        self._now_s = 0.0
        self._busy = False
        self._run: Run | None = None
        self._arrived_in: dict[Sequence, int] = {}  # during which step of that run
        self._scheduled = SchedulerOutput()

    def add(self, sequence: Sequence, now_s: float) -> None:
        sequence.replica = self.index
        sequence.enter(None, now_s)
        self.scheduler.waiting.add(sequence)
        if not self._async_scheduling:
            self.wake(now_s)
        elif run := self._run:
            # The step after the one under way is already scheduled, so it misses that too.
            step = self._arrived_in[sequence] = run.step_at(now_s)
            if now_s > self._now_s:
                self._now_s = now_s
            # It may overtake others in the queue, which changes at once why they wait.
            has_others = len(self.scheduler.waiting) > len(self._arrived_in)
            self._cut(run, step if has_others else step + 1)
        else:
            self.scheduler.too_late.add(sequence)  # It came just between two steps, or to no work.
            self.wake(now_s)

    def wake(self, now_s: float) -> None:
        """Something has changed: schedule again, as soon as the step under way has ended."""
        if now_s > self._now_s:
            self._now_s = now_s
        if not self._busy:
            self._busy = True
            self._cluster.events.post(now_s, STEP_START, self.index, self._start, None)
        elif run := self._run:
            self._cut(run, run.step_at(now_s))

    def _cut(self, run: Run, steps: int) -> None:
        if steps < run.steps:
            run.steps = steps
            self._cluster.events.post(run.end_s, STEP_END, self.index, self._postprocess, run)

    def _start(self, _time_s: float, _subject: None) -> None:
        now_s, scheduler, cluster = self._now_s, self.scheduler, self._cluster
        scheduled = self._scheduled = scheduler.schedule(now_s)
        for sequence, ready_s in scheduled.transfers:
            cluster.events.post(ready_s, TRANSFER_END, sequence.index, self._loaded, sequence)
        self.history.begin(now_s, scheduler, scheduled)
        if scheduled.chunks or scheduled.preempted or scheduler.decoding.members:
            run = self._run = self._price(scheduled, now_s)
            cluster.events.post(run.end_s, STEP_END, self.index, self._postprocess, run)
        else:
            self._busy = False
        if scheduler.too_late:
            scheduler.too_late.clear()
        if cluster.on_step:
            end_s = self._run.end_s if self._run else now_s
            cluster.on_step(snapshot(self.index, now_s, end_s, scheduler, scheduled, self._config))

    def _price(self, scheduled: SchedulerOutput, now_s: float) -> Run:
        decoding = self.scheduler.decoding
        chunks = []
        for sequence, tokens in scheduled.chunks:
            chunks.append((tokens, sequence.computed_tokens))
        decodes = decoding.decodes(0)
        step_s = self._step_s(decodes, chunks) if chunks or decoding.members else 0.0
        run = Run(now_s, scheduled.swap_out_s + step_s)
        if chunks or scheduled.preempted or scheduled.resumed:
            if decoding.members:
                prefill_s = step_s - self._step_s(decodes, ())
                self.history.stall(now_s, scheduled.swap_out_s, prefill_s)
        elif self._cluster.jump and not self.scheduler.too_late:
            steps = decoding.quiet_steps(self.scheduler.kv.growth_blocks)
            if steps > 1:
                run.extend(
                    steps, lambda ahead: self._step_s(decoding.decodes(ahead), ()), self._may_bend
                )
        return run

    def _postprocess(self, end_s: float, run: Run) -> None:
        if run is not self._run:
            return  # The end that a run had before it was cut.
        self._run = None
        if end_s > self._now_s:
            self._now_s = end_s
        scheduler = self.scheduler
        if arrived := self._arrived_in:
            scheduler.too_late = {each for each, step in arrived.items() if step == run.steps}
            arrived.clear()
        if run.steps > 1:
            scheduler.kv.promise(scheduler.decoding.owed_blocks(run.steps - 1))
        used_blocks = scheduler.kv.used_blocks
        output_tokens = self._finish_decodes(run, end_s) if scheduler.decoding.members else 0
        for sequence, tokens in self._scheduled.chunks:
            sequence.computed_tokens += tokens
            if sequence.computed_tokens == sequence.known_tokens:
                output_tokens += self._finish_prefill(sequence, end_s)
        self.history.end(end_s, run.steps, used_blocks, output_tokens)
        if self._cluster.events.more_now():
            self._cluster.events.post(end_s, STEP_START, self.index, self._start, None)
        else:
            self._start(end_s, None)

    def _finish_decodes(self, run: Run, end_s: float) -> int:
        decoding, gaps = self.scheduler.decoding, self._cluster.gaps
        sequences, clock = len(decoding.members), decoding.clock
        for sequence in self._scheduled.resumed:
            gaps.add(end_s - sequence.last_token_s)
        gaps.add_run(run, sequences - len(self._scheduled.resumed))
        reached = decoding.advance(run.steps)
        output_tokens = sequences * (decoding.clock - clock)
        for sequence in reached:
            output_tokens -= decoding.remove(sequence)
            sequence.stream(end_s)
            if sequence.done:
                self._finish(sequence, end_s)
            else:
                self.scheduler.start_decoding(sequence)  # On to its next milestone.
        return output_tokens

    def _finish_prefill(self, sequence: Sequence, end_s: float) -> int:
        """The last chunk of a prompt yields a token. Returns how many: 0 if none was asked for."""
        tokens = 0 if sequence.done else 1
        sequence.generated_tokens += tokens
        if self._prefill_only and not sequence.done:
            # It stops running here, but its blocks stay until the decode replica has them.
            del self.scheduler.running[sequence]
            self._cluster.hand_off(sequence, end_s)
            return tokens
        if sequence.first_token_s is not None:
            self._cluster.gaps.add(end_s - sequence.last_token_s)
        sequence.stream(end_s)
        if sequence.done:
            self._finish(sequence, end_s)
        else:
            sequence.enter(Phase.DECODE, end_s)
            self.scheduler.start_decoding(sequence)
        return tokens

    def _finish(self, sequence: Sequence, end_s: float) -> None:
        del self.scheduler.running[sequence]
        self.scheduler.release(sequence)
        self._cluster.finish(sequence, end_s)

    def _loaded(self, now_s: float, sequence: Sequence) -> None:
        if sequence.prefill_replica is not None and sequence.first_token_s is None:
            self._cluster.handoff_arrived(sequence, now_s)
        self.scheduler.loaded.append(sequence)
        self.wake(now_s)
