"""A truth table in CSV, as `nandnet table --csv` or a spreadsheet writes it.

The work here is to tell the inputs from the outputs, and to see that the rows agree. A don't-care
among a row's inputs stands for both values.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import numpy as np

from nandnet.frontend.formats.table_columns import BAR, TableColumn, TableFile, read_columns
from nandnet.ir import Design, DesignBuilder, Port, by_port, group_buses
from nandnet.logic.budget import Exhausted
from nandnet.logic.cells.cubes import (
    cover_every_row,
    distinct_cubes,
    first_clash,
    uncovered_row,
    volume,
)
from nandnet.logic.cells.tables import DONT_CARE, CubeTable, RowTable
from nandnet.support.arrays import Bits, Indices
from nandnet.support.csv_reader import Sheet, open_sheet
from nandnet.support.errors import Location, NandnetError, counted, summarise
from nandnet.support.files import PathLike
from nandnet.support.packing import int_of_bits

_MAX_PAIRS = 1 << 30
_NO_INPUTS = np.zeros((1, 0), dtype=np.uint8)
"""The one row of a constant's table."""
_NAME_THE_OUTPUTS = "if rows are left out on purpose, name the outputs with --output-columns"


def read_truth_table(path: PathLike, output_columns: Sequence[str] | None = None) -> Design:
    with open_sheet(path, output_columns or ()) as sheet:
        return design_of_sheet(sheet, Path(path).stem, output_columns)


def design_of_sheet(sheet: Sheet, name: str, output_columns: Sequence[str] | None) -> Design:
    """Without `output_columns` the table must be full. With them, a missing row gives 0."""
    table = read_columns(sheet)
    try:
        return _design(sheet, table, name, output_columns)
    except Exhausted:
        problem = "it is too hard to tell whether these rows take every combination of the inputs"
        raise NandnetError(problem, Location(table.file), _NAME_THE_OUTPUTS) from None


def _design(
    sheet: Sheet, table: TableFile, name: str, output_columns: Sequence[str] | None
) -> Design:
    said = {at for each in output_columns or () for at in _named(sheet, table, each)}
    said = said or _after_the_divider(sheet, table)
    outputs = said or _after_the_inputs(table)
    ins = [column for at, column in table.columns.items() if at not in outputs]
    outs = [column for at, column in table.columns.items() if at in outputs]
    if not outs or not (ins or len(table.lines) == 1):
        raise NandnetError(
            "a truth table needs an input and an output column", Location(table.file)
        )
    _check_rows_agree(table, ins, outs)
    rows, _ = distinct_cubes(cubes := _side_by_side(ins))
    builder = DesignBuilder(name)
    left_out = {*range(len(sheet.names))} - {*table.columns, *table.dividers}
    if remarks := [sheet.names[at] for at in sorted(left_out) if sheet.names[at]]:
        builder.notes.append(f"columns that hold no numbers were left out: {summarise(remarks)}")
    if not output_columns and not cover_every_row(cubes):
        raise _not_full(table, ins)
    if output_columns and _may_leave_rows_out(cubes):
        builder.notes.append(f"inputs that are in none of the {counted(len(rows), 'row')} give 0")
    if not said:
        _refuse_one_sided(table, ins, outs)
        _refuse_a_likely_input(table, ins, outs[0])
    if len(ins) == 1 and _could_be_the_inputs(outs[:-1], len(rows)):
        builder.notes.append(
            f"`{ins[0].name}` is the input; if it only numbers the rows, delete it"
        )
    _build(builder, ports_of(table.file, ins), ports_of(table.file, outs), rows)
    return builder.design()


def _named(sheet: Sheet, table: TableFile, name: str) -> list[int]:
    """The column called `name`, or the columns of that bus's bits."""
    found = [at for at, each in enumerate(sheet.names) if each.startswith(f"{name}[")]
    if sheet.find(name) is not None or not found:
        found = [sheet.column(name)]
    for at in found:
        if at not in table.columns:
            raise NandnetError(f"`{name}` holds no numbers", sheet.at(sheet.header, at))
    return found


def _after_the_divider(sheet: Sheet, table: TableFile) -> set[int]:
    """An empty column may be only for looks, so it counts only where don't-cares leave doubt."""
    places = list(table.columns)
    splits = {tuple(at for at in places if at > divider) for divider in table.dividers}
    splits -= {(), tuple(places)} if len(table.lines) > 1 or BAR not in sheet.names else {()}
    if len(splits) == 1 and (BAR in sheet.names or _has_dont_cares(list(table.columns.values()))):
        return set(splits.pop())
    return set()


def _after_the_inputs(table: TableFile) -> set[int]:
    """The inputs are the most leading columns that take every combination.

    In a table with no don't-cares, they are those whose combinations are nearest in number to the
    rows, which is the same if it is full and makes the better error if it is not.
    """
    places, columns = list(table.columns), list(table.columns.values())
    if len(columns) < 2:
        return set(places)
    cubes = _side_by_side(columns)
    widths = list(accumulate(column.port.width for column in columns[:-1]))
    rows = len(distinct_cubes(cubes)[0])
    last = min(range(len(widths)), key=lambda k: abs(widths[k] - np.log2(rows)))
    if _has_dont_cares(columns[: last + 2]):
        last = 0
        while last + 1 < len(widths) and cover_every_row(cubes[:, : widths[last + 1]]):
            last += 1
    return set(places[last + 1 :])


