"""What one replica is made of, as far as the simulator needs to know."""

from dataclasses import dataclass, field
from functools import cached_property
from math import ceil
from sys import maxsize
from typing import Self

from inferlab.common.errors import InputError
from inferlab.common.ranges import require_count, require_not_negative, require_positive
from inferlab.common.wording import size
from inferlab.perf import Deployment, cost_model, memory_budget
from inferlab.serving.engine.costs import Cost, ModelCost, RoundCost


@dataclass(frozen=True)
class Server:
    """The defaults are the classroom's: round costs, and the KV of a 70B model in FP8."""

    cost: Cost = field(default_factory=RoundCost)
    kv_tokens: int = 200_000
    max_context_tokens: int = 131_072
    # Each GPU moves its own share over its own link, so this sets the time of a transfer.
    kv_bytes_per_token_per_gpu: float = 163_840
    # The state of a sequence's recurrent layers, as the tokens of KV that would fill as much.
    state_tokens: int = 0
    gpus: int = 1
    # Windowed layers keep only this many tokens. They take this share of a token's bytes.
    window: int | None = None
    windowed_share: float = 0
    dp_ranks: int = 1  # Each has an equal part of the pool, and a sequence lives on one.
    state_slots: int | None = None  # the most sequences, where their state has a pool of its own
    front_end_s: float = 0  # from a request's arrival until the scheduler sees it
    async_scheduling: bool = False  # Each step is scheduled while the one before it runs.

    def __post_init__(self) -> None:
        require_count(kv_tokens=self.kv_tokens, max_context=self.max_context_tokens, gpus=self.gpus)
        require_count(dp_ranks=self.dp_ranks)
        require_positive(kv_bytes_per_token=self.kv_bytes_per_token_per_gpu)
        require_not_negative(state_tokens=self.state_tokens, front_end=self.front_end_s)

    @cached_property
    def full_share(self) -> float:
        """Of a token's bytes, in the layers that keep every token. Block tables are for those."""
        # Never 0: where all layers are windowed, a block table is as good as free.
        return max(1 - self.windowed_share, 2**-16)

    def kv_blocks(self, block_size: int) -> int:
        """The pool, in blocks of the layers that keep every token."""
        return int(self.kv_tokens / self.full_share) // block_size

    def side_blocks(self, tokens: int, block_size: int) -> int:
        """The memory of a sequence's windows and recurrent state, in such blocks."""
        windowed = min(tokens, self.window) * self.windowed_share if self.window else 0
        return ceil((windowed + self.state_tokens) / self.full_share / block_size)

    def blocks_for(self, tokens: int, block_size: int) -> int:
        """All that a sequence of this length holds."""
        return -(-tokens // block_size) + self.side_blocks(tokens, block_size)

    def footprint_tokens(self, tokens: float) -> float:
        """How much of `kv_tokens` a sequence of this length takes."""
        freed = max(0, tokens - self.window) * self.windowed_share if self.window else 0
        return tokens - freed + self.state_tokens

    def sequences(self, tokens: float) -> float:
        """About how many sequences of this length fit at once."""
        return min(self.kv_tokens / self.footprint_tokens(tokens), self.state_slots or maxsize)

    @classmethod
    def of(cls, deployment: Deployment, draft_tokens: int = 0) -> Self:
        """A real model on real devices, on the deployment's basis."""
        memory = memory_budget(deployment, draft_tokens)
        pool = memory.pool
        if not pool.tokens or pool.state_slots == 0:
            available = memory.usable_bytes_per_gpu - memory.overhead_bytes_per_gpu
            raise InputError(
                f"{deployment.model.label} leaves no memory for KV cache on {deployment.gpus} × "
                f"{deployment.device.label}: each would hold {size(memory.weight_bytes_per_gpu)} "
                f"of weights, in {size(available)}. Use more devices (tp) or narrower weights",
                field="tp",
            )
        fullest = max((kv for _, kv in memory.stages), key=lambda kv: kv.bytes_per_token)
        costs = cost_model(deployment)
        return cls(
            cost=ModelCost(costs),
            front_end_s=costs.front_end_s,
            async_scheduling=deployment.is_measured,
            kv_tokens=memory.kv_tokens,
            max_context_tokens=deployment.model.context_limit or maxsize,
            kv_bytes_per_token_per_gpu=fullest.bytes_per_token,
            state_tokens=ceil(pool.kv.state_bytes / pool.kv.bytes_per_token),
            gpus=deployment.gpus,
            window=pool.kv.window,
            windowed_share=pool.kv.windowed_bytes_per_token / pool.kv.bytes_per_token,
            dp_ranks=deployment.dp_ranks,
            state_slots=pool.state_slots and pool.state_slots * deployment.dp_ranks,
        )
