"""What an engine adds to its kernels, fitted to whole runs. No constant belongs to a model."""

from typing import NamedTuple


class Constants(NamedTuple):
    """One set for each engine."""

    # Multiples of a kernel's time alone (`kernels.py`).
    start_factor: float
    """Within a CUDA graph, one kernel starts while the last is ending."""
    expert_start_factor: float
    """The same for experts, whose start is a chain of kernels that wait for each other."""
    expert_factor: float
    """For reading experts."""
    expert_flops_factor: float
    """For their arithmetic."""
    sparse_factor: float
    """For attention in which each query gathers its own scattered tokens, which was not timed."""

    # Fixed times, which no number of devices shrinks.
    step_s: float
    """Preparing inputs and sampling."""
    layer_s: float
    """Norms, rotary embedding, writing the KV cache and other small kernels."""
    expert_layer_s: float
    """What routing adds to a layer with experts. The next five are added in the same way."""
    qk_norm_layer_s: float
    latent_layer_s: float
    indexer_layer_s: float
    recurrent_layer_s: float
    expert_parallel_layer_s: float
    block_layer_s: float
    """Kernels of their own quantise the activations for block-scaled FP8, and next for NVFP4."""
    fp4_layer_s: float
    all_to_all_s: float
    """To send tokens to experts on other devices, or to get them back."""

    # For each sequence or token.
    sequence_s: float
    """The CPU's time to schedule and stream."""
    logit_bytes: float
    """Moved by sampling, for each word of the vocabulary."""
    residual_bytes: float
    """Moved by norms and sums in a layer, for each element of a token's vector. TP cuts none."""

    # Experts.
    routing_spread: float
    """Routers have favourites: n tokens touch as many experts as n ** this would at random."""
    expert_s: float
    """To start on each expert that a step touches, in each layer."""
    imbalance: float
    """The busiest device's extra work on experts, for each doubling of EP."""

    # Prompts.
    eager_layer_s: float
    """A step with a prompt in it is not replayed from a CUDA graph. The CPU launches each layer."""
    eager_expert_layer_s: float
    eager_recurrent_layer_s: float
    graphed_share: float
    """What is left of those three in a small step, for engines that replay most of it."""

    # The first token.
    front_end_s: float
    """Receiving and tokenising a request, and sending its first token."""
    steps_waited: float
    """Steps that were already scheduled when a request came, or that pass before it is streamed."""
    opening_share: float
    """A benchmark starts its users together, so a request waits for this share of their prompts."""
    request_s: float
    """What each request in that opening rush takes, besides its prefill."""
    bunched_prompts: float
    """Users who start together also finish together, so a prompt has up to this many beside it."""
    drift_steps: float
    """Long answers let them drift apart. Answers of this many steps halve that number."""
