"""Recursion that does not use Python's stack, since a source may nest 100,000 deep.

A recursive function is written as a generator, with `result = yield f(x)` in place of
`result = f(x)`. `run` keeps the unfinished calls in a list. Yielding anything but a generator
hands it straight back, so a function that has its answer at once need not be one.
"""

from collections.abc import Generator, Iterable
from types import GeneratorType
from typing import Any, TypeVar

from nandnet.support.errors import NandnetError

MAX_STEPS = 100_000_000

Result = TypeVar("Result")
Task = Generator[Any, Any, Result]


def gather(tasks: Iterable[Any]) -> Task[list[Any]]:
    """The result of each in turn, since a comprehension cannot yield."""
    results = []
    for task in tasks:
        results.append((yield task))
    return results


def run(task: Task[Result]) -> Result:
    callers: list[Task[Any]] = []
    result: Any = None
    for _ in range(MAX_STEPS):
        try:
            result = task.send(result)
        except StopIteration as finished:
            if not callers:
                answer: Result = finished.value
                return answer
            task, result = callers.pop(), finished.value
        else:
            if type(result) is GeneratorType:
                callers.append(task)
                task, result = result, None
    raise NandnetError(f"unrolling this source takes more than {MAX_STEPS:,} steps, the limit")
