"""A truth table in CSV, as `nandnet table --csv` or a spreadsheet writes it.

A column is a bit, or a bus as wide as its values need, which is signed if one is negative.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np

from nandnet.ir import Design, DesignBuilder, Port, group_buses, summarise
from nandnet.logic.tables import RowTable
from nandnet.support.arrays import Bits, Indices
from nandnet.support.csv_reader import Sheet, open_sheet
from nandnet.support.errors import Location, NandnetError, counted
from nandnet.support.files import PathLike
from nandnet.support.numerals import is_number
from nandnet.support.packing import Integers, bits_of_integers, integer_type, signed_width

MAX_CELLS = 1 << 25
_WORDS_FOR_BITS = {"", "-", "?", "x", "y", "n", "yes", "no", "on", "off", "h", "l", "high", "low"}
_NAME_THE_OUTPUTS = "if rows are left out on purpose, name the outputs with --output-columns"


@dataclass(frozen=True, eq=False)
class _TableColumn:
    port: Port
    bits: Bits
    """(rows, width)."""

    @property
    def name(self) -> str:
        return self.port.name


@dataclass(frozen=True, eq=False)
class _TableFile:
    file: str
    lines: Indices
    columns: dict[int, _TableColumn]
    """By their place in the file. Columns of remarks are left out."""


def read_truth_table(path: PathLike, output_columns: Sequence[str] | None = None) -> Design:
    """Without `output_columns` the table must be full. With them, a missing row gives 0."""
    with open_sheet(path, output_columns or ()) as sheet:
        table = _read(sheet)
        if output_columns:
            outputs = {at for name in output_columns for at in _named(sheet, table, name)}
        else:
            outputs = _after_the_inputs(table)
    ins = [column for at, column in table.columns.items() if at not in outputs]
    outs = [column for at, column in table.columns.items() if at in outputs]
    if not ins or not outs:
        raise NandnetError(
            "a truth table needs an input and an output column", Location(table.file)
        )
    rows = _distinct_rows(table, ins, outs)
    missing = 2 ** _width(ins) - len(rows)
    if missing and not output_columns:
        raise NandnetError(
            f"this table is not full: its first columns, {_names(ins)}, take {len(rows):,}"
            f" of their {len(rows) + missing:,} combinations",
            Location(table.file),
            _NAME_THE_OUTPUTS,
        )
    if not output_columns:
        _refuse_one_sided(table, ins, outs)
    builder = DesignBuilder(Path(path).stem)
    if remarks := [name for at, name in enumerate(sheet.names) if name and at not in table.columns]:
        builder.notes.append(f"columns that hold no numbers were left out: {summarise(remarks)}")
    if missing:
        builder.notes.append(f"inputs that are in none of the {counted(len(rows), 'row')} give 0")
    if len(ins) == 1 and _could_be_the_inputs(outs[:-1], len(rows)):
        builder.notes.append(
            f"`{ins[0].name}` is the input; if it only numbers the rows, delete it"
        )
    _build(builder, _ports(table, ins), _ports(table, outs), rows)
    return builder.design()


def _read(sheet: Sheet) -> _TableFile:
    if all(name in ("0", "1") for name in sheet.names):
        raise NandnetError(
            "this table has no header", sheet.at(sheet.header), "name the columns above this row"
        )
    lines: list[int] = []
    values: dict[int, list[int]] = {}
    for block in sheet.blocks():
        if not lines:
            named = [at for at, name in enumerate(sheet.names) if name]
            values = {at: [] for at in named if not _are_remarks(block.cells[at])}
        lines += block.lines
        if len(lines) * len(sheet.names) > MAX_CELLS:
            raise NandnetError(
                f"this table has more than {MAX_CELLS:,} cells, the limit", block.at(0)
            )
        for at, column in values.items():
            column += block.integers(at, None, signed=True).tolist()
    columns = {at: _column(sheet, at, column, lines) for at, column in values.items()}
    return _TableFile(sheet.file, np.array(lines), columns)


def _are_remarks(cells: Sequence[str]) -> bool:
    """Text with no number in it. An empty column, or one like `yes` and `no`, was meant as bits."""
    texts = {cell.strip().lower() for cell in cells}
    like_bits = texts <= _WORDS_FOR_BITS or (len(texts) == 2 and "" not in texts)
    return not like_bits and not any(map(is_number, texts))


def _column(sheet: Sheet, at: int, values: list[int], lines: list[int]) -> _TableColumn:
    name, least, largest = sheet.names[at], min(values), max(values)
    where = Location(sheet.file, lines[values.index(largest)])
    width = signed_width(least, largest) if least < 0 else max(1, largest.bit_length())
    if width * len(values) > 8 * MAX_CELLS:
        raise NandnetError(f"`{name}` has more than {8 * MAX_CELLS:,} bits, the limit", where)
    if 10 <= largest < 2**64 and all(set(str(value)) <= {"0", "1"} for value in set(values)):
        cells_say = "which may be binary or decimal, like the rest of its column"
        raise NandnetError(
            f"`{name}` is {largest}, {cells_say}", where, "begin the values with 0b or 0x"
        )
    patterns: Integers = np.array([value % (1 << width) for value in values], integer_type(width))
    port = Port(name, width, kind="signed" if least < 0 else "unsigned")
    return _TableColumn(port, bits_of_integers(patterns, width))


def _named(sheet: Sheet, table: _TableFile, name: str) -> list[int]:
    """The column called `name`, or the columns of that bus's bits."""
    found = [at for at, each in enumerate(sheet.names) if each.startswith(f"{name}[")]
    if sheet.find(name) is not None or not found:
        found = [sheet.column(name)]
    for at in found:
        if at not in table.columns:
            raise NandnetError(f"`{name}` holds no numbers", sheet.at(sheet.header, at))
    return found


