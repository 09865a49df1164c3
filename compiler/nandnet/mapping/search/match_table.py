"""The matches that a mapper has found, as arrays for `selection` to choose from.

An *item* is a value that the network can hold. A *match* is one way to compute an item from
others, at a price in neurons and a delay in layers. It has a *pin* for each item that it reads.
Nothing here knows what kind of neuron a match stands for.

In a *timed* table, an item can be made in any layer, and a relay is just one more match. So the
cheapest selection is the smallest layered network, relays included. In an untimed table an item is
made once, and its matches read only earlier items.

A signal has an item that is its neuron. If it has sums, the next item is its value by any means:
that neuron, or a sum. Sums read only neurons, so that they never nest, and what the weights of a
fanout can grow to is known in advance.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nandnet.logic.graphs.aig import Literal
from nandnet.mapping.search.inequalities import Inequality
from nandnet.mapping.search.matcher import Matcher
from nandnet.support.arrays import Indices, Mask, offsets
from nandnet.support.jit import Backend, Ints

FAR = 1 << 30
_WORTH_COMPILING = 5_000
"""Pins. Below this, Python has finished before numba is imported."""


@dataclass(frozen=True, eq=False, kw_only=True)
class MatchTable:
    source_count: int
    """The sources are the first items."""
    roots: Indices
    """The items that are wanted in the end."""
    # By match, in the order of their items:
    matches: NDArray[np.object_]
    items: Indices
    prices: Indices
    delays: Indices
    pin_counts: Indices
    # By pin, in the order of their matches:
    fanins: Indices

    @property
    def item_count(self) -> int:
        return max(self.source_count, int(self.items.max(initial=0)) + 1)

    @property
    def backend(self) -> Backend:
        return Backend(use_numba=len(self.fanins) > _WORTH_COMPILING)

    @cached_property
    def first_pins(self) -> Indices:
        return offsets(self.pin_counts)

    @cached_property
    def timing(self) -> tuple[Indices, Indices]:
        """For each item, the fewest layers from the sources to it, and from it to a root."""
        arrival, to_root = np.full((2, self.item_count), FAR, dtype=np.int32)
        arrival[: self.source_count] = to_root[self.roots] = 0
        table = self.items, self.delays, self.first_pins, self.fanins
        found = [self.backend.data(arrival), self.backend.data(to_root)]
        arguments = [*map(self.backend.data, table), *found]
        self.backend.run(_shorten, *arguments)
        return np.asarray(found[0]), np.asarray(found[1])

    @property
    def match_arrivals(self) -> Indices:
        """For each match, the first layer that it works in."""
        return self._largest(self.timing[0][self.fanins]) + self.delays

    @property
    def least_depth(self) -> int:
        return int(self.timing[0][self.roots].max(initial=1))

    def untimed(self) -> Self:
        return self._only(self._largest(self.fanins + 1) <= self.items)

    def fastest(self) -> Self:
        """The matches that make their items as early as any can."""
        return self._only(self.match_arrivals <= self.timing[0][self.items])

    def _largest(self, by_pin: Indices) -> Indices:
        """For each match, the largest of its pins' values, or 0."""
        found = np.zeros(len(self.items), dtype=np.int64)
        np.maximum.at(found, np.repeat(np.arange(len(found)), self.pin_counts), by_pin)
        return found

    def _only(self, kept: Mask) -> Self:
        return replace(
            self,
            matches=self.matches[kept],
            items=self.items[kept],
            prices=self.prices[kept],
            delays=self.delays[kept],
            pin_counts=self.pin_counts[kept],
            fanins=self.fanins[np.repeat(kept, self.pin_counts)],
        )


def _shorten(
    items: Ints, delays: Ints, first_pin: Ints, fanins: Ints, arrival: Ints, to_root: Ints
) -> None:
    """Bellman and Ford's relaxation, forwards and backwards, since matches may form loops."""
    changed = True
    while changed:
        changed = False
        for match in range(len(items)):
            layer = delays[match]
            for pin in range(first_pin[match], first_pin[match + 1]):
                layer = max(layer, arrival[fanins[pin]] + delays[match])
            if layer < arrival[items[match]]:
                arrival[items[match]], changed = layer, True
        for match in range(len(items) - 1, -1, -1):
            layers = to_root[items[match]] + delays[match]
            for pin in range(first_pin[match], first_pin[match + 1]):
                if layers < to_root[fanins[pin]]:
                    to_root[fanins[pin]], changed = layers, True


