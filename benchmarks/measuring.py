"""What the benchmarks share: clocks, fresh processes, the public circuits, and Markdown tables."""

import multiprocessing
import os
import resource
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from nandnet.support import progress

EXAMPLES = Path(__file__).parents[1] / "examples"

_LEAST_REPEATS, _LEAST_SECONDS = 3, 0.5
_USERS = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)


def circuits_folder() -> Path:
    if "NANDNET_CIRCUITS" not in os.environ:
        sys.exit("set NANDNET_CIRCUITS to a folder of public circuits: see docs/measurements.md")
    return Path(os.environ["NANDNET_CIRCUITS"]).resolve()


def table_header(*names: str, texts: int = 1) -> str:
    """The top of a table whose first columns hold text, and the others numbers."""
    rules = ["---"] * texts + ["---:"] * (len(names) - texts)
    return f"{table_row(*names)}\n{table_row(*rules)}"


def table_row(*cells: object) -> str:
    shown = (f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in cells)
    return f"| {' | '.join(shown)} |"


def print_header(*names: str, texts: int = 1) -> None:
    print(table_header(*names, texts=texts), flush=True)


def print_row(*cells: object) -> None:
    print(table_row(*cells), flush=True)


def cpu_seconds() -> float:
    """Of this process, and of the compilers that it has run."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


@contextmanager
def timed_tasks() -> Iterator[Counter[str]]:
    """The CPU seconds of each task that nandnet shows progress for, and of "all"."""
    seconds: Counter[str] = Counter()

    @contextmanager
    def timed(description, _total):
        start = cpu_seconds()
        yield lambda _steps: None
        seconds[description] += cpu_seconds() - start

    with progress.watched_by(timed), progress.task("all"):
        yield seconds


def peak_megabytes() -> float:
    return max(resource.getrusage(user).ru_maxrss for user in _USERS) / 1024


def best_seconds(work: Callable[[], object]) -> float:
    times = []
    while len(times) < _LEAST_REPEATS or sum(times) < _LEAST_SECONDS:
        start = cpu_seconds()
        work()
        times.append(cpu_seconds() - start)
    return min(times)


def in_fresh_process(function, *arguments):
    """So that no measurement inherits another's warm-up or memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()


def random_words(bits: int, vectors: int) -> np.ndarray:
    """The same for every caller, and a smaller batch is the start of a larger one."""
    words = np.empty((bits, vectors // 64), dtype=np.uint64)
    for bit, row in enumerate(words):
        row[:] = np.random.PCG64(bit).random_raw(len(row))
    return words
