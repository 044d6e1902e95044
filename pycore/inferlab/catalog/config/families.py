"""The families that are modelled exactly, with what transformers 5.27 assumes for an omitted field.

A file may leave out any field that is at its family's default. Gemma 3 27B's names neither its
vocabulary nor its pattern of windows.
"""

from collections.abc import Callable
from typing import NamedTuple

from inferlab.catalog.architecture import Model
from inferlab.catalog.config import early, gemma, hybrids, llama, mixtures
from inferlab.catalog.config.fields import Fields

MAIN_SIZES = (
    "vocab_size",
    "hidden_size",
    "intermediate_size",
    "num_hidden_layers",
    "num_attention_heads",
    "num_key_value_heads",
    "head_dim",
    "max_position_embeddings",
)


class Family(NamedTuple):
    build: Callable[[Fields], Model]
    defaults: dict[str, object]
    fp8_in_blocks: bool = False


def _family(build: Callable[[Fields], Model], *sizes: int | None, **others: object) -> Family:
    return Family(build, dict(zip(MAIN_SIZES, sizes, strict=True)) | others)


def _experts(count: int, active: int | None, width: int | None = None) -> dict[str, object]:
    return {"num_experts": count, "num_experts_per_tok": active, "moe_intermediate_size": width}


# fmt: off
_TIED = {"tie_word_embeddings": True}
_QWEN = {"sliding_window": 4096, "max_window_layers": 28, "decoder_sparse_step": 1}
_DELTA_NET = {
    "full_attention_interval": 4, "linear_conv_kernel_dim": 4, "linear_key_head_dim": 128,
    "linear_value_head_dim": 128, "linear_num_key_heads": 16, "linear_num_value_heads": 32,
    "decoder_sparse_step": 1, "shared_expert_intermediate_size": 512,
}
_MLA = {
    "q_lora_rank": 1536, "kv_lora_rank": 512, "qk_nope_head_dim": 128, "qk_rope_head_dim": 64,
    "v_head_dim": 128,
}

# After the builder come the MAIN_SIZES, in order. None is "derived from the others".
FAMILIES = {
    "llama": _family(llama.llama, 32000, 4096, 11008, 32, 32, None, None, 2048),
    "mistral": _family(llama.mistral, 32000, 4096, 14336, 32, 32, 8, None, 131072,
        sliding_window=4096),
    "phi3": _family(llama.mistral, 32064, 3072, 8192, 32, 32, None, None, 4096),
    "qwen2": _family(llama.qwen2, 151936, 4096, 22016, 32, 32, 32, None, 32768, **_QWEN),
    "qwen3": _family(llama.qwen3, 151936, 4096, 22016, 32, 32, 32, 128, 32768, **_QWEN),
    "gemma": _family(gemma.gemma, 256000, 3072, 24576, 28, 16, 16, 256, 8192, **_TIED),
    "gemma2": _family(gemma.gemma2, 256000, 2304, 9216, 26, 8, 4, 256, 8192,
        **_TIED, sliding_window=4096),
    "gemma3": _family(gemma.gemma3, 262208, 2304, 9216, 26, 8, 4, 256, 131072,
        **_TIED, sliding_window=4096, sliding_window_pattern=6),
    "gemma4": _family(gemma.gemma4, 262144, 2304, 9216, 30, 8, 4, 256, 131072,
        **_TIED, sliding_window=512, global_head_dim=512, hidden_size_per_layer_input=256,
        vocab_size_per_layer_input=262144),
    "mixtral": _family(mixtures.mixtral, 32000, 4096, 14336, 32, 32, 8, None, 131072,
        **_experts(8, 2)),
    "gpt_oss": _family(mixtures.gpt_oss, 201088, 2880, 2880, 36, 64, 8, 64, 131072,
        **_experts(128, 4), sliding_window=128, attention_bias=True),
    "qwen2_moe": _family(mixtures.qwen2_moe, 151936, 2048, 5632, 24, 16, 16, None, 32768,
        **_experts(60, 4, 1408), **_QWEN, shared_expert_intermediate_size=5632, qkv_bias=True),
    "qwen3_moe": _family(mixtures.qwen3_moe, 151936, 2048, 6144, 24, 32, 4, None, 32768,
        **_experts(128, 8, 768), **_QWEN),
    "deepseek_v2": _family(mixtures.deepseek_v2, 102400, 4096, 11008, 32, 32, None, None, 2048,
        **_experts(64, None, 1407), **_MLA, n_shared_experts=2),
    "deepseek_v3": _family(mixtures.deepseek_v3, 129280, 7168, 18432, 61, 128, None, None, 4096,
        **_experts(256, 8, 2048), **_MLA, n_shared_experts=1, first_k_dense_replace=3),
    "glm4_moe": _family(mixtures.glm4_moe, 151552, 4096, 10944, 46, 96, 8, None, 131072,
        **_experts(128, 8, 1408), n_shared_experts=1, first_k_dense_replace=1),
    "llama4": _family(mixtures.llama4, 202048, 5120, 8192, 48, 40, 8, 128, 131072,
        **_experts(16, 1), intermediate_size_mlp=16384, interleave_moe_layer_step=1,
        no_rope_layer_interval=4, attention_chunk_size=8192),
    "qwen3_next": _family(hybrids.qwen3_next, 151936, 2048, 5632, 48, 16, 2, 256, 32768,
        **_experts(512, 10, 512), **_DELTA_NET),
    "qwen3_5": _family(hybrids.qwen3_5, 248320, 4096, 12288, 32, 16, 4, 256, 32768, **_DELTA_NET),
    "qwen3_5_moe": _family(hybrids.qwen3_next, 248320, 2048, None, 40, 16, 2, 256, 32768,
        **_experts(256, 8, 512), **_DELTA_NET),
    "nemotron_h": _family(hybrids.nemotron_h, 131072, 4096, 21504, None, 32, 8, 128, 4096,
        **_experts(8, 2, 7688), moe_shared_expert_intermediate_size=7688, mamba_num_heads=128,
        mamba_head_dim=64, ssm_state_size=128, n_groups=8, conv_kernel=4, use_conv_bias=True,
        mamba_ssm_cache_dtype="float32", hybrid_override_pattern="ME*-"),
    "falcon": _family(early.falcon, 65024, 4544, None, 32, 71, None, None, 2048,
        **_TIED, multi_query=True, parallel_attn=True),
    "gpt2": _family(early.gpt2, 50257, 768, None, 12, 12, None, None, 1024, **_TIED),
}
# fmt: on
FAMILIES |= {
    name: family._replace(fp8_in_blocks=True)
    for name, family in FAMILIES.items()
    if name.startswith(("qwen3", "deepseek_v3"))
}
FAMILIES |= {
    "granite": FAMILIES["llama"],
    "ministral": FAMILIES["mistral"],
    "kimi_k2": FAMILIES["deepseek_v3"],
}
