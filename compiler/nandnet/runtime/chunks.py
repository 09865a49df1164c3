"""A batch in chunks, so that memory stays constant, Ctrl-C is heard, and threads can share it."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from nandnet.runtime.values import checked_count


def thread_count(threads: int | None) -> int:
    """The threads that the caller asked for: by default, one for each processor."""
    return os.cpu_count() or 1 if threads is None else checked_count(threads, "threads", least=1)


def in_chunks(work: Callable[[slice], None], total: int, size: int, threads: int = 1) -> None:
    """Call `work` on slices of at most `size` that cover `range(total)`."""
    chunks = [slice(start, min(start + size, total)) for start in range(0, total, size)]
    if threads == 1 or len(chunks) < 2:
        for chunk in chunks:
            work(chunk)
    else:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(work, chunks))
