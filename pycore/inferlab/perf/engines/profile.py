"""What the memory model, the simulator and the planner ask about an engine."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from inferlab.catalog import Layer
from inferlab.perf.engines.loading import loading_problems
from inferlab.perf.memory import overheads
from inferlab.perf.memory.kv import KvFootprint, KvPool

if TYPE_CHECKING:
    from inferlab.perf.deployment import Deployment


class BatchLimits(NamedTuple):
    """Of a whole replica. With DP attention, each rank has an equal part."""

    max_num_seqs: int
    max_num_batched_tokens: int


class EngineProfile(ABC):
    """The methods with a body are what an engine does if its profile does not say otherwise."""

    label: str
    version: str | None = None
    """The release whose source the rules were read from. None if it was not read."""
    timed_versions: str
    """Those of the published runs, which are the releases whose speed is predicted."""
    drafts_with_pp = True
    block_size: int
    """Tokens in a block of the KV cache."""

    @property
    def release(self) -> str:
        return f"{self.label} {self.version}" if self.version else self.label

    @property
    def timed_releases(self) -> str:
        return f"{self.label} {self.timed_versions}"

    @abstractmethod
    def batch_limits(self, deployment: "Deployment") -> BatchLimits:
        """The defaults."""

    @abstractmethod
    def default_share(self, deployment: "Deployment") -> float:
        """The default of its memory flag. Each engine means something else by that share."""

    @abstractmethod
    def usable_bytes(self, deployment: "Deployment", weight_bytes: float) -> float:
        """On each device, for the weights, the engine's overhead and the KV pool together."""

    def activation_bytes(self, deployment: "Deployment") -> float:
        return overheads.activation_bytes(deployment.model)

    def overhead_bytes(self, deployment: "Deployment") -> float:
        """What it takes on each device, besides the weights and the KV pool."""
        return (
            self.activation_bytes(deployment)
            + overheads.runtime_bytes(deployment.tp)
            + overheads.rotary_table_bytes(deployment.model)
            + overheads.CUDA_GRAPH_BYTES
        )

    def allocated(
        self, deployment: "Deployment", layers: Mapping[Layer, int], draft_tokens: int
    ) -> KvFootprint:
        """What it sets aside in these layers for a sequence, on one device."""
        return deployment.kv_footprint(layers)

    def pool(self, deployment: "Deployment", free_bytes: float, kv: KvFootprint) -> KvPool:
        """What it makes of the memory that is left on one device."""
        return KvPool(free_bytes, kv, self.block_size)

    def bytes_to_start(
        self, deployment: "Deployment", pool: KvPool, context_tokens: int, limits: BatchLimits
    ) -> float:
        """The least pool with which it serves a request of this length."""
        return pool.sequence_bytes(context_tokens)

    def startable_limits(
        self, deployment: "Deployment", pool: KvPool, wanted: BatchLimits
    ) -> BatchLimits:
        """The limits nearest to `wanted` with which it starts."""
        return wanted

    def refusal(self, deployment: "Deployment", role: str = "both") -> str | None:
        """Why it cannot load this deployment, however much memory there is."""
        return next(loading_problems(deployment), None)
