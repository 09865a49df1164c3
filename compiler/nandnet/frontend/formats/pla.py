"""Espresso's PLA format: a two-level circuit, as cubes such as `1-0 01`.

A cube's first `.i` characters are a product of inputs, and its last `.o` say which outputs it
belongs to. The file's type says which sets it lists: the on-set (f), the off-set (r) and the
don't-cares (d). Whatever is in none of those is in a set that is not listed.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from nandnet.frontend.formats.lines import Lines, whole_numbers
from nandnet.frontend.formats.wiring import check_port_bits
from nandnet.ir import Design, DesignBuilder, Port, Wire, distinct_names, group_buses
from nandnet.logic.cells.cubes import first_clash
from nandnet.logic.cells.tables import DONT_CARE, UNSAID, CubeTable, entries
from nandnet.support.errors import Location, NandnetError, counted, summarise

_SEPARATORS = str.maketrans("", "", " \t|")
_SYNONYMS = str.maketrans("234", "-01")
"""As Espresso's code has them. Its manual says that 3 is `~`."""
_SETS = {"f": "1", "r": "0", "d": "-"}
_TYPES = {"f": 0, "fd": 0, "fr": DONT_CARE, "fdr": DONT_CARE, "r": 1, "dr": 1}
"""Each type, and the value of an output where no cube gives it one."""
_PHASE_COMMENT = re.compile(r"^[ \t]*#[ \t]*\.phase[ \t]+([01]+)", re.MULTILINE)
_COUNTS = {".i": "inputs", ".o": "outputs", ".p": "cubes"}
_NAMES = {".ilb": ".i", ".ob": ".o"}
_MINIMISER_HINTS = (".phase", ".pair")


@dataclass
class _PlaFile:
    lines: Lines
    counts: dict[str, int] = field(default_factory=dict)
    names: dict[str, list[str]] = field(default_factory=dict)
    said_at: dict[str, int] = field(default_factory=dict)
    type: str = "fd"
    products: list[str] = field(default_factory=list)
    memberships: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    """The line on which each cube begins."""


def read_pla(path: Path) -> Design:
    table = _read_table(Lines.read(path))
    builder = DesignBuilder(path.stem)
    inputs: dict[int, Wire] = {}
    for port, positions in _ports(table, ".ilb", builder.notes):
        inputs.update(zip(positions, builder.input(port), strict=True))
    cover = _cover(table)
    outputs = builder.cell(cover, [inputs[position] for position in sorted(inputs)])
    names: dict[int, str] = {}
    for port, positions in _ports(table, ".ob", builder.notes):
        builder.output(port, [outputs[position] for position in positions])
        names.update(zip(positions, port.bit_names, strict=True))
    _check_sets_apart(table, cover, names)
    if (promised := table.counts.get(".p")) not in (None, found := len(table.products)):
        builder.notes.append(f"the file has {counted(found, 'cube')}, and .p says {promised:,}")
    if inverted := [names[at] for at in _inverted_outputs(table) if at in names]:
        builder.notes.append(
            f"`#.phase` says that Espresso wrote the complement's cubes for {summarise(inverted)}:"
            " they are compiled as written, and so give the opposite of the original function"
        )
    return builder.design()


def _cover(table: _PlaFile) -> CubeTable:
    unlisted = str.maketrans({mark: "~" for name, mark in _SETS.items() if name not in table.type})
    values = entries([marks.translate(unlisted) for marks in table.memberships], table.counts[".o"])
    return CubeTable(entries(table.products, table.counts[".i"]), values, _TYPES[table.type])


def _check_sets_apart(table: _PlaFile, cover: CubeTable, names: dict[int, str]) -> None:
    bits = np.where(cover.values == DONT_CARE, UNSAID, cover.values)
    if {"f", "r"} <= {*table.type} and (clash := first_clash(cover.cubes, bits)):
        first, second, output = clash
        shared = np.minimum(cover.cubes[first], cover.cubes[second]) == 1
        raise table.lines.error(
            f"the row {''.join('01'[bit] for bit in shared.tolist())} is in both the on-set and"
            f" the off-set of `{names[output]}`, by this cube and that on line"
            f" {table.starts[first]}",
            table.starts[second],
            f"under `.type {table.type}` a 0 lists the off-set; `~` says nothing of an output",
        )


def _inverted_outputs(table: _PlaFile) -> list[int]:
    """`espresso -epos` and `-Dopo` minimise complements, and say so only in a comment."""
    comment = _PHASE_COMMENT.search(table.lines.text)
    return [at for at, phase in enumerate(comment[1] if comment else "") if phase == "0"]


