class PrefixCache:
    def __init__(self, block_size):
        self.size, self.root = block_size, {}

    def blocks(self, tokens):
        starts = range(0, len(tokens) - self.size + 1, self.size)
        return [tuple(tokens[start : start + self.size]) for start in starts]

    def insert(self, tokens):
        node = self.root
        for block in self.blocks(tokens):
            node = node.setdefault(block, {})

    def match(self, tokens):
        node, found = self.root, 0
        for block in self.blocks(tokens):
            if block not in node:
                break
            node, found = node[block], found + len(block)
        return found
