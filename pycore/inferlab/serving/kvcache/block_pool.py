"""KV memory as numbered blocks. A block table is a plain list of those numbers."""

from collections import Counter


class OutOfBlocksError(Exception):
    """The pool cannot supply what was asked. Ask `can_allocate` first."""


class BlockPool:
    """Paged memory: any free block will do, and several holders may share one."""

    def __init__(self, total_blocks: int, block_size: int) -> None:
        self.total_blocks = total_blocks
        self.block_size = block_size
        self.held_blocks = 0
        # Blocks that decoding sequences have grown into, but whose numbers nobody has needed yet.
        self.promised_blocks = 0
        # Numbers are made on first use, so that a vast pool costs nothing.
        self._made = 0
        self._recycled: list[int] = []
        # Holders beyond the first. Most blocks have none, and then move as whole lists.
        self._sharers: Counter[int] = Counter()

    @property
    def free_blocks(self) -> int:
        return self.total_blocks - self.held_blocks - self.promised_blocks

    def blocks_for(self, tokens: int) -> int:
        return -(-tokens // self.block_size)

    def ref_counts(self) -> dict[int, int]:
        """The number of holders of each block in use."""
        shared = {block: 1 + others for block, others in self._sharers.items()}
        return dict.fromkeys(self._in_use(), 1) | shared

    def can_allocate(self, count: int) -> bool:
        return count <= self.free_blocks

    def allocate(self, count: int) -> list[int]:
        if not self.can_allocate(count):
            raise OutOfBlocksError(f"cannot allocate {count} blocks, with {self.free_blocks} free")
        blocks = self._take(count)
        self.held_blocks += count
        return blocks

    def free(self, blocks: list[int]) -> None:
        """One holder fewer for each block. A block returns to the pool with its last holder."""
        if self._sharers:
            shared = Counter(block for block in blocks if block in self._sharers)
            blocks = [block for block in blocks if block not in shared]
            self._sharers -= shared
        self.held_blocks -= len(blocks)
        self._give_back(blocks)

    def reserve(self, count: int) -> None:
        """Hold memory that is in no block table. A negative count gives it back."""
        self.held_blocks += count

    def fork(self, block_table: list[int]) -> list[int]:
        """A second table over the same blocks, as for another sample of one prompt."""
        self._sharers.update(block_table)
        return block_table.copy()

    def write(self, block_table: list[int], position: int) -> int | None:
        """Make the token at `position` writable. Returns the block that was copied, if any."""
        index = position // self.block_size
        if index >= len(block_table):
            block_table += self.allocate(index + 1 - len(block_table))
        block = block_table[index]
        if block not in self._sharers:
            return None
        # Copy-on-write: the other holders keep the original.
        [block_table[index]] = self.allocate(1)
        self.free([block])
        return block

    def _take(self, count: int) -> list[int]:
        blocks = self._recycled[: -count - 1 : -1]  # the most recently freed first
        if blocks:
            del self._recycled[-len(blocks) :]
        if missing := count - len(blocks):
            blocks += range(self._made, self._made + missing)
            self._made += missing
        return blocks

    def _give_back(self, blocks: list[int]) -> None:
        self._recycled += blocks[::-1]

    def _in_use(self) -> list[int]:
        return sorted(set(range(self._made)).difference(self._recycled))


class ContiguousPool(BlockPool):
    """Memory before paging: an allocation is one unbroken run, so holes can go to waste."""

    def __init__(self, total_blocks: int, block_size: int) -> None:
        super().__init__(total_blocks, block_size)
        self._taken = bytearray()

    def can_allocate(self, count: int) -> bool:
        return count <= self.free_blocks and self._first_fit(count) + count <= self.total_blocks

    def _first_fit(self, count: int) -> int:
        hole = self._taken.find(bytes(count))
        return hole if hole >= 0 else self._taken.rfind(1) + 1

    def _take(self, count: int) -> list[int]:
        start = self._first_fit(count)
        self._taken[start : start + count] = b"\1" * count
        return list(range(start, start + count))

    def _give_back(self, blocks: list[int]) -> None:
        for block in blocks:
            self._taken[block] = 0

    def _in_use(self) -> list[int]:
        return [block for block, taken in enumerate(self._taken) if taken]
