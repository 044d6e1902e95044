"""One decode step in each format. Fewer bytes help a small batch, faster arithmetic a large one."""

from collections.abc import Iterable

from inferlab.common.wording import counted, duration, number, size
from inferlab.course import choices
from inferlab.course.figure import Figure, Frame, Readout, Run, Snippet
from inferlab.course.inputs import Slider, doublings
from inferlab.course.passes import timed
from inferlab.perf import Batch, Deployment, StepCost, cost_model, memory_budget

BATCH, CONTEXT = 512, 256
_BATCHES = doublings(1, 1024)
_FORMATS = ("bf16", "int4", "fp8", "fp4")


def replica(weights: str, gpu: str = "h100", kv: str = "bf16") -> Deployment:
    return choices.deploy_classroom("llama-3.1-8b", gpu, weights=weights, kv=kv)


def step(deployment: Deployment, batch: int, context: int) -> StepCost:
    return _steps(deployment, [batch], context)[batch]


def _steps(deployment: Deployment, batches: Iterable[int], context: int) -> dict[int, StepCost]:
    costs = cost_model(deployment)
    return {each: costs.step(Batch.decode(each, context, costs.spans)) for each in batches}


def _name(deployment: Deployment) -> str:
    weights = deployment.weights
    return f"{weights.label} (W{weights.bits}A{deployment.compute_format.bits})"


def _speed(gain: float) -> str:
    if number(gain, 2) != "1":
        return f"{number(gain, 2)}× as fast"
    return "barely faster" if gain > 1.001 else "no faster"


def _why(int4: StepCost, fp8: Deployment) -> str:
    if int4.attention.memory_s > int4.seconds / 2:
        why = "Most of INT4's step reads the KV cache. Smaller weights do not shorten that."
    elif int4.matrices.memory_s >= int4.matrices.compute_s:
        why = "The step waits for memory, so the format with the fewest bytes is the fastest."
    else:
        why = (
            "INT4's step now waits for arithmetic, and not for memory. Its weights are converted "
            "to 16 bits before use, so its arithmetic takes as long as BF16's."
        )
    if fp8.is_widened:
        return f"{why} The {fp8.device.label} cannot multiply in FP8, so FP8 is converted too."
    return f"{why} FP8 also quantises the activations, so its arithmetic is faster."


def compute(batch: int, context: int, gpu: str, kv: str) -> Run:
    replicas = {name: replica(name, gpu, kv) for name in _FORMATS}
    # Without FP4 arithmetic, FP4 would only repeat INT4's row.
    shown = {name: each for name, each in replicas.items() if name != "fp4" or not each.is_widened}
    steps = {name: step(each, batch, context) for name, each in shown.items()}
    gains = {name: steps["bf16"].seconds / each.seconds for name, each in steps.items()}
    budgets = {name: memory_budget(each) for name, each in shown.items()}
    users = {name: each.users(context) for name, each in budgets.items()}
    # The curves stop at this batch, so that they do not answer the guess above the figure.
    so_far = [*(int(n) for n in _BATCHES if n < batch), batch]
    plain = _steps(replicas["bf16"], so_far, context)
    rows = [
        {
            "name": _name(each),
            "label": each.weights.label,
            "pass": timed(steps[name]),
            "time": duration(steps[name].seconds),
            "fits": batch <= users[name],
            "gain": gains[name],
            "curve": [
                [n, round(plain[n].seconds / own.seconds, 3)]
                for n, own in _steps(each, so_far, context).items()
            ],
        }
        for name, each in shown.items()
    ]
    caption = _why(steps["int4"], replicas["fp8"])
    if batch > users["bf16"]:
        caption += (
            f" With BF16 weights, only {counted(users['bf16'], 'request')} would fit in VRAM."
        )
    headline = (
        f"With {counted(batch, 'user')}, compared with BF16, INT4 is {_speed(gains['int4'])} "
        f"and FP8 is {_speed(gains['fp8'])}."
    )
    readouts = [
        Readout(
            f"Requests that fit, with {each.weights.label}",
            number(users[name]),
            "token" if batch <= users[name] else "stall",
            f"beside {size(budgets[name].weight_bytes)} of weights",
        )
        for name, each in shown.items()
    ]
    return Run(
        scene={"batches": _BATCHES},
        frames=[Frame(headline, caption, {"rows": rows, "batch": batch}, readouts)],
        math=[
            each.matrices.working(f"The matrices, in {_name(shown[name])}")
            for name, each in steps.items()
        ],
        python=Snippet(
            "import inferlab\nfrom inferlab.perf import Batch, cost_model\n\n"
            f"{choices.deploy_code(replicas['int4'])}\ncosts = cost_model(replica)",
            {
                f"costs.step(Batch.decode({batch}, {context}, costs.spans)).seconds": steps[
                    "int4"
                ].seconds
            },
        ),
    )


_GUESS_CASE = {"batch": BATCH}
FIGURE = Figure(
    kind="calculator",
    title="Which format is fastest as the batch grows?",
    blurb="Each row is one decode step of Llama 3.1 8B: memory reads on top, and arithmetic below. "
    "Add users to draw the curves. Then make the context longer, and quantise the KV cache.",
    inputs=(
        Slider("batch", "Concurrency", _BATCHES, 16, unit="users", main=True),
        choices.context(CONTEXT, longest=32_768),
        choices.gpu(),
        choices.kv("bf16", flag="--kv-cache-dtype"),
    ),
    legend={"weights": "Reading weights", "kv": "Reading the KV cache", "compute": "Arithmetic"},
    basis=choices.SPEED_BASIS,
    compute=compute,
    guess_case=_GUESS_CASE,
    former_defaults=_GUESS_CASE,
)
