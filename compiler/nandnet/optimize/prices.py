"""What removing a window's centre would save, and what reading each wire would then cost.

The unit is one neuron. Prices are by literal: 2 · slot for a node, and one more for its NOT.
"""

from typing import NamedTuple

import numpy as np

from nandnet.optimize.window import MAX_SLOTS, Window
from nandnet.optimize.wiring import FAR, NONE, Wiring, is_gate
from nandnet.support.jit import Ints, kernel


class Prices(NamedTuple):
    lost_readers: Ints  # readers that would go with the centre
    goes: Ints  # whether the wire would go too
    to_keep: Ints  # the cost of keeping such a wire after all
    reach: Ints  # the last level at which the wire could be read with no further relay


def new_prices() -> Prices:
    return Prices._make(np.zeros((4, 2 * MAX_SLOTS), dtype=np.int32))


@kernel
def wire_of(window: Window, literal: int) -> int:
    return 2 * window.nodes[literal >> 1] + (literal & 1)


@kernel
def literal_of(window: Window, wire: int) -> int:
    return 2 * window.slot[wire >> 1] + (wire & 1)


@kernel
def saving(
    wiring: Wiring, window: Window, prices: Prices, centre: int, leaves: int, size: int
) -> int:
    """The neurons that only the centre needs. Sets the prices as they would be without them."""
    for literal in range(2 * size):
        prices.lost_readers[literal] = prices.goes[literal] = prices.to_keep[literal] = 0
        prices.reach[literal] = max(1, wiring.last_read[wire_of(window, literal)])
    own, saved = 2 * window.slot[centre], 0
    for literal in range(own + 1, -1, -1):
        wire, lost = wire_of(window, literal), prices.lost_readers[literal]
        if not lost and literal < own:
            continue
        if is_gate(wiring, wire) and (literal >= own or lost == wiring.fanout[wire]):
            prices.goes[literal] = prices.to_keep[literal] = 1
            saved += 1
            if literal & 1:
                prices.lost_readers[literal - 1] += 1
            elif literal >= 2 * leaves:
                prices.lost_readers[literal_of(window, wiring.source[2 * wire])] += 1
                prices.lost_readers[literal_of(window, wiring.source[2 * wire + 1])] += 1
        if wiring.relay_cost and wiring.fanout[wire]:
            prices.reach[literal] = _reach_without(wiring, window, prices, literal)
            saved += wiring.last_read[wire] - prices.reach[literal]
    for literal in range(2 * leaves, own, 2):
        if prices.goes[literal]:
            wire = wire_of(window, literal)
            for pin in range(2 * wire, 2 * wire + 2):
                operand, level = literal_of(window, wiring.source[pin]), wiring.level[wire]
                prices.to_keep[literal] += price(wiring, window, prices, operand, level, level)
    return saved


@kernel
def price(
    wiring: Wiring, window: Window, prices: Prices, literal: int, first: int, last: int
) -> int:
    """The cost of a literal to readers from level `first` to level `last`: FAR if too late."""
    wire, cost = wire_of(window, literal), 0
    if literal & 1 and (prices.goes[literal] or not is_gate(wiring, wire)):
        cost = 1 + wiring.relay_cost * (last - first)
        literal, wire, first, last = literal - 1, wire - 1, first - 1, first - 1
    if wiring.level[wire] >= first:
        return FAR
    relays = max(0, last - prices.reach[literal])
    return cost + prices.to_keep[literal] + wiring.relay_cost * relays


@kernel
def _reach_without(wiring: Wiring, window: Window, prices: Prices, literal: int) -> int:
    """The level of the wire's last reader that stays."""
    wire = wire_of(window, literal)
    reach, pin = wiring.level[wire] + 1, wiring.first_pin[wire]
    while pin != NONE and reach < wiring.last_read[wire] and not prices.goes[literal]:
        inside = pin >> 2 < wiring.node_count and window.slot[pin >> 2] != NONE
        if not (inside and prices.goes[literal_of(window, pin >> 1)]):
            reach = max(reach, wiring.level[pin >> 1])
        pin = wiring.next_pin[pin]
    return reach
