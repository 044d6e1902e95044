"""The small model as exercise 3 lends it: it runs on the learner's cache, and logs each pass."""

from typing import Any, NamedTuple

from inferlab.course.exercises.arrays import expect_array
from inferlab.course.exercises.exercise import Code, Exhibit, Failure
from inferlab.course.exercises.values import (
    as_whole,
    as_wholes,
    said,
    shared_state_slip,
    shown,
    wrong_kind,
)
from inferlab.nn import shipped, tokenizer
from inferlab.nn.kv_cache import KVCache
from inferlab.nn.model import Array
from inferlab.nn.transformer import forward

_MOST_TOKENS = 64  # in a cache, and passes in a reply: far more than any check needs


class WatchedCache(KVCache):
    """Keeps a true cache beside the learner's, and fails as soon as the two differ."""

    def __init__(self, theirs: Any) -> None:
        super().__init__()
        self.theirs = theirs

    def extend(self, layer: int, keys: Array, values: Array) -> tuple[Array, Array]:
        all_keys, all_values = super().extend(layer, keys, values)
        found = self.theirs.extend(layer, keys.copy(), values.copy())
        if not isinstance(found, tuple | list) or len(found) != 2:
            raise wrong_kind(found, "The result of `extend`", "a pair: (keys, values)")
        pairs = (("keys", all_keys, all_values), ("values", all_values, all_keys))
        for each, (name, held, other) in zip(found, pairs, strict=True):
            try:
                expect_array(each, held, f"The array of {name}", {"Return keys first.": other})
            except Failure as failure:
                shape = getattr(each, "shape", held.shape)
                if shape != held.shape:
                    failure.slip = (
                        "Return all that the layer holds, not only the new tokens."
                        if shape == keys.shape
                        else "Join along the token axis, `axis=1`, and keep each layer apart."
                    )
                raise
        return all_keys, all_values

    def expect_length(self) -> None:
        if (found := as_whole(self.theirs.length(), "The length")) != self.tokens:
            slip = "The tokens are the middle axis of a layer's keys: `shape[1]`."
            if not self.tokens:
                slip = shared_state_slip(type(self.theirs))
            elif found == self.tokens * len(self.keys):
                slip = "Every layer holds the same tokens. Count them once."
            raise Failure(
                "`length()` is not the number of tokens held.",
                shown("Expected", self.tokens),
                shown("You gave", found),
                slip=slip,
            )


class Pass(NamedTuple):
    cached: int  # tokens that the cache held before it
    read: list[int]


class WatchedModel:
    def __init__(self) -> None:
        self.passes: list[Pass] = []
        self._caches: dict[int, WatchedCache] = {}  # by id, which lasts while this holds each

    def forward(self, tokens: object, cache: object) -> Array:
        read = as_wholes(tokens, "`tokens`, even if there is only one,")
        if not read or not all(0 <= token < len(tokenizer.VOCABULARY) for token in read):
            raise Failure(
                f"`forward` takes one or more tokens, from 0 to {len(tokenizer.VOCABULARY) - 1}.",
                shown("You gave", read),
                slip="Choose from the last row alone: `logits[-1]`." if read else "",
            )
        if not hasattr(cache, "extend") or not hasattr(cache, "length"):
            raise Failure("`forward` needs one of your `KVCache`s.", shown("You gave", cache))
        watched = self._caches.setdefault(id(cache), WatchedCache(cache))
        watched.expect_length()
        self.passes.append(Pass(watched.tokens, read))
        if max(len(self.passes), watched.tokens + len(read)) > _MOST_TOKENS:
            raise Failure("The reply does not stop.", self.log(), slip=self.slip() or _UNENDING)
        return forward(shipped.load(), read, watched).logits

    def reply(self, code: Code, prompt: list[int], limit: int) -> list[int]:
        found = code["generate"](self.forward, prompt.copy(), limit, tokenizer.END)
        return as_wholes(found, "The reply")

    def log(self) -> Exhibit:
        lines = [f"forward({each.read}, cache)  # {each.cached} cached" for each in self.passes[:4]]
        return said("Your first passes", *lines or ["(none)"])

    def slip(self) -> str:
        if len(self.passes) < 2:
            return ""
        if len(self._caches) > 1:
            return "Each pass gets a new, empty cache. Make one before the loop, and keep it."
        if len(self.passes[1].read) > len(self.passes[0].read):
            return "The cache already holds the earlier tokens. Pass only the newest."
        return ""


_UNENDING = "Stop after `limit` tokens, or after `end`."
