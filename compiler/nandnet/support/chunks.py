"""A batch in chunks, so that memory stays constant, Ctrl-C is heard, and threads can share it."""

import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import cache
from math import ceil

PROCESSORS = os.cpu_count() or 1


def in_chunks(
    work: Callable[[slice], object], total: int, most: int, threads: int = 1, multiple: int = 1
) -> None:
    """Call `work` on slices that cover `range(total)`: in order, if there is one thread.

    A slice's length is at most `most`, rounded up to a `multiple`.
    """
    rounds = ceil(max(total, 1) / (max(most, 1) * threads))
    size = multiple * ceil(max(total, 1) / (rounds * threads * multiple))
    chunks = deque(slice(start, min(start + size, total)) for start in range(0, total, size))

    def take_chunks() -> None:
        try:
            while chunk := _next(chunks):
                work(chunk)
        finally:
            chunks.clear()  # After an error, the other threads stop too.

    others = range(min(threads, len(chunks)) - 1)
    helpers = [_pool().submit(copy_context().run, take_chunks) for _ in others]
    take_chunks()
    for helper in helpers:
        if not helper.cancel():
            helper.result()


@cache
def _pool() -> ThreadPoolExecutor:
    """Threads are kept, since starting one takes as long as 100,000 vectors can."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_pool.cache_clear)
    return ThreadPoolExecutor(PROCESSORS, "nandnet")


def _next(chunks: deque[slice]) -> slice | None:
    with suppress(IndexError):
        return chunks.popleft()
    return None
