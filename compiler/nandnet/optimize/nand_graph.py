"""A levelled netlist that can be rewired in place, for the annealer's kernels.

Nodes and literals are numbered as in `levelled_netlist`, and the outputs follow the last node, as
literals with no fanout. A literal reads its fanins through pins, and the pins that read one literal
form a linked list.
"""

from dataclasses import dataclass

import numpy as np

from nandnet.ir import TRUE
from nandnet.optimize.levelled_netlist import INFINITY, NONE, LevelledNetlist
from nandnet.support.arrays import Indices
from nandnet.support.jit import Ints, ints, kernel, zeros
from nandnet.support.lehmer import new_generator

NEURON = 64
"""What a neuron costs. Smaller amounts only steer the search."""


@dataclass(slots=True, kw_only=True)
class NandGraph:
    fanin: Ints  # by pin: the literal that it reads
    next_pin: Ints
    previous_pin: Ints
    first_pin: Ints  # by literal
    fanout: Ints
    level: Ints
    last_read: Ints  # the highest level in the fanout, kept only where relays cost something
    free_nodes: Ints  # a stack
    free_count: int
    pending: Ints  # scratch for `disconnect`
    generator: Ints
    first_gate: int  # node numbers
    node_count: int
    relay_cost: int
    not_cost: int = NEURON


def load(netlist: LevelledNetlist, context: Indices, relay_cost: int, seed: int) -> NandGraph:
    """`context` gives the fanins of some inputs, or NONE. Windows see through those inputs."""
    used = len(netlist.levels)
    node_count = used + used // 2 + 16
    count = 2 * node_count + len(netlist.outputs)
    level, last_read = np.zeros((2, count), dtype=np.int64)
    level[: 2 * used], last_read[: 2 * used] = netlist.lifetimes()
    level[2 * node_count :] = netlist.output_levels
    nots = 3 + 2 * np.flatnonzero(last_read[3::2])
    if not relay_cost:
        level[nots] = level[nots - 1] + 1
    fanins = np.full((count, 2), NONE)
    fanins[: 2 * used : 2] = np.concatenate([context, netlist.fanins])
    fanins[nots, 0], fanins[2 * node_count :, 0] = nots - 1, netlist.outputs

    fanin = fanins.ravel()
    pins = np.flatnonzero(fanin != NONE)
    pins = pins[np.argsort(fanin[pins], kind="stable")]
    linked = fanin[pins[:-1]] == fanin[pins[1:]]
    next_pin, previous_pin = np.full((2, 2 * count), NONE)
    next_pin[pins[:-1][linked]] = pins[1:][linked]
    previous_pin[pins[1:][linked]] = pins[:-1][linked]
    first_pin = np.full(count, NONE)
    first_pin[fanin[pins[::-1]]] = pins[::-1]
    return NandGraph(
        fanin=ints(fanin),
        next_pin=ints(next_pin),
        previous_pin=ints(previous_pin),
        first_pin=ints(first_pin),
        fanout=ints(np.bincount(fanin[pins], minlength=count)),
        level=ints(level),
        last_read=ints(last_read),
        free_nodes=ints(np.roll(np.arange(node_count), -used)),
        free_count=node_count - used,
        pending=zeros(2 * count),
        generator=ints(new_generator(seed)),
        first_gate=netlist.first_gate,
        node_count=node_count,
        relay_cost=relay_cost,
    )


def unload(graph: NandGraph, ids: Indices) -> LevelledNetlist:
    """The gates are in no order, and the free nodes are among them, unread."""
    fanins, levels = np.reshape(graph.fanin, (-1, 2)), np.asarray(graph.level)
    end = 2 * graph.node_count
    return LevelledNetlist(
        fanins[2 * graph.first_gate : end : 2], levels[:end:2], fanins[end:, 0], levels[end:], ids
    )


# Reading the graph


@kernel
def fanin0(graph: NandGraph, node: int) -> int:
    return graph.fanin[4 * node]


@kernel
def fanin1(graph: NandGraph, node: int) -> int:
    return graph.fanin[4 * node + 1]


@kernel
def pins_of(literal: int) -> range:
    """Two for a NAND, and one for a NOT."""
    return range(2 * literal, 2 * literal + 2 - (literal & 1))


@kernel
def owner(pin: int) -> int:
    """The literal that reads through a pin."""
    return pin >> 1


@kernel
def other_fanin(graph: NandGraph, pin: int) -> int:
    """The literal on a NAND's other pin."""
    return graph.fanin[pin ^ 1]


