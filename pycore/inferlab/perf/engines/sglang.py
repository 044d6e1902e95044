"""SGLang. Each rule names the file of its source, under `srt/`, that it was read from."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from inferlab.catalog import Layer
from inferlab.catalog.architecture import Recurrent
from inferlab.catalog.formats import BF16, FP4, FP8, FP32
from inferlab.perf.engines.profile import BatchLimits, EngineProfile
from inferlab.perf.memory import overheads
from inferlab.perf.memory.kv import KvFootprint, KvPool
from inferlab.perf.memory.overheads import GIB, MIB

if TYPE_CHECKING:
    from inferlab.perf.deployment import Deployment

_STATE_SHARE = 0.9 / (1 + 0.9)  # --mamba-full-memory-ratio is 0.9
_STATE_SLOTS = 5  # for each request: its state, and copies for the prefix cache
_WINDOWED_RATIOS = {"deepseek_v4": 0.1, "gemma3": 1.0}  # --swa-full-tokens-ratio, if not 0.8
_PREFILL_GRAPH_MIB = 500  # about 60 graphs of 8 MiB
_AMD_FACTOR, _AMD_CONTEXT_TOKENS = 0.85, 8192


class Sglang(EngineProfile):
    # Its pages hold one token. Blocks of 16 give nearly the same, and are quicker to simulate.
    label, version, block_size = "SGLang", "1.0.1", 16
    timed_versions = "0.5"
    drafts_with_pp = False  # arg_groups/validation_hook.py

    def batch_limits(self, deployment: "Deployment") -> BatchLimits:
        """arg_groups/memory_hook.py. It allows 2,048 to 4,096 requests, by the pool's size."""
        return BatchLimits(2048 * deployment.dp_ranks, _capacity(deployment)[0])

    def default_share(self, deployment: "Deployment") -> float:
        """arg_groups/memory_hook.py: --mem-fraction-static, which is for weights and KV alone."""
        chunk, graph_batch = _capacity(deployment)
        reserved_mib = 512 + 1.5 * chunk + 128 * deployment.gpus + _PREFILL_GRAPH_MIB
        # With DP attention, graphs are padded to the batch of all ranks together.
        reserved_mib += graph_batch * (2 + 3 * deployment.dp_attention)
        share = round(1 - reserved_mib * MIB / _reported_bytes(deployment), 3)
        return max(0.1, round(share * (0.95 if deployment.model.has_vision else 1), 3))

    def usable_bytes(self, deployment: "Deployment", weight_bytes: float) -> float:
        """mem_cache/kv_cache_configurator.py: the share is of what is free before loading."""
        share = deployment.memory_share
        # arg_groups/memory_hook.py: AMD's attention kernels need a workspace for long contexts.
        if deployment.device.is_amd and (deployment.model.context_limit or 0) > _AMD_CONTEXT_TOKENS:
            share *= _AMD_FACTOR
        used = share * _free_before_loading(deployment) + self._outside_bytes(deployment)
        return min(used, overheads.visible_bytes(deployment.device))

    def static_share(self, deployment: "Deployment", whole_share: float) -> float:
        """The --mem-fraction-static that leaves as much of the device unused as `whole_share`."""
        total = overheads.visible_bytes(deployment.device)
        static = whole_share * total - self._outside_bytes(deployment)
        return static / _free_before_loading(deployment)

    def _outside_bytes(self, deployment: "Deployment") -> float:
        """The overhead that its share does not cover."""
        return self.overhead_bytes(deployment) - overheads.rotary_table_bytes(deployment.model)

    def allocated(
        self, deployment: "Deployment", layers: Mapping[Layer, int], draft_tokens: int
    ) -> KvFootprint:
        """model_executor/pool_configurator.py: windowed layers get a pool of their own, with a
        fixed ratio to the other's tokens. So a window saves only as much as that ratio does."""
        kv = deployment.kv_footprint(layers)
        # configs/mamba_utils.py: the state is kept in 32 bits.
        state = sum(
            count * layer.mixer.state_elements * FP32.bytes_per_element
            for layer, count in layers.items()
            if isinstance(layer.mixer, Recurrent)
        )
        state *= (_STATE_SLOTS + draft_tokens) / deployment.attention_tp
        ratio = _WINDOWED_RATIOS.get(deployment.model.family or "", 0.8)
        windowed = kv.windowed_bytes_per_token * (ratio if kv.full_bytes_per_token else 1)
        return KvFootprint(kv.full_bytes_per_token + windowed, 0, state or kv.state_bytes, None)

    def pool(self, deployment: "Deployment", free_bytes: float, kv: KvFootprint) -> KvPool:
        """mem_cache/kv_cache_configurator.py: recurrent state gets a fixed part of the memory."""
        pool = super().pool(deployment, free_bytes, kv)
        if not deployment.model.state_elements_per_sequence:
            return pool
        return replace(
            pool,
            bytes=free_bytes * (1 - _STATE_SHARE),
            kv=kv._replace(state_bytes=0),
            state_slots=int(free_bytes * _STATE_SHARE // kv.state_bytes),
        )

    def refusal(self, deployment: "Deployment", role: str = "both") -> str | None:
        experts, kv = deployment.model.experts, deployment.kv
        if experts and experts.count % deployment.ep:
            return f"EP {deployment.ep} does not divide the {experts.count} experts"
        if kv not in (FP8, FP4, FP32 if deployment.weights == FP32 else BF16):
            return f"it has no {kv.label} KV cache"
        return super().refusal(deployment, role)


def _free_before_loading(deployment: "Deployment") -> float:
    taken = overheads.CONTEXT_BYTES + overheads.runtime_bytes(deployment.tp)
    return max(1, overheads.visible_bytes(deployment.device) - taken)


def _reported_bytes(deployment: "Deployment") -> float:
    device = deployment.device
    return device.reported_mib * MIB if device.reported_mib else device.memory_bytes


def _capacity(deployment: "Deployment") -> tuple[int, int]:
    """The tokens in a chunk of prefill, and the largest batch that gets a CUDA graph."""
    memory, is_wide = _reported_bytes(deployment), deployment.tp >= 4
    if memory < 20 * GIB:
        return 2048, 8
    if memory < 60 * GIB:
        return 4096, 160 if is_wide else 128
    if memory < 160 * GIB:
        return 8192, 512 if is_wide else 256
    return 16_384, 512