def _after_the_inputs(table: _TableFile) -> set[int]:
    """The inputs are the leading columns whose combinations are nearest in number to the rows."""
    places, columns = list(table.columns), list(table.columns.values())
    if len(columns) < 2:
        return set()
    rows = len(_first_rows(_side_by_side(columns))[0])
    widths = list(accumulate(column.port.width for column in columns[:-1]))
    last = min(range(len(widths)), key=lambda k: abs(widths[k] - np.log2(rows)))
    return set(places[last + 1 :])


def _refuse_one_sided(table: _TableFile, ins: list[_TableColumn], outs: list[_TableColumn]) -> None:
    """A list of just the rows that give 1, or 0, can pass for a full table of fewer inputs."""
    last = outs[-1]
    is_lone_bit = last.port.width == 1 and not last.name.endswith("]")
    if len(outs) > 1 and is_lone_bit and last.bits.min() == last.bits.max():
        raise NandnetError(
            f"which columns are the outputs? `{last.name}` is {last.bits.max()} in every row, so"
            f" this may list only such rows, or be a full table of {_names(ins)}",
            Location(table.file),
            "name the outputs with --output-columns; a row that is left out then gives 0",
        )


def _could_be_the_inputs(columns: list[_TableColumn], rows: int) -> bool:
    """Whether two or more of the first columns take every combination."""
    leading = (columns[:count] for count in range(2, len(columns) + 1))
    return any(
        2 ** _width(first) == rows == len(_first_rows(_side_by_side(first))[0]) for first in leading
    )


def _distinct_rows(table: _TableFile, ins: list[_TableColumn], outs: list[_TableColumn]) -> Indices:
    """One row for each combination of inputs. Its repeats must agree with it."""
    rows, first = _first_rows(_side_by_side(ins))
    for column in outs:
        if (disagrees := (column.bits != column.bits[first]).any(axis=1)).any():
            row = disagrees.argmax()
            raise NandnetError(
                f"lines {table.lines[first[row]]} and {table.lines[row]} have the same"
                f" {_names(ins)}, but disagree on `{column.name}`",
                Location(table.file, int(table.lines[row])),
                "add any missing rows, or else name the outputs with --output-columns",
            )
    return rows


def _first_rows(bits: Bits) -> tuple[Indices, Indices]:
    """The distinct rows in sorted order, and for every row the first that equals it."""
    packed = np.ascontiguousarray(np.packbits(bits, axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, rows, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return rows, rows[inverse]


def _ports(table: _TableFile, columns: list[_TableColumn]) -> list[tuple[Port, Bits]]:
    """A port for each column, except that the bits `a[0]`, `a[1]`, … make the bus `a`."""
    names = [column.name for column in columns]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise NandnetError(f"two columns are called `{twice}`", Location(table.file))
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
    wires = np.concatenate(buses)[order].tolist()
    inputs = np.hstack([bits[rows] for _, bits in ins])[:, order]
    values = np.hstack([bits[rows] for _, bits in outs])
    roots = iter(builder.cell(RowTable(inputs, values), wires))
    for port, _ in outs:
        builder.output(port, [next(roots) for _ in range(port.width)])


def _side_by_side(columns: list[_TableColumn]) -> Bits:
    return np.hstack([column.bits for column in columns])


def _width(columns: list[_TableColumn]) -> int:
    return sum(column.port.width for column in columns)


def _names(columns: list[_TableColumn]) -> str:
    return summarise([f"`{column.name}`" for column in columns])
