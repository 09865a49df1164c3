"""What removing a window's pivot would save, and what reading each divisor would then cost.

The saving is the pivot's maximum fanout-free cone (MFFC), the gates that nothing else needs, with
their relays. A divisor is a literal of the window: 2 · slot for a node, and one more for its NOT.

Reading a literal costs a little too, and less the more readers it has. So among moves that keep the
number of gates, those are favoured that take readers from a gate with few, until it has none.
"""

from dataclasses import dataclass

from nandnet.optimize.levelled_netlist import INFINITY, NONE
from nandnet.optimize.nand_graph import NEURON, NandGraph, is_gate, owner, pins_of
from nandnet.optimize.window import MOST_SLOTS, Window
from nandnet.support.jit import Ints, kernel, zeros

_FIRST_READ = NEURON // 2
"""A literal's k-th reader costs a k-th of this."""


@dataclass(slots=True, kw_only=True)
class Mffc:
    lost_fanout: Ints  # by divisor: how much of its fanout is in the cone
    holds: Ints  # whether it is in the cone itself
    cost_to_keep: Ints  # if it is read after all
    reach: Ints  # the last level at which it could be read with no further relay


def new_mffc() -> Mffc:
    count = 2 * MOST_SLOTS
    return Mffc(
        lost_fanout=zeros(count), holds=zeros(count), cost_to_keep=zeros(count), reach=zeros(count)
    )


@kernel
def literal_of(window: Window, divisor: int) -> int:
    return 2 * window.nodes[divisor >> 1] + (divisor & 1)


@kernel
def divisor_of(window: Window, literal: int) -> int:
    return 2 * window.slot[literal >> 1] + (literal & 1)


@kernel
def mffc_size(graph: NandGraph, window: Window, mffc: Mffc) -> int:
    """Find the cone, and add up what it costs."""
    for divisor in range(2 * window.size):
        mffc.lost_fanout[divisor] = mffc.holds[divisor] = mffc.cost_to_keep[divisor] = 0
        mffc.reach[divisor] = max(1, graph.last_read[literal_of(window, divisor)])
    pivot, first_inner, size = 2 * window.slot[window.pivot], 2 * window.leaf_count, 0
    for divisor in range(pivot + 1, -1, -1):
        lost = mffc.lost_fanout[divisor]
        if not lost and divisor < pivot:
            continue
        literal = literal_of(window, divisor)
        if is_gate(graph, literal) and (divisor >= pivot or lost == graph.fanout[literal]):
            own = graph.not_cost if divisor & 1 else NEURON
            mffc.holds[divisor], mffc.cost_to_keep[divisor] = 1, own
            size += own
            if divisor & 1 or divisor >= first_inner:
                for pin in pins_of(literal):
                    mffc.lost_fanout[divisor_of(window, graph.fanin[pin])] += 1
        else:
            for reader in range(lost):
                size += _FIRST_READ // (graph.fanout[literal] - reader)
        if graph.relay_cost and graph.fanout[literal]:
            mffc.reach[divisor] = _reach_without_cone(graph, window, mffc, divisor)
            size += graph.relay_cost * (graph.last_read[literal] - mffc.reach[divisor])
    for divisor in range(first_inner, pivot, 2):
        if mffc.holds[divisor]:
            literal = literal_of(window, divisor)
            for pin in pins_of(literal):
                fanin, level = divisor_of(window, graph.fanin[pin]), graph.level[literal]
                mffc.cost_to_keep[divisor] += cost_of(graph, window, mffc, fanin, level, level)
    return size


@kernel
def cost_of(
    graph: NandGraph, window: Window, mffc: Mffc, divisor: int, first: int, last: int
) -> int:
    """The cost of reading a divisor from level `first` to level `last`: INFINITY if too early."""
    literal, cost = literal_of(window, divisor), 0
    if divisor & 1 and (mffc.holds[divisor] or not is_gate(graph, literal)):
        cost = graph.not_cost + graph.relay_cost * (last - first)
        divisor, literal, first, last = divisor - 1, literal - 1, first - 1, first - 1
    if graph.level[literal] >= first:
        return INFINITY
    if not mffc.holds[divisor]:
        cost += _FIRST_READ // (1 + graph.fanout[literal] - mffc.lost_fanout[divisor])
    relays = max(0, last - mffc.reach[divisor])
    return cost + mffc.cost_to_keep[divisor] + graph.relay_cost * relays


@kernel
def _reach_without_cone(graph: NandGraph, window: Window, mffc: Mffc, divisor: int) -> int:
    """The highest level in the part of a divisor's fanout that stays."""
    literal = literal_of(window, divisor)
    reach, pin = graph.level[literal] + 1, graph.first_pin[literal]
    while pin != NONE and reach < graph.last_read[literal] and not mffc.holds[divisor]:
        fanout = owner(pin)
        inside = fanout >> 1 < graph.node_count and window.slot[fanout >> 1] != NONE
        if not (inside and mffc.holds[divisor_of(window, fanout)]):
            reach = max(reach, graph.level[fanout])
        pin = graph.next_pin[pin]
    return reach
