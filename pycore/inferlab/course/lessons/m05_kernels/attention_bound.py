"""Naive attention's three kernels on the roofline, and where their time goes."""

from dataclasses import replace
from typing import Any

from inferlab.catalog import DEVICES
from inferlab.catalog.formats import BF16
from inferlab.common.wording import duration, number, percent, size
from inferlab.course import choices
from inferlab.course.figure import Figure, Frame, Readout, Run, Snippet
from inferlab.course.formulas.attention_traffic import least_bytes, naive_bytes, naive_passes
from inferlab.course.lessons.m05_kernels._head import HEAD_SIZE, TOKENS
from inferlab.perf.cost.roofline import CLASSROOM_EFFICIENCY, Kernel, ridge_point


def _describe(name: str, kernel: Kernel) -> dict[str, Any]:
    return {
        "name": name,
        "intensity": kernel.flops / kernel.bytes,
        "tflops": kernel.flops / kernel.seconds / 1e12,
        "seconds": kernel.seconds,
        "memory": kernel.memory_s,
        "compute": kernel.compute_s,
        "time": duration(kernel.seconds),
        "moved": size(kernel.bytes),
    }


def _story(product: Kernel, softmax: Kernel, ridge: float, busy: float) -> tuple[str, str]:
    products = number(product.flops / product.bytes)
    verdict = (
        f"The two matrix products do {products}, so they wait for memory"
        if product.memory_s > product.compute_s
        else f"The two matrix products do {products}, which is enough"
    )
    return f"The arithmetic units are idle for {percent(1 - busy)} of the time.", (
        f"This GPU needs {number(ridge)} FLOPs per byte to keep them busy. {verdict}. Softmax "
        f"does only {number(softmax.flops / softmax.bytes)}: it reads and writes a whole N × N "
        "matrix, with very little arithmetic."
    )


def compute(gpu: str, head_dim: int, context: int) -> Run:
    device = DEVICES[gpu]
    bytes_per_s = CLASSROOM_EFFICIENCY * device.bytes_per_s
    flops_per_s = CLASSROOM_EFFICIENCY * device.peak_flops_per_s(BF16)
    kernels = {
        each.name: Kernel(each.bytes, each.flops, bytes_per_s, flops_per_s)
        for each in naive_passes(context, head_dim)
    }
    product, softmax, _ = kernels.values()
    ridge, seconds = ridge_point(flops_per_s, bytes_per_s), sum(k.seconds for k in kernels.values())
    busy = sum(kernel.compute_s for kernel in kernels.values()) / seconds
    moved, least = naive_bytes(context, head_dim), least_bytes(context, head_dim)
    return Run(
        scene={
            "thinness": head_dim / context,
            "square": [f"{context:,} × {context:,}", size(context**2 * BF16.bytes_per_element)],
            "thin": f"Q, K, V and O are {context:,} × {head_dim}: {size(least / 4)} each",
            "kernels": [_describe(name, kernel) for name, kernel in kernels.items()],
            "roof": {
                "ridge": ridge,
                "label": f"ridge {number(ridge)}",
                "tflops": flops_per_s / 1e12,
                "atOne": bytes_per_s / 1e12,
            },
        },
        frames=[
            Frame(
                *_story(product, softmax, ridge, busy),
                readouts=[
                    Readout("Traffic for one head", size(moved), "memory"),
                    Readout("Share that is S and P", percent(1 - least / moved, 3), "attention"),
                    Readout("Time", duration(seconds)),
                    Readout("Arithmetic units busy", percent(busy), "compute"),
                ],
            )
        ],
        math=[moved.working, ridge.working, *(k.working(name) for name, k in kernels.items())],
        python=Snippet(
            "from inferlab.course.formulas.attention_traffic import naive_passes\n\n"
            f"product, softmax, _ = passes = naive_passes({context}, {head_dim})",
            {
                "sum(each.bytes for each in passes)": float(moved),
                "product.flops / product.bytes": product.flops / product.bytes,
                "softmax.flops / softmax.bytes": softmax.flops / softmax.bytes,
            },
        ),
    )


_GUESS_CASE = {"context": 4096}
FIGURE = Figure(
    kind="calculator",
    title="Why is naive attention memory-bound?",
    blurb=(
        "One head processes a prompt with three kernels. The matrices are drawn to scale. See "
        "whether a longer prompt or a newer GPU keeps the arithmetic units busier."
    ),
    inputs=(choices.gpu(), HEAD_SIZE, replace(TOKENS, default=1024)),
    legend={
        "token": "Q, O",
        "kv": "K, V",
        "attention": "Scores",
        "memory": "Moving data",
        "compute": "Computing",
        "stall": "Idle",
    },
    basis=f"{choices.SPEED_BASIS}, BF16",
    compute=compute,
    guess_case=_GUESS_CASE,
    former_defaults=_GUESS_CASE,
)
