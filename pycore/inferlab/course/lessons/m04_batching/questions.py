from random import Random

from inferlab.common.wording import duration
from inferlab.course.inputs import Slider
from inferlab.course.lessons.m04_batching.batch_seats import arrivals, run_both
from inferlab.course.questions import Check, Prediction, Problem
from inferlab.course.why import Reasons, Why
from inferlab.serving import BlockPool


def _static_waste(random: Random) -> Problem:
    lengths = [10 * random.randint(low, low + 5) for low in (2, 8, 14, 50)]
    random.shuffle(lengths)
    used, offered = sum(lengths), len(lengths) * max(lengths)
    answer = 100 * used / offered
    return Problem(
        prompt=(
            "A static batch of four requests writes replies of "
            f"{', '.join(map(str, lengths[:3]))} and {lengths[3]} tokens. Over all the steps of "
            "this batch, what share of its slots produce a token?"
        ),
        answer=answer,
        unit="%",
        hint=(
            "The batch runs one step for each token of its longest reply. Each step has four slots."
        ),
        explanation=(
            f"It has 4 × {max(lengths)} = {offered:,} slots over all its steps, and writes "
            f"{used:,} tokens."
        ),
        slips={
            "That is the share that is wasted.": 100 - answer,
            "That is the share of steps with a full batch. Some slots still work after that.": 100
            * min(lengths)
            / max(lengths),
        },
    )


def _shared_blocks(random: Random) -> Problem:
    size, samples = 16, random.randint(3, 6)
    prompt, reply = (
        size * random.randint(10, 40) + random.randint(3, 13),
        size * random.randint(2, 6),
    )
    pool = BlockPool(total_blocks=1000, block_size=size)
    first = pool.allocate(pool.blocks_for(prompt))
    for table in [first, *(pool.fork(first) for _ in range(samples - 1))]:
        for position in range(prompt, prompt + reply):
            pool.write(table, position)
    shared = prompt // size
    return Problem(
        prompt=f"{samples} samples share a prompt of {prompt} tokens, in blocks of {size}. Each "
        f"has since added the KV of {reply} tokens. How many blocks are in use?",
        answer=pool.held_blocks,
        unit="blocks",
        tolerance=0,
        hint="Only the prompt’s full blocks stay shared. Each sample has its own copy of the rest.",
        explanation=(
            f"{shared} full blocks are shared. Each sample also needs {len(first) - shared} "
            f"blocks of its own, for the last {prompt % size} prompt tokens and its {reply} new "
            "tokens."
        ),
        slips={
            "That assumes no sharing. The prompt’s full blocks are stored only once.": samples
            * len(first),
            "Each sample needs its own copy of the prompt’s last block.": shared
            + 1
            + samples * reply // size,
        },
    )


def _paged_users(random: Random) -> Problem:
    size, pool_tokens = 32, 1024 * random.randint(40, 90)
    tokens, limit = size * random.randint(5, 9) + random.randint(1, 6), 4096
    pool = BlockPool(pool_tokens // size, size)
    each = pool.blocks_for(tokens)
    return Problem(
        prompt=f"A paged pool has {pool_tokens:,} token slots in blocks of {size}. Requests may "
        f"grow to {limit:,} tokens, but each now holds {tokens}. How many fit at this moment?",
        answer=pool.total_blocks // each,
        unit="requests",
        tolerance=0,
        hint="Round each request up to whole blocks, and the number of requests down.",
        explanation=f"Each request takes {each} of the {pool.total_blocks:,} blocks.",
        slips={
            "That reserves the limit for each, as a contiguous pool would.": pool_tokens // limit,
            "That forgets the empty slots in each request’s last block.": pool_tokens // tokens,
        },
    )


def _static_queue_time() -> tuple[float, str]:
    static, continuous = run_both(arrivals(slots=4, spread=100, rate=16, traffic=1), slots=4)
    return static.mean_wait_s / continuous.mean_wait_s, (
        f"The mean time in the queue is {duration(static.mean_wait_s)} with static batching, and "
        f"{duration(continuous.mean_wait_s)} with continuous batching. Empty slots delay every "
        "later request, so the delays add up. The figure below shows it at 16 requests per second."
    )


def _why_paging_helps() -> Reasons:
    return Reasons(
        prompt=(
            "An engine changes from contiguous KV memory to paging, and its throughput doubles. "
            "Why?"
        ),
        reason="Less memory is reserved but empty, so the batch can be larger.",
        explanation="More requests now share each read of the weights. Nothing else became faster.",
        misconceptions={
            "Paging compresses the KV cache, so each token takes fewer bytes.": (
                "A token's keys and values have the same size as before. Only their place in "
                "memory changes."
            ),
            "The attention kernel reads small blocks faster than one long region.": (
                "The kernel is a little slower, because it must look up each block in a table."
            ),
            "Blocks that are not in use move to CPU memory, as in an operating system.": (
                "Every decode step reads all the blocks of a running request, so they must all "
                "stay on the GPU."
            ),
        },
    )


QUESTIONS = {
    "static_queue_time": Prediction(
        "A batch has 4 slots, and the replies have between 3 and 25 tokens. The same requests "
        "are served in both ways. How many times as long is the mean wait in the queue with "
        "static batching?",
        Slider(
            "guess", "Your guess", (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 15, 20), 1.2, "times"
        ),
        _static_queue_time,
    ),
    "why_paging_helps": Why(_why_paging_helps),
    "static_waste": Check(_static_waste),
    "paged_users": Check(_paged_users),
    "shared_blocks": Check(_shared_blocks),
}
