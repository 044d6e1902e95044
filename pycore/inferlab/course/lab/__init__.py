"""The lab: runs what a learner writes, says what came of it, and shows the core's source.

These are the page's calls. Each imports late, so that the course's own Python starts without them.
"""

from typing import Any


def run_in_console(source: str, columns: int = 80, number: int = 1) -> dict[str, Any]:
    from inferlab.course.lab.console import CONSOLE

    return CONSOLE.run(source, columns, number)


def source_file(file: str = "", name: str = "") -> dict[str, Any]:
    from inferlab.course.lab.source import read

    return read(file, name)


def source_files() -> dict[str, Any]:
    from inferlab.course.lab.source import listing

    return listing()
