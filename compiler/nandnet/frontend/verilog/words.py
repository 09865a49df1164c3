"""Yosys's word-level cells: sums, products, comparisons, powers and ROMs.

Arithmetic is worked out as a polynomial in the operands' bits, which becomes one sum or comparison.
A result that only one other cell reads is merged into it, so `3*a + b - c > 5` is one comparison.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from nandnet.frontend.formats import functions
from nandnet.frontend.formats.wiring import Place, Wiring
from nandnet.ir import FALSE, TRUE, Builder, Bus, DesignBuilder, Wire
from nandnet.logic.cells.sums import add, is_positive
from nandnet.logic.cells.tables import DONT_CARE, RowTable, entries
from nandnet.support.ordering import in_order

Polynomial = Counter[frozenset[int]]
"""The weight of each product of bits. The empty product is the constant."""

Item = TypeVar("Item", str, list[int])

_ONE = frozenset[int]()
_LINEAR = {
    "$add": (1, 1, 0),
    "$sub": (1, -1, 0),
    "$neg": (-1, 0, 0),
    "$gt": (1, -1, 0),
    "$ge": (1, -1, 1),
    "$lt": (-1, 1, 0),
    "$le": (-1, 1, 1),
}
"""The weights of A and B, and the constant. A comparison tells whether that sum is above 0."""
_COMPARISONS = ("$gt", "$ge", "$lt", "$le")
WORD_CELLS = (*_LINEAR, "$mul", "$pow", "$mem_v2")


@dataclass(frozen=True)
class WordCell:
    kind: str
    pins: dict[str, list[int]]
    parameters: dict[str, str]
    """Each in binary."""
    place: Place

    def number(self, parameter: str) -> int:
        return int(self.parameters.get(parameter, "0"), 2)


def add_word_cells(wiring: Wiring[int], cells: Sequence[WordCell], fanout: Counter[int]) -> None:
    arithmetic = {}
    for cell in cells:
        if cell.kind == "$mem_v2":
            _add_rom(wiring, cell)
        elif cell.kind == "$pow":
            _add_power(wiring, cell)
        else:
            arithmetic[cell.pins["Y"][0]] = cell
    reads = {
        first: cell.pins["A"][:1] + cell.pins.get("B", [])[:1] for first, cell in arithmetic.items()
    }
    polynomials: dict[int, Polynomial] = {}

    def operand(cell: WordCell, pin: str) -> Polynomial:
        bits, signed = cell.pins.get(pin, []), bool(cell.number(f"{pin}_SIGNED"))
        if bits and bits[0] in polynomials and cell.kind in _LINEAR:
            inner = arithmetic[bits[0]]
            is_private = all(fanout[bit] <= bits.count(bit) for bit in inner.pins["Y"])
            if is_private and _stands_for(polynomials[bits[0]], inner, cell, bits, signed):
                return polynomials.pop(bits[0])
        return _number(bits, signed)

    for first in in_order(reads):
        cell = arithmetic[first]
        polynomials[first] = _apply(cell.kind, operand(cell, "A"), operand(cell, "B"))
    for first, polynomial in polynomials.items():
        cell = arithmetic[first]
        _add_sum(wiring, polynomial, cell.pins["Y"], cell.place, cell.kind in _COMPARISONS)


def _number(bits: Sequence[int], signed: bool = False) -> Polynomial:
    polynomial = Polynomial()
    for position, bit in enumerate(bits):
        if bit != FALSE:
            is_sign = signed and position == len(bits) - 1
            polynomial[frozenset({bit} - {TRUE})] += (-1 if is_sign else 1) << position
    return polynomial


def _apply(kind: str, a: Polynomial, b: Polynomial) -> Polynomial:
    result = Polynomial()
    if kind == "$mul":
        for left, weight in a.items():
            for right, other in b.items():
                result[left | right] += weight * other
        return result
    *signs, result[_ONE] = _LINEAR[kind]
    for sign, polynomial in zip(signs, (a, b), strict=True):
        result.update({product: sign * weight for product, weight in polynomial.items()})
    return result


def _stands_for(
    polynomial: Polynomial, inner: WordCell, outer: WordCell, bits: list[int], signed: bool
) -> bool:
    """Whether `outer` may read the exact result of `inner` in place of `bits`."""
    result = inner.pins["Y"]
    extension = bits[len(result) :]
    if inner.kind in _COMPARISONS or bits[: len(result)] != result or set(extension) - {FALSE}:
        return False
    if outer.kind not in _COMPARISONS and len(outer.pins["Y"]) <= len(result):
        return True
    weights = [weight for product, weight in polynomial.items() if product]
    offset = polynomial[_ONE] + ((signed and not extension) << len(result) - 1)
    lowest, highest = (offset + sum(limit(weight, 0) for weight in weights) for limit in (min, max))
    return lowest >= 0 and highest < 1 << len(result)


def _add_sum(
    wiring: Wiring[int], terms: Polynomial, result: list[int], place: Place, compare: bool = False
) -> None:
    constant, width = terms.pop(_ONE, 0), len(result)
    weights = {bits: weight for bits, weight in terms.items() if compare or weight % (1 << width)}
    operands = [
        next(iter(bits)) if len(bits) == 1 else wiring.add(functions.and_, [*bits], place)
        for bits in weights
    ]

    def function(builder: DesignBuilder, *wires: Wire) -> Bus:
        weighted = zip(weights.values(), wires, strict=True)
        if compare:
            return (is_positive(builder, weighted, constant), *[FALSE] * (width - 1))
        return add(builder, weighted, constant, width)

    wiring.cells.append((result, function, operands, place))


def _add_power(wiring: Wiring[int], cell: WordCell) -> None:
    """By repeated squaring. A negative power is 0, unless the base is 1 or -1."""
    base, exponent, result = (cell.pins[pin] for pin in "ABY")
    gate = partial(wiring.add, place=cell.place)

    def product(a: Polynomial, b: Polynomial) -> list[int]:
        bits = [wiring.new_key() for _ in result]
        _add_sum(wiring, _apply("$mul", a, b), bits, cell.place)
        return bits

    square = _number(base, bool(cell.number("A_SIGNED")))
    power = [TRUE] + [FALSE] * (len(result) - 1)
    for position, bit in enumerate(exponent):
        if bit != FALSE:
            pairs = zip(product(_number(power), square), power, strict=True)
            power = [gate(Builder.mux, (bit, *pair)) for pair in pairs]
        if any(exponent[position + 1 :]):
            square = _number(product(square, square))
    is_one = gate(functions.and_, [base[0], gate(functions.nor, base[1:])])
    is_minus_one = gate(functions.and_, base) if cell.number("A_SIGNED") else FALSE
    is_natural = gate(Builder.not_, [exponent[-1]]) if cell.number("B_SIGNED") else TRUE
    is_whole = gate(functions.or_, [is_natural, is_one, is_minus_one])
    for key, bit in zip(result, power, strict=True):
        wiring.gates.append((key, functions.and_, [is_whole, bit], cell.place))


def _add_rom(wiring: Wiring[int], cell: WordCell) -> None:
    """A table for each read port. An x, and a read past the end, are don't-cares."""
    if cell.number("WR_PORTS"):
        raise wiring.error("Yosys cannot make registers of this memory", cell.place)
    width, offset = cell.number("WIDTH"), cell.number("OFFSET")
    words = _split(re.sub("[xz]", "-", cell.parameters["INIT"][::-1]), cell.number("SIZE"))
    depth = min(cell.number("ABITS"), (len(words) - 1).bit_length() or 1)
    rows = [f"{row:0{depth}b}" for row in range(min(len(words), 1 << depth))]
    table = RowTable(
        entries(rows, depth),
        entries(words[: len(rows)], width),
        DONT_CARE if len(rows) < 1 << depth else 0,
    )

    def function(builder: DesignBuilder, *address: Wire) -> Bus:
        if offset:
            terms = [(1 << position, wire) for position, wire in enumerate(address)]
            address = add(builder, terms, -offset, len(address))
        return builder.cell(table, address[:depth][::-1])

    ports = cell.number("RD_PORTS")
    addresses, results = (_split(cell.pins[pin], ports) for pin in ("RD_ADDR", "RD_DATA"))
    for address, result in zip(addresses, results, strict=True):
        wiring.cells.append((result, function, address, cell.place))


def _split(items: Item, parts: int) -> list[Item]:
    size = len(items) // parts
    return [items[part * size : (part + 1) * size] for part in range(parts)]
