"""Assembles the site's folder and its zip."""

import hashlib
import re
import shutil
from pathlib import Path

from inferlab.cli.single_file import single_file
from tooling import document, editor, lessons, runtime, vendor
from tooling.errors import BuildError
from tooling.packing import pack
from tooling.paths import ROOT, WEB

MAX_SITE_BYTES = 30_000_000
_FAT32_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))[\w.-]{0,254}\w", re.I | re.A)


def as_script(name: str, digest: str, content: bytes) -> bytes:
    """A page on disk may not fetch a file, but it may run one as a script."""
    # In a comment, which a parser skips faster than it reads a string.
    return f'inferlabPayload("{name}","{digest}",function(){{/*{pack(content)}*/}});\n'.encode()


def check_fits_a_stick(files: dict[str, bytes]) -> None:
    for name in files:
        if not all(_FAT32_NAME.fullmatch(part) for part in name.split("/")):
            raise BuildError(f"{name} is not a safe name on FAT32")
    if len({name.lower() for name in files}) < len(files):
        raise BuildError("two files differ only in letter case, which FAT32 ignores")
    if (total := sum(map(len, files.values()))) > MAX_SITE_BYTES:
        raise BuildError(f"the site is {total:,} bytes, over the limit of {MAX_SITE_BYTES:,}")


def build(folder: Path) -> None:
    archives = vendor.verified()
    payloads = {**runtime.build(archives), "editor": editor.script(archives)}
    digests = {name: hashlib.sha256(data).hexdigest()[:16] for name, data in payloads.items()}
    licences = {"inference-lab.txt": (ROOT / "LICENSE").read_bytes(), **vendor.licences(archives)}
    files = {
        "index.html": document.render(digests, lessons.contents()).encode(),
        "START-HERE.txt": (WEB / "START-HERE.txt").read_bytes(),
        **{f"licences/{name}": text for name, text in licences.items()},
        **{f"python/{name}.js": as_script(name, digests[name], payloads[name]) for name in digests},
    }
    check_fits_a_stick(files)
    shutil.rmtree(folder, ignore_errors=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def write_single_file(folder: Path) -> Path:
    path = folder.with_suffix(".html")
    path.write_bytes(single_file(folder))
    return path


def write_zip(folder: Path) -> Path:
    return Path(shutil.make_archive(str(folder), "zip", folder.parent, folder.name))
