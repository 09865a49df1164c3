"""`nandnet run`."""

import re
import sys
from collections.abc import Iterator
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from nandnet.api.constructors import as_network
from nandnet.cli.arguments import (
    AsJson,
    assignments,
    comma_separated,
    parse_values,
    positional,
    split_arguments,
)
from nandnet.cli.destinations import PLOT, check_destination
from nandnet.cli.sources import SourceOptions, takes_sources
from nandnet.cli.status import Status
from nandnet.cli.terminal import note, show_notes
from nandnet.ir import Network
from nandnet.runtime import vectors
from nandnet.support import progress
from nandnet.support.errors import counted
from nandnet.support.numerals import parse_integer

_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+")


@takes_sources("opt", "neurons", "sanitize", "sigmoid", "gain", "tolerance")
def command(
    sources: SourceOptions,
    arguments: Annotated[
        list[str] | None,
        positional(
            "NET [NAME=VALUE]...", "A saved network or a circuit file, and values for its inputs."
        ),
    ] = None,
    file: Annotated[
        Path | None,
        typer.Option("-i", "--input", metavar="FILE", help="Vectors: CSV, .npy, or - for stdin."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="Results: .csv, .json or .npy."),
    ] = None,
    radix: Annotated[vectors.Radix, typer.Option(help="How to write buses.")] = "decimal",
    as_json: AsJson = False,
    cycles: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Run a clocked network for N cycles.")
    ] = None,
    clocks: Annotated[
        list[str] | None,
        typer.Option(
            "--clock", metavar="NAME[=N]", help="Toggle this input, with a period of N rows, or 2."
        ),
    ] = None,
    until: Annotated[
        str | None,
        typer.Option(
            metavar="OUTPUT",
            help="Stop once this output is not 0. The limit is --cycles,"
            f" or else {vectors.DEFAULT_CYCLE_LIMIT:,}.",
        ),
    ] = None,
    when: Annotated[
        str | None, typer.Option(metavar="OUTPUT", help="Keep the rows where this is not 0.")
    ] = None,
    show: Annotated[
        str | None, typer.Option(metavar="X,Y", help="Keep these columns. Registers count too.")
    ] = None,
    vcd: Annotated[
        Path | None, typer.Option(metavar="FILE.vcd", help="Write a clocked run's waveforms.")
    ] = None,
    timing: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw a timing diagram: .svg, .png or .pdf.")
    ] = None,
) -> None:
    """Run a network on one vector, on a file of them, or cycle by cycle.

    \b
    Examples:
      nandnet run adder.npz a=3 b=0x5
      nandnet run adder.npz --input vectors.csv -o sums.csv --radix hex
      nandnet run counter.npz enable=1 --cycles 20 --vcd counter.vcd
      nandnet run detector.csv x=1,0,1,1 --timing waves.svg
      nandnet run fifo.v --clock write_clk --clock read_clk=6 --input steps.csv
      nandnet run cpu.npz --until halted --when valid --show out
    """
    files, words = split_arguments(arguments)
    check_destination(output, (".json",) if as_json else vectors.SUFFIXES)
    check_destination(vcd, (".vcd",))
    check_destination(timing, PLOT)
    net = as_network(sources.circuit(sources.only(files))).with_scalar_ports()
    show_notes(net)
    periods = assignments([word if "=" in word else f"{word}=2" for word in clocks or []])
    words += [f"{name}=0" for name in periods]
    sequences = _sequences(net, assignments(words))
    words = [
        word.rpartition("=")[0] + "=0" if word.rpartition("=")[0] in sequences else word
        for word in words
    ]
    values = parse_values(net, words, complete=file is None)
    run = vectors.Run(
        network=net,
        constants={name: value for name, value in values.items() if name not in sequences},
        sequences=sequences,
        clocks={name: parse_integer(text, "--clock", 32, False) for name, text in periods.items()},
        file=file,
        cycles=cycles,
        until=until,
        when=when,
        show=None if show is None else comma_separated(show),
        vcd=vcd,
    )
    # Rows that scroll by in a terminal would tear a progress bar, and need none.
    scrolling = output is None and sys.stdout.isatty()
    with (
        progress.watched_by(None) if scrolling else nullcontext(),
        closing(run.results()) as blocks,
    ):
        rows: Iterator[vectors.Block] = blocks
        if timing:
            from nandnet.api.waveforms import drawing

            rows = drawing(run, blocks, timing, with_constants=show is None)
        if output:
            vectors.save(rows, output, radix)
        elif file or sequences or net.registers:
            (vectors.write_json if as_json else vectors.write_csv)(rows, sys.stdout, radix)
        else:
            vectors.write_one(rows, sys.stdout, radix, as_json=as_json)
    _report_an_early_end(run)


def _sequences(net: Network, texts: dict[str, str]) -> dict[str, list[int]]:
    """The inputs that are given as `x=0,1,1`. A real number's comma is its decimal mark."""
    return {
        port.name: [
            parse_integer(each, port.name, port.width, port.signed)
            for each in text.removesuffix(",").split(",")
        ]
        for port in net.inputs
        if "," in (text := texts.get(port.name, ""))
        and not net.carries_reals(port)
        and not (port.width > 1 and _THOUSANDS.fullmatch(text))
    }


def _report_an_early_end(run: vectors.Run) -> None:
    if run.until and not run.reached:
        remedy = "" if run.file else "; --cycles sets the limit"
        note(f"`{run.until}` was still 0 after {counted(run.rows, 'cycle')}{remedy}")
        raise typer.Exit(Status.UNDECIDED)
    if run.cycles and run.rows < run.cycles and not run.reached:
        note(f"the input ran out after {counted(run.rows, 'cycle')}")
