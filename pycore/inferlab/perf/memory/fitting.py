"""Does it fit, and for how many users? The memory arithmetic, with what qualifies it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from inferlab.catalog import Model
from inferlab.common.errors import InputError
from inferlab.common.wording import number, size
from inferlab.common.working import Working
from inferlab.perf.deployment import Deployment, require_deployment
from inferlab.perf.memory.budget import MemoryBudget, memory_budget
from inferlab.perf.memory.starting import default_limits, why_not_start

USUAL_CONTEXT_TOKENS = 8192


@dataclass(frozen=True)
class Fit:
    context_tokens: int
    weight_bytes: int
    kv_bytes_per_token: float
    """One copy, with no window cap."""
    kv_bytes_per_user: float
    kv_tokens: int
    """The replica's pool, with no window cap."""
    users: int
    users_without_window_cap: int
    """In an engine that reserves the whole length in windowed layers too."""
    notes: tuple[str, ...]
    memory: MemoryBudget = field(repr=False)

    def working(self) -> tuple[Working, ...]:
        return self.memory.working(self.context_tokens)


def fit(deployment: Deployment, context_tokens: int | None = None) -> Fit:
    """Users of `context_tokens` each: by default 8,192, or the model's limit if that is less."""
    require_deployment(deployment)
    if context_tokens is None:
        limit = deployment.model.context_limit or USUAL_CONTEXT_TOKENS
        context_tokens = min(USUAL_CONTEXT_TOKENS, limit)
    memory = memory_budget(deployment)
    users = memory.users(context_tokens)
    return Fit(
        context_tokens=context_tokens,
        weight_bytes=memory.weight_bytes,
        kv_bytes_per_token=memory.kv_bytes_per_token,
        kv_bytes_per_user=memory.kv_bytes_per_sequence(context_tokens),
        kv_tokens=memory.kv_tokens,
        users=users,
        users_without_window_cap=memory.users(context_tokens, capped=False),
        notes=(
            *([] if users else [f"It does not fit: {shortfall(memory, context_tokens)}."]),
            *deployment.notes,
            *_length_notes(deployment.model, context_tokens),
            *(_start_notes(memory, context_tokens) if users else ()),
            *_memory_notes(memory),
        ),
        memory=memory,
    )


def _least_tp(deployment: Deployment, context_tokens: int) -> int | None:
    """The least larger TP, of those that people run, at which one user fits."""
    for tp in (2, 4, 8, 16, 32):
        with suppress(InputError):  # The heads or the experts cannot be shared out so.
            wider = replace(deployment, tp=tp)
            loads = not (wider.is_measured and wider.engine_profile.refusal(wider))
            if tp > deployment.tp and loads and memory_budget(wider).users(context_tokens):
                return tp
    return None


def shortfall(memory: MemoryBudget, context_tokens: int) -> str:
    """Why not even one user fits, and what would."""
    tp = _least_tp(memory.deployment, context_tokens)
    return _cause(memory, context_tokens) + (f". It fits with tp {tp}" if tp else "")


def _cause(memory: MemoryBudget, context_tokens: int) -> str:
    device = memory.deployment.device.label
    if memory.fits and memory.pool.state_slots == 0:
        return f"the engine leaves too little on each {device} for one sequence's recurrent state"
    if memory.fits:
        return (
            f"the weights leave {size(memory.free_bytes_per_gpu)} on each {device}, too little for "
            f"one sequence of {context_tokens:,} tokens"
        )
    available = max(0, memory.usable_bytes_per_gpu - memory.overhead_bytes_per_gpu)
    return (
        f"the weights need {size(memory.weight_bytes_per_gpu)} on each {device}, which has "
        f"{size(available)} available. Use more devices or a narrower weight format"
    )


def _length_notes(model: Model, context_tokens: int) -> Iterator[str]:
    if model.context_limit and context_tokens > model.context_limit:
        yield (
            f"{context_tokens:,} tokens is past the {model.context_limit:,} that {model.label} "
            "is configured for, so an engine would refuse such a request."
        )


def _start_notes(memory: MemoryBudget, context_tokens: int) -> Iterator[str]:
    deployment, profile = memory.deployment, memory.deployment.engine_profile
    if not deployment.is_measured or profile.refusal(deployment):
        return  # The deployment's own notes give a refusal.
    if reason := why_not_start(memory, default_limits(memory), context_tokens):
        remedy = " A smaller token budget needs less." if memory.pool.kv.window else ""
        yield f"With its default settings, {profile.label} may not start: {reason}.{remedy}"


def _memory_notes(memory: MemoryBudget) -> Iterator[str]:
    deployment = memory.deployment
    if memory.kv_copies > 1:
        remedy = " Data-parallel attention avoids that." if deployment.model.experts else ""
        yield (
            f"The KV cache cannot be cut {deployment.tp} ways, so each token's is held "
            f"{number(memory.kv_copies)} times.{remedy}"
        )
    if deployment.is_measured:
        if (deployment.engine, deployment.device.name) != ("vllm", "h100"):
            yield "The engine's own memory was measured for vLLM on H100. We assume the same here."
        if deployment.device.reported_mib is None:
            yield f"What {deployment.device.label} reports is unknown, so its label GB are used."
