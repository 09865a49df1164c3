"""A netlist that can be rewired in place, for the annealer's kernels.

Gates come in pairs. Node n has the wire 2n, which is an input or a NAND, and the wire 2n + 1,
its NOT, which exists only while something reads it. Node 0 is the constant. The outputs follow
the last node as wires that nothing reads. Wire w reads through the pins 2w and 2w + 1, and the
pins that read one wire form a linked list.

Every wire has a level, above the levels of the wires that it reads. So a rewiring that respects
levels makes no loop, and where the levels are a network's layers, the relays can be counted.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from nandnet.ir import FALSE, FIRST_INPUT, TRUE, Builder, Netlist
from nandnet.support.arrays import Indices
from nandnet.support.jit import Ints, kernel
from nandnet.support.lehmer import new_generator

NONE = -1
FAR = 1 << 30
"""Above every level and every cost."""


class Wiring(NamedTuple):
    source: Ints  # by pin: the wire that it reads
    next_pin: Ints
    previous_pin: Ints
    first_pin: Ints  # by wire
    fanout: Ints
    level: Ints
    last_read: Ints  # the level of the last reader, kept only where relays cost something
    spare: Ints  # a stack of unused nodes, with its height at index 0
    doomed: Ints  # scratch for `disconnect`
    generator: Ints
    cursor: Ints  # the node that was visited last
    first_gate: int  # node numbers
    node_count: int
    relay_cost: int


def load(netlist: Netlist, levels: Indices, top: int, relay_cost: int, seed: int) -> Wiring:
    """Arrays for a netlist with no double negations. The outputs are read at the level `top`."""
    a, b = netlist.operands.T
    is_not = np.concatenate([np.zeros(netlist.first_gate, dtype=np.bool_), a == b])
    wires = 2 * (np.cumsum(~is_not) - FIRST_INPUT)
    wires[is_not] = wires[a[a == b]] + 1
    wires[:FIRST_INPUT] = FALSE, TRUE
    used = int(wires.max()) // 2 + 1
    node_count = used + used // 2 + 16
    outputs = 2 * node_count + np.arange(len(netlist.output_wires))
    count = 2 * node_count + len(outputs)

    gates = wires[netlist.first_gate :]
    source = np.full(2 * count, NONE)
    source[2 * gates] = wires[a]
    source[2 * gates[a != b] + 1] = wires[b[a != b]]
    source[2 * outputs] = wires[netlist.output_wires]
    level = np.zeros(count, dtype=np.int64)
    level[wires], level[outputs] = levels, top

    pins = np.flatnonzero(source != NONE)
    pins = pins[np.argsort(source[pins], kind="stable")]
    linked = source[pins[:-1]] == source[pins[1:]]
    next_pin, previous_pin = np.full((2, 2 * count), NONE)
    next_pin[pins[:-1][linked]] = pins[1:][linked]
    previous_pin[pins[1:][linked]] = pins[:-1][linked]
    first_pin, last_read = np.full(count, NONE), np.zeros(count, dtype=np.int64)
    first_pin[source[pins[::-1]]] = pins[::-1]
    np.maximum.at(last_read, source[pins], level[pins // 2])
    fanout = np.bincount(source[pins], minlength=count)
    spare = np.concatenate([[node_count - used], np.arange(used, node_count), np.zeros(used)])
    arrays = source, next_pin, previous_pin, first_pin, fanout, level, last_read, spare
    fields: list[Any] = [array.astype(np.int32) for array in (*arrays, np.zeros(2 * count))]
    fields += [new_generator(seed), np.array([node_count])]
    return Wiring._make([*fields, netlist.first_gate - 1, node_count, relay_cost])


def unload(wiring: Wiring, like: Netlist) -> Netlist:
    builder = Builder(like.name)
    source = np.asarray(wiring.source)
    built = dict(enumerate([FALSE, *builder.sources_like(like)]))
    wire = partial(builder.literal, built)
    nodes = np.flatnonzero(source[: 4 * wiring.node_count : 4] != NONE)
    nodes = nodes[np.argsort(np.asarray(wiring.level)[2 * nodes], kind="stable")]
    for node, a, b in np.stack([nodes, source[4 * nodes], source[4 * nodes + 1]], 1).tolist():
        built[node] = builder.nand(wire(a), wire(b))
    builder.sinks_like(like, map(wire, source[4 * wiring.node_count :: 2].tolist()))
    return builder.finish()


def count_neurons(wiring: Wiring) -> int:
    gates = np.asarray(wiring.source)[: 4 * wiring.node_count : 2] != NONE
    spans = np.subtract(wiring.last_read, wiring.level)[FIRST_INPUT : 2 * wiring.node_count]
    read = np.asarray(wiring.fanout)[FIRST_INPUT : 2 * wiring.node_count] > 0
    return int(gates.sum() + wiring.relay_cost * (spans[read] - 1).sum())


@kernel
def is_gate(wiring: Wiring, wire: int) -> bool:
    """Whether the wire is a NAND or a NOT that exists."""
    return wiring.source[2 * wire] != NONE


@kernel
def reader_levels(wiring: Wiring, wire: int, ignored: int) -> tuple[int, int]:
    """The levels of a wire's first and last readers but one: (FAR, 0) if there are none."""
    first, last = FAR, 0
    pin = wiring.first_pin[wire]
    while pin != NONE:
        if pin >> 1 != ignored:
            first = min(first, wiring.level[pin >> 1])
            last = max(last, wiring.level[pin >> 1])
        pin = wiring.next_pin[pin]
    return first, last


