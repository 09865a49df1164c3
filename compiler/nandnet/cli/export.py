"""`nandnet export`."""

from pathlib import Path
from typing import Annotated

import typer

import nandnet
from nandnet.cli.arguments import Files
from nandnet.cli.destinations import check_destination
from nandnet.cli.sources import COMPILE_OPTIONS, SourceOptions, takes_sources
from nandnet.cli.terminal import print_rows, show_notes
from nandnet.export import checked_suffix
from nandnet.frontend import flag_of
from nandnet.support.errors import NandnetError


@takes_sources(*COMPILE_OPTIONS)
def command(
    sources: SourceOptions,
    output: Annotated[
        Path,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            help="An .onnx, .safetensors, .gguf, .blif, .aig, .aag or .v, or --llama's folder.",
        ),
    ],
    files: Files = None,
    llama: Annotated[
        bool, typer.Option("--llama", help="Write a language model, as a .gguf always is.")
    ] = False,
    radix: Annotated[
        int | None, typer.Option(metavar="2|10|16", help="How the model writes numbers (16).")
    ] = None,
    until: Annotated[
        str | None,
        typer.Option(metavar="OUTPUT", help="End the model's text once this output is not 0."),
    ] = None,
) -> None:
    """Write a network for PyTorch, ONNX or a hardware flow, or as a language model.

    \b
    Examples:
      nandnet export adder.npz -o adder.onnx
      nandnet export adder.bool -p N=4 --sigmoid -o adder.safetensors
      nandnet export trained.npz -o trained.v
      nandnet export adder.bool --llama --radix 10 -o adder
      nandnet export cpu.bool --until halted -o cpu.gguf
    """
    if llama or output.suffix.lower() == ".gguf":
        _export_llama(sources, files, output, 16 if radix is None else radix, until)
        return
    if (radix, until) != (None, None):
        raise NandnetError("--radix and --until need --llama, or a .gguf file")
    checked_suffix(output)
    check_destination(output)
    net = sources.network(sources.only(files))
    show_notes(net)
    net.export(output)


def _export_llama(
    sources: SourceOptions, files: Files, output: Path, radix: int, until: str | None
) -> None:
    if others := sources.compiling.keys() - {"opt", "keep"}:
        raise NandnetError(
            f"{flag_of(min(others))} cannot apply to a language model",
            hint="of the compile options, it takes -O and --keep",
        )
    circuit = sources.load(sources.only(files))
    model = nandnet.export_llama(circuit, output, radix=radix, until=until, **sources.compiling)
    print_rows(
        [
            ("model", f"{output}: {model}"),
            ("example", model.example),
            ("checked", model.check),
            *(("note", text) for text in model.notes),
        ]
    )
