"""Shrinks Pyodide's snapshot. Half of it is what a new engine's memory holds already."""

import struct
from typing import NamedTuple

_LONG_RUN = bytes(2**20)


class Trimmed(NamedTuple):
    content: bytes
    layout: dict[str, object]
    """For web/python/worker.js: the content is a header, then each part as (address, bytes)."""


def without_known_memory(snapshot: bytes, engine_memory: bytes) -> Trimmed:
    """Keeps the static data that Python changes, and the heap.

    Before them are the engine's constants. The unused stack between them, and all that is above
    the heap, are zeros.
    """
    _magic, header_bytes = struct.unpack_from("<II", snapshot)
    memory = snapshot[header_bytes:]
    pairs = enumerate(zip(memory, engine_memory, strict=False))
    static_start = next(address for address, (now, before) in pairs if now != before)
    static_end = memory.index(_LONG_RUN, static_start)
    heap_start = len(memory) - len(memory[static_end:].lstrip(b"\0"))
    parts = {
        static_start: memory[static_start:static_end],
        heap_start: memory[heap_start:].rstrip(b"\0"),
    }
    return Trimmed(
        snapshot[:header_bytes] + b"".join(parts.values()),
        {
            "memoryBytes": len(memory),
            "headerBytes": header_bytes,
            "parts": [(address, len(part)) for address, part in parts.items()],
        },
    )
