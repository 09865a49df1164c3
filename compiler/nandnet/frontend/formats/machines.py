"""From the rows of a state table, in CSV or KISS2, to a design.

The rows become one table cell, from the inputs and the state to the outputs and the next state.
Whatever no row gives is a don't-care, and so is everything in a code that no state has.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

import numpy as np

from nandnet.ir import Design, DesignBuilder, Port, Register, Written, by_port, distinct_names
from nandnet.logic.cells.cubes import first_clash
from nandnet.logic.cells.tables import DONT_CARE, UNSAID, CubeTable, entries
from nandnet.support.arrays import Bits
from nandnet.support.errors import Location, NandnetError, did_you_mean, summarise
from nandnet.support.numerals import DONT_CARE_MARKS
from nandnet.support.packing import signed_width

Codes = str | Mapping[str, str] | None
"""The name of an encoding, or the bits of each state, which may be spelled `a=00,b=01`."""
Columns = list[tuple[Port, Bits]]

MAX_ROWS, _MAX_CODE_BITS = 1 << 15, 1 << 10
_ENCODINGS: dict[str, Callable[[int], int]] = {
    "binary": lambda place: place,
    "gray": lambda place: place ^ place >> 1,
    "one-hot": lambda place: 1 << place,
}
_ANY_STATE = {*DONT_CARE_MARKS - {*"dDxX"}, "ANY"}


@dataclass(frozen=True)
class StateColumn:
    name: str
    present: Sequence[str]
    following: Sequence[str]
    reset: str | None = None


@dataclass(frozen=True)
class Transitions:
    name: str
    locate: Callable[[int], Location]
    """Where a row is."""
    states: list[StateColumn]
    inputs: Columns
    outputs: Columns
    notes: list[str] = field(default_factory=list)


def design_of_machine(rows: Transitions, codes: Codes) -> Design:
    if len(rows.states[0].present) > MAX_ROWS:
        raise NandnetError(f"a state table has up to {MAX_ROWS:,} rows", rows.locate(MAX_ROWS))
    builder = DesignBuilder(rows.name)
    builder.notes += rows.notes
    try:
        if codes and len(rows.states) > 1:
            raise NandnetError("these states are in several columns, so they have codes already")
        encoded = [_encoded(column, codes, builder.notes) for column in rows.states]
    except NandnetError as error:
        raise error.at(Location(rows.locate(0).file)) from None
    registers, present, following = zip(*encoded, strict=True)
    names = [port.name for port, _ in rows.inputs] + [each.name for each in registers]
    if len({*names}) < len(names):
        raise NandnetError("two inputs or states have the same name", rows.locate(0))
    cubes = np.hstack([*(bits for _, bits in rows.inputs), *present])
    values = np.hstack([*(bits for _, bits in rows.outputs), *following])
    values[values == DONT_CARE] = UNSAID
    ports = [*(port for port, _ in rows.outputs), *registers]
    if clash := first_clash(cubes, values):
        first, second, bit = clash
        port = [port for port in ports for _ in range(port.width)][bit]
        raise NandnetError(
            f"lines {rows.locate(first).line} and {rows.locate(second).line} can have the same"
            f" state and inputs, but disagree on {'the next ' * (port in registers)}`{port.name}`",
            rows.locate(second),
        )
    sources = [wire for port, _ in rows.inputs for wire in builder.input(port)]
    state = [builder.register(register) for register in registers]
    sources += [wire for bus in state for wire in bus]
    for port, wires in by_port(ports, builder.cell(CubeTable(cubes, values, DONT_CARE), sources)):
        if isinstance(port, Register):
            builder.set_next(port, wires)
        else:
            builder.output(port, wires)
    if not rows.outputs:  # As in a counter.
        shown = distinct_names([f"{each.name}_out" for each in registers], names)
        for name, register, bus in zip(shown, registers, state, strict=True):
            builder.output(Port(name, register.width, kind=register.kind), bus)
    specified = (values[:, -sum(map(len, state)) :] != UNSAID).view(np.uint8)
    return replace(builder.design(), written=Written(transitions=(cubes, specified)))


def _encoded(column: StateColumn, codes: Codes, notes: list[str]) -> tuple[Register, Bits, Bits]:
    """The register, and its bits before and after each row."""
    listed = [name for name in dict.fromkeys(column.present) if name not in _ANY_STATE]
    marks = {name for name in column.following if not name.strip("-xXdD")}
    is_open = {*DONT_CARE_MARKS, *_ANY_STATE, *marks} - {*listed}
    states = [name for name in dict.fromkeys([*listed, *column.following]) if name not in is_open]
    if not states:
        raise NandnetError("this table has no states")
    if (reset := column.reset or states[0]) not in states:
        raise NandnetError(
            f"there is no state `{reset}` to reset to", hint=did_you_mean(reset, states)
        )
    if rowless := states[len(listed) :]:
        notes.append(f"no row says what happens in {summarise([f'`{x}`' for x in rowless])}")
    if numbered := None if codes else _as_numbers(states):
        register, bits = replace(numbered[0], name=column.name), numbered[1]
    else:
        bits = _assigned(states, codes or "binary")
        names = tuple((name, int(bits[name], 2)) for name in states)
        register = Register(column.name, len(bits[reset]), states=names)
        notes.append(f"the codes of the states are {summarise([*map('='.join, bits.items())], 32)}")

    def as_bits(cells: Sequence[str]) -> Bits:
        return entries([bits.get(x, "-" * register.width)[::-1] for x in cells], register.width)

    register = replace(register, initial=int(bits[reset], 2))
    return register, as_bits(column.present), as_bits(column.following)


def _as_numbers(states: list[str]) -> tuple[Register, dict[str, str]] | None:
    """States such as `01`, or 0, 1 and 2, are their own codes. Books' 1, 2 and 3 are names."""
    digits = [name.removeprefix("0b") for name in states]
    if len({*map(len, digits)}) == 1 and digits[0] and not "".join(digits).strip("01"):
        return Register("", len(digits[0])), dict(zip(states, digits, strict=True))
    if not all(re.fullmatch("[-+]?(0|[1-9][0-9]{0,18})", name) for name in states):
        return None
    numbers = [*map(int, states)]
    if {*numbers} == {*range(1, len(numbers) + 1)}:
        return None
    signed = min(numbers) < 0
    width = signed_width(*numbers) if signed else max(1, max(numbers).bit_length())
    register = Register("", width, kind="signed" if signed else "unsigned")
    return register, {name: f"{register.pattern_of(int(name)):0{width}b}" for name in states}


