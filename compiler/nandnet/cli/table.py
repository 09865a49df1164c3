"""`nandnet table`."""

import csv
import json
import sys
from collections.abc import Iterator
from typing import Annotated

import numpy as np
import typer

from nandnet import Netlist, Network
from nandnet.cli.sources import AsJson, Files, SourceOptions, show_notes, takes_sources
from nandnet.support.csv_reader import heading
from nandnet.support.errors import NandnetError, printable
from nandnet.support.numerals import any_number_of_digits

MAX_INPUT_BITS = 24
_CHUNK = 1 << 16


@takes_sources
def command(
    sources: SourceOptions,
    files: Files = None,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print the truth table, as the network computes it.

    The first input is the most significant, and rows count up.

    \b
    Examples:
      nandnet table -e "AB' + A'B"
      nandnet table full_adder.npz --csv
    """
    net = sources.runnable(files, accept=_check_has_a_table)
    _check_has_a_table(net)
    show_notes(net)
    with any_number_of_digits():
        _print_table(net.with_scalar_ports(), as_csv=as_csv, as_json=as_json)


def _print_table(net: Network, *, as_csv: bool, as_json: bool) -> None:
    inputs, outputs = [port.name for port in net.inputs], [port.name for port in net.outputs]
    if as_json:
        print(f'{{"inputs": {json.dumps(inputs)}, "outputs": {json.dumps(outputs)}, "rows": [')
        for number, row in enumerate(_rows(net), 1):
            print(f"  {json.dumps(row)}{',' if number < 2**net.input_bits else ''}")
        print("]}")
    elif as_csv:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(map(heading, inputs + outputs))
        writer.writerows(_rows(net))
    else:
        _print_aligned(net)


def _check_has_a_table(net: Network | Netlist) -> None:
    if net.registers:
        raise NandnetError(
            f"`{net.name}` has registers, so its outputs depend on time as well as on inputs",
            hint="use `nandnet run --cycles N`",
        )
    if any(port.kind == "real" for port in net.inputs):
        raise NandnetError("this network takes real numbers", hint="use `nandnet run`")
    if net.input_bits > MAX_INPUT_BITS:
        raise NandnetError(
            f"this table would have 2^{net.input_bits} rows, and the limit is 2^{MAX_INPUT_BITS}",
            hint="use `nandnet run` on the rows that you want",
        )


def _rows(net: Network) -> Iterator[tuple[float, ...]]:
    for start in range(0, 2**net.input_bits, _CHUNK):
        numbers = np.arange(start, min(start + _CHUNK, 2**net.input_bits))
        inputs, shift = {}, net.input_bits
        for port in net.inputs:
            shift -= port.width
            inputs[port.name] = port.lowest + (numbers >> shift & (2**port.width - 1))
        columns = [*inputs.values(), *net(inputs).values()]
        yield from zip(*(np.atleast_1d(column).tolist() for column in columns), strict=True)


def _print_aligned(net: Network) -> None:
    ports, split = net.inputs + net.outputs, len(net.inputs)
    names = [printable(port.name) for port in ports]
    widths = [
        max(len(name), len(str(port.lowest or port.highest)))
        for name, port in zip(names, ports, strict=True)
    ]

    def line(cells: list[str]) -> str:
        cells = [cell.rjust(width) for cell, width in zip(cells, widths, strict=True)]
        return " ".join([*cells[:split], "|", *cells[split:]])

    print(line(names))
    print("".join("+" if char == "|" else "-" for char in line([""] * len(ports))))
    for row in _rows(net):
        print(line([str(value) for value in row]))
