"""Small sums of products for several functions at once, which share their cubes.

Each function starts from an irredundant cover, of itself or of its NOT. Then, as in Espresso, each
cube in turn shrinks to the rows that only it covers, and grows again in another direction: into
more functions, and over more rows. That leaves others with no rows.
"""

import random
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

import numpy as np

from nandnet.logic.functions.two_level import Cube, irredundant
from nandnet.logic.graphs.cuts import Cut
from nandnet.logic.truth_tables import Table, rows_of
from nandnet.support import progress
from nandnet.support.arrays import Indices

_OUTPUTS_FIRST = 0.7
"""How often a cube grows into other functions before it grows over more rows."""
_MOST_ROUNDS = 12
_WORK = 6_000
"""Cubes regrown in all rounds together."""


class Cover:
    """Cubes whose OR is a function, or is its NOT if `negated`, in all but the `free` rows."""

    def __init__(self, function: Cut, negated: bool, cubes: Sequence[Cube], free: Table) -> None:
        self._function, self.negated, self._free = function, negated, free
        self.cubes: dict[Cube, None] = {}  # a set that keeps its order
        self.bits = {leaf: 1 << place for place, leaf in enumerate(function.leaves)}
        is_free = rows_of(free, len(function.leaves))
        self._allowed = rows_of(function.table, len(function.leaves)) ^ negated | is_free
        self._times_covered = is_free.astype(np.int32)  # A free row never needs a cube.
        self._admitted: dict[Cube, bool] = {}
        for cube in cubes:
            self.add(cube)

    def copy(self) -> "Cover":
        return Cover(self._function, self.negated, list(self.cubes), self._free)

    def add(self, cube: Cube) -> None:
        if cube not in self.cubes:
            self.cubes[cube] = None
            self._times_covered[self._rows(cube)] += 1

    def remove(self, cube: Cube) -> Cube | None:
        """Returns the smallest cube that holds the rows now uncovered, if there are any."""
        del self.cubes[cube]
        rows = self._rows(cube)
        self._times_covered[rows] -= 1
        if not len(uncovered := rows[self._times_covered[rows] == 0]):
            return None
        ones, zeros = int(np.bitwise_and.reduce(uncovered)), ~int(np.bitwise_or.reduce(uncovered))
        fixed = ((leaf, bit) for leaf, bit in self.bits.items() if bit & (ones | zeros))
        return frozenset(2 * leaf + bool(bit & zeros) for leaf, bit in fixed)

    def admits(self, cube: Cube) -> bool:
        if cube not in self._admitted:
            known = all(literal >> 1 in self.bits for literal in cube)
            self._admitted[cube] = known and bool(self._allowed[self._rows(cube)].all())
        return self._admitted[cube]

    def _rows(self, cube: Cube) -> Indices:
        fixed = sum([self.bits[literal >> 1] for literal in cube])
        ones = sum([self.bits[literal >> 1] for literal in cube if not literal & 1])
        return _subsets(len(self._allowed) - 1 - fixed) + ones


@lru_cache(maxsize=1 << 12)
def _subsets(bits: int) -> Indices:
    if not bits:
        return np.zeros(1, dtype=np.int64)
    rest = _subsets(bits & bits - 1)
    return np.concatenate([rest, rest + (bits & -bits)])


def first_covers(function: Cut, most: int, free: Table = 0) -> list[Cover]:
    """Irredundant covers of the function and of its NOT, shorter first, and none past `most`."""
    covers = []
    for negated, (leaves, table) in ((False, function), (True, ~function)):
        cubes = list(islice(irredundant(table & ~free, table | free, leaves), most + 1))
        if len(cubes) <= most:
            covers.append(Cover(function, negated, cubes, free))
    return sorted(covers, key=lambda cover: len(cover.cubes))


def shared_covers(choices: Sequence[list[Cover]]) -> list[Cover]:
    """One cover for each function, from its first covers, with few distinct cubes in all.

    Covers of one sense share more, so all in one sense can beat the shortest of each.
    """
    picks = [[covers[0] for covers in choices]]
    if len(_distinct(picks[0])) <= _WORK // _MOST_ROUNDS:
        for negated in (False, True):
            pick = [min(covers, key=lambda cover: cover.negated != negated) for covers in choices]
            if pick not in picks and len(_distinct(pick)) <= 3 * len(_distinct(picks[0])):
                picks.append(pick)
    shared = (_share([cover.copy() for cover in pick]) for pick in picks)
    return min(shared, key=lambda covers: len(_distinct(covers)))


def _share(covers: list[Cover]) -> list[Cover]:
    """Rewrite the covers so that together they have fewer distinct cubes."""
    by_leaf: dict[int, list[Cover]] = {}
    for cover in covers:
        for leaf in cover.bits:
            by_leaf.setdefault(leaf, []).append(cover)

    def holders(cube: Cube) -> list[Cover]:
        return min((by_leaf[literal >> 1] for literal in sorted(cube)), key=len)

    generator = random.Random(0)
    rounds = min(_MOST_ROUNDS, _WORK // max(1, len(_distinct(covers))))
    with progress.task("sharing products", rounds) as advance:
        for _ in range(rounds):
            generator.shuffle(cubes := _distinct(covers))
            for cube in cubes:
                _regrow(cube, holders(cube), generator)
            advance(1)
    for cube in _distinct(covers):
        for cover in holders(cube):
            if cube in cover.cubes and cover.remove(cube):
                cover.add(cube)
    return covers


def _distinct(covers: Sequence[Cover]) -> list[Cube]:
    return list(dict.fromkeys(cube for cover in covers for cube in cover.cubes))


def _regrow(cube: Cube, covers: list[Cover], generator: random.Random) -> None:
    """`covers` holds every cover that can have the cube."""
    uncovered = {cover: cover.remove(cube) for cover in covers if cube in cover.cubes}
    users = [cover for cover, rows in uncovered.items() if rows]
    if not users:
        return
    cube = frozenset.intersection(*filter(None, uncovered.values()))
    if generator.random() < _OUTPUTS_FIRST:
        users = [cover for cover in covers if cover.admits(cube)]
    for literal in generator.sample(sorted(cube), len(cube)):
        if all(cover.admits(cube - {literal}) for cover in users):
            cube -= {literal}
    for cover in covers:
        if cover.admits(cube):
            cover.add(cube)
