"""`nandnet table`."""

import sys
from typing import Annotated

import typer

from nandnet.api.loader import as_written
from nandnet.api.tables import check_has_a_table
from nandnet.cli.arguments import AsJson, Files, comma_separated
from nandnet.cli.sources import SourceOptions, takes_sources
from nandnet.cli.terminal import show_notes
from nandnet.support.errors import NandnetError


@takes_sources("opt", "keep", "sigmoid", "gain", "tolerance")
def command(
    sources: SourceOptions,
    files: Files = None,
    wires: Annotated[
        list[str] | None, typer.Option(metavar="X,Y", help="Inner wires to show as columns.")
    ] = None,
    binary: Annotated[bool, typer.Option("--binary", help="Show buses in binary.")] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown.")] = False,
    latex: Annotated[bool, typer.Option("--latex", help="Print a LaTeX tabular.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print the truth table as the network computes it, or a clocked circuit's state table.

    The first input is the most significant, and rows count up. A source's don't-cares show as x,
    unless -O asks for the network's own values.

    \b
    Examples:
      nandnet table -e "AB' + A'B"
      nandnet table -e "t = a ^ b; sum = t ^ c" --wires t --latex
      nandnet table counter.bool --binary
    """
    flags = {"json": as_json, "csv": as_csv, "markdown": markdown, "latex": latex}
    style, *others = [name for name, is_given in flags.items() if is_given] or ["text"]
    if others:
        raise NandnetError(f"give --{style} or --{others[0]}, not both")
    circuit = as_written(sources.circuit(sources.only(files), accept=check_has_a_table))
    table = circuit.table(wires=comma_separated(*wires or []), binary=binary)
    show_notes(circuit)
    sys.stdout.writelines(f"{line}\n" for line in table.lines(style))
