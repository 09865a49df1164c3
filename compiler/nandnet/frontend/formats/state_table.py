"""A state table in CSV, with a row for each transition or a column for each value of the inputs.

The second kind is rewritten as the first, whose inputs stand before the next state and whose
outputs after it.
"""

import re
from collections.abc import Iterator, Sequence
from copy import copy
from pathlib import Path

from nandnet.frontend.formats.machines import (
    MAX_ROWS,
    Codes,
    Columns,
    StateColumn,
    Transitions,
    design_of_machine,
)
from nandnet.frontend.formats.table_columns import BAR, read_column
from nandnet.frontend.formats.truth_table import ports_of, read_truth_table
from nandnet.ir import Design
from nandnet.logic.simplification import LETTER
from nandnet.support.csv_reader import CsvBlock, Sheet, open_sheet, unmarked
from nandnet.support.errors import NandnetError, summarise
from nandnet.support.numerals import is_number

_HEADINGS = ("state", "present state", "current state", "ps", "next", "next state", "ns")
_PRESENT = re.compile(r"(present|current)([ _]?state)?|state|ps", re.IGNORECASE)
_NEXT = re.compile(r"next([ _]?state)?|ns", re.IGNORECASE)
_CONDITION = re.compile(r"(\w+) *= *(\d+)|(?<!\S)([01]+)$")
"""In a heading: `x=0`, or only the bits."""
_SIDE = re.compile(r"(in|out)puts?( \(?\w\d?\)?)?", re.IGNORECASE)
_UNIT = re.compile(r"\(.*\)|\[.*\]")
_RESET_MARK = re.compile("^(->|→|>) *")


def is_state_table(path: Path) -> bool:
    with open_sheet(path, _HEADINGS) as sheet:
        has_conditions = any(map(_CONDITION.search, sheet.names))
        return bool(_pairs(sheet.names) or (has_conditions and _first(_PRESENT, sheet.names)))


def read_state_table(path: Path, output_columns: Sequence[str] | None, codes: Codes) -> Design:
    """With the next state among the `output_columns`, it is read as a truth table."""
    with open_sheet(path, _HEADINGS) as sheet:
        said = {*map(sheet.column, output_columns or ())}
        if said & {*_pairs(sheet.names).values()}:
            return read_truth_table(path, output_columns)
        sheet.names += [""] * (len(sheet.header.cells) - len(sheet.names))
        rows = _with_one_header(next(sheet.blocks(MAX_ROWS + 2)))
    if any(map(_CONDITION.search, rows.sheet.names)) and _first(_PRESENT, rows.sheet.names):
        rows, said = _by_transition(rows), set()
    names = rows.sheet.names
    if not (pairs := _pairs(names)):
        raise NandnetError("no column holds the next state", sheet.at(sheet.header))
    for at in range(min(pairs), len(names)):
        if not names[at] and any(map(is_number, rows.cells[at])):
            raise NandnetError("this column has no name", rows.at(0, at))
    states = [_state_column(rows, *pair) for pair in pairs.items()]
    others = [at for at, name in enumerate(names) if name not in ("", BAR)]
    others = [at for at in others if at not in pairs and at not in pairs.values()]
    for at in [at for at in others if names[at].lower() == "code"]:
        others.remove(at)
        listed = zip(states[0].present, rows.cells[at], strict=True)
        codes = codes or {state: code for state, code in listed if code.strip()}
    read = {at: column for at in others if (column := read_column(rows, at))}
    present, following = min(pairs.items())
    sides = {at: found[1].lower() for at in read if (found := _SIDE.fullmatch(names[at]))}
    after = {at for at in read if (at > following) == (following > present)}
    outputs = said or {at for at in read if sides.get(at, "out" if at in after else "in") == "out"}
    remarks = [names[at] for at in others if at not in read]
    notes = [f"columns that hold no numbers were left out: {summarise(remarks)}"] * bool(remarks)
    if len(read) > 1 and not outputs:
        notes.append("every column was taken as an input: name any outputs with --output-columns")

    def side(is_output: bool) -> Columns:
        return ports_of(sheet.file, [x for at, x in read.items() if (at in outputs) == is_output])

    machine = Transitions(path.stem, rows.at, states, side(False), side(True), notes)
    return design_of_machine(machine, codes)


def _first(pattern: re.Pattern[str], names: Sequence[str]) -> list[int]:
    return [at for at, name in enumerate(names) if pattern.fullmatch(name)][:1]


def _pairs(names: list[str]) -> dict[int, int]:
    """For each column of the present state, that of the next."""
    named = {
        names.index(name[5:]): at
        for at, name in enumerate(names)
        if name.lower().startswith("next ") and name[5:] in names
    }
    return named or dict(zip(_first(_PRESENT, names), _first(_NEXT, names), strict=False))


