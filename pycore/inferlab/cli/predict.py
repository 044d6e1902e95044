"""`inferlab predict`: latency, throughput and cost at a fixed number of users."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from inferlab.cli.shared.deployment import (
    add_deployment_flags,
    add_show_math,
    deployment_from,
    print_classroom_warning,
    print_result,
    rent_rows,
)
from inferlab.cli.shared.flags import add_flags, value_of
from inferlab.cli.shared.parser import Commands, add_command
from inferlab.common.fields import COUNT, Field, Text
from inferlab.common.wording import dollars, duration, flops, number, percent, size
from inferlab.perf import Prediction, crossover_batch, predict
from inferlab.perf.calibration.value import BAND_COVERS
from inferlab.planner.scenario.table import FIELDS


def _concurrency(text: str) -> float | Literal["max"]:
    return "max" if text.lower() == "max" else COUNT.read(text)


_LOAD = (
    replace(FIELDS["input_tokens"], help="in each prompt", default=1024),
    replace(FIELDS["output_tokens"], help="in each reply", default=256),
    Field(
        "concurrency",
        Text("N|max", _concurrency),
        "users at once, or as many as fit",
        1,
        flags="--concurrency --max-concurrency",
    ),
)


def register(commands: Commands) -> None:
    parser = add_command(
        commands,
        "predict",
        "predict speed and cost for a number of users",
        [
            "inferlab predict llama-3.1-8b --input-tokens 2k --output-tokens 500",
            "inferlab predict gpt-oss-120b --gpu h200 --concurrency 32",
            "inferlab predict llama-3.1-70b --tp 4 --weights fp8 --concurrency max --show-math",
        ],
    )
    add_deployment_flags(parser)
    add_flags(parser, "load", _LOAD)
    add_show_math(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    deployment = deployment_from(arguments)
    prompt, reply, concurrency = (value_of(arguments, row) for row in _LOAD)
    result = predict(deployment, prompt, reply, concurrency)
    crossover = crossover_batch(deployment, prompt + reply / 2)
    facts = {
        "ttft_s": result.ttft_s,
        "tpot_s": result.tpot_s,
        "output_tokens_per_s": result.output_tokens_per_s,
        "dollars_per_hour": deployment.dollars_per_hour,
        "dollars_per_million_tokens": result.dollars_per_million_tokens,
        "concurrency": result.concurrency,
        "batch": result.batch,
        "decode_step_s": result.decode.seconds,
        "binds": result.decode.binds,
        "crossover_batch": crossover,
        "kv": deployment.kv.name,
        "intervals": result.intervals,
    }
    rows = [
        ("Users", f"{result.concurrency:,}, with {prompt:,} tokens in and {reply:,} out"),
        *_speed_rows(result),
        ("Compute binds", f"from batch {crossover:,}" if crossover else "at no batch size"),
    ]
    if deployment.is_measured:
        rows.append(("Speeds are those of", deployment.engine_profile.timed_releases))
    rent, price = deployment.dollars_per_hour, result.dollars_per_million_tokens
    if rent is None or price is None:
        rows.append(("Cost", "unknown: give --rent"))
    else:
        rows += rent_rows(arguments, rent)
        rows.append(("Cost", f"{dollars(price)} per million output tokens"))
    print_result(arguments, deployment, result, facts, rows)
    if not arguments.json:
        print_classroom_warning(deployment)


def _speed_rows(result: Prediction) -> list[tuple[str, str]]:
    def likely(name: str, worded: Callable[[float], str]) -> str:
        if name not in result.intervals:
            return ""
        low, high = map(worded, result.intervals[name])
        return f"\n{percent(BAND_COVERS)} interval {low} to {high}"

    step, speed = result.decode, number(result.output_tokens_per_s)
    pace = f"{duration(result.tpot_s)} ({number(1 / result.tpot_s)} tokens/s)"
    return [
        ("Time to first token (TTFT)", duration(result.ttft_s) + likely("ttft_s", duration)),
        ("Time per output token (TPOT)", pace + likely("tpot_s", duration)),
        ("Throughput", f"{speed} output tokens/s{likely('output_tokens_per_s', number)}"),
        ("One decode step", f"{duration(step.seconds)}, bound by {step.binds}"),
        ("  reads", f"{size(step.weight_bytes)} of weights, {size(step.kv_bytes)} of KV cache"),
        ("  computes", flops(step.flops)),
    ]
