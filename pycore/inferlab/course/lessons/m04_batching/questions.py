from random import Random

from inferlab.course.questions import Check, Problem
from inferlab.serving import BlockPool


def _static_waste(random: Random) -> Problem:
    lengths = [10 * random.randint(low, low + 5) for low in (2, 8, 14, 50)]
    random.shuffle(lengths)
    used, offered = sum(lengths), len(lengths) * max(lengths)
    answer = 100 * used / offered
    return Problem(
        prompt=f"A static batch of four writes replies of {', '.join(map(str, lengths[:3]))} and "
        f"{lengths[3]} tokens. Over the life of the batch, what share of its seats do useful work?",
        answer=answer,
        unit="%",
        hint="The batch runs for as many steps as its longest reply has tokens, with four seats "
        "in each step.",
        explanation=f"It offers 4 × {max(lengths)} = {offered:,} places, and writes {used:,} "
        "tokens.",
        slips={
            "That is the share that is wasted.": 100 - answer,
            "That is how long the batch stays full. Some seats go on working after that.": 100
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
        explanation=f"{shared} full blocks are shared. Each sample holds the other {prompt % size} "
        f"prompt tokens and its own {reply} in {len(first) - shared} blocks.",
        slips={
            "That shares nothing. The prompt’s full blocks are stored once.": samples * len(first),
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
        explanation=f"Each takes {each} of the {pool.total_blocks:,} blocks.",
        slips={
            "That reserves the limit for each, as a contiguous pool would.": pool_tokens // limit,
            "That forgets the empty slots in each request’s last block.": pool_tokens // tokens,
        },
    )


QUESTIONS = {
    "static_waste": Check(_static_waste),
    "paged_users": Check(_paged_users),
    "shared_blocks": Check(_shared_blocks),
}