def _block(sheet: Sheet, names: list[str], rows: Sequence[tuple[int, Sequence[str]]]) -> CsvBlock:
    if not rows:
        raise NandnetError("there are no rows below the header", sheet.at(sheet.header))
    renamed = copy(sheet)
    renamed.names = names
    lines, cells = zip(*rows, strict=True)
    return CsvBlock(renamed, lines, [*zip(*cells, strict=True)])


def _rows(block: CsvBlock) -> list[tuple[int, Sequence[str]]]:
    return [*zip(block.lines, zip(*block.cells, strict=True), strict=True)]


def _with_one_header(block: CsvBlock) -> CsvBlock:
    """Books put `Next state` over several columns, and `x=0` and `x=1` in a second row."""
    (_, first), *rest = _rows(block)
    above, below = block.sheet.names, [cell.strip() for cell in first]
    if all(_UNIT.fullmatch(x) and not any(x in row for _, row in rest) for x in below if x):
        return _block(block.sheet, above, rest)
    has_state = any(below[at] for at in _first(_PRESENT, above) or _pairs(above))
    is_header = any(
        "=" in cell or not name or (not has_state and _SIDE.fullmatch(name))
        for name, cell in zip(above, below, strict=True)
        if cell not in ("", BAR)
    )
    if not is_header or (has_state and any(map(is_number, below))):
        return block
    names, label = [], ""
    for name, cell in zip(above, below, strict=True):
        label = name or label
        if cell and _NEXT.fullmatch(label):
            names.append(f"next {cell}")
        else:
            names.append(f"{label} {cell}" if _CONDITION.search(cell) else cell or name)
    if not _pairs(names):  # The second row only has symbols for the states, such as `y` and `Y`.
        for at in _first(_PRESENT, above) + _first(_NEXT, above):
            names[at] = names[at] if _CONDITION.search(below[at]) else above[at]
    return _block(block.sheet, names, rest)


def _by_transition(block: CsvBlock) -> CsvBlock:
    """The first column for a value of the inputs holds the next state, or that and the output."""
    names, (state,) = block.sheet.names, _first(_PRESENT, block.sheet.names)
    columns: dict[tuple[tuple[str, str], ...], list[int]] = {}
    for at, name in enumerate(names):
        if condition := tuple(_condition(name)):
            columns.setdefault(condition, []).append(at)
    (inputs, first), *_ = columns.items()
    if len({(tuple(dict(condition)), len(places)) for condition, places in columns.items()}) > 1:
        problem = "every value of the inputs needs the same columns, such as `x=0` and `x=1`"
        raise NandnetError(problem, block.sheet.at(block.sheet.header))
    first_is_next = [at for at in first if re.match("(?i)next|ns", names[at])] or first
    place = first.index(first_is_next[0])
    moore = [at for at, name in enumerate(names) if at != state and not _CONDITION.search(name)]
    is_joined = any(re.search("[/,]", cell) for cell in block.cells[first[place]])
    labels = [_CONDITION.sub("", names[at]).strip(" ,()") or "out" for at in first]
    del labels[place]
    rows = []
    for line, cells in _rows(block):
        for condition, places in columns.items():
            outputs = [cells[at] for at in places]
            following = outputs.pop(place)
            parts = re.split("[/,]", following, maxsplit=1) if is_joined else [following]
            parts += parts[:1] * (is_joined and len(parts) == 1)  # A lone `-` leaves both open.
            values = [value for _, value in condition]
            rows.append(
                (line, [cells[state], *values, *parts, *outputs, *(cells[k] for k in moore)])
            )
    heading = [names[state], *dict(inputs), "next", *["out"] * is_joined, *labels]
    return _block(block.sheet, heading + [names[at] for at in moore], rows)


def _condition(name: str) -> Iterator[tuple[str, str]]:
    """Each input of a heading, with its value. `xy=01` has two."""
    for variable, value, bare in _CONDITION.findall(name):
        letters = LETTER.findall(variable)
        if "".join(letters) == variable and len(letters) == len(value) > 1:
            yield from zip(letters, value, strict=True)
        else:
            yield variable or "x", value or bare


def _state_column(rows: CsvBlock, at: int, next_at: int) -> StateColumn:
    """An empty cell, as under a merged one, is the state above it."""
    present, reset = list[str](), None
    for row, cell in enumerate(map(unmarked, rows.cells[at])):
        present.append(state := _RESET_MARK.sub("", cell) or "".join(present[-1:]))
        reset = reset or (state if _RESET_MARK.match(cell) else None)
        for column, text in (at, state), (next_at, rows.cells[next_at][row].strip()):
            if not text:
                hint = "write `-` if it does not matter"
                raise NandnetError("this state is empty", rows.at(row, column), hint)
    name = "state" if _PRESENT.fullmatch(rows.sheet.names[at]) else rows.sheet.names[at]
    return StateColumn(name, present, [*map(unmarked, rows.cells[next_at])], reset)
