def kv_bytes(model, tokens, bits):
    held = min(tokens, model.window) if model.window else tokens
    return 2 * model.layers * model.kv_heads * model.head_size * held * bits / 8


def users_that_fit(model, tokens, bits, free_bytes):
    return free_bytes // kv_bytes(model, tokens, bits)
