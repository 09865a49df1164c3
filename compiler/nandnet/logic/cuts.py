"""Cuts: a few signals that a gate is a function of, with that function's truth table."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from nandnet.logic.truth_tables import Table, cofactors, every_row, everywhere, rows_of
from nandnet.support.packing import int_of_bits

Leaves = tuple[int, ...]


class Cut(NamedTuple):
    leaves: Leaves
    table: Table

    def __invert__(self) -> "Cut":
        return Cut(self.leaves, self.table ^ everywhere(len(self.leaves)))


def conjunctions(
    ways: Sequence[tuple[Sequence[Cut], Sequence[Cut], int]],
    most_leaves: int,
    choose: Callable[[list[Leaves]], list[Leaves]],
) -> Iterator[Cut]:
    """The cuts of a node that is, in each way, an AND or a NAND of two operands with these cuts.

    An operand's first cut is itself. The node keeps the pairs of those, and the chosen others.
    """
    pairs: dict[Leaves, tuple[Cut, Cut, int]] = {}
    for left, right, negated in ways:
        for a in left:
            joined_with = set(a.leaves).union
            for b in right:
                if len(union := joined_with(b.leaves)) <= most_leaves:
                    pairs.setdefault(tuple(sorted(union)), (a, b, negated))
    own = [tuple(sorted({*left[0].leaves, *right[0].leaves})) for left, right, _ in ways]
    for leaves in own + choose([leaves for leaves in pairs if leaves not in own]):
        a, b, negated = pairs[leaves]
        count, place = len(leaves), leaves.index
        table = _spread(a.table, tuple(map(place, a.leaves)), count)
        table &= _spread(b.table, tuple(map(place, b.leaves)), count)
        table ^= negated and everywhere(count)
        table, places = without_unused(table, count)
        yield Cut(leaves if len(places) == count else tuple(leaves[k] for k in places), table)


@lru_cache(maxsize=1 << 16)
def without_unused(table: Table, count: int) -> tuple[Table, tuple[int, ...]]:
    """The table over only the variables that matter, and those variables."""
    places = tuple(k for k in range(count) if len(set(cofactors(table, count, k))) == 2)
    if len(places) < count:
        index = tuple(slice(None) if k in places else 0 for k in reversed(range(count)))
        table = int_of_bits(rows_of(table, count).reshape((2,) * count)[index].ravel())
    return table, places


@lru_cache(maxsize=1 << 17)
def _spread(table: Table, places: tuple[int, ...], count: int) -> Table:
    """The table over `count` variables, with its own at `places`."""
    return sum([rows for row, rows in enumerate(_rows(places, count)) if table >> row & 1])


@cache
def _rows(places: tuple[int, ...], count: int) -> list[Table]:
    """For each row of the variables at `places`, the rows of all variables that agree with it."""
    own = every_row(count)[:, list(places)] @ (1 << np.arange(len(places)))
    return [int_of_bits(own == row) for row in range(1 << len(places))]
