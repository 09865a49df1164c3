"""Bristol Fashion, in which cryptographers publish circuits.

Three lines give the numbers of gates and wires, the inputs' widths and the outputs' widths. The
inputs are the first wires and the outputs the last. A gate is `2 1 a b y XOR`: how many wires it
reads and drives, those wires, and its kind. The older Bristol format has one line of widths, for
two inputs and an output.
"""

from collections.abc import Iterator
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path

from nandnet.frontend.formats import functions
from nandnet.frontend.formats.assembly import assemble
from nandnet.frontend.formats.functions import Function, two_input_product
from nandnet.frontend.formats.lines import Lines, whole_numbers
from nandnet.frontend.formats.wiring import Pin, Wiring, check_port_bits
from nandnet.ir import Builder, Design, Port
from nandnet.support.errors import NandnetError, counted

_AND = two_input_product(1, 1)
_TWO_INPUTS: dict[str, Function] = {"XOR": Builder.xor, "AND": _AND, "MAND": _AND}
_ONE_INPUT: dict[str, Function] = {
    "INV": Builder.not_,
    "NOT": Builder.not_,
    "EQW": functions.buffer,
}
_CONSTANTS = {"0": functions.zero, "1": functions.one}

_Rows = Iterator[tuple[int, str]]


def read_bristol(path: Path) -> Design:
    lines = Lines.read(path)
    wiring = Wiring[int](path.stem, lines.locate)
    rows: _Rows = (row for row in lines.numbered() if row[1] and not row[1].isspace())
    rows = chain(_modernised(list(islice(rows, 3))), rows)
    header, promised, wires = _read_header(wiring, rows)
    found = _read_gates(wiring, rows)
    # Writers differ on whether a MAND counts as one gate or as all its ANDs.
    if promised not in (found, len(wiring.gates)):
        message = f"the header promises {counted(promised, 'gate')}, and the file has {found:,}"
        raise lines.error(message, header)
    last, _, _, line = max(wiring.gates, key=itemgetter(0), default=(-1, None, None, header))
    if last >= wires:
        raise lines.error(f"wire {last} is out of range: the header promises {wires:,}", line)
    return assemble(wiring)


def _modernised(rows: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """The first three lines. In the older format, the third is already a gate."""
    match [(line, text.split()) for line, text in rows]:
        case _, (line, [first, second, output]), (_, [*_, kind]) if kind.isalpha():
            return [rows[0], (line, f"2 {first} {second}"), (line, f"1 {output}"), rows[2]]
    return rows


def _read_header(wiring: Wiring[int], rows: _Rows) -> tuple[int, int, int]:
    """Declare the ports. Returns the first line's number, and its gate and wire counts."""
    header, text = next(rows)
    sizes = whole_numbers(text.split())
    if sizes is None or len(sizes) != 2:
        raise wiring.error(
            "this is neither a truth table nor Bristol Fashion, which starts with two counts",
            header,
            "equations belong in a .bool file",
        )
    gates, wires = sizes
    line, inputs = _widths(wiring, rows, "input", header, wires)
    wiring.inputs += _ports("in", inputs, 0, line)
    line, outputs = _widths(wiring, rows, "output", line, wires)
    wiring.outputs += _ports("out", outputs, wires - sum(outputs), line)
    return header, gates, wires


def _widths(
    wiring: Wiring[int], rows: _Rows, role: str, previous: int, wires: int
) -> tuple[int, list[int]]:
    line, text = next(rows, (previous, ""))
    numbers = whole_numbers(text.split())
    if not numbers or numbers[0] != len(numbers) - 1:
        raise wiring.error(f"expected the number of {role}s and then the width of each", line)
    bits = sum(numbers[1:])
    check_port_bits(bits, wiring.locate(line))
    if bits > wires:
        raise wiring.error(f"the {role}s have {bits:,} bits, but there are {wires:,} wires", line)
    return line, numbers[1:]


def _ports(stem: str, widths: list[int], first: int, line: int) -> Iterator[Pin[int]]:
    for position, width in enumerate(widths):
        if width:
            yield Pin(Port(f"{stem}{position}", width), range(first, first + width), line)
        first += width


def _read_gates(wiring: Wiring[int], rows: _Rows) -> int:
    """Returns the number of gate lines."""
    add, found = wiring.gates.append, 0
    for line, text in rows:
        found += 1
        try:
            match words := text.split():
                case ["2", "1", a, b, result, kind]:
                    add((int(result), _TWO_INPUTS[kind], (int(a), int(b)), line))
                case ["1", "1", value, result, "EQ"]:
                    add((int(result), _CONSTANTS[value], (), line))
                case ["1", "1", a, result, kind]:
                    add((int(result), _ONE_INPUT[kind], (int(a),), line))
                case [reads, drives, *wires, "MAND"] if int(reads) == 2 * (n := int(drives)):
                    columns = [
                        map(int, part) for part in (wires[:n], wires[n : 2 * n], wires[2 * n :])
                    ]
                    for left, right, both in zip(*columns, strict=True):
                        add((both, _AND, (left, right), line))
                case _:
                    raise ValueError
        except (KeyError, ValueError):
            raise _bad_gate(wiring, words[-1], line) from None
    return found


def _bad_gate(wiring: Wiring[int], kind: str, line: int) -> NandnetError:
    kinds = [*_TWO_INPUTS, *_ONE_INPUT, "EQ"]
    if kind.isalpha() and kind not in kinds:
        return wiring.error(f"unknown gate `{kind}`", line, f"the gates are {', '.join(kinds)}")
    return wiring.error("expected a gate such as `2 1 0 1 2 XOR` or `1 1 0 2 INV`", line)
