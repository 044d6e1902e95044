"""Keeps what is slow to make in .cache/, from one build to the next."""

import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path

from tooling.paths import CACHE
from tooling.vendor import sha256_of


def cached(name: str, sources: list[Path], make: Callable[[Path], object]) -> Path:
    """The file that `make` writes, made again only when one of `sources` has changed."""
    key = hashlib.sha256("".join(map(sha256_of, sources)).encode()).hexdigest()[:16]
    path = CACHE / name / key
    if not path.is_file():
        print(f"Making {name}", flush=True)
        shutil.rmtree(path.parent, ignore_errors=True)
        path.parent.mkdir(parents=True)
        make(path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)
    return path
