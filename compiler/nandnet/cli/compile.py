"""`nandnet compile`."""

from pathlib import Path
from typing import Annotated

import typer

from nandnet import Network
from nandnet.cli.arguments import AsJson, positional
from nandnet.cli.destinations import is_free_for_a_diagram, network_destination, stem_of
from nandnet.cli.info import print_report
from nandnet.cli.sources import COMPILE_OPTIONS, SourceOptions, is_saved, takes_sources
from nandnet.cli.terminal import note
from nandnet.support.errors import NandnetError


@takes_sources(*COMPILE_OPTIONS)
def command(
    sources: SourceOptions,
    files: Annotated[
        list[str] | None,
        positional("SOURCE", "A .bool, Verilog, netlist or truth table file, or an ONNX model."),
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
      nandnet compile mnist.onnx --levels -1 1 --argmax
    """
    source = sources.only(files)
    if is_saved(source) and not sources.neurons:
        raise NandnetError(f"{source[0]} is already compiled", hint="see it with `nandnet info`")
    output = network_destination(output, stem_of(source))
    net = sources.network(source)
    net.save(output)
    written = {"network": str(output)}
    if not no_diagram:
        written |= _draw(net, output.with_suffix(".svg"))
    print_report(net, as_json=as_json, files=written)


def _draw(net: Network, path: Path) -> dict[str, str]:
    """Returns the diagram's row of the report, if its name was free."""
    if not is_free_for_a_diagram(path):
        note(f"{path} is not as nandnet drew it, so it was kept; `nandnet draw` takes any name")
        return {}
    for text in net.draw(path):
        note(text)
    return {"diagram": str(path)}
