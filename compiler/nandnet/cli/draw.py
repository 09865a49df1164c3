"""`nandnet draw`."""

from pathlib import Path
from typing import Annotated

import typer

import nandnet
from nandnet.api.loader import as_written
from nandnet.cli.arguments import Files, parse_values, split_arguments
from nandnet.cli.destinations import check_destination
from nandnet.cli.sources import COMPILE_OPTIONS, SourceOptions, takes_sources
from nandnet.cli.terminal import note, show_notes
from nandnet.draw import VIEWS, LogicView, checked_suffix


@takes_sources(*COMPILE_OPTIONS)
def command(
    sources: SourceOptions,
    output: Annotated[
        Path,
        typer.Option("-o", "--output", metavar="FILE", help="An .svg, .png, .pdf, .dot or .html."),
    ],
    arguments: Files = None,
    view: Annotated[
        str | None,
        typer.Option(metavar="|".join(VIEWS), help="What to show. The default is the network."),
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="a=1 ...", help="Show what fires for these inputs."),
    ] = None,
    cone: Annotated[
        str | None,
        typer.Option(metavar="OUTPUT", help="Only what this output, or this bit, depends on."),
    ] = None,
) -> None:
    """Draw a network, or write a page to play with it.

    \b
    Examples:
      nandnet draw full_adder.npz -o firing.png --set a=1 b=0 cin=1
      nandnet draw -e "AB' + A'B" --view netlist -o xor.pdf
      nandnet draw -e "xy + x'z + yz" --view kmap -o map.png
      nandnet draw adder.bool -p N=64 --cone "sum[2]" -o cone.svg
      nandnet draw cpu.bool -o cpu.html
    """
    checked_suffix(output, view)
    files, further_settings = split_arguments(arguments)
    check_destination(output)
    needs_neurons = not isinstance(VIEWS.get(view or ""), LogicView) and view != "boundary"
    source = sources.only(files)
    net = sources.network(source) if needs_neurons else as_written(sources.circuit(source))
    if view == "boundary" and isinstance(net, nandnet.Netlist) and net.source_count == 2:
        net = nandnet.compile(net, goal="flat")  # NANDs and relays would add their lines.
    show_notes(net)
    words = [*(settings or []), *further_settings]
    values = parse_values(net, words, complete=False) if words else None
    for text in net.draw(output, view=view, values=values, cone=cone):
        note(text)
