"""Sums of products: their cubes, from text or from a truth table, and their NAND gates."""

from bisect import bisect_left
from collections.abc import Collection, Generator, Mapping, Sequence

from nandnet.ir import TRUE, Builder, Wire
from nandnet.logic.graphs.aig import Literal
from nandnet.logic.graphs.cuts import Leaves
from nandnet.logic.truth_tables import Table, everywhere, split

Cube = frozenset[Literal]
"""A product of literals."""


def cube_of(text: str) -> Cube:
    """`1-0` is variable 0, and not variable 2."""
    return frozenset([2 * k + (mark == "0") for k, mark in enumerate(text) if mark != "-"])


def masks_of(cube: Cube) -> tuple[int, int]:
    """The bits that a cube's rows agree on, and those of them that are 1."""
    return sum(1 << (x >> 1) for x in cube), sum(1 << (x >> 1) for x in cube if not x & 1)


def irredundant(
    needed: Table, allowed: Table, leaves: Leaves, prefix: Cube = frozenset()
) -> Generator[Cube, None, Table]:
    """Yield cubes that cover the needed rows, and return their OR. Other allowed rows are free.

    This is Minato and Morreale's recursion, which leaves no cube or literal to spare.
    """
    if not needed:
        return 0
    if allowed == everywhere(len(leaves)):
        yield prefix
        return allowed
    rest, last, half = leaves[:-1], 2 * leaves[-1], 1 << len(leaves) - 1
    needed_0, needed_1 = split(needed, len(leaves))
    allowed_0, allowed_1 = split(allowed, len(leaves))
    low = yield from irredundant(needed_0 & ~allowed_1, allowed_0, rest, prefix | {last + 1})
    high = yield from irredundant(needed_1 & ~allowed_0, allowed_1, rest, prefix | {last})
    left = needed_0 & ~low | needed_1 & ~high
    both = yield from irredundant(left, allowed_0 & allowed_1, rest, prefix)
    return low | both | (high | both) << half


def parity_of(cubes: Collection[Cube], count: int) -> bool | None:
    """True if the cubes are just the rows with an odd number of ones, and False if the even."""
    if count < 2 or len(cubes) != 1 << (count - 1) or len(set(cubes)) < len(cubes):
        return None
    parities = {(count + sum(cube)) % 2 for cube in cubes}  # A negated literal is odd.
    if len(parities) > 1 or any(len(cube) < count for cube in cubes):
        return None
    return parities == {1}


def wide_nand(builder: Builder, *wires: Wire) -> Wire:
    """A balanced tree of ANDs, whose root is left inverted."""
    gate, queue = builder.nand, [TRUE, TRUE, *wires]
    for at in range(2, 2 * len(wires) - 2, 2):
        both = gate(queue[at], queue[at + 1])
        queue.append(gate(both, both))
    return gate(queue[-2], queue[-1])


class SumsOfProducts:
    """Builds covers over one list of wires, as a NAND of NANDs.

    Every product is split at the same variables, in halves, then quarters, and so on. Cubes that
    agree on such a stretch of variables share its gates.
    """

    def __init__(self, builder: Builder, wires: Sequence[Wire] | Mapping[int, Wire]) -> None:
        self._builder = builder
        self._wires = wires
        self._products: dict[tuple[Literal, ...], Wire] = {(): TRUE}

    def build(self, cubes: Collection[Cube], value: bool = True) -> Wire:
        """The wire that has `value` wherever a cube matches."""
        builder, support = self._builder, {literal >> 1 for literal in Cube().union(*cubes)}
        if (odd := parity_of(cubes, len(support))) is not None:
            wire = builder.parity(self._wires[variable] for variable in sorted(support))
            return wire if odd == value else builder.not_(wire)
        wire = wide_nand(builder, *(builder.not_(self._product(*sorted(cube))) for cube in cubes))
        return wire if value else builder.not_(wire)

    def _product(self, *literals: Literal) -> Wire:
        if len(literals) == 1:
            return self._builder.literal(self._wires, *literals)
        if (wire := self._products.get(literals)) is None:
            shift = (literals[0] ^ literals[-1]).bit_length() - 1
            half = bisect_left(literals, literals[-1] >> shift << shift)
            left, right = self._product(*literals[:half]), self._product(*literals[half:])
            wire = self._products[literals] = self._builder.and_(left, right)
        return wire
