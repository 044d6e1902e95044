"""No counts and no free list: any block that no table has, chosen at random."""

import random

import numpy as np


class Allocator:
    def __init__(self, total_blocks, block_size):
        self.blocks, self.size, self.sequences = set(range(total_blocks)), block_size, {}

    def table(self, name):
        return np.array(self.sequences[name][0], np.int32)

    def append(self, name, tokens):
        table, length = self.sequences.get(name, ((), 0))
        others = {b for each, (held, _) in self.sequences.items() if each != name for b in held}
        if length % self.size and table[-1] in others:
            table = table[:-1]
        spare = sorted(self.blocks - others - set(table))
        needed = -(-(length + tokens) // self.size) - len(table)
        if needed <= len(spare):
            self.sequences[name] = (*table, *random.sample(spare, needed)), length + tokens
        return np.bool_(needed <= len(spare))

    def free(self, name):
        del self.sequences[name]

    def fork(self, name, twin):
        self.sequences[twin] = self.sequences[name]
