"""KISS2, a state machine as rows such as `1-0 idle busy 01`: inputs, state, next state, outputs."""

from pathlib import Path

import numpy as np

from nandnet.frontend.formats.lines import Lines, whole_numbers
from nandnet.frontend.formats.machines import (
    Codes,
    Columns,
    StateColumn,
    Transitions,
    design_of_machine,
)
from nandnet.frontend.formats.wiring import check_port_bits
from nandnet.ir import Design, distinct_names, group_buses
from nandnet.logic.cells.tables import entries
from nandnet.support.errors import Location, NandnetError, counted

_COUNTS = (".i", ".o", ".p", ".s")
_SKIPPED = (".model", ".start_kiss", ".end_kiss", ".type", ".latch_order")


def read_kiss(path: Path, codes: Codes) -> Design:
    lines, reset = Lines.read(path), None
    counts, names, own_codes = dict[str, int](), dict[str, list[str]](), dict[str, str]()
    rows: dict[int, tuple[str, str, str, str]] = {}
    for number, line in lines.numbered(comment="#"):
        match line.split():
            case [word, count] if word in _COUNTS and whole_numbers([count]):
                if rows and word in (".i", ".o"):
                    raise lines.error(f"{word} must come before the rows", number)
                check_port_bits(counts.setdefault(word, int(count)), lines.locate(number))
            case [".r", state]:
                reset = state
            case [".ilb" | ".inputs", *labels]:
                names[".i"] = labels
            case [".ob" | ".outputs", *labels]:
                names[".o"] = labels
            case [".code", state, bits]:
                own_codes[state] = bits
            case [".e" | ".end"]:
                break
            case [word, *_] if word.startswith("."):
                if word not in _SKIPPED:
                    raise lines.error(f"this is not a line of KISS2: `{line.strip()}`", number)
            case [_, *_] as words:
                rows[number] = _row(words, counts, lines, number)
    if not rows:
        raise NandnetError("this machine has no rows", Location(str(path)))
    inputs, present, following, outputs = zip(*rows.values(), strict=True)
    notes = []
    if (promised := counts.get(".p")) not in (None, len(rows)):
        notes.append(f"the file has {counted(len(rows), 'row')}, and .p says {promised:,}")

    def columns(keyword: str, cubes: tuple[str, ...]) -> Columns:
        width, given = counts[keyword], names.get(keyword)
        if given and len(given) != width:
            problem = f"there are {counted(len(given), 'name')} for {keyword} {width}"
            raise NandnetError(problem, Location(str(path)))
        labels = distinct_names(given or [f"{keyword[1]}{place}" for place in range(width)])
        bits = entries(cubes, width)
        return [(port, np.take(bits, places, axis=1)) for port, places in group_buses(labels)]

    numbers = list(rows)
    machine = Transitions(
        path.stem,
        lambda row: lines.locate(numbers[row]),
        [StateColumn("state", present, following, reset)],
        columns(".i", inputs),
        columns(".o", outputs),
        notes,
    )
    return design_of_machine(machine, codes or own_codes)


def _row(
    words: list[str], counts: dict[str, int], lines: Lines, number: int
) -> tuple[str, str, str, str]:
    if not {".i", ".o"} <= counts.keys():
        raise lines.error("`.i` and `.o` must come before the rows", number)
    words = [""] * (not counts[".i"]) + words + [""] * (not counts[".o"])
    if len(words) != 4:
        raise lines.error("a row has the inputs, the state, the next state and the outputs", number)
    inputs, present, following, outputs = words
    for keyword, cube in (".i", inputs), (".o", outputs):
        if len(cube) != counts[keyword] or cube.strip("01-"):
            problem = f"`{cube}` is not {counted(counts[keyword], 'digit')} of 0, 1 or -"
            raise lines.error(f"{problem}, as {keyword} says", number)
    return inputs, present, following, outputs
