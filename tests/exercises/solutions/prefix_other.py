"""No tree: the prompts in order, where the best match is one of two neighbours."""

from bisect import bisect, insort
from operator import eq


class PrefixCache:
    def __init__(self, block_size):
        self.size, self.prompts = block_size, [[]]

    def insert(self, tokens):
        insort(self.prompts, tokens)

    def match(self, tokens):
        at = bisect(self.prompts, tokens)
        near = self.prompts[at - 1 : at + 1]
        shared = max([*map(eq, each, tokens), False].index(False) for each in near)
        return shared - shared % self.size
