"""`nandnet export`."""

from pathlib import Path
from typing import Annotated

import typer

from nandnet.cli.arguments import Files
from nandnet.cli.destinations import check_destination
from nandnet.cli.sources import COMPILE_OPTIONS, SourceOptions, takes_sources
from nandnet.cli.terminal import show_notes
from nandnet.export import checked_suffix


@takes_sources(*COMPILE_OPTIONS)
def command(
    sources: SourceOptions,
    output: Annotated[
        Path,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            help="An .onnx, .safetensors, .blif, .aig, .aag or .v.",
        ),
    ],
    files: Files = None,
) -> None:
    """Write a network for PyTorch, ONNX or a hardware flow.

    \b
    Examples:
      nandnet export adder.npz -o adder.onnx
      nandnet export adder.bool -p N=4 --sigmoid -o adder.safetensors
      nandnet export trained.npz -o trained.v
    """
    checked_suffix(output)
    check_destination(output)
    net = sources.network(sources.only(files))
    show_notes(net)
    net.export(output)
