"""`nandnet compile`."""

from pathlib import Path
from typing import Annotated

import typer

from nandnet.cli.destinations import NETWORK, check_destination, stem_of
from nandnet.cli.report import print_report
from nandnet.cli.sources import AsJson, Sources, is_saved, takes_sources
from nandnet.cli.terminal import note
from nandnet.support.errors import NandnetError


@takes_sources
def command(
    sources: Sources,
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SOURCE",
            help="A .bool, .aig, .aag, .blif, .bench, .pla, .txt, .csv or .v file.",
            show_default=False,
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="NET.npz", help="By default, the source's name."),
    ] = None,
    no_diagram: Annotated[bool, typer.Option("--no-diagram", help="Write no SVG.")] = False,
    as_json: AsJson = False,
) -> None:
    """Compile a circuit to a network, and draw it.

    \b
    Examples:
      nandnet compile full_adder.bool
      nandnet compile -e "AB' + A'B" -o xor.npz
      nandnet compile adder.bool -p N=64 --neurons threshold --goal depth
      nandnet compile multiplier.aig --layout skip -O1
    """
    source = sources.only(files)
    if is_saved(source):
        raise NandnetError(f"{source[0]} is already compiled", hint="see it with `nandnet info`")
    output = output or Path(f"{stem_of(source)}.npz")
    check_destination(output, files or [], NETWORK)
    net = sources.compile(source)
    net.save(output)
    written = {"network": str(output)}
    if not no_diagram:
        written["diagram"] = str(output.with_suffix(".svg"))
        for text in net.draw(written["diagram"]):
            note(text)
    print_report(net, as_json=as_json, files=written)
