"""How the commands speak: reports on stdout, and notes, errors and progress bars on stderr."""

import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

from nandnet.support.errors import NandnetError, printable
from nandnet.support.progress import Advance, Watcher

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE = 0.5
"""Seconds of work before a bar appears."""


def print_rows(rows: Iterable[tuple[str, str | None]]) -> None:
    """Each text after its label. Rows with no text are left out."""
    for label, text in rows:
        if text:
            print(f"{label:<10} {printable(text)}")


@contextmanager
def any_number_of_digits() -> Iterator[None]:
    """Python refuses to print an int of more than 4,300 digits, and a wide bus can hold one."""
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        yield
    finally:
        sys.set_int_max_str_digits(limit)


def note(text: str) -> None:
    typer.echo(f"note: {printable(text)}", err=True)


def show_error(error: NandnetError) -> None:
    typer.echo(typer.style("error:", fg="red", bold=True) + f" {error}", err=True)


def progress_bars() -> Watcher | None:
    """A watcher that draws a bar for each long task, if stderr is a terminal."""
    if not sys.stderr.isatty():
        return None
    display: Progress | None = None

    @contextmanager
    def watch(description: str, total: int | None) -> Iterator[Advance]:
        nonlocal display
        bars = display = display or _display()
        task = bars.add_task(printable(description), total=total)
        timer = threading.Timer(_PATIENCE, bars.start)
        timer.start()
        try:
            yield lambda steps: bars.advance(task, steps)
        finally:
            timer.cancel()
            timer.join()
            bars.remove_task(task)
            if not bars.tasks and bars.live.is_started:
                bars.stop()

    return watch


def _display() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
