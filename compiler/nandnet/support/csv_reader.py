"""The one CSV reader, for vectors, truth tables, training examples and samples.

The first lines show the delimiter and the header, which may stand below a title. The rest streams
in blocks of rows, and a block is read a column at a time.
"""

import csv
import io
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, repeat
from pathlib import Path

import numpy as np

from nandnet.support.arrays import Reals
from nandnet.support.errors import Location, NandnetError, counted, did_you_mean, summarise
from nandnet.support.files import PathLike, reading, record_input
from nandnet.support.numerals import is_number, parse_integer, parse_real
from nandnet.support.packing import Integers, integer_type

CSV_SUFFIXES = (".csv", ".tsv")
STANDARD_INPUT = "-"
_DELIMITERS = "\t;,"
_OPENING_LINES = 100
_FORMULA_MARKS = ("=", "+", "-", "@")


@dataclass(frozen=True)
class CsvRow:
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell.strip()]


class Sheet:
    """An open CSV file. `wanted` are names that the header is likely to hold."""

    def __init__(self, file: str, lines: Iterator[str], wanted: Sequence[str]) -> None:
        self.file = file
        opening = _opening(lines)
        self.delimiter = max(_DELIMITERS, key=partial(_regularity, opening))
        try:
            rows = _split(opening, self.delimiter)
        except csv.Error as error:
            raise _not_csv(error, Location(file)) from None
        if not rows:
            raise NandnetError("this file is empty", Location(file))
        self.header = _find_header(rows, wanted)
        self.names = [unmarked(cell) for cell in self.header.cells]
        while not self.names[-1]:
            self.names.pop()
        self._lines = chain(opening[self.header.line :], lines)
        self._columns: dict[str, list[int]] = {}
        for column, name in enumerate(self.names):
            self._columns.setdefault(name.casefold(), []).append(column)
        self._wanted = set(wanted)
        self._spellings = Counter(name.casefold() for name in self._wanted)

    def find(self, name: str) -> int | None:
        """The column called `name`, in another letter case only if that is not ambiguous."""
        similar = self._columns.get(name.casefold(), [])
        found = [column for column in similar if self.names[column] == name]
        if not found and self._spellings[name.casefold()] <= 1:
            found = similar
        if len(found) > 1:
            raise NandnetError(f"two columns are called `{name}`", self.at(self.header, found[1]))
        return found[0] if found else None

    def column(self, name: str) -> int:
        if (column := self.find(name)) is not None:
            return column
        others = [each for each in self.names if each not in self._wanted]
        raise NandnetError(
            f"there is no column `{name}`",
            self.at(self.header),
            did_you_mean(name, others) or f"the header row has {summarise(self.names)}",
        )

    def blocks(self, size: int = 1 << 14) -> Iterator["CsvBlock"]:
        """The rows below the header that are not empty, `size` at a time. There must be one."""
        rows, found = self._rows(), False
        while block := list(islice(rows, size)):
            found = True
            lines, cells = zip(*block, strict=True)
            yield CsvBlock(self, lines, list(zip(*cells, strict=True)))
        if not found:
            raise NandnetError("there are no rows below the header", self.at(self.header))

    def at(self, row: CsvRow, column: int | None = None) -> Location:
        text = self.delimiter.join(row.cells)
        if column is None:
            return Location(self.file, row.line, text=text)
        start = sum(len(cell) + 1 for cell in row.cells[:column])
        return Location(self.file, row.line, start + 1, text, len(row.cells[column]))

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(
            self._lines, delimiter=self.delimiter, skipinitialspace=True, strict=True
        )
        width, line = len(self.names), self.header.line + 1
        with reading(self.file):
            try:
                for cells in reader:
                    if "".join(cells).strip():
                        yield line, cells if len(cells) == width else self._fit(CsvRow(line, cells))
                    line = self.header.line + reader.line_num + 1
            except csv.Error as error:
                raise _not_csv(error, Location(self.file, line)) from None

    def _fit(self, row: CsvRow) -> list[str]:
        """The row, as wide as the header."""
        width = len(self.names)
        for column in range(width, len(row.cells)):
            if row.cells[column].strip():
                raise NandnetError(
                    f"this cell is beyond the {counted(width, 'column')} that the header names",
                    self.at(row, column),
                    "name every column, and write numbers with no thousands separator",
                )
        return row.cells[:width] + [""] * (width - len(row.cells))


