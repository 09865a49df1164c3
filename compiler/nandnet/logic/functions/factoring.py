"""Factoring several sums of products at once, by extracting the divisors that they share.

This is Rajski and Vasudevamurthy's fast extraction. A divisor is a product of two literals, or a
sum of two short products. The one that saves the most literals becomes a new variable, with a cover
of its own, until none saves any. Here a cube is an int, with a bit for each literal.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from graphlib import TopologicalSorter
from heapq import heappop, heappush
from itertools import combinations
from typing import NamedTuple

from nandnet.ir import Builder, Wire
from nandnet.logic.functions.specification import TooLarge
from nandnet.logic.functions.two_level import Cube, SumsOfProducts
from nandnet.support.packing import ones_of

_Divisor = tuple[int, ...]
"""One cube or two."""

_MOST_LITERALS = 4
_MOST_PAIRS = 4_000_000
"""Of cubes in a cover and, counted as eight each, of literals in a cube: a few seconds' work."""


class SignedCover(NamedTuple):
    """Cubes whose OR is a function, or else its NOT."""

    cubes: Sequence[Cube]
    negated: bool


def factor(builder: Builder, wires: Sequence[Wire], covers: Sequence[SignedCover]) -> list[Wire]:
    """The wire of each cover, whose literals are those of `wires`. May raise `TooLarge`."""
    pairs = (len(cubes) ** 2 + 8 * sum(len(cube) ** 2 for cube in cubes) for cubes, _ in covers)
    if sum(pairs) > _MOST_PAIRS:
        raise TooLarge
    extraction = _Extraction()
    for cubes, _ in covers:
        extraction.add_cover([sum(1 << literal for literal in cube) for cube in cubes])
    while divisor := extraction.best_divisor():
        extraction.extract(divisor, 2 * (len(wires) + len(extraction.covers)))
    built = dict(enumerate(wires))
    sums = SumsOfProducts(builder, built)
    nodes = {
        node: [Cube(ones_of(cube)) for cube in sorted(cover)]
        for node, cover in enumerate(extraction.covers, len(wires))
    }
    reads = {node: sorted({x >> 1 for x in Cube().union(*cubes)}) for node, cubes in nodes.items()}
    for node in TopologicalSorter(reads).static_order():
        if node in nodes:
            built[node] = sums.build(nodes[node])
    outputs = enumerate(covers, len(wires))
    return [builder.literal(built, 2 * node + cover.negated) for node, cover in outputs]


class _Extraction:
    def __init__(self) -> None:
        self.covers: list[set[int]] = []
        self._uses: defaultdict[_Divisor, set[tuple[int, int]]] = defaultdict(set)
        """Each cover that a divisor divides, with the cube that multiplies it there."""
        self._savings: Counter[_Divisor] = Counter()
        self._changed: set[_Divisor] = set()
        self._queue: list[tuple[int, int, _Divisor]] = []

    def add_cover(self, cubes: Sequence[int]) -> None:
        self.covers.append(set())
        for cube in cubes:
            self._add(len(self.covers) - 1, cube)

    def best_divisor(self) -> _Divisor | None:
        for divisor in self._changed:
            if (gain := self._gain(divisor)) > 0:
                heappush(self._queue, (-gain, max(divisor), divisor))
        self._changed.clear()
        while self._queue:
            loss, _, divisor = heappop(self._queue)
            if self._gain(divisor) == -loss:
                return divisor
        return None

    def extract(self, divisor: _Divisor, literal: int) -> None:
        for cover, quotient in sorted(self._uses[divisor]):
            for cube in divisor:
                self._remove(cover, quotient | cube)
            self._add(cover, quotient | 1 << literal)
        self.add_cover(divisor)

    def _gain(self, divisor: _Divisor) -> int:
        """In two-input gates. The divisor itself has one fewer than it has literals."""
        return self._savings[divisor] - sum(divisor).bit_count() + 1

    def _add(self, cover: int, cube: int) -> None:
        if cube not in self.covers[cover]:
            for divisor, quotient, saving in self._divisions(cover, cube):
                self._uses[divisor].add((cover, quotient))
                self._savings[divisor] += saving
                self._changed.add(divisor)
            self.covers[cover].add(cube)

    def _remove(self, cover: int, cube: int) -> None:
        self.covers[cover].remove(cube)
        for divisor, quotient, saving in self._divisions(cover, cube):
            self._uses[divisor].remove((cover, quotient))
            self._savings[divisor] -= saving
            self._changed.add(divisor)

    def _divisions(self, cover: int, cube: int) -> Iterator[tuple[_Divisor, int, int]]:
        """Each divisor that takes in the cube, its quotient, and the literals that this saves."""
        for a, b in combinations(ones_of(cube), 2):
            pair = 1 << a | 1 << b
            yield (pair,), cube ^ pair, 1
        for other in self.covers[cover]:
            if (cube ^ other).bit_count() > _MOST_LITERALS:
                continue
            if (common := cube & other) not in (cube, other):
                divisor = min(cube, other) ^ common, max(cube, other) ^ common
                yield divisor, common, (cube | other).bit_count() - 1
