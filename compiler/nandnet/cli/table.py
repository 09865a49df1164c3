"""`nandnet table`."""

import csv
import json
import sys
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Annotated, Any

import numpy as np
import typer

import nandnet
from nandnet import Netlist, Network
from nandnet.cli.sources import QUICKEST, AsJson, Files, SourceOptions, show_notes, takes_sources
from nandnet.ir import Design, Port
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

    The first input is the most significant, and rows count up. A source's don't-cares show as x,
    unless a compile option asks for the network's own values.

    \b
    Examples:
      nandnet table -e "AB' + A'B"
      nandnet table full_adder.npz --csv
    """
    net, care = sources.source_or_network(files, accept=_check_has_a_table), None
    if isinstance(net, Netlist):
        care = nandnet.compile(Design.of(net.care), **QUICKEST) if net.care else None
        net = nandnet.compile(net, **QUICKEST)
    _check_has_a_table(net)
    show_notes(net)
    with any_number_of_digits():
        _print_table(net.with_scalar_ports(), care, as_csv=as_csv, as_json=as_json)


def _print_table(net: Network, care: Network | None, *, as_csv: bool, as_json: bool) -> None:
    inputs, outputs = [port.name for port in net.inputs], [port.name for port in net.outputs]
    if as_json:
        print(f'{{"inputs": {json.dumps(inputs)}, "outputs": {json.dumps(outputs)}, "rows": [')
        for number, row in enumerate(_rows(net, care), 1):
            print(f"  {json.dumps(row)}{',' if number < 2**net.input_bits else ''}")
        print("]}")
    elif as_csv:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(map(heading, inputs + outputs))
        writer.writerows(_rows(net, care))
    else:
        _print_aligned(net, care)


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


def _rows(net: Network, care: Network | None) -> Iterator[tuple[float | str, ...]]:
    for start in range(0, 2**net.input_bits, _CHUNK):
        numbers = np.arange(start, min(start + _CHUNK, 2**net.input_bits))
        inputs, shift = {}, net.input_bits
        for port in net.inputs:
            shift -= port.width
            inputs[port.name] = port.lowest + (numbers >> shift & (2**port.width - 1))
        outputs = _columns(net(inputs))
        if care:
            ports = zip(net.outputs, outputs, _columns(care(inputs)), strict=True)
            outputs = [[*map(partial(_marked, port), *columns)] for port, *columns in ports]
        yield from zip(*_columns(inputs), *outputs, strict=True)


def _columns(values: Mapping[str, Any]) -> list[list[Any]]:
    return [np.atleast_1d(column).tolist() for column in values.values()]


def _marked(port: Port, value: int, matters: int) -> int | str:
    """The value, or `x` if no bit of it matters, or like `0b1x0` if only some do."""
    if not port.pattern_of(~matters):
        return value
    bits = ("01"[value >> bit & 1] if matters >> bit & 1 else "x" for bit in range(port.width))
    return f"0b{''.join(bits)[::-1]}" if matters else "x"


def _print_aligned(net: Network, care: Network | None) -> None:
    ports, split = net.inputs + net.outputs, len(net.inputs)
    names = [printable(port.name) for port in ports]
    widest = [str(port.lowest or port.highest) for port in ports]
    if care:
        widest[split:] = [str(_marked(port, port.lowest, 1)) for port in net.outputs]
    widths = [max(map(len, texts)) for texts in zip(names, widest, strict=True)]

    def line(cells: list[str]) -> str:
        cells = [cell.rjust(width) for cell, width in zip(cells, widths, strict=True)]
        return " ".join([*cells[:split], "|", *cells[split:]])

    print(line(names))
    print("".join("+" if char == "|" else "-" for char in line([""] * len(ports))))
    for row in _rows(net, care):
        print(line([str(value) for value in row]))