def _check_rows_agree(table: TableFile, ins: list[TableColumn], outs: list[TableColumn]) -> None:
    cubes = _side_by_side(ins)
    if (cubes == DONT_CARE).any(axis=1).sum() * len(cubes) > _MAX_PAIRS:
        raise NandnetError(
            f"rows with don't-care inputs, times all rows, are more than {_MAX_PAIRS:,}, the limit",
            Location(table.file),
            "write the table as a PLA file, whose rows need not be checked against each other",
        )
    if clash := first_clash(cubes, _side_by_side(outs)):
        first, second, bit = clash
        column = [each for each in outs for _ in range(each.port.width)][bit]
        raise NandnetError(
            f"lines {table.lines[first]} and {table.lines[second]}"
            f" {'can have' if _has_dont_cares(ins) else 'have'} the same {_names(ins)},"
            f" but disagree on `{column.name}`",
            Location(table.file, int(table.lines[second])),
            "add any missing rows, or else name the outputs with --output-columns",
        )


def _may_leave_rows_out(cubes: Bits) -> bool:
    with suppress(Exhausted):
        return not cover_every_row(cubes)
    return True


def _not_full(table: TableFile, ins: list[TableColumn]) -> NandnetError:
    cubes = _side_by_side(ins)
    if _has_dont_cares(ins) and (row := uncovered_row(cubes)) is not None:
        buses = np.split(row, list(accumulate(column.port.width for column in ins)))
        values = (
            f"{column.name}={column.port.value_of(int_of_bits(bits))}"
            for column, bits in zip(ins, buses, strict=False)
        )
        problem = f"no row has {' '.join(values)}"
    else:
        taken = f"{len(distinct_cubes(cubes)[0]):,} of their {2 ** _width(ins):,} combinations"
        problem = f"its first columns, {_names(ins)}, take {taken}"
    return NandnetError(
        f"this table is not full: {problem}", Location(table.file), _NAME_THE_OUTPUTS
    )


def _refuse_one_sided(table: TableFile, ins: list[TableColumn], outs: list[TableColumn]) -> None:
    """A list of just the rows that give 1, or 0, can pass for a full table of fewer inputs."""
    last = outs[-1]
    is_lone_bit = last.port.width == 1 and not last.name.endswith("]")
    if len(outs) > 1 and is_lone_bit and last.bits.min() == last.bits.max() != DONT_CARE:
        raise NandnetError(
            f"which columns are the outputs? `{last.name}` is {last.bits.max()} in every row, so"
            f" this may list only such rows, or be a full table of {_names(ins)}",
            Location(table.file),
            "name the outputs with --output-columns; a row that is left out then gives 0",
        )


def _refuse_a_likely_input(table: TableFile, ins: list[TableColumn], first: TableColumn) -> None:
    """With a row missing, an input that is mostly don't-cares can pass for the first output."""
    both_have_them = _has_dont_cares(ins) and _has_dont_cares([first])
    if both_have_them and volume(_side_by_side([*ins, first])) > 3 / 4:
        raise NandnetError(
            f"`{first.name}` may be an output, or an input of a table with rows missing",
            Location(table.file),
            "put an empty column before the outputs, or name them with --output-columns",
        )


def _could_be_the_inputs(columns: list[TableColumn], rows: int) -> bool:
    """Whether two or more of the first columns take every combination."""
    leading = (columns[:count] for count in range(2, len(columns) + 1))
    return any(
        2 ** _width(first) == rows and cover_every_row(_side_by_side(first)) for first in leading
    )


def ports_of(file: str, columns: list[TableColumn]) -> list[tuple[Port, Bits]]:
    """A port for each column, except that the bits `a[0]`, `a[1]`, … make the bus `a`."""
    names = [column.name for column in columns]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise NandnetError(f"two columns are called `{twice}`", Location(file))
    ports = []
    for port, places in group_buses(names):
        members = [columns[at] for at in places]
        if 1 < port.width == _width(members):
            ports.append((port, _side_by_side(members)))
        else:
            ports += [(each.port, each.bits) for each in members]
    return ports


def _build(
    builder: DesignBuilder,
    ins: list[tuple[Port, Bits]],
    outs: list[tuple[Port, Bits]],
    rows: Indices,
) -> None:
    buses = [builder.input(port) for port, _ in ins]
    # Deciding on the high bits of all buses first keeps the diagrams of arithmetic small.
    ranks = [-bit for bus in buses for bit in range(len(bus))]
    order = np.argsort(ranks, kind="stable")
    wires = np.array([wire for bus in buses for wire in bus])[order].tolist()
    inputs = np.hstack([bits[rows] for _, bits in ins] or [_NO_INPUTS])[:, order]
    values = np.hstack([bits[rows] for _, bits in outs])
    kind = CubeTable if (inputs == DONT_CARE).any() else RowTable
    results = builder.cell(kind(inputs, values), wires)
    for port, bus in by_port((port for port, _ in outs), results):
        builder.output(port, bus)


def _side_by_side(columns: list[TableColumn]) -> Bits:
    return np.hstack([column.bits for column in columns] or [_NO_INPUTS])


def _has_dont_cares(columns: list[TableColumn]) -> bool:
    return any((column.bits == DONT_CARE).any() for column in columns)


def _width(columns: list[TableColumn]) -> int:
    return sum(column.port.width for column in columns)


def _names(columns: list[TableColumn]) -> str:
    return summarise([f"`{column.name}`" for column in columns])
