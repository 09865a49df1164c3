"""A clocked run as a Value Change Dump, for a waveform viewer such as GTKWave or Surfer."""

import re
from collections.abc import Generator, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from nandnet.ir import Network
from nandnet.runtime.vectors.blocks import Block, Column, Constants
from nandnet.support.files import PathLike, replacing

if TYPE_CHECKING:
    from vcd.writer import Variable, VCDWriter

_PERIOD = 10
"""Nanoseconds in a cycle. The clock rises as each cycle begins."""


def record(
    network: Network, blocks: Iterable[Block], constants: Constants, path: PathLike
) -> Generator[Block]:
    """Pass the blocks on, and write their inputs, outputs and registers to `path`."""
    from vcd.writer import VCDWriter

    held = [
        Column("input", port, np.array([constants[port.name]], dtype=object))
        for port in network.inputs
        if port.name in constants
    ]
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        # No date, so that the same run gives the same bytes.
        writer = VCDWriter(stream, timescale="1 ns", date="", version="nandnet")
        top = _identifier(network.name)
        clock = writer.register_var([top], "clock", "wire", 1)
        variables, time = [], 0
        for block in blocks:
            signals = [column for column in block.columns if column.role not in ("clock", "given")]
            if time == 0:
                variables = [_declare(writer, top, column) for column in signals]
                for column in held:
                    writer.change(_declare(writer, top, column), 0, column.patterns.tolist()[0])
            for row in zip(*(column.patterns.tolist() for column in signals), strict=True):
                writer.change(clock, time, 1)
                for variable, value in zip(variables, row, strict=True):
                    writer.change(variable, time, value)
                writer.change(clock, time + _PERIOD // 2, 0)
                time += _PERIOD
            yield block
        writer.close(time)


def _declare(writer: "VCDWriter", top: str, column: Column) -> "Variable[Any]":
    """Each role has a scope of its own, because an output may share a register's name."""
    scope, name = [top, f"{column.role}s"], _identifier(column.port.name)
    if isinstance(column.values[0], float):
        return writer.register_var(scope, name, "real")
    kind = "reg" if column.role == "register" else "wire"
    # The format has no signs, but viewers read an `integer` as two's complement.
    signed = column.port.signed
    return writer.register_var(scope, name, "integer" if signed else kind, column.port.width)


def _identifier(name: str) -> str:
    """Spaces would end a name, and `$` could begin a keyword. They are escaped as in a URL."""
    return re.sub(r"[%\s\x00-\x1f]|^\$", lambda match: f"%{ord(match[0]):02X}", name) or "_"
