"""A batch in chunks, so that memory stays constant, Ctrl-C is heard, and threads can share it."""

from collections.abc import Callable


def in_chunks(
    work: Callable[[slice], object], total: int, most: int, threads: int = 1, multiple: int = 1
) -> None:
    """Call `work` on slices that cover `range(total)`, the same number for each thread.

    A slice's length is at most `most`, rounded up to a `multiple`.
    """
    count = _rounded_up(max(total, 1), max(most, 1) * threads) // max(most, 1)
    size = _rounded_up(_rounded_up(max(total, 1), count) // count, multiple)
    chunks = [slice(start, min(start + size, total)) for start in range(0, total, size)]
    if threads == 1 or len(chunks) <= 1:
        for chunk in chunks:
            work(chunk)
    else:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(work, chunks))


def _rounded_up(number: int, multiple: int) -> int:
    return number + -number % multiple
