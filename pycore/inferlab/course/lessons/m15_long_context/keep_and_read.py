"""One layer of each of five designs, shrunk to a few tokens, as a text passes through it."""

from dataclasses import replace
from random import Random
from typing import Any

from inferlab.catalog import MODELS
from inferlab.catalog.architecture import Caching
from inferlab.catalog.attention import Attention, LatentAttention
from inferlab.catalog.cache import Read
from inferlab.catalog.compressed import CompressedAttention
from inferlab.common.wording import counted
from inferlab.course.figure import Figure, Frame, Readout, Run, Snippet
from inferlab.course.formulas.long_context import tokens_covered
from inferlab.course.inputs import Choice, Slider
from inferlab.perf import Working

TOKENS = 32
EXAMPLES = {
    "Full": "llama-3.1-70b",
    "Sliding window": "gemma-4-31b",
    "Linear": "qwen3.5-27b",
    "Sparse": "deepseek-v3.2",
    "Compressed": "deepseek-v4-flash",
}


def _shrunk(window: int, top_k: int, ratio: int) -> dict[str, Caching]:
    """Each model's own block, with the learner's sizes. Linear attention has no cache."""

    def blocks(design: str) -> list[Caching]:
        return list(MODELS[EXAMPLES[design]].attention_counts)

    sliding = next(b for b in blocks("Sliding window") if isinstance(b, Attention) and b.window)
    sparse = next(b for b in blocks("Sparse") if isinstance(b, LatentAttention))
    pooling = next(
        b
        for b in blocks("Compressed")
        if isinstance(b, CompressedAttention) and b.ratio and not b.indexer
    )
    return {
        "Full": blocks("Full")[0],
        "Sliding window": replace(sliding, window=window),
        "Sparse": replace(sparse, top_k=top_k),
        "Compressed": replace(pooling, window=window, ratio=ratio),
    }


def _store(read: Read, context: int) -> dict[str, Any]:
    """The entries that one cache holds, and those that the newest token reads."""
    cache, each = read.cache, read.cache.tokens_per_entry
    kept = list(range(max(0, context - (cache.window or context)), context // each))
    count = int(tokens_covered(read, context)) // each
    # A trained indexer picks by content. A seeded draw stands in for it.
    chosen = sorted(Random(context).sample(kept, count)) if read.selected else kept
    return {"kind": cache.kind, "tokensEach": each, "kept": kept, "read": chosen}


def _counts(stores: list[dict[str, Any]]) -> tuple[int, int]:
    main = [store for store in stores if store["kind"] != "index"]
    return sum(len(each["kept"]) for each in main), sum(len(each["read"]) for each in main)


def _story(context: int, window: int, top_k: int, ratio: int, pooled_kept: int) -> tuple[str, str]:
    if context <= min(window, top_k):
        return "The text is short, so every cache still holds all of it.", (
            "The window is not over its limit, and the sparse layer can pick every token. The "
            "linear layer has added each token to one state, whose size never changes."
        )
    sliding = (
        f"The window has dropped {counted(context - window, 'token')}."
        if context > window
        else "The window still holds every token."
    )
    sparse = (
        f"The sparse layer reads {top_k} but keeps all {context}, because the next token may pick "
        "others."
        if context > top_k
        else "The sparse layer can still pick every token."
    )
    return f"At token {context}, full attention keeps and reads {context} entries.", (
        f"{sliding} {sparse} The compressed layer keeps {pooled_kept}: its window, and one entry "
        f"for every {ratio} tokens. The linear layer still has one state."
    )


def compute(window: int, top_k: int, ratio: int) -> Run:
    blocks, frames = _shrunk(window, top_k, ratio), []
    for context in range(1, TOKENS + 1):
        stores = {name: [_store(r, context) for r in block.reads] for name, block in blocks.items()}
        counts = {name: _counts(each) for name, each in stores.items()}
        labels = {name: f"keeps {kept}, reads {read}" for name, (kept, read) in counts.items()}
        labels["Linear"] = "one state"
        lanes = [{"stores": stores.get(name, []), "label": labels[name]} for name in EXAMPLES]
        frames.append(
            Frame(
                *_story(context, window, top_k, ratio, counts["Compressed"][0]),
                {"context": context, "lanes": lanes},
                [Readout(f"{name}: entries read", f"{n}", "kv") for name, (_, n) in counts.items()],
            )
        )
    designs = [{"name": name, "model": MODELS[model].label} for name, model in EXAMPLES.items()]
    return Run(
        scene={"tokens": TOKENS, "designs": designs},
        frames=frames,
        math=[
            Working(
                f"Entries in the compressed layer, at token {TOKENS}",
                "window + tokens ÷ tokens per entry",
                f"{window} + {TOKENS} ÷ {ratio}",
                f"{counts['Compressed'][0]}",
            )
        ],
        python=Snippet(
            "from inferlab.perf.cost.batch import Span\n\n"
            f"window, top_k = Span({window}), Span({top_k}, selected=True)\n",
            {
                f"window.seen({TOKENS})": counts["Sliding window"][1],
                f"top_k.seen({TOKENS})": counts["Sparse"][1],
                f"window.seen({TOKENS}) + {TOKENS} // {ratio}": counts["Compressed"][1],
            },
        ),
    )


_GUESS_CASE = {"top_k": 4}
FIGURE = Figure(
    kind="loop",
    title="What does each kind of attention keep, and what does it read?",
    blurb="The same text passes through five layers. Each arc is one read by the newest token. "
    "Let the sparse layer pick only a few tokens. Which layers can still reach the first token?",
    inputs=(
        Slider("window", "Window", tuple(range(2, 17)), 6, "tokens"),
        Slider("top_k", "Sparse layer picks", (*range(2, 17), TOKENS), TOKENS, "tokens"),
        Choice("ratio", "Tokens per compressed entry", {2: "2", 4: "4", 8: "8"}, 8),
    ),
    legend={
        "token": "The newest token",
        "kv": "Kept: solid if read in this step",
        "attention": "A read",
        "memory": "Recurrent state",
    },
    basis="Real designs at toy sizes. The sparse picks are random",
    compute=compute,
    guess_case=_GUESS_CASE,
    former_defaults=_GUESS_CASE,
    loop_seconds=16,
    loop_poster=1,
)