@kernel
def connect(wiring: Wiring, pin: int, wire: int) -> None:
    """Make a pin read a wire. A NOT is made, or moved down, as late as that allows."""
    below = wiring.level[pin >> 1] - 1
    if wire & 1 and wire != TRUE:
        if not is_gate(wiring, wire):
            wiring.level[wire] = below
            _link(wiring, 2 * wire, wire - 1)
        elif wiring.level[wire] > below:
            set_level(wiring, wire, below)
    _link(wiring, pin, wire)


@kernel
def disconnect(wiring: Wiring, pin: int) -> None:
    """Free a pin, and remove the gates that nothing reads any more."""
    wiring.doomed[0], height = pin, 1
    while height:
        height -= 1
        wire = unlink(wiring, wiring.doomed[height])
        if wiring.fanout[wire] == 0 and is_gate(wiring, wire):
            wiring.doomed[height] = 2 * wire
            height += 1
            if not wire & 1:
                wiring.doomed[height] = 2 * wire + 1
                height += 1
                wiring.spare[0] += 1
                wiring.spare[wiring.spare[0]] = wire >> 1


@kernel
def add_nand(wiring: Wiring, a: int, b: int, level: int) -> int:
    wire = 2 * wiring.spare[wiring.spare[0]]
    wiring.spare[0] -= 1
    wiring.level[wire] = level
    for side in range(2):
        connect(wiring, 2 * wire + side, b if side else a)
    return wire


@kernel
def set_level(wiring: Wiring, wire: int, level: int) -> None:
    before = wiring.level[wire]
    wiring.level[wire] = level
    if wiring.relay_cost:
        for pin in range(2 * wire, 2 * wire + 2 - (wire & 1)):
            read = wiring.source[pin]
            if level > wiring.last_read[read]:
                wiring.last_read[read] = level
            elif before == wiring.last_read[read]:
                wiring.last_read[read] = reader_levels(wiring, read, NONE)[1]


@kernel
def _link(wiring: Wiring, pin: int, wire: int) -> None:
    following = wiring.first_pin[wire]
    wiring.source[pin] = wire
    wiring.next_pin[pin], wiring.previous_pin[pin] = following, NONE
    if following != NONE:
        wiring.previous_pin[following] = pin
    wiring.first_pin[wire] = pin
    wiring.fanout[wire] += 1
    wiring.last_read[wire] = max(wiring.last_read[wire], wiring.level[pin >> 1])


@kernel
def unlink(wiring: Wiring, pin: int) -> int:
    """Free a pin and nothing else. Returns the wire that it read."""
    wire, following, preceding = wiring.source[pin], wiring.next_pin[pin], wiring.previous_pin[pin]
    if following != NONE:
        wiring.previous_pin[following] = preceding
    if preceding != NONE:
        wiring.next_pin[preceding] = following
    else:
        wiring.first_pin[wire] = following
    wiring.source[pin] = NONE
    wiring.fanout[wire] -= 1
    if wiring.relay_cost and wiring.level[pin >> 1] == wiring.last_read[wire]:
        wiring.last_read[wire] = reader_levels(wiring, wire, NONE)[1]
    return wire
