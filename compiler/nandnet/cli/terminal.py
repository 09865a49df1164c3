"""How the commands speak: reports on stdout, and notes, errors and progress bars on stderr."""

import csv
import io
import os
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

import typer

from nandnet.ir import Interface
from nandnet.support.csv_reader import heading
from nandnet.support.errors import printable
from nandnet.support.progress import Advance, Watcher

if TYPE_CHECKING:
    from rich.progress import Progress

_BAR_DELAY = 0.5
"""Seconds of work before a bar appears."""


def set_up_streams() -> None:
    """Files and pipes get UTF-8, which nandnet reads back. A terminal spells out what it lacks."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # The shell closed it, as with `2>&-`.
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")


def discard(stream: TextIO) -> None:
    """Drop what a full or closed stream still holds, or Python fails on it again as it exits."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def print_rows(rows: Iterable[tuple[str, str | None]]) -> None:
    """Each text after its label. Rows with no text are left out."""
    for label, text in rows:
        if text:
            print(f"{label:<10} {printable(text)}")


def _short_number(value: int) -> str:
    return str(value) if abs(value) < 2**32 else hex(value)


def as_assignments(values: Mapping[str, int]) -> list[str]:
    """Words such as `a=3`, which `nandnet run` reads back."""
    return [f"{name}={_short_number(value)}" for name, value in values.items()]


def as_csv(trace: Sequence[Mapping[str, int]]) -> str:
    """A row for each cycle, which `nandnet run --input` reads back."""
    rows = [map(heading, trace[0]), *(map(_short_number, row.values()) for row in trace)]
    csv.writer(sheet := io.StringIO(), lineterminator="\n").writerows(rows)
    return sheet.getvalue()


def note(text: str) -> None:
    _tell(f"note: {printable(text)}")


def show_notes(circuit: Interface) -> None:
    for text in circuit.notes:
        note(text)


def show_error(text: str) -> None:
    lines = "\n".join(map(printable, text.splitlines()))
    _tell(f"{typer.style('error:', fg='red', bold=True)} {lines}")


def _tell(text: str) -> None:
    try:
        typer.echo(text, err=True)
    except OSError:
        discard(sys.stderr)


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
        timer = threading.Timer(_BAR_DELAY, bars.start)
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
