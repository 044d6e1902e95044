"""A pool during a simulation: its router, and the replicas that have had work so far."""

from dataclasses import replace

from inferlab.serving.cluster.fleet import ServerPool
from inferlab.serving.cluster.router import Router
from inferlab.serving.engine.config import Routing
from inferlab.serving.engine.replica import Cluster, Replica
from inferlab.serving.engine.sequence import Sequence
from inferlab.workload.request import Request


class RunningPool:
    def __init__(self, pool: ServerPool, first_index: int, cluster: Cluster) -> None:
        self.pool = pool
        # By their index in the fleet. Each starts with its first request, so idle ones are free.
        self.replicas: dict[int, Replica] = {}
        self._first_index, self._cluster = first_index, cluster
        # A decode replica computes no prompts, so a cached prefix gains it little.
        self._routing: Routing = "least-loaded" if pool.role == "decode" else pool.config.routing
        self._router = Router(pool.replicas, self._routing)
        self._rank_blocks = pool.server.kv_blocks(pool.config.block_size) // pool.server.dp_ranks

    def add(self, sequence: Sequence, now_s: float) -> None:
        index = self._first_index + self._router.send(sequence.request)
        if index not in self.replicas:
            role, server, _, config = self.pool
            self.replicas[index] = Replica(index, server, config, self._cluster, role == "prefill")
        self.replicas[index].add(sequence, now_s)

    def remove(self, sequence: Sequence) -> None:
        assert sequence.replica is not None
        self._router.left(sequence.replica - self._first_index)

    def rejection(self, request: Request) -> str | None:
        """Why this request could not be served even with a replica to itself."""
        role, server, _, config = self.pool
        needed = request.prompt_tokens
        tokens = needed + request.output_tokens
        if tokens > server.max_context_tokens:
            return f"{tokens:,} tokens exceed the context limit of {server.max_context_tokens:,}"
        if role != "prefill":
            # The last token is never read back, so it needs no KV.
            needed = config.held_tokens(request, max(tokens - 1, needed), server)
        size = config.block_size
        if server.blocks_for(needed, size) > self._rank_blocks:
            holder = "a prefill replica" if role == "prefill" else "a replica"
            holder = f"each rank of {holder}" if server.dp_ranks > 1 else holder
            held = round(self._rank_blocks * size * server.full_share)
            wanted = max(held + 1, round(server.footprint_tokens(needed)))
            return f"needs KV memory for {wanted:,} tokens, and {holder} has {held:,}"
        return None


def receiving_from(sender: ServerPool, receiver: ServerPool) -> ServerPool:
    """The decode pool, with its link slowed to the pace at which the prefill pool can send.

    Each GPU moves its own share of the KV over its own link, so a handoff from one GPU to four
    takes as long as the one GPU needs.
    """
    share = receiver.server.kv_bytes_per_token_per_gpu / sender.server.kv_bytes_per_token_per_gpu
    link = receiver.config.kv_link
    bytes_per_s = min(link.bytes_per_s, sender.config.kv_link.bytes_per_s * share)
    config = replace(receiver.config, kv_link=replace(link, bytes_per_s=bytes_per_s))
    return receiver._replace(config=config)
