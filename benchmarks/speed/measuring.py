"""Clocks, and a fresh process for each measurement, so that none inherits another's warm-up."""

import multiprocessing
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import numpy as np

_LEAST_REPEATS, _LEAST_SECONDS = 3, 0.5
_USERS = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)


def cpu_seconds() -> float:
    """Of this process, and of the compilers that it has run."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def peak_megabytes() -> float:
    return max(resource.getrusage(user).ru_maxrss for user in _USERS) / 1024


def best_seconds(work: Callable[[], object], clock: Callable[[], float] = cpu_seconds) -> float:
    times = []
    while len(times) < _LEAST_REPEATS or sum(times) < _LEAST_SECONDS:
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def in_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()


def random_words(bits: int, vectors: int) -> np.ndarray:
    """The same for every caller, and a smaller batch is the start of a larger one."""
    words = np.empty((bits, vectors // 64), dtype=np.uint64)
    for bit, row in enumerate(words):
        row[:] = np.random.PCG64(bit).random_raw(len(row))
    return words