def _assigned(states: list[str], codes: str | Mapping[str, str]) -> dict[str, str]:
    if isinstance(codes, str) and codes in _ENCODINGS:
        width = max(1, max(numbers := [*map(_ENCODINGS[codes], range(len(states)))]).bit_length())
        if width > _MAX_CODE_BITS:
            raise NandnetError(f"a state's code has up to {_MAX_CODE_BITS:,} bits")
        return {name: f"{number:0{width}b}" for name, number in zip(states, numbers, strict=True)}
    hint = f"give {', '.join(_ENCODINGS)}, or each state's bits: {states[0]}=00,…"
    if isinstance(codes, str):
        codes = dict(re.findall(r"([^=,\s][^=,]*?)\s*=\s*([^,\s]*)", codes))
    for name, other in zip_longest(states, codes):
        if name and name not in codes:
            raise NandnetError(f"the state `{name}` has no code", hint=hint)
        if other and other not in states:
            raise NandnetError(f"there is no state `{other}`", hint=did_you_mean(other, states))
    bits = {name: str(codes[name]).strip().removeprefix("0b") for name in states}
    if not all(re.fullmatch("[01]+", x) and len(x) == len(bits[states[0]]) for x in bits.values()):
        raise NandnetError("the codes must be binary digits, and equally long", hint=hint)
    if len({*bits.values()}) < len(bits):
        raise NandnetError("two states have the same code")
    return bits
