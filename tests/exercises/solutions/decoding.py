import numpy as np


class KVCache:
    def __init__(self):
        self.layers = {}

    def length(self):
        return self.layers[0][0].shape[1] if self.layers else 0

    def extend(self, layer, keys, values):
        if layer in self.layers:
            keys = np.concatenate([self.layers[layer][0], keys], axis=1)
            values = np.concatenate([self.layers[layer][1], values], axis=1)
        self.layers[layer] = keys, values
        return keys, values


def generate(forward, prompt, limit, end):
    cache, unread, reply = KVCache(), prompt, []
    while len(reply) < limit and end not in reply:
        logits = forward(unread, cache)
        reply.append(int(np.argmax(logits[-1])))
        unread = reply[-1:]
    return reply
