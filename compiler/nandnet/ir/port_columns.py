"""Ports in a CSV file: a port has one column, or one for each bit."""

from collections.abc import Sequence

import numpy as np

from nandnet.ir.ports import Port, bit_names
from nandnet.support.arrays import Bits
from nandnet.support.csv_reader import CsvBlock, Sheet
from nandnet.support.packing import bits_of_integers


def column_names(ports: Sequence[Port]) -> list[str]:
    """Every name under which a header may give these ports."""
    return [port.name for port in ports] + bit_names(ports)


def port_columns(sheet: Sheet, port: Port) -> list[int]:
    """A port's one column or, failing that, a column for each bit: `a[0]`, `a[1]`, …"""
    if sheet.find(port.name) is None and any(sheet.find(n) is not None for n in port.bit_names):
        return [sheet.column(name) for name in port.bit_names]
    return [sheet.column(port.name)]


def port_bits(block: CsvBlock, port: Port) -> Bits:
    """(rows, the port's bits)."""
    first, *others = port_columns(block.sheet, port)
    if others:
        return np.stack([block.integers(at, 1) for at in (first, *others)], 1).astype(np.uint8)
    values = block.integers(first, port.width, port.signed)
    return bits_of_integers(port.patterns_of(values), port.width)
