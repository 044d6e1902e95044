"""vLLM. Each rule names the file of its source that it was read from."""

from collections import Counter
from collections.abc import Mapping
from math import ceil
from typing import TYPE_CHECKING

from inferlab.catalog import Layer
from inferlab.catalog.architecture import Recurrent
from inferlab.catalog.attention import Attention
from inferlab.catalog.compressed import CompressedAttention
from inferlab.catalog.formats import FP8
from inferlab.perf.engines.profile import BatchLimits, EngineProfile
from inferlab.perf.memory import overheads
from inferlab.perf.memory.kv import KvFootprint, KvPool, round_up
from inferlab.perf.memory.overheads import GIB

if TYPE_CHECKING:
    from inferlab.perf.deployment import Deployment

_ADA = 89  # The first compute capability on which Triton kernels can read FP8.
_DGX_SPARK = 121
_PADDING_RATIO = 1.5
_STATE_COPIES = 2  # The state in use, and one kept for the prefix cache.
_GEMMA_4_VIDEO_TOKENS = 2496
# models/deepseek_v4/compressor.py: tokens that wait to be compressed are kept in 32 bits, so a
# block that holds 256 compressed tokens holds only 4 of them in some layers, and 8 in the others.
_PACKED_BLOCK_TOKENS, _UNPOOLED_BLOCKS_PER_TOKEN = 256, 1 / 4 + 1 / 8
_FAMILIES_WITH_IMAGE_PREFIX = ("gemma3", "gemma4")


