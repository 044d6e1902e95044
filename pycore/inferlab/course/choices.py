"""Inputs that many figures share, so that one thing has one name and one set of options."""

from collections.abc import Iterable
from functools import partial

from inferlab.catalog import DEVICES, FORMATS, MODELS
from inferlab.common.wording import percent
from inferlab.course.inputs import Choice, Slider, doublings
from inferlab.perf import Deployment, deploy
from inferlab.perf.cost.roofline import CLASSROOM_EFFICIENCY

RENTED_GPUS = ("a100", "h100", "h200", "b200")
GPU_COUNTS = (1, 2, 4, 8)
DENSE_MODELS = ("qwen3-1.7b", "llama-3.1-8b", "qwen3-32b", "llama-3.1-70b", "llama-3.1-405b")

MEMORY_BASIS = "Classroom basis: all GPU memory is usable"
SPEED_BASIS = f"Classroom basis: {percent(CLASSROOM_EFFICIENCY)} of peak"

deploy_classroom = partial(deploy, basis="classroom")
"""Lessons teach on the basis that a learner can check on paper."""


def model(default: str = "llama-3.1-70b", names: Iterable[str] = DENSE_MODELS) -> Choice:
    return Choice("model", "Model", {name: MODELS[name].label for name in names}, default)


def gpu(default: str = "h100") -> Choice:
    return Choice("gpu", "GPU", {name: DEVICES[name].label for name in RENTED_GPUS}, default)


def gpu_count(default: int = 1) -> Choice:
    return Choice("gpus", "Number of GPUs", {count: str(count) for count in GPU_COUNTS}, default)


def weights(default: str = "fp8", label: str = "Weight format") -> Choice:
    options = {name: FORMATS[name].label for name in ("bf16", "fp8", "int4")}
    return Choice("weights", label, options, default)


def kv(default: str = "fp8", label: str = "KV format", flag: str = "") -> Choice:
    options = {name: FORMATS[name].label for name in ("bf16", "fp8")}
    return Choice("kv", label, options, default, flag=flag)


def context(default: int, label: str = "Context", longest: int = 131_072) -> Slider:
    return Slider("context", label, doublings(128, longest), default, unit="tokens")


def gpus_label(deployment: Deployment) -> str:
    """One H100, or 2 × H100."""
    count = "one" if deployment.gpus == 1 else f"{deployment.gpus} ×"
    return f"{count} {deployment.device.label}"


def deploy_code(deployment: Deployment) -> str:
    """The line of Python that makes this deployment, for a figure's snippet."""
    return (
        f'replica = inferlab.deploy("{deployment.model.name}", "{deployment.device.name}", '
        f'tp={deployment.tp},\n    weights="{deployment.weights.name}", kv="{deployment.kv.name}", '
        f'basis="{deployment.basis}")'
    )
