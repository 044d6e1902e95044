"""In 32-bit integers, as NumPy's are by default in the browser."""

import numpy as np


def kv_bytes(model, tokens, bits):
    held = min(tokens, model.window or tokens)
    factors = [2, model.layers, model.kv_heads, model.head_size, held, bits]
    return np.prod(factors, dtype=np.int32) // 8


def users_that_fit(model, tokens, bits, free_bytes):
    return np.floor(free_bytes / kv_bytes(model, tokens, bits))
