"""Preallocated, in float32, reading a token at a time and using up its prompt."""

import numpy as np


class KVCache:
    def __init__(self):
        self.store, self.used = None, [0] * 8

    def length(self):
        return np.int32(self.used[0])

    def extend(self, layer, keys, values):
        heads, new, size = keys.shape
        if self.store is None:
            self.store = np.zeros((8, 2, heads, 100, size), np.float32)
        start, self.used[layer] = self.used[layer], self.used[layer] + new
        self.store[layer, :, :, start : start + new] = keys, values
        return list(self.store[layer, :, :, : start + new])


def generate(forward, prompt, limit, end):
    cache, reply = KVCache(), []
    while prompt:
        logits = forward(np.array([prompt.pop(0)]), cache)
    for _ in range(limit):
        reply.append(logits.argmax())
        if reply[-1] == end:
            break
        logits = forward((reply[-1],), cache)
    return np.array(reply)
