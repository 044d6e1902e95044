"""The jump: pricing many decode steps at once."""

from collections.abc import Callable
from dataclasses import dataclass

from inferlab.serving.cluster.events import tick_start_s

# How far a step may be from the straight line, as a share of its time: rounding and no more.
_STRAIGHT = 1e-11


@dataclass(slots=True)
class Run:
    """Steps of one unchanging batch. Each reads a little more KV than the one before."""

    start_s: float
    first_step_s: float
    steps: int = 1
    growth_s: float = 0.0

    @property
    def end_s(self) -> float:
        return self.time_after(self.steps) if self.steps > 1 else self.start_s + self.first_step_s

    def time_after(self, steps: int) -> float:
        return self.start_s + steps * (self.first_step_s + self.growth_s * (steps - 1) / 2)

    def extend(self, steps: int, step_s: Callable[[int], float], may_bend: bool = True) -> None:
        """Take up to `steps` steps, for as long as their cost lies on a straight line.

        The line bends where the batch turns from compute-bound to memory-bound. A look at the
        middle step finds the bend.
        """
        last = steps - 1
        last_s = step_s(last)
        while may_bend and last > 1:
            middle = last // 2
            middle_s = step_s(middle)
            on_line_s = self.first_step_s + (last_s - self.first_step_s) * middle / last
            if abs(middle_s - on_line_s) <= _STRAIGHT * middle_s:
                break
            last, last_s = middle, middle_s
        self.steps, self.growth_s = last + 1, (last_s - self.first_step_s) / last

    def step_at(self, now_s: float) -> int:
        """The step under way at `now_s`, counted from 1."""
        if self.steps == 1:
            return 1
        now_s = tick_start_s(now_s)
        # Steps hardly grow, so division lands on the right one or beside it.
        steps = min(self.steps, 1 + max(0, int((now_s - self.start_s) / self.first_step_s)))
        while steps < self.steps and self.time_after(steps) < now_s:
            steps += 1
        while steps > 1 and self.time_after(steps - 1) >= now_s:
            steps -= 1
        return steps
