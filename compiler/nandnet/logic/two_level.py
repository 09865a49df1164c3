"""Sums of products as NAND gates. A cube such as `1-0` is a product: a, and not c."""

from collections.abc import Sequence

from nandnet.ir import TRUE, Builder, Wire


def wide_nand(builder: Builder, *wires: Wire) -> Wire:
    """A balanced tree of ANDs, whose root is left inverted."""
    gate, queue = builder.nand, [TRUE, TRUE, *wires]
    for at in range(2, 2 * len(wires) - 2, 2):
        both = gate(queue[at], queue[at + 1])
        queue.append(gate(both, both))
    return gate(queue[-2], queue[-1])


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
        """The wire that has `value` wherever a cube matches."""
        builder = self._builder
        if (odd := parity_of(cubes)) is not None:
            wire = builder.parity(self._wires)
            return wire if odd == value else builder.not_(wire)
        wire = wide_nand(builder, *(self._complement(0, cube) for cube in cubes))
        return wire if value else builder.not_(wire)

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


def parity_of(cubes: Sequence[str]) -> bool | None:
    """True if the cubes are just the rows with an odd number of ones, and False if the even."""
    if not cubes or len(cubes[0]) < 2 or len(cubes) != 1 << (len(cubes[0]) - 1):
        return None
    parities = {cube.count("1") % 2 for cube in cubes}
    if len(parities) > 1 or len(set(cubes)) < len(cubes) or "-" in "".join(cubes):
        return None
    return parities == {1}