@dataclass(frozen=True, eq=False)
class CsvBlock:
    """Consecutive rows of a sheet."""

    sheet: Sheet
    lines: Sequence[int]
    cells: Sequence[Sequence[str]]
    """`cells[column][row]`."""

    def integers(self, column: int, width: int | None, signed: bool = False) -> Integers:
        """A column's values, checked to fit in `width` bits unless that is None."""
        dtype = object if width is None else integer_type(width, signed)
        # Most files hold only Python's own spellings, which `int` reads many times faster.
        with suppress(ValueError):
            values = list(map(int, self.cells[column], repeat(0)))
            if min(values) >= 0 and (width is None or not max(values) >> width - signed):
                return np.array(values, dtype=dtype)
        parse = partial(parse_integer, width=width, signed=signed)
        return np.array(self._parse(column, parse), dtype=dtype)

    def reals(self, column: int) -> Reals:
        parse = partial(parse_real, decimal_comma=self.sheet.delimiter == ";")
        return np.array(self._parse(column, parse))

    def at(self, row: int, column: int | None = None) -> Location:
        return self.sheet.at(CsvRow(self.lines[row], [cells[row] for cells in self.cells]), column)

    def _parse(self, column: int, parse: Callable[[str, str], float]) -> list[float]:
        cells, known = self.cells[column], {}
        for cell in dict.fromkeys(cells):
            try:
                known[cell] = parse(cell, self.sheet.names[column])
            except NandnetError as error:
                raise error.at(self.at(cells.index(cell), column)) from None
        return [known[cell] for cell in cells]


@contextmanager
def open_sheet(path: PathLike, wanted: Sequence[str] = ()) -> Iterator[Sheet]:
    """Open a CSV file, or standard input if `path` is `-`."""
    file = "standard input" if str(path) == STANDARD_INPUT else str(path)
    with ExitStack() as stack:
        with reading(file):
            if str(path) == STANDARD_INPUT:
                with suppress(io.UnsupportedOperation):
                    record_input(sys.stdin.fileno())
                stream = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig")
                stack.callback(stream.detach)
            else:
                stream = stack.enter_context(Path(path).open(encoding="utf-8-sig"))
            sheet = Sheet(file, stream, wanted)
        yield sheet


def read_reals(path: PathLike, names: Sequence[str] = ()) -> Reals:
    """The (rows, columns) numbers, of the named columns or of all."""
    with open_sheet(path, names) as sheet:
        if all(map(is_number, sheet.header.filled)):
            raise NandnetError(
                "this file has no header", sheet.at(sheet.header), "name the columns above this row"
            )
        columns = [*map(sheet.column, names)] or [i for i, name in enumerate(sheet.names) if name]
        return np.vstack([np.column_stack([*map(each.reals, columns)]) for each in sheet.blocks()])


def heading(name: str) -> str:
    """A name as a header's cell, marked as text if a spreadsheet would take it for a formula."""
    return f"'{name}" if name.startswith(_FORMULA_MARKS) else name


def unmarked(cell: str) -> str:
    """The inverse of `heading`."""
    cell = cell.strip()
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(_FORMULA_MARKS) else cell


def _opening(lines: Iterator[str]) -> list[str]:
    """The first lines. Empty rows do not count towards their number."""
    opening, count = [], 0
    for line in lines:
        opening.append(line)
        count += bool(line.strip(f"{_DELIMITERS} \n"))
        if count == _OPENING_LINES:
            break
    return opening


def _split(lines: list[str], delimiter: str) -> list[CsvRow]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = (CsvRow(reader.line_num, cells) for cells in reader)
    return [row for row in rows if row.filled]


def _regularity(lines: list[str], delimiter: str) -> int:
    """How many rows a delimiter cuts into the same number of cells."""
    try:
        rows = _split(lines, delimiter)
    except csv.Error:
        return 0  # With the wrong delimiter, a long line is one cell, and too long for one.
    return max(Counter(len(row.cells) for row in rows if len(row.cells) > 1).values(), default=0)


def _find_header(rows: list[CsvRow], wanted: Sequence[str]) -> CsvRow:
    """The row with the most wanted names or, if none has any, the best fit above the numbers."""
    names = {name.casefold() for name in wanted}

    def matches(row: CsvRow) -> int:
        return len(names & {unmarked(cell).casefold() for cell in row.cells})

    width = Counter(len(row.filled) for row in reversed(rows)).most_common(1)[0][0]
    numeric = (i for i, row in enumerate(rows) if 2 * sum(map(is_number, row.filled)) > width)
    # Names may be numbers too, as in the ISCAS circuits, so the first such row is a candidate.
    candidates = rows[: next(numeric, len(rows)) + 1]
    if any(map(matches, candidates)):
        return max(candidates, key=lambda row: (matches(row), len(row.filled)))
    # One column may have no name, like the index that pandas writes.
    above = [row for row in candidates[:-1] if len(row.filled) >= max(width - 1, min(width, 2))]

    def likeness(row: CsvRow) -> tuple[bool, int, int]:
        """A title with commas in it may be as wide as the header, or wider, but has more words."""
        return len(row.filled) == width, len(row.filled), -len(" ".join(row.cells).split())

    return max(above, key=likeness) if above else max(candidates, key=lambda row: len(row.filled))


def _not_csv(error: csv.Error, where: Location) -> NandnetError:
    return NandnetError(f"this is not valid CSV: {error}", where, "is a quotation mark unpaired?")
