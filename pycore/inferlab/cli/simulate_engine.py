"""The flags of `inferlab simulate` that set the engine: one for each mechanism."""

import argparse
from dataclasses import replace
from typing import get_args

from inferlab.catalog import INFINIBAND, Link
from inferlab.catalog.ranges import require_not_negative, require_positive
from inferlab.cli.options import count
from inferlab.errors import InputError
from inferlab.serving import (
    ADMISSION_ORDERS,
    NVME,
    PCIE,
    EngineConfig,
    RoundCost,
    Server,
    Speculation,
    Tier,
)
from inferlab.serving.config import OffloadPolicy, Preemption, Routing
from inferlab.serving.costs import SlowedCost
from inferlab.sizing import Deployment

_GB = 1e9
_CONFIG, _SPECULATION = EngineConfig(), Speculation()
_SWITCH = argparse.BooleanOptionalAction
_DEFAULT = " (default: %(default)s)"


def add_engine_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("batching").add_argument
    add(
        "--batching",
        type=str.lower,
        choices=("continuous", "static"),
        default="continuous",
        help=_DEFAULT,
    )
    for flag, default, meaning in (
        ("--max-sequences", _CONFIG.max_sequences, "running at once on a replica"),
        ("--max-batch-tokens", _CONFIG.max_batch_tokens, "the token budget of a step"),
    ):
        add(flag, type=count, default=default, metavar="N", help=meaning + _DEFAULT)
    add("--chunked-prefill", action=_SWITCH, default=True, help="split long prompts (default: on)")
    add(
        "--admission",
        type=str.lower,
        choices=ADMISSION_ORDERS,
        default="fcfs",
        help="queue order" + _DEFAULT,
    )
    add(
        "--step-cost",
        type=str.lower,
        choices=("model", "round"),
        default="model",
        help="the model on the device, or round numbers" + _DEFAULT,
    )
    add(
        "--slowdown",
        type=float,
        default=1,
        metavar="FACTOR",
        help="make every step this many times as long" + _DEFAULT,
    )

    add = parser.add_argument_group("KV memory").add_argument
    add("--paging", action=_SWITCH, default=True, help="off: reserve one run (default: on)")
    add(
        "--reserved-output-tokens",
        type=count,
        metavar="N",
        help="without paging (default: the longest answer)",
    )
    add(
        "--block-size",
        type=count,
        default=_CONFIG.block_size,
        metavar="N",
        help="tokens" + _DEFAULT,
    )
    add("--kv-tokens", type=count, metavar="N", help="a replica's pool (default: all that fits)")
    add("--max-context", type=count, metavar="N", help="prompt plus output (default: the model's)")
    add(
        "--preemption",
        type=str.lower,
        choices=get_args(Preemption),
        default=_CONFIG.preemption,
        help=_DEFAULT,
    )

    add = parser.add_argument_group("prefix cache and offload, for each GPU").add_argument
    add("--prefix-cache", action=_SWITCH, default=True, help="reuse prefixes (default: on)")
    for name, link, place in (("cpu", PCIE, "CPU memory"), ("ssd", NVME, "SSD")):
        add(
            f"--{name}-cache",
            type=float,
            default=0,
            metavar="GB",
            help=f"{place} for evicted prefixes" + _DEFAULT,
        )
        add(
            f"--{name}-bandwidth",
            type=float,
            default=link.bytes_per_s / _GB,
            metavar="GB/S",
            help=f"the link to {place}" + _DEFAULT,
        )
    add(
        "--offload-policy",
        type=str.lower,
        choices=get_args(OffloadPolicy),
        default=_CONFIG.offload_policy,
        help="auto loads a prefix if that beats recomputing it" + _DEFAULT,
    )

    add = parser.add_argument_group("speculative decoding").add_argument
    add("--draft-tokens", type=int, default=0, metavar="K", help="drafted a step (default: 0, off)")
    add(
        "--draft-acceptance",
        type=float,
        metavar="SHARE",
        help=f"the chance that one is kept (default: {_SPECULATION.acceptance})",
    )
    add(
        "--draft-cost",
        type=float,
        metavar="SHARE",
        help=f"of a decode step, for each (default: {_SPECULATION.draft_cost})",
    )

    add = parser.add_argument_group("replicas").add_argument
    add("--replicas", type=count, default=1, metavar="N", help="in all" + _DEFAULT)
    add(
        "--routing",
        type=str.lower,
        choices=get_args(Routing),
        default=_CONFIG.routing,
        help=_DEFAULT,
    )
    add(
        "--prefill-replicas",
        type=int,
        default=0,
        metavar="N",
        help="those of --replicas that only prefill" + _DEFAULT,
    )
    add(
        "--handoff-bandwidth",
        type=float,
        default=INFINIBAND.bytes_per_s / _GB,
        metavar="GB/S",
        help="a GPU's link from prefill to decode" + _DEFAULT,
    )


def server_from(arguments: argparse.Namespace, deployment: Deployment) -> Server:
    server = Server.of(deployment)
    cost = RoundCost() if arguments.step_cost == "round" else server.cost
    return replace(
        server,
        cost=cost if arguments.slowdown == 1 else SlowedCost(cost, arguments.slowdown),
        kv_tokens=arguments.kv_tokens or server.kv_tokens,
        max_context_tokens=arguments.max_context or server.max_context_tokens,
    )


def config_from(arguments: argparse.Namespace) -> EngineConfig:
    if arguments.reserved_output_tokens and arguments.paging:
        raise InputError("--reserved-output-tokens needs --no-paging")
    # Checked here, so that a message names the flag, and the number as it was typed.
    require_not_negative(**{"--cpu-cache": arguments.cpu_cache, "--ssd-cache": arguments.ssd_cache})
    for link in ("cpu", "ssd", "handoff"):
        require_positive(**{f"--{link}-bandwidth": getattr(arguments, f"{link}_bandwidth")})
    pcie = replace(PCIE, bytes_per_s=arguments.cpu_bandwidth * _GB)
    nvme = replace(NVME, bytes_per_s=arguments.ssd_bandwidth * _GB)
    tiers = (
        ("CPU cache", arguments.cpu_cache, pcie),
        ("SSD cache", arguments.ssd_cache, nvme),
    )
    return EngineConfig(
        continuous=arguments.batching == "continuous",
        max_sequences=arguments.max_sequences,
        max_batch_tokens=arguments.max_batch_tokens,
        chunked_prefill=arguments.chunked_prefill,
        admission=ADMISSION_ORDERS[arguments.admission],
        paged=arguments.paging,
        block_size=arguments.block_size,
        reserved_output_tokens=arguments.reserved_output_tokens,
        preemption=arguments.preemption,
        swap_link=pcie,
        prefix_cache=arguments.prefix_cache,
        offload=tuple(Tier(name, gb * _GB, link) for name, gb, link in tiers if gb),
        offload_policy=arguments.offload_policy,
        speculation=_speculation(arguments),
        replicas=arguments.replicas,
        prefill_replicas=arguments.prefill_replicas,
        kv_link=Link("handoff", arguments.handoff_bandwidth * _GB),
        routing=arguments.routing,
    )


def _speculation(arguments: argparse.Namespace) -> Speculation | None:
    flags = {"acceptance": arguments.draft_acceptance, "draft_cost": arguments.draft_cost}
    given = {name: value for name, value in flags.items() if value is not None}
    if arguments.draft_tokens:
        return Speculation(arguments.draft_tokens, **given)
    if given:
        raise InputError("--draft-acceptance and --draft-cost need --draft-tokens")
    return None
