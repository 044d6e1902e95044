"""What is rented: pools of replicas, each pool with its own role, deployment and count."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

from inferlab.common.errors import InputError
from inferlab.common.ranges import require_positive
from inferlab.perf import Deployment
from inferlab.serving.engine.config import EngineConfig
from inferlab.serving.engine.costs import RoundCost, SlowedCost
from inferlab.serving.engine.server import Server

Role = Literal["both", "prefill", "decode"]

# A search runs one deployment many times, and its server remembers the step costs it has met.
_server_of = lru_cache(maxsize=256)(Server.of)


class ServerPool(NamedTuple):
    """A pool, as far as the simulator needs to know. Its servers need not be real models."""

    role: Role
    server: Server
    replicas: int
    config: EngineConfig

    @property
    def kv_blocks(self) -> int:
        """Of one replica."""
        return self.server.kv_blocks(self.config.block_size)


def identical_servers(server: Server, config: EngineConfig) -> list[ServerPool]:
    """The short way to ask for pools: `config` counts the replicas, and all are alike."""
    if not (prefill := config.prefill_replicas):
        return [ServerPool("both", server, config.replicas, config)]
    return [
        ServerPool("prefill", server, prefill, config),
        ServerPool("decode", server, config.replicas - prefill, config),
    ]


@dataclass(frozen=True)
class Pool:
    """Replicas that are all alike. The last four fields change what the deployment would give."""

    role: Role
    deployment: Deployment
    replicas: int = 1
    config: EngineConfig = field(default_factory=EngineConfig)  # of each replica's engine
    max_context_tokens: int | None = None
    kv_tokens: int | None = None
    round_cost: RoundCost | None = None
    slowdown: float = 1  # Every step takes this many times as long.

    def __post_init__(self) -> None:
        if self.role not in get_args(Role):
            raise InputError(f"a pool's role is both, prefill or decode, not {self.role!r:.40}")
        if self.config.replicas != 1:
            raise InputError("give the count of replicas to the pool, and not to its EngineConfig")
        replace(self.config, replicas=self.replicas)  # It refuses a bad count.
        require_positive(slowdown=self.slowdown)

    @property
    def gpus(self) -> int:
        return self.replicas * self.deployment.gpus

    @property
    def server(self) -> Server:
        server = _server_of(self.deployment, self.config.draft_tokens)
        cost = self.round_cost or server.cost
        return replace(
            server,
            cost=cost if self.slowdown == 1 else SlowedCost(cost, self.slowdown),
            front_end_s=0 if self.round_cost else server.front_end_s,
            async_scheduling=server.async_scheduling and not self.round_cost,
            kv_tokens=self.kv_tokens or server.kv_tokens,
            max_context_tokens=self.max_context_tokens or server.max_context_tokens,
        )


@dataclass(frozen=True, init=False)
class Fleet:
    """One pool that does both phases, or a prefill pool and then a decode pool.

    It is a plain value: it can be compared, be a key of a cache, and be sent to another process.
    """

    pools: tuple[Pool, ...]

    def __init__(self, *pools: Pool) -> None:
        if [pool.role for pool in pools] not in (["both"], ["prefill", "decode"]):
            raise InputError(
                "a fleet is one pool with the role both, or a prefill pool and then a decode pool"
            )
        first, last = pools[0], pools[-1]
        for what, sent, received in (
            ("model", first.deployment.model, last.deployment.model),
            ("KV format", first.deployment.kv, last.deployment.kv),
            ("block size", first.config.block_size, last.config.block_size),
        ):
            if sent != received:
                raise InputError(f"the pools hand over KV cache, so they need the same {what}")
        object.__setattr__(self, "pools", pools)

    @property
    def decode_pool(self) -> Pool:
        """The pool that writes the replies. If it is the only one, it reads the prompts too."""
        return self.pools[-1]

    @property
    def replicas(self) -> int:
        return sum(pool.replicas for pool in self.pools)

    @property
    def gpus(self) -> int:
        return sum(pool.gpus for pool in self.pools)

    def dollars_per_hour(self, spare_replicas: int = 0) -> float | None:
        """With that many spares in each pool. None if a device has no rent."""
        total = 0.0
        for pool in self.pools:
            if (rent := pool.deployment.dollars_per_hour) is None:
                return None
            total += rent * (pool.replicas + spare_replicas)
        return total

    def server_pools(self) -> list[ServerPool]:
        return [ServerPool(p.role, p.server, p.replicas, p.config) for p in self.pools]
