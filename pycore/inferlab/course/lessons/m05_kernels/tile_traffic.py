"""Traffic against tile size and against length, and the SRAM that limits the tile."""

from functools import cache
from math import ceil
from typing import Any

from inferlab.catalog.formats import BF16
from inferlab.common.wording import counted, number, size
from inferlab.course.figure import Figure, Frame, Readout, Run, Snippet
from inferlab.course.formulas.attention_traffic import (
    least_bytes,
    naive_bytes,
    on_chip_bytes,
    tiled_bytes,
)
from inferlab.course.formulas.occupancy import SM_SHARED_BYTES
from inferlab.course.inputs import Slider, Switch
from inferlab.course.lessons.m05_kernels._head import HEAD_SIZE, TOKENS

_TILES = (16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512)
_MOST_DRAWN_READS = 128


@cache
def _largest_tile(head_dim: int) -> int:
    tile = 1
    while on_chip_bytes(head_dim, tile + 1) <= SM_SHARED_BYTES:
        tile += 1
    return tile


def _story(context: int, head_dim: int, tile: int, causal: bool) -> tuple[str, str]:
    ratio = naive_bytes(context, head_dim) / tiled_bytes(context, head_dim, tile, causal)
    largest, tiles = _largest_tile(head_dim), counted(ceil(context / tile), "tile")
    if tile > largest:
        return f"Tiles of {tile} do not fit on the chip.", (
            f"They need {size(on_chip_bytes(head_dim, tile))} of SRAM, and an SM has "
            f"{size(SM_SHARED_BYTES)}. With this head size, the largest tile is {largest} tokens, "
            "so no kernel can reach the traffic shown."
        )
    reads = "K and V only as far as the diagonal" if causal else "all of K and V"
    reason = f"The queries form {tiles}, and each tile reads {reads}."
    if ratio < 1.1:
        amount = "about as much as" if ratio > 0.9 else f"{number(1 / ratio, 2)}× as much as"
        return f"Tiles of {tile} move {amount} the naive kernels.", (
            f"{reason} With such small tiles, the repeated reads cancel the saving."
        )
    return f"The naive kernels move {number(ratio, 2)}× as much as tiles of {tile}.", (
        f"{reason} Larger tiles mean fewer reads, until SRAM runs out at {largest} tokens. On a "
        "real GPU, the L2 cache serves many repeated reads, so the HBM traffic is between the "
        "two lower bars."
    )


def _reads(context: int, head_dim: int, tile: int, causal: bool) -> list[float]:
    """The bytes of K and V that each tile of queries reads: one sum, if too many to draw."""
    ends = range(tile, context + tile, tile)
    keys = [min(end, context) if causal else context for end in ends]
    reads = [2 * count * head_dim * BF16.bytes_per_element for count in keys]
    return reads if len(reads) <= _MOST_DRAWN_READS else [sum(reads)]


def _strip(name: str, parts: list[tuple[str, float]], now: float, doubled: float) -> dict[str, Any]:
    return {
        "name": name,
        "parts": parts,
        "size": size(now),
        "growth": f"{number(doubled / now, 2)}×",
    }


def compute(tile: int, context: int, head_dim: int, causal: bool) -> Run:
    naive, least = naive_bytes(context, head_dim), least_bytes(context, head_dim)
    tiled, held = tiled_bytes(context, head_dim, tile, causal), on_chip_bytes(head_dim, tile)
    thin, scores = (tile * side * BF16.bytes_per_element for side in (head_dim, tile))
    whole, square = (context * side * BF16.bytes_per_element for side in (head_dim, context))
    reads = [("K", each) for each in _reads(context, head_dim, tile, causal)]
    strips = [
        _strip(
            "Naive",
            [(name, square if name in "SP" else whole) for name in "QKSSPPVO"],
            naive,
            naive_bytes(2 * context, head_dim),
        ),
        _strip(
            "Tiled",
            [("Q", whole), *reads, ("O", whole)],
            tiled,
            tiled_bytes(2 * context, head_dim, tile, causal),
        ),
        _strip(
            "Least", [(name, whole) for name in "QKVO"], least, least_bytes(2 * context, head_dim)
        ),
    ]
    return Run(
        scene={
            "tile": tile,
            "tokens": context,
            "causal": causal,
            "strips": strips,
            "difference": size(abs(naive - tiled)),
            "byTile": [
                [side, tiled_bytes(context, head_dim, side, causal) / naive] for side in _TILES
            ],
            "largestTile": _largest_tile(head_dim),
            "chip": {
                "parts": [*((name, thin) for name in "QKVO"), ("scores", scores)],
                "held": held,
                "room": SM_SHARED_BYTES,
                "words": f"{size(held)} of {size(SM_SHARED_BYTES)}",
            },
        },
        frames=[
            Frame(
                *_story(context, head_dim, tile, causal),
                readouts=[
                    Readout("Naive traffic", size(naive), "attention"),
                    Readout("Tiled traffic", size(tiled), "kv"),
                    Readout("Minimum traffic", size(least), "memory"),
                    Readout(
                        "Held on the chip",
                        size(held),
                        "stall" if held > SM_SHARED_BYTES else "plain",
                    ),
                ],
            )
        ],
        math=[each.working for each in (naive, tiled, least, held)],
        python=Snippet(
            "from inferlab.course.formulas.attention_traffic import naive_bytes, on_chip_bytes, "
            "tiled_bytes\n",
            {
                f"naive_bytes({context}, {head_dim})": float(naive),
                f"tiled_bytes({context}, {head_dim}, {tile}, causal={causal})": float(tiled),
                f"on_chip_bytes({head_dim}, {tile})": float(held),
            },
        ),
    )


FIGURE = Figure(
    kind="calculator",
    title="How big should a tile be?",
    blurb=(
        "Make the tile larger until it no longer fits in SRAM. Then make it smaller until tiling "
        "moves more bytes than naive attention."
    ),
    inputs=(
        Slider("tile", "Tile size", _TILES, 128, unit="tokens"),
        TOKENS,
        HEAD_SIZE,
        Switch("causal", "Causal mask", True),
    ),
    legend={
        "token": "Q, O",
        "kv": "K, V",
        "attention": "Scores",
        "stall": "Does not fit, or wasted",
    },
    basis="One head in BF16, on an H100",
    compute=compute,
)
