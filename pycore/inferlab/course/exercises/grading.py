"""Runs a learner's source through an exercise's checks. See docs/exercises.md for the result."""

import ast
import random
import sys
import traceback
from typing import Any

from inferlab.course.exercises.exercise import Code, Exercise, Failure, given

FILE_NAME = "your code"


def _refuse_the_core(source: str) -> None:
    for node in ast.walk(ast.parse(source, FILE_NAME)):
        modules = [each.name for each in node.names] if isinstance(node, ast.Import) else []
        modules += [node.module or ""] if isinstance(node, ast.ImportFrom) else []
        if any(module.partition(".")[0] == "inferlab" for module in modules):
            raise Failure(
                "This piece is yours to write, so it may not import `inferlab`. "
                "NumPy and the standard library are allowed."
            )


def _load(exercise: Exercise, source: str) -> Code:
    code: dict[str, Any] = {"__name__": "__main__"}
    with given():
        _refuse_the_core(source)
        exec(compile(source, FILE_NAME, "exec"), code)
    for name in exercise.defines:
        if not callable(code.get(name)):
            raise Failure(f"The checks call `{name}`, which your code does not define.")
    return code


def _seed_shared_generators(seed: str) -> None:
    """Code that draws from `random` or `np.random` still gets the same verdict each time."""
    random.seed(seed)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(random.getrandbits(31))


def _described(failure: Failure) -> dict[str, Any]:
    error = failure.error
    return {
        "message": failure.message,
        "slip": failure.slip,
        "given": failure.given,
        "exhibits": failure.exhibits,
        "error": error and {"text": "".join(traceback.format_exception_only(error)), "line": None},
    }


def grade(exercise: Exercise, source: str, seed: int) -> dict[str, Any]:
    checks = [{"title": title, "passed": False, "failure": None} for title in exercise.checks]
    result: dict[str, Any] = {"passed": False, "checks": checks, "problem": None, "picture": None}
    try:
        code = _load(exercise, source)
    except Failure as failure:
        return result | {"problem": _described(failure)}
    for index, check in enumerate(exercise.checks.values()):
        _seed_shared_generators(f"shared {seed} {index}")
        try:
            with given():
                check(code, random.Random(f"{seed} {index}"))
            checks[index]["passed"] = True
        except Failure as failure:
            checks[index]["failure"] = _described(failure)
    result["passed"] = all(check["passed"] for check in checks)
    try:
        with given():
            result["picture"] = exercise.picture(code).describe()
    except Failure:
        pass  # There is nothing to draw, and the checks say why.
    return result
