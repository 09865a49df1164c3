"""The columns of a truth table as bits, each 0, 1 or DONT_CARE.

A column is a bit, or a bus as wide as its values need, which is signed if one is negative. `x` is
a don't-care for the whole cell, and `0b1x0` for some of its bits.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from nandnet.ir import Port
from nandnet.logic.cells.tables import DONT_CARE
from nandnet.support.arrays import Bits, Indices
from nandnet.support.csv_reader import CsvBlock, Sheet
from nandnet.support.errors import Location, NandnetError
from nandnet.support.numerals import DONT_CARE_MARKS, is_number
from nandnet.support.packing import bits_of_integers, integer_type, signed_width

MAX_CELLS = 1 << 25
BAR = "|"
_AS_X = str.maketrans(dict.fromkeys(DONT_CARE_MARKS, "x"))
_PATTERN = re.compile("(0[bB])?([01x]+)")
_WITH_A_BASE = re.compile(r"\s*(\+|0[bx][0-9a-f])", re.IGNORECASE)
_WORDS_FOR_BITS = {"", "?", "y", "n", "yes", "no", "on", "off", "h", "l", "high", "low"}


@dataclass(frozen=True, eq=False)
class TableColumn:
    port: Port
    bits: Bits
    """(rows, width)."""

    @property
    def name(self) -> str:
        return self.port.name


@dataclass(frozen=True, eq=False)
class TableFile:
    file: str
    lines: Indices
    columns: dict[int, TableColumn]
    """By their place in the file. Columns of remarks are left out."""
    dividers: list[int]
    """The places of the columns that are empty, or hold only `|`."""


@dataclass
class _Cells:
    """A column as it is read. `patterns` has the rows with don't-cares, spelled like `1x0`."""

    is_binary: bool
    values: list[int] = field(default_factory=list)
    patterns: dict[int, str] = field(default_factory=dict)
    says_its_base: bool = False
    """Whether a value has a prefix, or a sign, which only decimal has."""

    def read(self, block: CsvBlock, at: int) -> None:
        cells = block.cells[at]
        self.says_its_base |= any(map(_WITH_A_BASE.match, set(cells)))
        if found := {cell: text for cell in set(cells) if (text := self._pattern(cell))}:
            rows = enumerate(cells, len(self.values))
            self.patterns |= {row: found[cell] for row, cell in rows if cell in found}
            numbers = {cell: f"0b{text.replace('x', '0')}" for cell, text in found.items()}
            columns = list(block.cells)
            columns[at] = [numbers.get(cell, cell) for cell in cells]
            block = replace(block, cells=columns)
        self.values += block.integers(at, None, signed=True).tolist()

    def _pattern(self, cell: str) -> str | None:
        if not (match := _PATTERN.fullmatch(cell.strip().translate(_AS_X))):
            return None
        prefix, text = match.groups()
        if self.is_binary or (prefix and "x" in text):
            return text
        return None if text.strip("x") else "x"


def read_columns(sheet: Sheet) -> TableFile:
    if {"0", "1"} & {*sheet.names} and {*sheet.names} <= {"0", "1", "", BAR, *DONT_CARE_MARKS}:
        raise NandnetError(
            "this table has no header", sheet.at(sheet.header), "name the columns above this row"
        )
    lines: list[int] = []
    read: dict[int, _Cells] = {}
    dividers = []
    for block in sheet.blocks():
        for at, name in enumerate(() if lines else sheet.names):
            texts = {name, *(cell.strip() for cell in set(block.cells[at]))}
            if texts <= {"", BAR}:
                dividers.append(at)
            elif name and not _are_remarks(block.cells[at]):
                read[at] = _Cells(_are_patterns(block.cells[at]))
        lines += block.lines
        if len(lines) * len(sheet.names) > MAX_CELLS:
            raise NandnetError(
                f"this table has more than {MAX_CELLS:,} cells, the limit", block.at(0)
            )
        for at, cells in read.items():
            cells.read(block, at)
    columns = {at: _column(sheet, at, cells, lines) for at, cells in read.items()}
    return TableFile(sheet.file, np.array(lines), columns, dividers)


def read_column(block: CsvBlock, at: int) -> TableColumn | None:
    """One column of a state table, where `01` is two bits. None if it holds remarks."""
    if _are_remarks(block.cells[at]):
        return None
    texts = {cell.strip() for cell in block.cells[at]} - DONT_CARE_MARKS
    is_binary = len({*map(len, texts)}) == 1 and all(re.fullmatch("[-01xX]{2,}", x) for x in texts)
    cells = _Cells(is_binary and texts != {"-1"})
    cells.read(block, at)
    return _column(block.sheet, at, cells, list(block.lines))


def _are_remarks(cells: Sequence[str]) -> bool:
    """Text with no number in it. An empty column, or one like `yes` and `no`, was meant as bits."""
    texts = {cell.strip().lower() for cell in set(cells)}
    if any(map(is_number, texts)) or (len(texts) == 2 and "" not in texts):
        return False
    return any(not _PATTERN.fullmatch(text.translate(_AS_X)) for text in texts - _WORDS_FOR_BITS)


def _are_patterns(cells: Sequence[str]) -> bool:
    """Whether the cells are bits of one length, as in `1xx`, `01x` and `001`, and not numbers."""
    texts = {cell.strip() for cell in set(cells)}
    if len({*map(len, texts)}) > 1 or all(map(is_number, texts)):
        return False
    return all(len(text) > 1 and not text.translate(_AS_X).strip("01x") for text in texts)


def _column(sheet: Sheet, at: int, cells: _Cells, lines: list[int]) -> TableColumn:
    name, values = sheet.names[at], cells.values
    least, largest = min(values), max(values)
    where = Location(sheet.file, lines[values.index(largest)])
    width = signed_width(least, largest) if least < 0 else max(1, largest.bit_length())
    spelled = max(map(len, cells.patterns.values()), default=0)
    if least < 0 and spelled:  # A pattern's top bit may be the sign.
        numbers = (value for row, value in enumerate(values) if row not in cells.patterns)
        width = signed_width(*numbers)
    width = max(width, spelled)
    if width * len(values) > 8 * MAX_CELLS:
        raise NandnetError(f"`{name}` has more than {8 * MAX_CELLS:,} bits, the limit", where)
    is_bare = spelled <= 1 and not cells.says_its_base
    if is_bare and 10 <= largest < 2**64 and all(not str(v).strip("01") for v in set(values)):
        cells_say = "which may be binary or decimal, like the rest of its column"
        raise NandnetError(
            f"`{name}` is {largest}, {cells_say}",
            where,
            "begin the values with 0b, 0x, or + for decimal",
        )

    def as_bits(numbers: list[int]) -> Bits:
        unsigned = [number % (1 << width) for number in numbers]
        return bits_of_integers(np.array(unsigned, integer_type(width)), width)

    bits, rows = as_bits(values), list(cells.patterns)
    if rows:
        free = as_bits([_free_bits(text) for text in cells.patterns.values()])
        bits[rows] = np.where(free, DONT_CARE, bits[rows])
    return TableColumn(Port(name, width, kind="signed" if least < 0 else "unsigned"), bits)


def _free_bits(pattern: str) -> int:
    return -1 if pattern == "x" else int(pattern.replace("1", "0").replace("x", "1"), 2)
