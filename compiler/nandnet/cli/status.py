"""How a command ends. Scripts take status 1 for a proved "no", so nothing else gives it."""

import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from enum import IntEnum
from types import FrameType

import typer

from nandnet import Counterexample, Impossible, Proved, Solution, Unknown
from nandnet.cli.terminal import discard, show_error
from nandnet.support import files
from nandnet.support.errors import NandnetError

_ENDINGS = ("SIGINT", "SIGTERM", "SIGHUP")


class Status(IntEnum):
    DONE = 0
    DIFFERENT = 1
    ERROR = 2
    UNDECIDED = 3
    BUG = 4
    CLOSED_PIPE = 141
    """What a shell reports for a program that SIGPIPE ended."""


VERDICTS = {
    Proved: ("proved", Status.DONE),
    Solution: ("solved", Status.DONE),
    Counterexample: ("different", Status.DIFFERENT),
    Impossible: ("impossible", Status.DIFFERENT),
    Unknown: ("undecided", Status.UNDECIDED),
}


def run_to_the_end(command: Callable[[], object]) -> int:
    """Run a command, keep the files that it wrote unless it failed, and return its status."""
    try:
        with _signals_as_exits(), files.transaction():
            return _finish(command)
    except NandnetError as error:
        show_error(str(error))
    except MemoryError:
        show_error("there is not enough memory")
    except OSError as error:
        discard(sys.stdout)
        show_error(files.cause(error) + (f": {error.filename}" if error.filename else ""))
    except Exception:
        show_error(f"this is a bug in nandnet, not in your input\n{traceback.format_exc()}")
        return Status.BUG
    return Status.ERROR


def _finish(command: Callable[[], object]) -> int:
    """Raises if the command failed. A reader that leaves early, like `head`, is no failure."""
    try:
        status = _status_of(command)
        sys.stdout.flush()
    except BrokenPipeError:
        discard(sys.stdout)
        return Status.CLOSED_PIPE
    return status


def _status_of(command: Callable[[], object]) -> int:
    try:
        command()
    except SystemExit as stop:
        reason = stop.__context__
        if stop.code == 1 and reason and not isinstance(reason, typer.Exit):
            # Typer turns some exceptions, a closed pipe among them, into status 1.
            raise reason from reason.__cause__
        if stop.code not in (Status.DONE, Status.DIFFERENT, Status.UNDECIDED):
            raise
        return int(stop.code)
    return Status.DONE


@contextmanager
def _signals_as_exits() -> Iterator[None]:
    """Ctrl-C and being terminated unwind the stack, so that temporary files are removed."""

    def leave(number: int, _frame: FrameType | None) -> None:
        raise SystemExit(128 + number)

    with ExitStack() as restore:
        for each in signal.Signals:
            # A signal that is ignored, as `nohup` has SIGHUP, stays so.
            if each.name in _ENDINGS and signal.getsignal(each) == signal.SIG_DFL:
                restore.callback(signal.signal, each, signal.signal(each, leave))
        yield
