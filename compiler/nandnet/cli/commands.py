"""The list of commands, and the way from the arguments to one of them."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated, Any

import typer

from nandnet.cli.terminal import note, progress_bars
from nandnet.support import progress
from nandnet.support.errors import GuaranteeWarning

COMMANDS = (
    "play",
    "compile",
    "run",
    "table",
    "simplify",
    "info",
    "draw",
    "verify",
    "solve",
    "mark",
    "test",
    "export",
    "approximate",
    "train",
)


def dispatch(arguments: list[str]) -> None:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_nandnet)
    # Loading only the command that was asked for keeps start-up short.
    for name in [name for name in COMMANDS if [name] == arguments[:1]] or COMMANDS:
        module = import_module(f"nandnet.cli.{name}")
        app.command(name, cls=getattr(module, "Command", None))(module.command)
    with progress.watched_by(progress_bars()), _lost_guarantees_as_notes():
        app(arguments, prog_name="nandnet")


@contextmanager
def _lost_guarantees_as_notes() -> Iterator[None]:
    show_as_usual = warnings.showwarning

    def show(message: Warning | str, *details: Any, **named: Any) -> None:
        if isinstance(message, GuaranteeWarning):
            note(str(message))
        else:
            show_as_usual(message, *details, **named)

    with warnings.catch_warnings(action="default", category=GuaranteeWarning):
        warnings.showwarning = show
        yield


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"nandnet {version('nandnet')}")
        raise typer.Exit


def _nandnet(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Compile logic circuits to perceptron networks.

    \b
    Examples:
      nandnet play
      nandnet table -e "AB' + A'B"
      nandnet compile adder.bool
      nandnet run adder.npz a=3 b=5
    """