def tabulate(matcher: Matcher, roots: Sequence[Literal], *, relays: bool) -> MatchTable:
    """Without `relays`, a value waits for a later layer at no cost."""
    signals = _needed(matcher, roots)
    has_sums = np.array([bool(matcher.signals[signal].sums) for signal in signals])
    neuron_item, any_item = np.zeros((2, len(matcher.signals)), dtype=np.int32)
    any_item[signals] = np.cumsum(1 + has_sums) - 1
    neuron_item[signals] = any_item[signals] - has_sums

    rows: list[tuple[Inequality, int, int, int]] = []  # match, item, price, delay
    for signal, item in zip(signals, neuron_item[signals].tolist(), strict=True):
        found, itself = matcher.signals[signal], Inequality((2 * signal,), (1,), 1)
        rows += [(each, item, 1, 1) for each in found.neurons + found.sums]
        if relays or found.sums:
            rows.append((itself, item, 1, 1))
        if not relays:
            rows.append((itself, item, 0, 1))
        if found.sums:
            rows += [(each, item + 1, 0, 0) for each in (itself, *found.sums)]
            if not relays:
                rows += [(each, item + 1, 0, 1) for each in found.sums]
    matches = [row[0] for row in rows]
    columns = np.array([row[1:] for row in rows], dtype=np.int32).reshape(-1, 3)
    items, prices, delays = columns.T.copy()
    pin_counts = np.array([len(each.literals) for each in matches], dtype=np.int32)
    fanins = np.fromiter(chain.from_iterable(each.literals for each in matches), np.int32) >> 1
    fit = _can_absorb(matcher, matches, pin_counts, fanins)
    absorbs = np.repeat((prices > 0) & fit, pin_counts)
    return MatchTable(
        source_count=matcher.source_count,
        roots=neuron_item[np.array(roots, dtype=np.int32) >> 1],
        matches=np.fromiter(matches, dtype=object),
        items=items,
        prices=prices,
        delays=delays,
        pin_counts=pin_counts,
        fanins=np.where(absorbs, any_item[fanins], neuron_item[fanins]),
    )


def _needed(matcher: Matcher, roots: Sequence[Literal]) -> list[int]:
    """The sources, and the signals that some way to the roots goes through."""
    needed = set(range(1, matcher.source_count + 1))
    new = {literal >> 1 for literal in roots} - needed
    while new:
        needed |= new
        found = [matcher.signals[signal] for signal in new]
        matches = chain.from_iterable(each.neurons + each.sums for each in found)
        new = {literal >> 1 for match in matches for literal in match.literals} - needed
    return sorted(needed, key=lambda signal: signal or matcher.source_count + 0.5)


def _can_absorb(
    matcher: Matcher, matches: list[Inequality], pin_counts: Indices, fanins: Indices
) -> Mask:
    """Which matches keep within the limits whatever sums their fanins turn out to be."""
    terms, heaviest, total = np.array(
        [
            (
                max((len(each.weights) for each in signal.sums), default=1),
                max((max(each.weights, default=1) for each in signal.sums), default=0),
                max((sum(each.weights) for each in signal.sums), default=1),
            )
            for signal in matcher.signals
        ]
    )[fanins].T
    weights = np.fromiter(chain.from_iterable(each.weights for each in matches), np.int64)
    match = np.repeat(np.arange(len(matches)), pin_counts)
    plain = np.zeros(len(matches), dtype=np.int64)
    np.maximum.at(plain, match, weights * (heaviest == 0))

    def summed(by_pin: Indices) -> Indices:
        return np.bincount(match, by_pin, len(matches)).astype(np.int64)

    return (
        (summed(terms) <= matcher.limits.fan_in)
        & (summed(weights * heaviest) + plain <= matcher.limits.weight)
        & (summed(weights * total) <= matcher.limits.total)
    )
