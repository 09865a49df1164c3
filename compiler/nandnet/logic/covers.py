"""Small sums of products for several functions at once, sharing their products.

Each function starts from an irredundant cover (Minato and Morreale's), of itself or of its NOT.
Then, as in Espresso, each product in turn shrinks to the rows that only it covers, and grows again
in another direction: into more functions, and over more rows. That leaves others with no rows.
"""

import random
from collections.abc import Generator, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np

from nandnet.logic.aig import Literal
from nandnet.logic.cuts import Cut
from nandnet.logic.truth_tables import Table, everywhere, rows_of
from nandnet.support import progress
from nandnet.support.arrays import Indices

Product = frozenset[Literal]

_OUTPUTS_FIRST = 0.7
"""How often a product grows into other functions before it grows over more rows."""
_MOST_ROUNDS = 12
_WORK = 6_000
"""Products regrown in all rounds together."""


class Cover:
    """Products whose OR is a function, or is its NOT if `negated`."""

    def __init__(self, function: Cut, negated: bool, products: Sequence[Product]) -> None:
        self._function, self.negated = function, negated
        self.products: dict[Product, None] = {}  # a set that keeps its order
        self.bits = {leaf: 1 << place for place, leaf in enumerate(function.leaves)}
        self._true = rows_of(function.table, len(function.leaves)) ^ negated
        self._times_covered = np.zeros(len(self._true), dtype=np.int32)
        for product in products:
            self.add(product)

    def copy(self) -> "Cover":
        return Cover(self._function, self.negated, list(self.products))

    def add(self, product: Product) -> None:
        if product not in self.products:
            self.products[product] = None
            self._times_covered[self._rows(product)] += 1

    def remove(self, product: Product) -> Product | None:
        """Returns the smallest product that holds the rows now left bare, if there are any."""
        del self.products[product]
        rows = self._rows(product)
        self._times_covered[rows] -= 1
        if not len(bare := rows[self._times_covered[rows] == 0]):
            return None
        ones, zeros = int(np.bitwise_and.reduce(bare)), ~int(np.bitwise_or.reduce(bare))
        fixed = ((leaf, bit) for leaf, bit in self.bits.items() if bit & (ones | zeros))
        return frozenset(2 * leaf + bool(bit & zeros) for leaf, bit in fixed)

    def admits(self, product: Product) -> bool:
        known = all(literal >> 1 in self.bits for literal in product)
        return known and bool(self._true[self._rows(product)].all())

    def _rows(self, product: Product) -> Indices:
        fixed = sum([self.bits[literal >> 1] for literal in product])
        ones = sum([self.bits[literal >> 1] for literal in product if not literal & 1])
        return _subsets(len(self._true) - 1 - fixed) + ones


@lru_cache(maxsize=1 << 12)
def _subsets(bits: int) -> Indices:
    if not bits:
        return np.zeros(1, dtype=np.int64)
    rest = _subsets(bits & bits - 1)
    return np.concatenate([rest, rest + (bits & -bits)])


def first_covers(function: Cut, most: int) -> list[Cover]:
    """Irredundant covers of the function and of its NOT, shorter first, and none past `most`."""
    covers = []
    for negated, (leaves, table) in ((False, function), (True, ~function)):
        products = list(islice(_irredundant(table, table, leaves, frozenset()), most + 1))
        if len(products) <= most:
            covers.append(Cover(function, negated, products))
    return sorted(covers, key=lambda cover: len(cover.products))


def _irredundant(
    needed: Table, allowed: Table, leaves: tuple[int, ...], prefix: Product
) -> Generator[Product, None, Table]:
    """Yield products that cover what is needed within what is allowed, and return their OR."""
    if not needed:
        return 0
    if allowed == everywhere(len(leaves)):
        yield prefix
        return allowed
    rest, last, half = leaves[:-1], 2 * leaves[-1], 1 << len(leaves) - 1
    needed_0, needed_1 = needed & everywhere(len(rest)), needed >> half
    allowed_0, allowed_1 = allowed & everywhere(len(rest)), allowed >> half
    low = yield from _irredundant(needed_0 & ~allowed_1, allowed_0, rest, prefix | {last + 1})
    high = yield from _irredundant(needed_1 & ~allowed_0, allowed_1, rest, prefix | {last})
    left = needed_0 & ~low | needed_1 & ~high
    both = yield from _irredundant(left, allowed_0 & allowed_1, rest, prefix)
    return low | both | (high | both) << half


def shared_covers(choices: Sequence[list[Cover]]) -> list[Cover]:
    """One cover for each function, from its first covers, with few distinct products in all.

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
    """Rewrite the covers so that together they have fewer distinct products."""
    readers: dict[int, list[Cover]] = {}
    for cover in covers:
        for leaf in cover.bits:
            readers.setdefault(leaf, []).append(cover)
    chance = random.Random(0)
    rounds = min(_MOST_ROUNDS, _WORK // max(1, len(_distinct(covers))))
    with progress.task("sharing products", rounds) as advance:
        for _ in range(rounds):
            chance.shuffle(products := _distinct(covers))
            for product in products:
                _regrow(product, readers[min(product) >> 1], chance)
            advance(1)
    for product in _distinct(covers):
        for cover in readers[min(product) >> 1]:
            if product in cover.products and cover.remove(product):
                cover.add(product)
    return covers


def _distinct(covers: Sequence[Cover]) -> list[Product]:
    return list(dict.fromkeys(product for cover in covers for product in cover.products))


def _regrow(product: Product, covers: list[Cover], chance: random.Random) -> None:
    """`covers` holds every cover that can have the product."""
    bare = {cover: cover.remove(product) for cover in covers if product in cover.products}
    users = [cover for cover, rows in bare.items() if rows]
    if not users:
        return
    product = frozenset.intersection(*filter(None, bare.values()))
    if chance.random() < _OUTPUTS_FIRST:
        users = [cover for cover in covers if cover.admits(product)]
    for literal in chance.sample(sorted(product), len(product)):
        if all(cover.admits(product - {literal}) for cover in users):
            product -= {literal}
    for cover in covers:
        if cover.admits(product):
            cover.add(product)
