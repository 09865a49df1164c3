"""How long work tells whoever is watching. The library is silent; the command line watches."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[int], None]
Watcher = Callable[[str, int | None], AbstractContextManager[Advance]]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def task(description: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """A piece of work of `total` steps. The context gives a function to call with steps done."""
    watcher = _watcher.get()
    return watcher(description, total) if watcher else nullcontext(lambda _steps: None)


@contextmanager
def watched_by(watcher: Watcher | None) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
