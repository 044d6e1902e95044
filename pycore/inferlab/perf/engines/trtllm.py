"""TensorRT-LLM. These are its documented defaults: its source was not read."""

from typing import TYPE_CHECKING

from inferlab.perf.engines.profile import BatchLimits, EngineProfile
from inferlab.perf.memory import overheads

if TYPE_CHECKING:
    from inferlab.perf.deployment import Deployment


class TensorRtLlm(EngineProfile):
    label, block_size = "TensorRT-LLM", 32
    timed_versions = "1.0 to 1.3"

    def batch_limits(self, deployment: "Deployment") -> BatchLimits:
        return BatchLimits(2048 * deployment.dp_ranks, 8192 * deployment.dp_ranks)

    def default_share(self, deployment: "Deployment") -> float:
        """`free_gpu_memory_fraction`: of what the weights and the engine leave."""
        return 0.9

    def usable_bytes(self, deployment: "Deployment", weight_bytes: float) -> float:
        total = overheads.visible_bytes(deployment.device)
        taken = min(total, self.overhead_bytes(deployment) + weight_bytes)
        return taken + (total - taken) * deployment.memory_share
