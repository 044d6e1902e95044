"""How far to trust a measured prediction: its cross-validated error, and where the data ends."""

from collections.abc import Iterator

from inferlab.catalog import Model
from inferlab.catalog.architecture import Caching
from inferlab.common.wording import compact
from inferlab.perf.calibration.kernels import generation
from inferlab.perf.calibration.value import BandKey, Coverage, ErrorBand, Quantity
from inferlab.perf.deployment import ENGINE_LABELS, Deployment

# After three runs of a deployment, on its other loads and lengths: see `benchmarks/calibration.py`.
_CALIBRATED_BANDS: dict[Quantity, ErrorBand] = {
    "tpot": ErrorBand(0.91, 1.12),
    "ttft": ErrorBand(0.74, 1.56),
    "throughput": ErrorBand(0.89, 1.1),
}


def family(model: Model) -> str:
    """Mixtures of experts are the harder to predict, so each kind has its own bands."""
    return "moe" if model.experts else "dense"


def mixer_kinds(model: Model) -> set[str]:
    """Those that have kernels of their own. MHA, GQA and MQA share theirs."""
    kinds = set()
    for mixer in filter(None, (layer.mixer for layer in model.layer_counts)):
        if isinstance(mixer, Caching):
            name = {"MLA": "latent", "compressed": "compressed"}.get(mixer.kind, "ordinary")
            if mixer.indexer and name != "compressed":
                name = "sparse latent" if name == "latent" else "block-sparse"
            kinds.add(f"{name} attention")
        else:
            kinds.add(mixer.kind)
    return kinds


def error_band(quantity: Quantity, deployment: Deployment) -> ErrorBand | None:
    """None in the classroom, which knows nothing of its own error."""
    if (calibration := deployment.calibration) is None:
        return None
    if (own := deployment.own_evidence) and own.is_close_fit:
        return _CALIBRATED_BANDS[quantity]
    return calibration.band(BandKey(quantity, family(deployment.model)))


def outside_measured(
    deployment: Deployment, input_tokens: float, output_tokens: float, concurrency: float
) -> tuple[str, ...]:
    """A sentence for each way in which this goes beyond the runs, where a band may not hold."""
    if deployment.calibration is None:
        return ()
    covered = deployment.calibration.coverage
    limits = (
        ("prompts over {:,} tokens", input_tokens, covered.input_tokens),
        ("answers over {:,} tokens", output_tokens, covered.output_tokens),
        ("over {:,} users at once", concurrency, covered.concurrency),
        ("over {:,} devices in a replica", deployment.gpus, covered.gpus),
    )
    beyond = [what.format(most) for what, value, most in limits if value > most]
    gaps = [*_hardware_gaps(deployment, covered), *_model_gaps(deployment.model, covered)]
    gaps = beyond if (own := deployment.own_evidence) and own.runs else gaps + beyond
    return tuple(f"Outside what was measured: {gap}." for gap in gaps)


def _hardware_gaps(deployment: Deployment, covered: Coverage) -> Iterator[str]:
    device = deployment.device
    if not any(name == device.name for name, _ in covered.engines):
        yield f"the device {device.label}"
    elif (device.name, deployment.engine) not in covered.engines:
        yield f"{ENGINE_LABELS[deployment.engine]} on {device.label}"
    elif (generation(device), deployment.weights.name) not in covered.weights:
        yield f"{deployment.weights.label} weights on {device.label}"
    if deployment.pp > 1:
        yield "pipeline stages"
    if deployment.tp > device.per_node and not deployment.dp_attention:
        yield "tensor parallelism across machines"


def _model_gaps(model: Model, covered: Coverage) -> Iterator[str]:
    if model.parameters < covered.fewest_parameters:
        yield f"models under {compact(covered.fewest_parameters, 2)} parameters"
    if model.parameters > covered.parameters:
        yield f"models over {compact(covered.parameters, 2)} parameters"
    if unmeasured := sorted(mixer_kinds(model) - covered.mixers):
        yield f"layers with {' or '.join(unmeasured)}"