@kernel
def is_gate(graph: NandGraph, literal: int) -> bool:
    """Whether the literal is a NAND or a NOT that exists."""
    return graph.fanin[2 * literal] != NONE


@kernel
def can_move(graph: NandGraph, literal: int) -> bool:
    """Whether the literal is a gate, and not one of the inputs."""
    return is_gate(graph, literal) and (literal >> 1 >= graph.first_gate or literal & 1 == 1)


@kernel
def fanout_levels(graph: NandGraph, literal: int, ignored: int) -> tuple[int, int]:
    """The lowest and highest level in a fanout, without one reader: (INFINITY, 0) if none."""
    first, last = INFINITY, 0
    pin = graph.first_pin[literal]
    while pin != NONE:
        if owner(pin) != ignored:
            level = graph.level[owner(pin)]
            first, last = min(first, level), max(last, level)
        pin = graph.next_pin[pin]
    return first, last


# Changing it


@kernel
def add_nand(graph: NandGraph, a: int, b: int, level: int) -> int:
    graph.free_count -= 1
    literal = 2 * graph.free_nodes[graph.free_count]
    graph.level[literal] = level
    for pin in pins_of(literal):
        _connect(graph, pin, b if pin & 1 else a)
    return literal


@kernel
def substitute(graph: NandGraph, node: int, new: int) -> None:
    """Move a node's fanout, and its NOT's, to another literal. Remove the gates that this frees."""
    for negated in range(2):
        pin = graph.first_pin[2 * node + negated]
        while pin != NONE:
            following = graph.next_pin[pin]
            if owner(pin) >> 1 != node:
                _unlink(graph, pin)
                _connect(graph, pin, new ^ negated)
            pin = following
    # Hold the node by its NOT's pin, whether or not there was a NOT, and let go.
    for pin in pins_of(2 * node + 1):
        if graph.fanin[pin] == NONE:
            _link(graph, pin, 2 * node)
        _disconnect(graph, pin)


@kernel
def set_level(graph: NandGraph, literal: int, level: int) -> None:
    before = graph.level[literal]
    graph.level[literal] = level
    if graph.relay_cost:
        for pin in pins_of(literal):
            fanin = graph.fanin[pin]
            if level > graph.last_read[fanin]:
                graph.last_read[fanin] = level
            elif before == graph.last_read[fanin]:
                graph.last_read[fanin] = fanout_levels(graph, fanin, NONE)[1]


@kernel
def _connect(graph: NandGraph, pin: int, literal: int) -> None:
    """Make a pin read a literal. A NOT is made, or moved down, as late as that allows."""
    below = graph.level[owner(pin)] - 1
    if literal & 1 and literal != TRUE:
        if not is_gate(graph, literal):
            graph.level[literal] = below
            _link(graph, pins_of(literal).start, literal - 1)
        elif graph.level[literal] > below:
            set_level(graph, literal, below)
    _link(graph, pin, literal)


@kernel
def _disconnect(graph: NandGraph, pin: int) -> None:
    """Free a pin, and remove the gates that are left with no fanout."""
    graph.pending[0], height = pin, 1
    while height:
        height -= 1
        literal = _unlink(graph, graph.pending[height])
        if graph.fanout[literal] == 0 and is_gate(graph, literal):
            for own_pin in pins_of(literal):
                graph.pending[height] = own_pin
                height += 1
            if not literal & 1:
                graph.free_nodes[graph.free_count] = literal >> 1
                graph.free_count += 1


@kernel
def _link(graph: NandGraph, pin: int, literal: int) -> None:
    following = graph.first_pin[literal]
    graph.fanin[pin] = literal
    graph.next_pin[pin], graph.previous_pin[pin] = following, NONE
    if following != NONE:
        graph.previous_pin[following] = pin
    graph.first_pin[literal] = pin
    graph.fanout[literal] += 1
    graph.last_read[literal] = max(graph.last_read[literal], graph.level[owner(pin)])


@kernel
def _unlink(graph: NandGraph, pin: int) -> int:
    """Free a pin and nothing else. Returns the literal that it read."""
    literal, following, preceding = graph.fanin[pin], graph.next_pin[pin], graph.previous_pin[pin]
    if following != NONE:
        graph.previous_pin[following] = preceding
    if preceding != NONE:
        graph.next_pin[preceding] = following
    else:
        graph.first_pin[literal] = following
    graph.fanin[pin] = NONE
    graph.fanout[literal] -= 1
    if graph.relay_cost and graph.level[owner(pin)] == graph.last_read[literal]:
        graph.last_read[literal] = fanout_levels(graph, literal, NONE)[1]
    return literal
