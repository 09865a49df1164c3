"""The gates that netlist files describe, as functions of a builder and the operands' wires."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from nandnet.ir import FALSE, TRUE, Builder, Wire

Function = Callable[..., Wire]
"""Called as `function(builder, *operands)`."""


def zero(_: Builder, *__: Wire) -> Wire:
    return FALSE


def one(_: Builder, *__: Wire) -> Wire:
    return TRUE


def buffer(_: Builder, wire: Wire) -> Wire:
    return wire


def nand(builder: Builder, *wires: Wire) -> Wire:
    """A balanced tree of ANDs, whose root is left inverted."""
    gate, queue = builder.nand, [TRUE, TRUE, *wires]
    for at in range(2, 2 * len(wires) - 2, 2):
        both = gate(queue[at], queue[at + 1])
        queue.append(gate(both, both))
    return gate(queue[-2], queue[-1])


def and_(builder: Builder, *wires: Wire) -> Wire:
    return builder.not_(nand(builder, *wires))


def or_(builder: Builder, *wires: Wire) -> Wire:
    return nand(builder, *map(builder.nand, wires, wires))


def nor(builder: Builder, *wires: Wire) -> Wire:
    return builder.not_(or_(builder, *wires))


def xor(builder: Builder, *wires: Wire) -> Wire:
    return builder.parity(wires)


def xnor(builder: Builder, *wires: Wire) -> Wire:
    return builder.not_(builder.parity(wires))


def two_input_product(a_is: int, b_is: int, inverted: bool = False) -> Function:
    """The gate that is 1, or if `inverted` 0, only where its operands have these values."""

    def product(builder: Builder, a: Wire, b: Wire) -> Wire:
        nand = builder.nand
        wire = nand(a if a_is else nand(a, a), b if b_is else nand(b, b))
        return wire if inverted else nand(wire, wire)

    return product


@lru_cache(maxsize=4096)
def lookup_table(table: str) -> Function:
    """The gate whose value is digit k of `table` where its operands, lowest first, spell k."""
    if len(table) == 4 and table.count("1") % 2:
        inverted = table.count("1") == 3
        odd_one_out = table.index("0" if inverted else "1")
        return two_input_product(odd_one_out & 1, odd_one_out >> 1, inverted)

    def select(builder: Builder, *wires: Wire) -> Wire:
        level = [TRUE if digit == "1" else FALSE for digit in table]
        for wire in wires:
            pairs = zip(level[::2], level[1::2], strict=True)
            level = [builder.mux(wire, high, low) for low, high in pairs]
        return level[0]

    width = len(table).bit_length() - 1
    ones = [f"{row:0{width}b}" for row, digit in enumerate(table) if digit == "1"]
    return buffer if table == "01" else _parity(ones) or select


def cover(cubes: Sequence[str], value: bool = True) -> Function:
    """The gate that has `value` wherever a cube such as `1-0` matches its operands."""
    if not cubes:
        return zero if value else one
    width = len(cubes[0])
    if width <= 2:
        rows = [f"{row:02b}"[::-1] for row in range(1 << width)]
        matched = [any(_matches(cube, row) for cube in cubes) for row in rows]
        return lookup_table("".join("1" if match == value else "0" for match in matched))

    def function(builder: Builder, *wires: Wire) -> Wire:
        return SumsOfProducts(builder, wires).build(cubes, value)

    return function


class SumsOfProducts:
    """Builds covers over one list of wires, as a NAND of NANDs.

    Every product is split at the same columns, in halves, then quarters, and so on. Cubes that
    agree on such a stretch of columns share its gates.
    """

    def __init__(self, builder: Builder, wires: Sequence[Wire]) -> None:
        self._builder = builder
        self._wires = wires
        self._products: dict[tuple[int, str], Wire] = {}

    def build(self, cubes: Sequence[str], value: bool = True) -> Wire:
        if parity := _parity(cubes, value):
            return parity(self._builder, *self._wires)
        complements = [self._complement(0, cube) for cube in cubes]
        return (nand if value else and_)(self._builder, *complements)

    def _complement(self, column: int, cube: str) -> Wire:
        half = len(cube) // 2
        left, right = self._product(column, cube[:half]), self._product(column + half, cube[half:])
        return self._builder.nand(left, right)

    def _product(self, column: int, cube: str) -> Wire:
        wire = self._products.get((column, cube))
        if wire is not None:
            return wire
        literals = cube.strip("-")
        if not literals:
            wire = TRUE
        elif len(literals) == 1:
            wire = self._wires[column + cube.index(literals)]
            wire = wire if literals == "1" else self._builder.nand(wire, wire)
        else:
            wire = self._builder.not_(self._complement(column, cube))
        self._products[column, cube] = wire
        return wire


def _matches(cube: str, row: str) -> bool:
    return all(wanted in ("-", bit) for wanted, bit in zip(cube, row, strict=False))


def _parity(cubes: Sequence[str], value: bool = True) -> Function | None:
    """XOR or XNOR, if the cubes are exactly the rows with an odd, or an even, number of ones."""
    if not cubes or len(cubes[0]) < 2 or len(cubes) != 1 << (len(cubes[0]) - 1):
        return None
    parities = {cube.count("1") % 2 for cube in cubes}
    if len(parities) > 1 or len(set(cubes)) < len(cubes) or "-" in "".join(cubes):
        return None
    return xor if parities == {value} else xnor
