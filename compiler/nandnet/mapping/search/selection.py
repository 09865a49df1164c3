"""Choosing one match for each item that is needed, so that the neurons are few.

A *slot* is an item in a layer: its number is `layer * width + item`. Every slot counts its
references, and is paid for while it has any. The first selection is by area flow, where a slot's
area is shared among the fanout that it had in earlier rounds. Simulated annealing then changes one
match at a time, and finds the exact change in area by referencing and dereferencing.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nandnet.mapping.search.match_table import FAR, MatchTable
from nandnet.support.arrays import Indices, offsets
from nandnet.support.jit import Floats, Ints, kernel
from nandnet.support.lehmer import acceptance_threshold, new_generator, random_fraction

_FLOW_ROUNDS = 4
_TEMPERATURES = (0.5, 0.42, 0.35, 0.29, 0.24, 0.19, 0.14, 0.0)
_MOVES_IN_A_SWEEP = 4
_LARGEST_ESTIMATE = 8
"""Neurons. A match that looks larger is not tried, which spares walking down long chains."""


@dataclass(frozen=True, eq=False)
class Selection:
    table: MatchTable
    depth: int
    """The last layer, or 0 if the table is untimed."""
    slots: Indices
    """The slots that are in use, in order."""
    chosen: Indices
    """The match of each."""

    @property
    def area(self) -> int:
        return int(self.table.prices[self.chosen].sum())

    @property
    def root_slots(self) -> list[int]:
        slots: list[int] = (self.table.roots + self.depth * self.table.item_count).tolist()
        return slots

    def in_order(self) -> Iterator[tuple[int, int, list[int]]]:
        """Each slot after those that it reads, with its match's number and those slots."""
        table, width = self.table, self.table.item_count
        stride = width if self.depth else 0
        slots, chosen = self.slots, self.chosen
        if stride:  # In each layer, the neurons go before the sums that read them.
            order = np.lexsort((table.delays[chosen] == 0, slots // width))
            slots, chosen = slots[order], chosen[order]
        for slot, number in zip(slots.tolist(), chosen.tolist(), strict=True):
            pins = slice(*table.first_pins[number : number + 2])
            fanins = table.fanins[pins] + slot - slot % width - stride * table.delays[number]
            yield slot, number, fanins.tolist()


class _Mapping(NamedTuple):
    """What the kernels work on. A `first_` array has one more entry, where the last run ends."""

    width: int
    first_slot: int  # those before it are sources, or lie in the sources' layer
    # By item:
    first_match: Ints
    arrival: Ints  # the first layer that can hold it
    required: Ints  # the last layer in which it can be of use
    # By match:
    first_pin: Ints
    price: Ints
    match_arrival: Ints
    # By pin:
    fanin_offset: Ints  # from the slot that reads to the slot that is read
    # By slot:
    references: Ints
    chosen: Ints
    area: Floats  # an estimate of what it would add if it were referenced
    expected_fanout: Floats
    stack: Ints
    generator: Ints


def select(table: MatchTable, depth: int, sweeps: int) -> Selection:
    """Choose for a network of so many layers, or with depth 0, from an untimed table."""
    backend, mapping = table.backend, _empty_mapping(table, depth)
    roots = backend.data(np.unique(table.roots) + depth * mapping.width)

    def current() -> Selection:
        slots = np.flatnonzero(mapping.references[mapping.first_slot :]) + mapping.first_slot
        return Selection(table, depth, slots, np.asarray(mapping.chosen)[slots])

    for done in range(_FLOW_ROUNDS):
        backend.run(_map_by_area_flow, mapping, roots, 1 / (done + 2))
    best = current()
    for temperature in _TEMPERATURES[-sweeps:]:
        backend.run(_anneal, mapping, max(1, sweeps // len(_TEMPERATURES)), temperature)
        best = min(current(), best, key=lambda each: each.area)
    return best


def _empty_mapping(table: MatchTable, depth: int) -> _Mapping:
    def ints(array: Indices) -> Any:
        return table.backend.data(array.astype(np.int32))

    width, timed = table.item_count, int(depth > 0)
    slots = width * (depth + 1)
    arrival, to_root = table.timing
    origins = table.items + table.delays * width * timed
    return _Mapping(
        width=width,
        first_slot=width if timed else table.source_count,
        first_match=ints(offsets(np.bincount(table.items, minlength=width))),
        arrival=ints(arrival * timed),
        required=ints((depth - to_root) * timed),
        first_pin=ints(table.first_pins),
        price=ints(table.prices),
        match_arrival=ints(table.match_arrivals * timed),
        fanin_offset=ints(table.fanins - np.repeat(origins, table.pin_counts)),
        references=ints(np.repeat([FAR, 0], [table.source_count, slots - table.source_count])),
        chosen=ints(np.zeros(slots, dtype=np.int32)),
        area=table.backend.data(np.zeros(slots)),
        expected_fanout=table.backend.data(np.full(slots, 1.5)),
        stack=ints(np.zeros(slots + 1, dtype=np.int32)),
        generator=table.backend.data(new_generator()),
    )


def _map_by_area_flow(mapping: _Mapping, roots: Ints, blend: float) -> None:
    """Select afresh, and move each expected fanout by the fraction `blend` to the real one."""
    references, expected = mapping.references, mapping.expected_fanout
    for slot in range(mapping.first_slot, len(references)):
        references[slot] = 0
    _estimate_all(mapping, True)
    for root in roots:
        references[root] += 1
        if references[root] == 1:
            _reference(mapping, root, mapping.chosen[root], False)
    for slot in range(mapping.first_slot, len(references)):
        expected[slot] += blend * (max(1, references[slot]) - expected[slot])


def _anneal(mapping: _Mapping, sweeps: int, temperature: float) -> None:
    _estimate_all(mapping, False)
    for _ in range(sweeps):
        for slot in range(mapping.first_slot, len(mapping.references)):
            if mapping.references[slot]:
                for _ in range(_MOVES_IN_A_SWEEP):
                    _try_another_match(mapping, slot, temperature)


@kernel
def _try_another_match(mapping: _Mapping, slot: int, temperature: float) -> None:
    layer, item = divmod(slot, mapping.width)
    matches, old = _matches(mapping, item), mapping.chosen[slot]
    new = matches.start + int(random_fraction(mapping.generator) * len(matches))
    if new == old or mapping.match_arrival[new] > layer:
        return
    if _area_estimate(mapping, slot, new) > _LARGEST_ESTIMATE:
        return
    change = _reference(mapping, slot, new, True) - _dereference(mapping, slot, old)
    if change > acceptance_threshold(mapping.generator, temperature):
        _reference(mapping, slot, old, False)
        _dereference(mapping, slot, new)
    else:
        mapping.chosen[slot] = new


@kernel
def _estimate_all(mapping: _Mapping, by_flow: bool) -> None:
    for layer in range(len(mapping.references) // mapping.width):
        for item in range(mapping.width):
            slot = layer * mapping.width + item
            in_time = mapping.arrival[item] <= layer <= mapping.required[item]
            if in_time and slot >= mapping.first_slot:
                area = _choose(mapping, slot)
                mapping.area[slot] = area / mapping.expected_fanout[slot] if by_flow else area


@kernel
def _choose(mapping: _Mapping, slot: int) -> float:
    """The least area estimate of the slot's matches. An unreferenced slot takes that match."""
    layer, item = divmod(slot, mapping.width)
    best, least = 0, math.inf
    for match in _matches(mapping, item):
        if mapping.match_arrival[match] <= layer:
            area = _area_estimate(mapping, slot, match)
            if area <= least:
                best, least = match, area
    if not mapping.references[slot]:
        mapping.chosen[slot] = best
    return min(least, 1e30)  # Unshared cones grow exponentially with depth.


@kernel
def _area_estimate(mapping: _Mapping, slot: int, match: int) -> float:
    area = float(mapping.price[match])
    for pin in _pins(mapping, match):
        fanin = slot + mapping.fanin_offset[pin]
        if not mapping.references[fanin]:
            area += mapping.area[fanin]
    return area


@kernel
def _reference(mapping: _Mapping, slot: int, match: int, choose_again: bool) -> int:
    """Reference a match's fanins, and theirs where they come into use. Returns the area added."""
    area, height = 0, 0
    while True:
        area += mapping.price[match]
        for pin in _pins(mapping, match):
            fanin = slot + mapping.fanin_offset[pin]
            if not mapping.references[fanin]:
                if choose_again:
                    _choose(mapping, fanin)
                mapping.stack[height] = fanin
                height += 1
            mapping.references[fanin] += 1
        if not height:
            return area
        height -= 1
        slot = mapping.stack[height]
        match = mapping.chosen[slot]


@kernel
def _dereference(mapping: _Mapping, slot: int, match: int) -> int:
    """Undo `_reference`. Returns the area freed."""
    area, height = 0, 0
    while True:
        area += mapping.price[match]
        for pin in _pins(mapping, match):
            fanin = slot + mapping.fanin_offset[pin]
            mapping.references[fanin] -= 1
            if not mapping.references[fanin]:
                mapping.stack[height] = fanin
                height += 1
        if not height:
            return area
        height -= 1
        slot = mapping.stack[height]
        match = mapping.chosen[slot]


@kernel
def _matches(mapping: _Mapping, item: int) -> range:
    return range(mapping.first_match[item], mapping.first_match[item + 1])


@kernel
def _pins(mapping: _Mapping, match: int) -> range:
    return range(mapping.first_pin[match], mapping.first_pin[match + 1])
