"""Results as CSV, JSON or a `.npy` array, and a clocked run as waveforms for a VCD viewer."""

import csv
import io
import json
import re
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from nandnet.ir import Network
from nandnet.runtime.vectors.blocks import Block, Column, Constants
from nandnet.support.csv_reader import heading
from nandnet.support.errors import NandnetError, printable
from nandnet.support.files import PathLike, replacing
from nandnet.support.numerals import any_number_of_digits
from nandnet.support.packing import bits_of_integers

if TYPE_CHECKING:
    from vcd.writer import Variable, VCDWriter

Radix = Literal["decimal", "hex", "binary"]
SUFFIXES = (".csv", ".json", ".npy")
_PERIOD = 10
"""Nanoseconds in a cycle. The clock rises as each cycle begins."""


def save(blocks: Iterable[Block], path: PathLike, radix: Radix) -> None:
    suffix = Path(path).suffix.lower()
    with replacing(path) as scratch:
        if suffix == ".npy":
            with scratch.open("wb") as array:
                _write_npy(blocks, array)
        else:
            with scratch.open("w", encoding="utf-8", newline="") as text:
                (write_json if suffix == ".json" else write_csv)(blocks, text, radix)


def write_csv(blocks: Iterable[Block], stream: IO[str], radix: Radix) -> None:
    for number, block in enumerate(blocks):
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        if number == 0:
            writer.writerow(map(heading, block.headings()))
        texts = ([*map(heading, x.names)] if x.names else _texts(x, radix) for x in block.columns)
        writer.writerows(zip(*texts, strict=True))
        stream.write(text.getvalue())
        stream.flush()


def write_json(blocks: Iterable[Block], stream: IO[str], radix: Radix) -> None:
    """An array with an object for each row."""
    started = False
    for block in blocks:
        if block.count:
            stream.write(",\n  " if started else "[\n  ")
            stream.write(",\n  ".join(_json_objects(block, radix)))
            started = True
    stream.write("\n]\n" if started else "[]\n")


def write_one(blocks: Iterable[Block], stream: IO[str], radix: Radix, *, as_json: bool) -> None:
    """A single vector's results, as `name=value` lines or as one JSON object."""
    (block,) = blocks
    if as_json:
        stream.writelines(f"{row}\n" for row in _json_objects(block, radix))
        return
    for column in block.columns:
        name = printable(column.port.name)
        stream.writelines(f"{name}={text}\n" for text in _texts(column, radix))


def _texts(column: Column, radix: Radix) -> list[str]:
    width = column.port.width
    if width == 1 or radix == "decimal":
        with any_number_of_digits():
            return list(map(str, column.values.tolist()))
    form = f"0x{{:0{(width + 3) // 4}x}}" if radix == "hex" else f"0b{{:0{width}b}}"
    return list(map(form.format, column.patterns.tolist()))


def _json_objects(block: Block, radix: Radix) -> Iterator[str]:
    """Built a column at a time, which is faster than a `json.dumps` for each row."""
    members = []
    for name, column in zip(block.headings(), block.columns, strict=True):
        key, texts = json.dumps(name), column.names or _texts(column, radix)
        is_digits = radix != "decimal" and column.port.width > 1
        is_text = column.role == "given" or is_digits or column.names
        members.append(
            [f"{key}: {text}" for text in (map(json.dumps, texts) if is_text else texts)]
        )
    return (f"{{{', '.join(row)}}}" for row in zip(*members, strict=True))


def _write_npy(blocks: Iterable[Block], stream: IO[bytes]) -> None:
    """(rows, output bits). NumPy leaves room in the header for the number of rows to grow."""
    rows = 0
    for number, block in enumerate(blocks):
        bits = _output_bits(block)
        header = np.lib.format.header_data_from_array_1_0(bits)
        if number == 0:
            np.lib.format.write_array_header_1_0(stream, header)
        stream.write(bits.tobytes())
        rows += block.count
    stream.seek(0)
    np.lib.format.write_array_header_1_0(stream, header | {"shape": (rows, bits.shape[1])})


def _output_bits(block: Block) -> NDArray[Any]:
    parts = [
        column.values[:, None]
        if column.values.dtype.kind == "f"
        else bits_of_integers(column.patterns, column.port.width)
        for column in block.columns
        if column.role in ("output", "register")
    ]
    if not parts:
        raise NandnetError("a .npy file holds outputs, and --show names none")
    return np.ascontiguousarray(np.hstack(parts))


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
