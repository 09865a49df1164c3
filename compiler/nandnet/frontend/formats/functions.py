"""The gates that netlist files describe, as functions of a builder and the operands' wires."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache

from nandnet.ir import FALSE, TRUE, Builder, DesignBuilder, Wire
from nandnet.logic.cells.tables import CubeTable, entries
from nandnet.logic.functions.two_level import SumsOfProducts, cube_of, parity_of, wide_nand

Function = Callable[..., Wire]
"""Called as `function(builder, *operands)`."""

_WIDEST_GATE = 6
"""A cover of more inputs than an FPGA's lookup table has is kept whole, as a table."""


def zero(_: Builder, *__: Wire) -> Wire:
    return FALSE


def one(_: Builder, *__: Wire) -> Wire:
    return TRUE


def buffer(_: Builder, wire: Wire) -> Wire:
    return wire


def and_(builder: Builder, *wires: Wire) -> Wire:
    return builder.not_(wide_nand(builder, *wires))


def or_(builder: Builder, *wires: Wire) -> Wire:
    return wide_nand(builder, *map(builder.nand, wires, wires))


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
        @cache
        def part(rows: str) -> Wire:
            if not (half := len(rows) // 2):
                return TRUE if rows == "1" else FALSE
            low, high = part(rows[:half]), part(rows[half:])
            return builder.mux(wires[half.bit_length() - 1], high, low)

        return part(table)

    width = len(table).bit_length() - 1
    rows = [cube_of(f"{row:0{width}b}") for row, digit in enumerate(table) if digit == "1"]
    if (odd := parity_of(rows, width)) is not None:
        return xor if odd else xnor
    return {"01": buffer, "10": Builder.not_}.get(table) or select


def cover(cubes: Sequence[str], value: bool = True) -> Function:
    """The gate that has `value` wherever a cube such as `1-0` matches its operands."""
    if not cubes:
        return zero if value else one
    width = len(cubes[0])
    if width <= 2:
        rows = [f"{row:02b}"[::-1] for row in range(1 << width)]
        matched = [any(_matches(cube, row) for cube in cubes) for row in rows]
        return lookup_table("".join("1" if match == value else "0" for match in matched))

    def gates(builder: Builder, *wires: Wire) -> Wire:
        return SumsOfProducts(builder, wires).build([*map(cube_of, cubes)], value)

    def table(builder: DesignBuilder, *wires: Wire) -> Wire:
        values = entries(["1" if value else "0"] * len(cubes), 1)
        return builder.cell(CubeTable(entries(cubes, width), values, int(not value)), wires)[0]

    return gates if width <= _WIDEST_GATE else table


def _matches(cube: str, row: str) -> bool:
    return all(wanted in ("-", bit) for wanted, bit in zip(cube, row, strict=False))
