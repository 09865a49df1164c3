"""`nandnet approximate`."""

import json
import re
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

import nandnet
from nandnet.cli.arguments import AsJson
from nandnet.cli.destinations import PLOT, check_destination, network_destination, write_results
from nandnet.cli.terminal import note, print_rows, show_notes
from nandnet.support.errors import NandnetError


class Command(TyperCommand):
    """Takes `-x^2` for a formula, not for options. No formula begins with -o or -h."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # Typer has no way to declare a list of pairs, so a second --range is another option.
        for place in [k for k, word in enumerate(args) if word == "--range"][1:]:
            if "--range-of-y" in args:
                raise NandnetError("give at most two ranges: one for x and one for y")
            args[place] = "--range-of-y"
        # After a space, a word that starts with `-` is no option.
        words = [
            word if before in ("-o", "--output", "--plot") else re.sub(r"^-(?=[^-oh])", " -", word)
            for before, word in pairwise(["", *args])
        ]
        return super().parse_args(ctx, words)


def command(
    function: Annotated[
        str, typer.Argument(metavar="FORMULA", help="A formula in x and y, or a CSV of samples.")
    ],
    span: Annotated[
        tuple[str, str] | None,
        typer.Option("--range", metavar="LOW HIGH", help="That of x, like -pi pi; then that of y."),
    ] = None,
    range_of_y: Annotated[tuple[str, str] | None, typer.Option(hidden=True)] = None,
    error: Annotated[
        float | None, typer.Option(metavar="E", help="Stay within this error, with few neurons.")
    ] = None,
    hidden: Annotated[
        int | None, typer.Option(metavar="N", help="Use this many hidden neurons.")
    ] = None,
    fit: Annotated[bool, typer.Option("--fit", help="Fit few neurons by least squares.")] = False,
    neurons: Annotated[
        Literal["sigmoid", "relu", "step"], typer.Option(help="The hidden neurons.")
    ] = "sigmoid",
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", metavar="NET.npz", help="By default f.npz, or the samples' name."
        ),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the result: .svg, .png or .pdf.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Approximate a continuous function of one variable or two.

    \b
    Examples:
      nandnet approximate "x sin(15x)" --range 0 1 --error 0.01 --plot bumps.svg
      nandnet approximate "|sin(x)|" --range -pi pi --hidden 12 --fit -o wave.npz
      nandnet approximate "sin(3x) cos(2y)" --range 0 1 --range 0 1 --error 0.02 --fit
      nandnet approximate samples.csv --error 0.05
    """
    from nandnet.learning.formula import parse_constant
    from nandnet.learning.target import is_file_name

    function = function.strip()
    output = network_destination(output, Path(function).stem if is_file_name(function) else "f")
    check_destination(plot, PLOT)
    spans = filter(None, [span, range_of_y])
    ends = [(parse_constant(low), parse_constant(high)) for low, high in spans] or None
    result = nandnet.approximate(
        function, ends, error=error, hidden=hidden, fit=fit, neurons=neurons
    )
    written = write_results(result.network, output, result.plot, plot)
    _report(result, written, as_json=as_json)
    if fit and not result.fitted:
        note("no fit with fewer neurons met the error, so this is the construction")
    show_notes(result.network)


def _report(result: nandnet.Approximation, written: dict[str, str], *, as_json: bool) -> None:
    if as_json:
        names = ("range", "hidden", "fitted", "error", "worst_x", "worst_y")
        facts = {name: getattr(result, name) for name in names}
        words = {"function": result.network.name, "check": result.network.check}
        print(json.dumps(words | facts | written, indent=2))
        return
    is_curve = result.worst_y is None
    construction = f"by the {'bump' if is_curve else 'tower'} construction"
    method = "fitted by least squares" if result.fitted else construction
    rows = {
        "function": result.network.name,
        "neurons": f"{result.hidden:,} hidden, {method}",
        "error": f"{result.error:.3g}, at x = {result.worst_x:.6g}"
        + ("" if is_curve else f", y = {result.worst_y:.6g}"),
        "checked": result.network.check,
    }
    print_rows((rows | written).items())