class Vllm(EngineProfile):
    label, version, block_size = "vLLM", "0.36.0", 64
    timed_versions = "0.11 to 0.20"

    def batch_limits(self, deployment: "Deployment") -> BatchLimits:
        """engine/arg_utils.py. vLLM's limits are for each data-parallel rank."""
        device, ranks = deployment.device, deployment.dp_ranks
        memory = overheads.visible_bytes(device)
        is_slow = "a100" in device.name or device.compute_capability == _DGX_SPARK
        if memory >= 160 * GIB:
            return BatchLimits(1024 * ranks, 16_384 * ranks)
        if memory >= 70 * GIB and not is_slow:
            return BatchLimits(1024 * ranks, 8192 * ranks)
        return BatchLimits(256 * ranks, 2048 * ranks)

    def default_share(self, deployment: "Deployment") -> float:
        """config/cache.py: of the whole device. Where vLLM can grow its pool after warming up,
        it takes a share of 1 unless it is given one. So the launch lines always give it."""
        return 0.92

    def usable_bytes(self, deployment: "Deployment", weight_bytes: float) -> float:
        """v1/worker/extensible_kv_cache.py: whatever the share, it leaves a margin free."""
        total = overheads.visible_bytes(deployment.device)
        least_margin = (2 if deployment.device.is_amd else 1) * GIB
        margin = max(least_margin, 0.75 * self.activation_bytes(deployment))
        most = max(0, total - overheads.CONTEXT_BYTES - margin)
        return min(total * deployment.memory_share, most)

    def activation_bytes(self, deployment: "Deployment") -> float:
        sequences = self.batch_limits(deployment).max_num_seqs // deployment.dp_ranks
        return overheads.activation_bytes(deployment.model, sequences)

    def allocated(
        self, deployment: "Deployment", layers: Mapping[Layer, int], draft_tokens: int
    ) -> KvFootprint:
        """v1/core/kv_cache_planning.py: layers are pooled in groups of one kind and one size.

        The last group of each kind is padded, so Gemma 3's 10 + 52 layers take the memory of
        10 + 60. A group's recurrent state takes one block, which is made large enough for it.
        """
        kv, counts = deployment.kv_footprint(layers), _layers_by_kind(deployment)
        group = _group_size(counts)
        padding = {kind: round_up(count, group) / count for kind, count in counts.items()}
        full = kv.full_bytes_per_token * padding.get("full", 1)
        state = kv.state_bytes
        if "recurrent" in counts:
            # Each draft token needs a state of its own, to go back to if the next is rejected.
            state *= padding["recurrent"] * (_STATE_COPIES + draft_tokens)
            # Such blocks are large, and on average half of a sequence's last one is empty.
            state += full * (self.state_block_tokens(deployment) - self.block_size) / 2
        windowed = kv.windowed_bytes_per_token * padding.get("windowed", 1)
        # A window seldom starts where a block does, so it touches one block more.
        return KvFootprint(full, windowed, state, kv.window and kv.window + self.block_size)

    def state_block_tokens(self, deployment: "Deployment") -> int:
        """platforms/interface.py: the tokens whose KV in one layer fills one layer's state."""
        counts = _layers_by_kind(deployment)
        if "recurrent" not in counts:
            return self.block_size
        layer_state = deployment.kv_footprint().state_bytes / counts["recurrent"]
        return round_up(layer_state / _layer_bytes_per_token(deployment), self.block_size)

    def bytes_to_start(
        self, deployment: "Deployment", pool: KvPool, context_tokens: int, limits: BatchLimits
    ) -> float:
        """v1/core/single_type_kv_cache_manager.py: windowed layers free a prompt's blocks only
        when a step has ended, so they must also hold every step that is under way."""
        steps = deployment.pp + 1
        in_flight = steps * limits.max_num_batched_tokens // deployment.dp_ranks
        kv = pool.kv._replace(window=pool.kv.window and pool.kv.window + in_flight)
        tokens = round_up(context_tokens, self.state_block_tokens(deployment))
        needed = kv.bytes_per_sequence(tokens)
        if "packed" in _layers_by_kind(deployment):
            block_bytes = _PACKED_BLOCK_TOKENS * kv.full_bytes_per_token
            needed += min(tokens, in_flight) * _UNPOOLED_BLOCKS_PER_TOKEN * block_bytes
        return needed

    def startable_limits(
        self, deployment: "Deployment", pool: KvPool, wanted: BatchLimits
    ) -> BatchLimits:
        ranks, counts = deployment.dp_ranks, _layers_by_kind(deployment)
        # The pool was sized beside the activations of the default batch, and no larger one.
        sequences = min(wanted.max_num_seqs, self.batch_limits(deployment).max_num_seqs)
        least_budget = self.image_tokens(deployment)
        if "recurrent" in counts:
            # config/compilation.py: capturing CUDA graphs takes a block for each sequence.
            least_budget = max(least_budget, block := self.state_block_tokens(deployment))
            layers = ceil(_group_size(counts) / deployment.pp)
            blocks = int(pool.sure_bytes // (block * layers * _layer_bytes_per_token(deployment)))
            sequences = min(sequences, ranks * max(1, blocks))
        budget = max(wanted.max_num_batched_tokens, ranks * least_budget)
        return BatchLimits(sequences, budget)

    def image_tokens(self, deployment: "Deployment") -> int:
        """v1/core/encoder_cache_manager.py: the least token budget, unless only text is served.

        Gemma 4 reads the tokens of an image or a video in both directions, so in one step.
        """
        model = deployment.model
        return _GEMMA_4_VIDEO_TOKENS if model.family == "gemma4" and model.has_vision else 0

    def refusal(self, deployment: "Deployment", role: str = "both") -> str | None:
        device = deployment.device
        if 1 < deployment.ep < deployment.tp:
            return f"it spreads experts over all {deployment.tp} GPUs or not at all"
        is_old = (device.compute_capability or _ADA) < _ADA
        if deployment.kv == FP8 and is_old and _needs_triton(deployment):
            return f"its attention kernel for this model cannot read FP8 KV on {device.label}"
        if deployment.kv != FP8 and "packed" in _layers_by_kind(deployment):
            return "it keeps this model's compressed KV cache only in FP8"  # models/deepseek_v4/
        # distributed/kv_transfer/kv_connector/v1/nixl/
        if deployment.pp > 1 and role == "decode":
            return "a decode pool cannot use PP"
        if deployment.pp > 1 and role == "prefill" and len(_layers_by_kind(deployment)) > 1:
            return "a prefill pool with several kinds of layer cannot always hand over KV with PP"
        return super().refusal(deployment, role)


def _layers_by_kind(deployment: "Deployment") -> Counter[str]:
    counts: Counter[str] = Counter()
    for layer, count in deployment.model.layer_counts.items():
        if isinstance(layer.mixer, Recurrent):
            counts["recurrent"] += count
        elif isinstance(layer.mixer, CompressedAttention):
            counts["packed"] += count  # Its caches share blocks, and are not padded.
        elif layer.mixer and layer.mixer.caches:
            counts["windowed" if layer.mixer.window else "full"] += count
    return counts


def _layer_bytes_per_token(deployment: "Deployment") -> float:
    counts = _layers_by_kind(deployment)
    return deployment.kv_footprint().bytes_per_token / (counts.total() - counts["recurrent"])


def _group_size(counts: Counter[str]) -> int:
    fewest, most = min(counts.values()), max(counts.values())
    # Kinds of nearly equal number are padded to the larger, which wastes less.
    return most if most < _PADDING_RATIO * fewest else fewest


def _needs_triton(deployment: "Deployment") -> bool:
    """v1/attention/backends/: before Hopper, nothing else has sinks, MLA or image prefixes."""
    model = deployment.model
    return (model.family in _FAMILIES_WITH_IMAGE_PREFIX and model.has_vision) or any(
        not isinstance(block, Attention) or block.sinks or block.head_dim > 256
        for block in model.attention_counts
    )
