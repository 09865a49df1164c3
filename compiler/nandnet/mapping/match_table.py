"""The matches that a mapper has found, as arrays for `selection` to choose from.

An *item* is a value that the network can hold. A *match* is one way to compute an item from
others, at a price in neurons and a delay in layers. It has a *pin* for each item that it reads.
Nothing here knows what kind of neuron a match stands for.

In a *timed* table, an item can be made in any layer, and a relay is just one more match. So the
cheapest selection is the smallest layered network, relays included. In an untimed table an item is
made once, and its matches read only earlier items.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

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
