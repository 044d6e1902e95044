"""Joins the editor's npm packages into one classic script, with no bundler.

Each package is one ES module whose imports and exports take a few plain forms. Here each becomes a
function that returns its exports. Any other form fails the build.
"""

import json
import re
from graphlib import TopologicalSorter
from pathlib import Path

from tooling import vendor
from tooling.errors import BuildError

# What web/lab/codemirror.js uses. `build.py vendor --editor` fetches these and all they need.
PACKAGES = [
    "@codemirror/autocomplete",
    "@codemirror/commands",
    "@codemirror/lang-python",
    "@codemirror/language",
    "@codemirror/state",
    "@codemirror/view",
    "@lezer/highlight",
]

_IMPORT = re.compile(r"^import (?:\{(.*)\}|(\w+)) from '(.+)';$", re.M)
_EXPORT_LIST = re.compile(r"^export \{(.*)\}(?: from '(.+)')?;$", re.M)
_EXPORT_DECLARATION = re.compile(r"^export (default )?((?:function|class|const|var) (\w+))", re.M)


def _entry_module(archive: Path) -> str:
    files = vendor.npm_files(archive)
    package = json.loads(files["package.json"])
    entry: str = package.get("module") or package["exports"]["import"]
    return files[entry.removeprefix("./")].decode()


def _pairs(names: str) -> list[tuple[str, str]]:
    """`a, b as c` is [(a, a), (b, c)]."""
    return [(words[0], words[-1]) for each in names.split(",") if (words := each.split())]


def _as_function(name: str, source: str) -> str:
    exports: dict[str, str] = {}

    def take_import(match: re.Match[str]) -> str:
        pairs = _pairs(match[1] or f"default as {match[2]}")
        bindings = ", ".join(f"{theirs}: {ours}" for theirs, ours in pairs)
        return f'const {{ {bindings} }} = modules["{match[3]}"];'

    def take_list(match: re.Match[str]) -> str:
        owner = f'modules["{match[2]}"].' if match[2] else ""
        exports.update({public: owner + private for private, public in _pairs(match[1])})
        return ""

    def take_declaration(match: re.Match[str]) -> str:
        exports["default" if match[1] else match[3]] = match[3]
        return match[2]

    body = _IMPORT.sub(take_import, source)
    body = _EXPORT_DECLARATION.sub(take_declaration, _EXPORT_LIST.sub(take_list, body))
    if left := re.search(r"^(import|export)\b.*", body, re.M):
        raise BuildError(f"{name} has `{left[0][:60]}`: adapt tooling/editor.py to it")
    returned = ", ".join(f"{public}: {private}" for public, private in exports.items())
    return f'modules["{name}"] = (() => {{\n{body}\nreturn {{ {returned} }};\n}})();'


def link(sources: dict[str, str]) -> bytes:
    """A script that leaves each module's exports in `inferlabEditor`, by package name."""
    needs = {name: [each[2] for each in _IMPORT.findall(sources[name])] for name in sorted(sources)}
    order = list(TopologicalSorter(needs).static_order())
    if missing := [name for name in order if name not in sources]:
        raise BuildError(f"the editor imports {missing[0]}, which vendor/editor/ lacks")
    functions = "\n".join(_as_function(name, sources[name]) for name in order)
    return (
        f'"use strict";\n((modules) => {{\n{functions}\n}})(globalThis.inferlabEditor = {{}});\n'
        "//# sourceURL=codemirror.js\n"
    ).encode()


def script(archives: dict[str, vendor.Archive]) -> bytes:
    packages = vendor.of_editor(archives)
    return link({name: _entry_module(archive.path) for name, archive in packages.items()})
