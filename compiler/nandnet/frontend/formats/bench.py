"""The ISCAS `.bench` format: `INPUT(a)`, `OUTPUT(y)` and `y = NAND(a, b)`, one to a line."""

import re
from functools import lru_cache
from pathlib import Path

from nandnet.frontend.formats import functions
from nandnet.frontend.formats.assembly import assemble
from nandnet.frontend.formats.functions import Function, lookup_table, two_input_product
from nandnet.frontend.formats.lines import Lines
from nandnet.frontend.formats.wiring import Latch, Wiring
from nandnet.ir import FALSE, TRUE, Builder, Design
from nandnet.logic.functions.two_level import wide_nand
from nandnet.support.errors import NandnetError, counted, did_you_mean

MAX_LUT_INPUTS = 16

_PORT = re.compile(r"\s*(INPUT|OUTPUT)\s*\(\s*(\S+)\s*\)\s*", re.IGNORECASE)
_LUT = re.compile(r"LUT\s*0X([0-9A-F]+)")
_RAILS = {"gnd": FALSE, "GND": FALSE, "vdd": TRUE, "VDD": TRUE}
_ANY_WIDTH: dict[str, Function] = {
    "AND": functions.and_,
    "NAND": wide_nand,
    "OR": functions.or_,
    "NOR": functions.nor,
    "XOR": functions.xor,
    "XNOR": functions.xnor,
}
_FIXED_WIDTH: dict[tuple[str, int], Function | None] = {
    ("GND", 0): functions.zero,
    ("VDD", 0): functions.one,
    ("BUF", 1): functions.buffer,
    ("BUFF", 1): functions.buffer,
    ("DFF", 1): None,
    ("DFFRSE", 5): None,
    ("NOT", 1): Builder.not_,
    ("INV", 1): Builder.not_,
    ("AND", 2): two_input_product(1, 1),
    ("NAND", 2): Builder.nand,
    ("OR", 2): two_input_product(0, 0, inverted=True),
    ("NOR", 2): two_input_product(0, 0),
    ("XOR", 2): Builder.xor,
    ("MUX", 3): lambda builder, select, low, high: builder.mux(select, high, low),
}


def read_bench(path: Path) -> Design:
    lines = Lines.read(path)
    wiring = Wiring[str](path.stem, lines.locate, constants=_RAILS)
    for number, line in lines.numbered(comment="#"):
        name, equals, call = line.partition("=")
        if not equals:
            _read_port(wiring, line, number)
            continue
        kind, bracket, rest = call.partition("(")
        name, rest = name.strip(), rest.rstrip()
        if not name or (bracket and rest[-1:] != ")"):
            raise lines.error("expected a gate such as `y = NAND(a, b)`", number)
        operands = tuple(rest[:-1].replace(",", " ").split())
        try:
            function = _function(kind, len(operands))
        except NandnetError as error:
            raise error.at(lines.locate(number)) from None
        if function:
            wiring.gates.append((name, function, operands, number))
        elif any(_RAILS.get(control) != FALSE for control in operands[1:]):
            raise lines.error("as ABC writes it, a `DFFRSE` has its data and four `gnd`", number)
        else:
            wiring.latch(name, name, Latch(operands[0], None, number))
    return assemble(wiring)


def _read_port(wiring: Wiring[str], line: str, number: int) -> None:
    if port := _PORT.fullmatch(line):
        declare = wiring.input if port[1].upper() == "INPUT" else wiring.output
        declare(port[2], port[2], number)
    elif line.strip():
        raise wiring.error("expected `INPUT(a)`, `OUTPUT(y)` or `y = NAND(a, b)`", number)


@lru_cache(maxsize=4096)
def _function(spelling: str, width: int) -> Function | None:
    """None stands for a flip-flop."""
    kind = spelling.strip().upper()
    if (kind, width) in _FIXED_WIDTH:
        return _FIXED_WIDTH[kind, width]
    if kind in _ANY_WIDTH and width:
        return _ANY_WIDTH[kind]
    if table := _LUT.fullmatch(kind):
        return _lookup_table(int(table[1], 16), width)
    known = ["LUT", *_ANY_WIDTH, *(name for name, _ in _FIXED_WIDTH)]
    if kind == "LUT":
        raise NandnetError("a LUT needs its table, as in `y = LUT 0x8 (a, b)`")
    if kind in known:
        raise NandnetError(f"`{kind}` cannot have {counted(width, 'input')}")
    listing = f"the gates are {', '.join(sorted(set(known)))}"
    raise NandnetError(f"unknown gate `{kind}`", hint=did_you_mean(kind, known) or listing)


def _lookup_table(table: int, width: int) -> Function:
    if width > MAX_LUT_INPUTS:
        raise NandnetError(f"this LUT has {width:,} inputs, and the limit is {MAX_LUT_INPUTS}")
    rows = 1 << width
    # A table is at least one hexadecimal digit, however few rows it has.
    if table.bit_length() > max(rows, 4):
        raise NandnetError(f"the table is too long for a LUT of {counted(width, 'input')}")
    return lookup_table(f"{table:0{rows}b}"[::-1][:rows])
