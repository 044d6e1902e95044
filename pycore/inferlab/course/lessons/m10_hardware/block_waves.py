"""A grid of blocks dealt out to an H100's SMs, wave after wave."""

from math import ceil
from random import Random

from inferlab.common.errors import InputError
from inferlab.common.wording import counted, number, percent
from inferlab.course.figure import Figure, Frame, Readout, Run, Snippet
from inferlab.course.formulas.occupancy import (
    SM_REGISTERS,
    SM_WARPS,
    SMS,
    WARP_THREADS,
    resident_blocks,
    schedule_blocks,
)
from inferlab.course.inputs import Choice, Slider, Switch, ladder
from inferlab.perf import Working

_FRAMES = 60


def _story(blocks: int, slots: int, waiting: int, running: int) -> tuple[str, str]:
    if waiting:
        return f"Every slot is taken, with {counted(waiting, 'block')} still to start.", (
            f"Together, the {SMS} SMs hold {slots:,} blocks. A block keeps its slot until it "
            "ends. Then the next block in the grid takes that slot."
        )
    if running == slots:
        return (
            "This last wave fills the GPU.",
            f"All {slots:,} slots are in use, and no block is waiting.",
        )
    idle = f"{slots - running:,} of the {slots:,} slots are empty"
    if running == blocks:
        return "The grid is too small to fill the GPU.", f"With {counted(blocks, 'block')}, {idle}."
    return f"The tail: {counted(running, 'block')} still running.", (
        f"No more blocks are waiting, so {idle}. The kernel ends only when its last block ends."
    )


def compute(threads: int, registers: int, uneven: bool, blocks: int) -> Run:
    resident = resident_blocks(threads, registers)
    if not resident:
        raise InputError(
            f"One block would need {threads * registers:,} registers, and an SM has "
            f"{SM_REGISTERS:,}. The launch fails. Use fewer threads or fewer registers."
        )
    each, warps, random = int(resident), threads // WARP_THREADS, Random(10)
    slots = SMS * each
    # In eighths, which add up exactly.
    durations = [random.randint(4, 12) / 8 if uneven else 1 for _ in range(blocks)]
    placed = schedule_blocks(durations, each)
    end = max(block.end for block in placed)
    used = sum(durations) / (slots * end)
    readouts = (
        Readout("Blocks per SM", str(each), "plain", f"{counted(warps, 'warp')} each"),
        Readout(
            "Occupancy", percent(each * warps / SM_WARPS), "plain", "of a full SM's warp slots"
        ),
        Readout("Waves", number(blocks / slots), "plain", f"of {slots:,} blocks"),
        Readout("Slots in use", percent(used), "compute", "over the whole kernel"),
    )
    frames = []
    for frame in range(_FRAMES):
        now = round(end * (frame + 0.5) / _FRAMES, 4)
        waiting = sum(block.start > now for block in placed)
        running = sum(block.end > now for block in placed) - waiting
        frames.append(Frame(*_story(blocks, slots, waiting, running), {"now": now}, readouts))
    starts = sorted({0, *(block.end for block in placed)})
    return Run(
        scene={
            "sms": SMS,
            "slotsEach": each,
            "warps": warps,
            "warpSlots": SM_WARPS,
            "lanes": WARP_THREADS,
            "blocks": [[block.sm, block.slot, block.start, block.end] for block in placed],
            "busy": [[at, sum(each.start <= at < each.end for each in placed)] for at in starts],
        },
        frames=frames,
        math=(
            resident.working,
            Working(
                "Waves, if blocks take equal times",
                "ceil(blocks ÷ (SMs × blocks per SM))",
                f"ceil({blocks:,} ÷ ({SMS} × {each}))",
                counted(ceil(blocks / slots), "wave"),
            ),
            Working(
                "Slots in use",
                "all the blocks' time ÷ (slots × the kernel's time)",
                f"{number(sum(durations))} ÷ ({slots:,} × {number(end)})",
                percent(used),
            ),
        ),
        python=Snippet(
            "from random import Random\n\n"
            "from inferlab.course.formulas.occupancy import resident_blocks, schedule_blocks\n\n"
            f"each, random = int(resident_blocks({threads}, {registers})), Random(10)\n"
            f"times = [{'random.randint(4, 12) / 8' if uneven else 1} for _ in range({blocks})]",
            {"each": each, "max(block.end for block in schedule_blocks(times, each))": end},
        ),
    )


_GUESS_CASE = {"blocks": 560}
FIGURE = Figure(
    kind="loop",
    title="How does a GPU run a grid of thread blocks?",
    blurb="Compare grids of 528 and 560 blocks, and watch the last wave. Then give each thread "
    "fewer registers.",
    inputs=(
        Choice("threads", "Threads per block", {n: f"{n:,}" for n in (128, 256, 512, 1024)}, 256),
        Choice("registers", "Registers per thread", {n: str(n) for n in (32, 64, 128, 168)}, 128),
        Switch("uneven", "Blocks take different times", False),
        Slider(
            "blocks",
            "Blocks in the grid",
            ladder((1, 8, 32), range(48, 1201, 12), (560,)),
            528,
            main=True,
        ),
    ),
    legend={"compute": "Running", "plain": "Waiting", "stall": "Empty slot"},
    basis="An H100's limits. Blocks do not slow each other down",
    compute=compute,
    guess_case=_GUESS_CASE,
    former_defaults=_GUESS_CASE,
    loop_seconds=8,
)
