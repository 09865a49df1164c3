"""Where vectors come from: CSV, a `.npy` array, or values that stay the same."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nandnet.ir import (
    Network,
    Port,
    bit_ranges,
    column_names,
    find_port,
    port_bits,
    port_columns,
    total_width,
)
from nandnet.runtime.vectors.blocks import Block, Column, Constants, block_rows
from nandnet.support import csv_reader
from nandnet.support.errors import Location, NandnetError, counted, summarise
from nandnet.support.files import PathLike, reading
from nandnet.support.packing import integers_of_bits


def read(network: Network, path: PathLike, constants: Constants) -> Iterator[Block]:
    """The rows of a file, which gives every input that is not among the constants."""
    ports = [port for port in network.inputs if port.name not in constants]
    if Path(path).suffix.lower() == ".npy":
        return _read_npy(network, path, ports)
    return _read_csv(network, path, ports, constants)


def empty_rows(network: Network, rows: int) -> Iterator[Block]:
    """Rows with no columns. The blocks start small, because `--until` may end the run soon."""
    done = 0
    while count := min(rows - done, max(64, done), block_rows(network)):
        yield Block(count, [])
        done += count


def sequence_rows(network: Network, sequences: Mapping[str, Sequence[int]]) -> Iterator[Block]:
    columns = [
        Column("input", find_port(network.inputs, name, "input"), np.array(values, object))
        for name, values in sequences.items()
    ]
    yield Block(len(columns[0].values), columns)


def _read_csv(
    network: Network, path: PathLike, ports: Sequence[Port], constants: Constants
) -> Iterator[Block]:
    with csv_reader.open_sheet(path, column_names(network.inputs)) as sheet:
        for port in network.inputs:
            if port.name in constants and (at := sheet.find(port.name)) is not None:
                raise NandnetError(
                    f"`{port.name}` is given both on the command line and in the file",
                    sheet.at(sheet.header, at),
                )
        places = {port: port_columns(sheet, port) for port in ports}
        taken = {at for columns in places.values() for at in columns}
        others = [at for at in range(len(sheet.names)) if at not in taken]
        for rows in sheet.blocks(block_rows(network)):
            columns = {
                at: Column("given", Port(sheet.names[at]), np.array(rows.cells[at], dtype=object))
                for at in others
            }
            for port, (at, *more) in places.items():
                if network.carries_reals(port):
                    values = rows.reals(at)
                elif more:
                    values = port.values_of(integers_of_bits(port_bits(rows, port)))
                else:
                    values = rows.integers(at, port.width, port.signed)
                columns[at] = Column("input", port, values)
            yield Block(len(rows.lines), [columns[at] for at in sorted(columns)])


def _read_npy(network: Network, path: PathLike, ports: Sequence[Port]) -> Iterator[Block]:
    size, places = block_rows(network), bit_ranges(ports)
    for start in range(0, len(_map_npy(path, ports)), size):
        # Mapped anew for each block, so that the pages already read are let go.
        rows = np.array(_map_npy(path, ports)[start : start + size])
        check, columns = partial(_checked, path=path, start=start), []
        for at, port in enumerate(ports):
            if network.carries_reals(port):
                column = at if rows.shape[1] == len(ports) else places[port.name].start
                values = check(rows[:, column], replace(port, kind="real"))
            elif rows.shape[1] == len(ports):
                values = check(rows[:, at], port)
            else:
                bits = check(rows[:, places[port.name]], Port(port.name)).astype(np.uint8)
                values = port.values_of(integers_of_bits(bits))
            columns.append(Column("input", port, values))
        yield Block(len(rows), columns)


def _map_npy(path: PathLike, ports: Sequence[Port]) -> NDArray[Any]:
    where = Location(str(path))
    with reading(path):
        try:
            array: NDArray[Any] = np.lib.format.open_memmap(path, mode="r")
        except (ValueError, OverflowError, SyntaxError, TypeError, TokenError) as error:
            message = f"this file is cut off, or is no .npy array of numbers ({error})"
            raise NandnetError(message, where) from None
    if array.dtype.kind not in "buif":
        raise NandnetError(f"this array holds {array.dtype}, not plain numbers", where)
    rows = array[:, None] if array.ndim == 1 else array
    if rows.ndim != 2 or rows.shape[1] not in (len(ports), total_width(ports)) or not len(rows):
        raise NandnetError(
            f"this array has the shape {array.shape}, and the inputs are {summarise(ports)}",
            where,
            f"give a row for each vector, with {counted(total_width(ports), 'bit')}"
            f" or {counted(len(ports), 'number')}",
        )
    return rows


def _checked(values: NDArray[Any], port: Port, *, path: PathLike, start: int) -> NDArray[Any]:
    """The values, which must suit the port. The first of them is in row `start` of the file."""
    bits = counted(port.width, "signed bit" if port.signed else "bit")
    if port.kind == "real":
        good, fault = np.isfinite(values), "is not a finite number"
    elif values.dtype.kind == "f":
        exact = 2 ** (np.finfo(values.dtype).nmant + 1) - 1
        clipped = values.clip(max(port.lowest, -exact), min(port.highest, exact))
        good, fault = values == np.floor(clipped), f"is not an exact whole number of {bits}"
    else:
        whole = values.view(np.uint8) if values.dtype.kind == "b" else values
        good, fault = (whole >= port.lowest) & (whole <= port.highest), f"does not fit in {bits}"
    if not good.all():
        place = tuple(np.argwhere(~good)[0])
        what = f"a bit of `{port.name}`" if values.ndim == 2 else f"`{port.name}`"
        raise NandnetError(
            f"in row {start + place[0]}, counting from 0, {what} is {values[place]}, which {fault}",
            Location(str(path)),
        )
    if port.kind == "real":
        return values.astype(np.float64)
    return values if values.dtype.kind in "iu" else values.astype(np.int64)
