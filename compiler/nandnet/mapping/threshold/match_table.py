"""A library's recipes as arrays, for the selection to choose from.

A signal has an *item* that is its neuron. If it has sums, the next item is its value by any
means: that neuron, or a sum. Sums read only neurons, so that they never nest, and what a reader's
weights can grow to is known in advance.

A *timed* menu has a copy of every item in every layer, and a relay is just one more recipe. So
the cheapest choice is the smallest layered network, relays included. An untimed menu has one copy,
and keeps only the recipes that read earlier items.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import numpy as np

from nandnet.mapping.threshold.inequalities import MAX_MAGNITUDE, Inequality, Literal
from nandnet.mapping.threshold.matcher import Library
from nandnet.support.arrays import Indices, Mask


@dataclass(frozen=True, eq=False)
class Menu:
    source_count: int
    """The sources are the first items."""
    roots: Indices
    """The items that are wanted in the end."""
    # By recipe, in the order of their items:
    recipes: list[Inequality]
    items: Indices
    is_neuron: Mask
    prices: Indices
    delays: Indices
    sizes: Indices
    # By pin, which is one literal of one recipe:
    reads: Indices

    @property
    def item_count(self) -> int:
        return max(self.source_count, int(self.items.max(initial=0)) + 1)

    def largest(self, by_pin: Indices) -> Indices:
        """For each recipe, the largest of its pins' values, or 0."""
        found = np.zeros(len(self.sizes), dtype=np.int64)
        np.maximum.at(found, np.repeat(np.arange(len(found)), self.sizes), by_pin)
        return found

    def only(self, kept: Mask) -> Self:
        return replace(
            self,
            recipes=[self.recipes[k] for k in np.flatnonzero(kept).tolist()],
            items=self.items[kept],
            is_neuron=self.is_neuron[kept],
            prices=self.prices[kept],
            delays=self.delays[kept],
            sizes=self.sizes[kept],
            reads=self.reads[np.repeat(kept, self.sizes)],
        )

    def untimed(self) -> Self:
        return self.only(self.largest(self.reads + 1) <= self.items)


def menu_of(library: Library, wanted: Sequence[Literal], *, relays: bool) -> Menu:
    """Without `relays`, a value waits for a later layer at no cost."""
    signals = _needed(library, wanted)
    has_sums = np.array([bool(library.signals[signal].sums) for signal in signals])
    neuron_item, any_item = np.zeros((2, len(library.signals)), dtype=np.int32)
    any_item[signals] = np.cumsum(1 + has_sums) - 1
    neuron_item[signals] = any_item[signals] - has_sums

    rows: list[tuple[Inequality, int, bool, int]] = []  # recipe, item, is_neuron, delay
    for signal, item in zip(signals, neuron_item[signals].tolist(), strict=True):
        found, itself = library.signals[signal], Inequality((2 * signal,), (1,), 1)
        rows += [(each, item, True, 1) for each in found.neurons + found.sums]
        if relays or found.sums:
            rows.append((itself, item, True, 1))
        if not relays:
            rows.append((itself, item, False, 1))
        if found.sums:
            rows += [(each, item + 1, False, 0) for each in (itself, *found.sums)]
            if not relays:
                rows += [(each, item + 1, False, 1) for each in found.sums]
    recipes = [row[0] for row in rows]
    items, is_neuron, delays = np.array([row[1:] for row in rows], dtype=np.int32).reshape(-1, 3).T
    sizes = np.array([len(each.literals) for each in recipes], dtype=np.int32)
    read = np.fromiter(chain.from_iterable(each.literals for each in recipes), np.int32) >> 1
    absorbs = np.repeat((is_neuron > 0) & _can_absorb(library, recipes, sizes, read), sizes)
    return Menu(
        source_count=library.source_count,
        roots=neuron_item[np.array(wanted, dtype=np.int32) >> 1],
        recipes=recipes,
        items=items,
        is_neuron=is_neuron > 0,
        prices=is_neuron,
        delays=delays,
        sizes=sizes,
        reads=np.where(absorbs, any_item[read], neuron_item[read]),
    )


def _needed(library: Library, wanted: Sequence[Literal]) -> list[int]:
    """The sources, and the signals that some way to the wanted literals goes through."""
    needed = set(range(1, library.source_count + 1))
    new = {literal >> 1 for literal in wanted} - needed
    while new:
        needed |= new
        found = [library.signals[signal] for signal in new]
        recipes = chain.from_iterable(each.neurons + each.sums for each in found)
        new = {literal >> 1 for recipe in recipes for literal in recipe.literals} - needed
    return sorted(needed, key=lambda signal: signal or library.source_count + 0.5)


def _can_absorb(library: Library, recipes: list[Inequality], sizes: Indices, read: Indices) -> Mask:
    """Which recipes keep within the limits whatever sums their operands turn out to be."""
    terms, heaviest, total = np.array(
        [
            (
                max((len(each.weights) for each in signal.sums), default=1),
                max((max(each.weights, default=1) for each in signal.sums), default=0),
                max((sum(each.weights) for each in signal.sums), default=1),
            )
            for signal in library.signals
        ]
    )[read].T
    weights = np.fromiter(chain.from_iterable(each.weights for each in recipes), np.int64)
    recipe = np.repeat(np.arange(len(recipes)), sizes)
    plain = np.zeros(len(recipes), dtype=np.int64)
    np.maximum.at(plain, recipe, weights * (heaviest == 0))

    def summed(by_pin: Indices) -> Indices:
        return np.bincount(recipe, by_pin, len(recipes)).astype(np.int64)

    return (
        (summed(terms) <= library.limits.fan_in)
        & (summed(weights * heaviest) + plain <= library.limits.weight)
        & (summed(weights * total) <= MAX_MAGNITUDE)
    )