def _ports(table: _PlaFile, keyword: str, notes: list[str]) -> list[tuple[Port, list[int]]]:
    count_keyword = _NAMES[keyword]
    names, count = table.names.get(keyword, []), table.counts[count_keyword]
    mismatch = f"{keyword} has {counted(len(names), 'name')}, and {count_keyword} is {count:,}"
    if len(names) > count:
        raise table.lines.error(mismatch, table.said_at[keyword])
    if 0 < len(names) < count:
        notes.append(f"{mismatch}: the rest are numbered")
    numbered = [f"{count_keyword[1]}{position}" for position in range(len(names), count)]
    return group_buses(distinct_names(names + numbered, notes=notes))


def _read_table(lines: Lines) -> _PlaFile:
    table, keyword = _PlaFile(lines), None
    cube, start = "", 0
    for number, line in lines.numbered(comment="#"):
        if not (part := line.translate(_SEPARATORS)):
            continue
        if not part.strip("01234-~"):
            cube, start = cube + part, start if cube else number
            cube = _take_cube(table, cube, start, number)
        elif cube and part[0] == ".":
            break
        elif part[0] == ".":
            keyword, *words = line.split()
            if keyword in (".e", ".end"):
                break
            _read_keyword(table, keyword, words, number)
        elif keyword in _NAMES and not table.products and not cube:
            table.names[keyword] += line.split()
        elif keyword is not None:  # Before the first keyword, espresso allows a title.
            raise lines.error("this is not a cube: those have only 0, 1, -, 2, ~ and |", number)
    if cube:
        raise lines.error(f"this cube is cut off: {_width_mismatch(table, cube)}", start)
    _require_counts(table, Location(str(lines.path)))
    return table


def _take_cube(table: _PlaFile, cube: str, start: int, line: int) -> str:
    """Add the cube if it is whole. Returns what must wait for the next line."""
    if not table.products and start == line:
        _require_counts(table, table.lines.locate(line), "before the first cube")
    inputs, outputs = table.counts[".i"], table.counts[".o"]
    if len(cube) < inputs + outputs:
        return cube
    if len(cube) > inputs + outputs:
        problem = "is too long" if start == line else f"is cut off, or runs on to line {line}"
        raise table.lines.error(f"this cube {problem}: {_width_mismatch(table, cube)}", start)
    if cube[:inputs].strip("012-"):
        raise table.lines.error("an input in a cube is 0, 1, - or 2", start)
    cube = cube.translate(_SYNONYMS)
    table.products.append(cube[:inputs])
    table.memberships.append(cube[inputs:])
    table.starts.append(start)
    return ""


def _width_mismatch(table: _PlaFile, cube: str) -> str:
    wanted = table.counts[".i"] + table.counts[".o"]
    return f"it has {counted(len(cube), 'character')}, and .i and .o ask for {wanted:,}"


def _require_counts(table: _PlaFile, location: Location, where: str = "in this file") -> None:
    for keyword in (".i", ".o"):
        if keyword not in table.counts:
            hint = f"give the number of {_COUNTS[keyword]}, as in `{keyword} 4`"
            raise NandnetError(f"there is no {keyword} line {where}", location, hint)


def _read_keyword(table: _PlaFile, keyword: str, words: list[str], line: int) -> None:
    error = table.lines.error
    if table.said_at.setdefault(keyword, line) != line:
        raise error(f"{keyword} was already given on line {table.said_at[keyword]}", line)
    if keyword in _COUNTS:
        numbers = whole_numbers(words)
        if not numbers or len(numbers) > 1:
            raise error(f"{keyword} needs the number of {_COUNTS[keyword]}", line)
        if keyword == ".o" and numbers == [0]:
            raise error("this circuit has no outputs", line)
        if keyword != ".p":
            check_port_bits(numbers[0], table.lines.locate(line))
        table.counts[keyword] = numbers[0]
    elif keyword in _NAMES:
        table.names[keyword] = words
    elif keyword == ".type":
        table.type = " ".join(words)
        if table.type not in _TYPES:
            raise error(f"unknown type `{table.type}`", line, f"the types are {', '.join(_TYPES)}")
    elif keyword not in _MINIMISER_HINTS:
        hint = "the keywords are .i, .o, .p, .ilb, .ob, .type and .e, for two-valued inputs"
        raise error(f"unknown keyword `{keyword}`", line, hint)
