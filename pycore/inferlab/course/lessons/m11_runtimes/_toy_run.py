"""Five tiny requests through the simulator, to show what a scheduler and a KV manager do."""

from string import ascii_uppercase
from typing import Any

from inferlab.course.engine_steps import steps_until
from inferlab.course.lessons.m11_runtimes._trace import REPLICA
from inferlab.serving import EngineConfig, Phase, Request, Server, Step, simulate

SEATS, BUDGET, BLOCK = 3, 8, 4
_OPENING = (("system prompt", 2 * BLOCK),)
REQUESTS = [
    Request(0, 3, 9),
    Request(0, 3, 3),
    Request(0, 11, 8, _OPENING),
    Request(0, 19, 3),
    Request(0, 13, 4, _OPENING),
]


def _tables(step: Step) -> dict[str, tuple[int, ...]]:
    return {ascii_uppercase[view.index]: view.block_table for view in step.sequences}


def _shared_blocks(step: Step) -> int:
    return sum(readers > 1 for readers in step.ref_counts.values())


def toy_run() -> dict[str, Any]:
    server = Server.of(REPLICA)
    config = EngineConfig(max_sequences=SEATS, max_batch_tokens=BUDGET, block_size=BLOCK)
    end_s = max(each.end_s for each in simulate(REQUESTS, server, config).sequences)
    steps = steps_until(end_s - 1e-6, REQUESTS, server, config)
    unshared = [step for step in steps if not _shared_blocks(step)]
    return {
        "names": list(ascii_uppercase[: len(REQUESTS)]),
        "budget": BUDGET,
        "steps": [
            [
                {
                    "request": view.index,
                    "tokens": view.step_tokens,
                    "isPrefill": view.phase is not Phase.DECODE,
                }
                for view in step.sequences
                if view.step_tokens
            ]
            for step in steps
        ],
        # The block tables at the fullest step with nothing shared, and at the one that shares most.
        "paging": _tables(max(unshared, key=lambda step: sum(map(len, _tables(step).values())))),
        "prefixes": _tables(max(steps, key=_shared_blocks)),
    }
