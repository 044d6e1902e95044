from math import ceil


class Allocator:
    def __init__(self, total_blocks, block_size):
        self.size, self.spare = block_size, list(range(total_blocks))
        self.holders = [0] * total_blocks
        self.tables, self.lengths = {}, {}

    def table(self, name):
        return self.tables[name]

    def append(self, name, tokens):
        table, length = self.tables.get(name, []), self.lengths.get(name, 0)
        copies = length % self.size > 0 and self.holders[table[-1]] > 1
        needed = ceil((length + tokens) / self.size) - len(table) + copies
        if needed > len(self.spare):
            return False
        if copies:
            self.holders[table.pop()] -= 1
        for _ in range(needed):
            table.append(self.spare.pop(0))
            self.holders[table[-1]] = 1
        self.tables[name], self.lengths[name] = table, length + tokens
        return True

    def free(self, name):
        del self.lengths[name]
        for block in self.tables.pop(name):
            self.holders[block] -= 1
            if self.holders[block] == 0:
                self.spare.append(block)

    def fork(self, name, twin):
        self.tables[twin] = list(self.tables[name])
        self.lengths[twin] = self.lengths[name]
        for block in self.tables[name]:
            self.holders[block] += 1
