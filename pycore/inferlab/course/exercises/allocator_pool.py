"""The calls of exercise 5, and the simulator's pool answering them."""

from typing import Any, NamedTuple

from inferlab.serving import BlockPool

Tables = dict[str, list[int]]


class Call(NamedTuple):
    method: str  # append, fork or free
    name: str
    argument: Any = None  # the tokens to append, or the name of the fork

    def __str__(self) -> str:
        arguments = [self.name] if self.argument is None else [self.name, self.argument]
        return f"{self.method}({', '.join(map(repr, arguments))})"

    def on(self, allocator: Any) -> object:
        arguments = [] if self.argument is None else [self.argument]
        return getattr(allocator, self.method)(self.name, *arguments)


class TrueAllocator:
    """The simulator's pool, behind the methods of the exercise."""

    def __init__(self, total_blocks: int, block_size: int) -> None:
        self.pool = BlockPool(total_blocks, block_size)
        self.tables: Tables = {}
        self.lengths: dict[str, int] = {}

    def allows(self, call: Call) -> bool:
        is_new = call.argument not in self.tables
        return call.method == "append" or (call.name in self.tables and is_new)

    def table(self, name: str) -> list[int]:
        return self.tables[name]

    def append(self, name: str, tokens: int) -> bool:
        table, length, pool = self.tables.get(name, []), self.lengths.get(name, 0), self.pool
        copies = length % pool.block_size > 0 and pool.ref_counts()[table[-1]] > 1
        if not pool.can_allocate(pool.blocks_for(length + tokens) - len(table) + copies):
            return False
        for position in range(length, length + tokens):
            pool.write(table, position)
        self.tables[name], self.lengths[name] = table, length + tokens
        return True

    def fork(self, name: str, twin: str) -> None:
        self.tables[twin], self.lengths[twin] = (
            self.pool.fork(self.tables[name]),
            self.lengths[name],
        )

    def free(self, name: str) -> None:
        self.pool.free(self.tables.pop(name))
        del self.lengths[name]
