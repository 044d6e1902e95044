"""Installs NumPy in the learner's worker at the moment when it is first imported.

The course's worker lets that import fail, and calls again. A learner's code must run only once.
"""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType


class _Finder:
    def __init__(self, install: Callable[[], None], on_loaded: Callable[[], None]) -> None:
        self._install, self._on_loaded = install, on_loaded

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name != "numpy":
            return None
        sys.meta_path.remove(self)
        self._install()
        spec = PathFinder.find_spec(name)
        assert spec
        assert spec.loader
        execute = spec.loader.exec_module

        def execute_and_report(module: ModuleType) -> None:
            try:
                execute(module)
            finally:
                self._on_loaded()

        spec.loader.exec_module = execute_and_report  # type: ignore[method-assign]
        return spec


def install_on_import(install: Callable[[], None], on_loaded: Callable[[], None]) -> None:
    sys.meta_path.insert(0, _Finder(install, on_loaded))
