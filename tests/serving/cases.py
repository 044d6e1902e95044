"""Small random services with tight memory, covering every switch."""

from dataclasses import replace
from random import Random

from inferlab.catalog import Link
from inferlab.serving import ADMISSION_ORDERS, EngineConfig, RoundCost, Server, Speculation, Tier
from inferlab.workload import Request, Workload, fixed_users, generate


class BentCost:
    """Grows with context, with a bend and three caps, so that a jump has to find them all."""

    caps = (12, 40, 75)

    def step_s(self, decodes, chunks) -> float:
        sequences, context_tokens, capped_tokens, tokens_each = decodes
        computing = 0.0031 * sequences * tokens_each
        reading = 4.3e-5 * context_tokens + 0.6e-5 * sum(capped_tokens)
        prefill = sum(new * (3.7e-4 + 1.1e-6 * cached) for new, cached in chunks)
        return 0.0071 + max(computing, reading) + prefill


def random_requests(random: Random) -> list[Request]:
    workload = Workload(
        prompt_tokens=random.choice([3, 20, 60]),
        output_tokens=random.choice([2, 15, 50]),
        thinking_tokens=random.choice([0, 0, 12]),
        spread=random.choice([0, 0.8]),
        system_tokens=random.choice([0, 16, 45]),
        system_prompts=random.choice([1, 4]),
        turns=random.choice([1, 3]),
        pause_s=random.choice([0, 0.3]),
        giant_share=random.choice([0, 0.1]),
        giant_tokens=350,
    )
    seed = random.randrange(1000)
    if random.random() < 0.25:
        return fixed_users(workload, 6, 4, seed=seed)
    rate_per_s, burstiness = random.choice([4, 20, 100]), random.choice([0, 1, 2])
    requests = generate(workload, rate_per_s, 24 / rate_per_s, burstiness=burstiness, seed=seed)
    requests[-1] = replace(requests[-1], output_tokens=0, thinking_tokens=0)
    return requests


def random_config(random: Random) -> EngineConfig:
    pick = random.choice
    replicas, prefix_cache = pick([1, 1, 2, 3]), random.random() < 0.7
    tiers = (Tier("CPU", 60e3, Link("fast", 9e6)), Tier("SSD", 200e3, Link("slow", 2e6)))
    return EngineConfig(
        continuous=random.random() < 0.75,
        max_num_seqs=pick([1, 4, 64, 64]),
        max_num_batched_tokens=pick([8, 48, 1000]),
        chunked_prefill=pick([True, False]),
        admission=pick(list(ADMISSION_ORDERS.values())),
        paged=random.random() < 0.75,
        block_size=pick([1, 4, 16]),
        reserved_output_tokens=pick([None, 10]),
        preemption=pick(["recompute", "swap"]),
        swap_link=Link("swap", 5e6),
        prefix_cache=prefix_cache,
        offload=tiers[: pick([0, 1, 2])] if prefix_cache else (),
        offload_policy=pick(["auto", "load", "recompute"]),
        speculation=pick([None, None, Speculation(3, 0.7), Speculation(2, 1.0, 0)]),
        replicas=replicas,
        prefill_replicas=random.randrange(replicas),
        kv_link=Link("handoff", 4e6),
        routing=pick(["round-robin", "least-loaded", "prefix-aware"]),
    )


def random_case(seed: int) -> tuple[list[Request], Server, EngineConfig]:
    random = Random(seed)
    server = Server(
        # Round costs and clockwork arrivals put many events at exactly the same instant.
        cost=random.choice([RoundCost(1000, 0.01, 0), RoundCost(2500), BentCost()]),
        kv_tokens=random.choice([150, 260, 500, 5000]),
        max_context_tokens=random.choice([300, 10_000]),
        kv_bytes_per_token_per_gpu=1000,
        state_tokens=random.choice([0, 0, 0, 10]),
    )
    requests, config = random_requests(random), random_config(random)
    if random.random() < 0.3:
        window, share = random.choice([8, 30, 90]), random.choice([0.5, 0.85, 1])
        server = replace(server, window=window, windowed_share=share)
    ranks, is_async = random.choice([1, 1, 1, 2]), random.random() < 0.5
    return requests, replace(server, dp_ranks=ranks, async_scheduling=is_async), config
