"""Jobs run in another process, one at a time, where they can be watched and stopped.

A worker sends its progress and then its answer. One that passes a limit, or does not heed a
cancellation, is killed. Starting another takes seconds, so a spare stands ready.
"""

import asyncio
import json
import multiprocessing
import signal
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple, Self

import psutil

from nandnet.playground.jobs import Job, Reply, Setup, Version, answer, failure
from nandnet.support import progress

MAX_SECONDS = 120
MAX_BYTES = 2 * 10**9

_SECONDS_TO_HEED, _SECONDS_BETWEEN_LOOKS, _SECONDS_BETWEEN_REPORTS = 1, 0.01, 0.2
_TOO_LARGE = "try -O0 and --layout skip, or `nandnet compile`, which has no such limit"
_WARM_UP = Job(Version("y = a ^ b", "", "nand", "layered", "size", 2))
"""It loads the parser, the optimiser and Graphviz."""


class _Message(NamedTuple):
    line: str
    """JSON. A large network takes a second to write, and the server must not spend it."""
    is_last: bool
    files_read: Iterable[Path] = ()

    @classmethod
    def of(cls, reply: Reply, files_read: Iterable[Path] = ()) -> Self:
        return cls(json.dumps(reply) + "\n", "progress" not in reply, files_read)


_Tell = Callable[[_Message], None]


class Workers:
    def __init__(self, setup: Setup, seconds: float = MAX_SECONDS, size: int = MAX_BYTES) -> None:
        self._setup, self.seconds, self.size = setup, seconds, size
        self._active, self._spare = _Worker(setup), _Worker(setup)
        self._thread = ThreadPoolExecutor(1)
        self._closing = threading.Event()

    async def replies(self, job: Job) -> AsyncIterator[str]:
        """Lines of JSON: any progress, and then the answer. To stop listening cancels the job."""
        messages: asyncio.Queue[_Message] = asyncio.Queue()
        loop, cancelled = asyncio.get_running_loop(), threading.Event()

        def tell(message: _Message) -> None:
            loop.call_soon_threadsafe(messages.put_nowait, message)

        self._thread.submit(self._run, job, tell, cancelled)
        try:
            while not (message := await messages.get()).is_last:
                yield message.line
            self._setup.files_read.update(message.files_read)
            yield message.line
        finally:
            cancelled.set()

    def close(self) -> None:
        self._closing.set()
        self._thread.shutdown(cancel_futures=True)
        self._active.kill()
        self._spare.kill()

    def _run(self, job: Job, tell: _Tell, cancelled: threading.Event) -> None:
        if cancelled.is_set():
            return
        if not self._active.process.is_alive():
            self._active, self._spare = self._spare, _Worker(self._setup)
        try:
            self._active.pipe.send(job)
            self._watch(self._active, tell, cancelled)
            return
        except TimeoutError:
            message = f"this takes more than {self.seconds:g} seconds"
        except MemoryError:
            message = f"this needs more than {self.size / 1e9:g} GB of memory"
        except (EOFError, OSError, psutil.Error):
            message = "the compiler stopped without an answer"
        self._active.kill()
        tell(_Message.of(failure(message, _TOO_LARGE)))

    def _watch(self, worker: "_Worker", tell: _Tell, cancelled: threading.Event) -> None:
        """A worker that is still starting is given time, or typing would kill one after another."""
        weighed = started = time.monotonic()
        told = None
        while (now := time.monotonic()) < started + self.seconds and not self._closing.is_set():
            if worker.pipe.poll(_SECONDS_BETWEEN_LOOKS):
                tell(message := worker.pipe.recv())
                worker.has_spoken = True
                if message.is_last:
                    return
            if told is None and worker.has_spoken and cancelled.is_set():
                worker.pipe.send(None)
                told = now
            if told is not None and now > told + _SECONDS_TO_HEED:
                break
            if now > weighed + _SECONDS_BETWEEN_REPORTS:
                weighed = now
                if worker.size() > self.size:
                    raise MemoryError
        raise TimeoutError


class _Worker:
    def __init__(self, setup: Setup) -> None:
        context = multiprocessing.get_context("spawn")
        self.has_spoken = False
        self.pipe, its_end = context.Pipe()
        self.process = context.Process(target=_work, args=(its_end, setup), daemon=True)
        self.process.start()
        its_end.close()

    def size(self) -> int:
        """In bytes, with the programs that it runs, such as Yosys."""
        total = 0
        for process in self._family():
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
        return total

    def kill(self) -> None:
        for process in self._family():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.join()
        self.pipe.close()

    def _family(self) -> list[psutil.Process]:
        if not self.process.is_alive():
            return []
        own = psutil.Process(self.process.pid)
        return [own, *own.children(recursive=True)]


# In the worker


class _Cancelled(BaseException):
    pass


def _work(pipe: Connection, setup: Setup) -> None:
    """Answer jobs until the server goes. A None cancels the job before it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which kills this.
    answer(Setup(), _WARM_UP)
    with suppress(EOFError, OSError), progress.watched_by(_watcher(pipe)):
        while True:
            if job := pipe.recv():
                try:
                    pipe.send(_Message.of(answer(setup, job), setup.files_read))
                except _Cancelled:
                    pipe.send(_Message.of({}))


def _watcher(pipe: Connection) -> progress.Watcher:
    """It reports now and then, from any thread, and stops the job once it is cancelled."""
    lock, last = threading.Lock(), 0.0

    @contextmanager
    def watch(description: str, total: int | None) -> Iterator[progress.Advance]:
        done = 0

        def advance(steps: int) -> None:
            nonlocal done, last
            with lock:
                if pipe.poll():
                    raise _Cancelled
                done += steps
                if not done or time.monotonic() > last + _SECONDS_BETWEEN_REPORTS:
                    share = done / total if total else None
                    pipe.send(_Message.of({"progress": description, "share": share}))
                    last = time.monotonic()

        advance(0)
        yield advance

    return watch
