"""The neighbourhood of one node, the pivot, in which the annealer looks for a move.

A window has a few leaves, and nodes that depend on the leaves alone. Each has a slot, in
topological order, and a truth table over the leaves. Flipping the pivot and simulating again
shows on which rows anything outside the window can tell: the pivot's care set.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from nandnet.optimize.levelled_netlist import NONE
from nandnet.optimize.nand_graph import NandGraph, fanin0, fanin1, is_gate, other_fanin, owner
from nandnet.support.jit import Ints, ints, kernel, zeros
from nandnet.support.lehmer import random_below, shuffled

MOST_LEAVES = 12
WORDS = 8 + (1 << MOST_LEAVES - 6)
"""The stride of every array of truth tables. A power of two would crowd a few sets of the cache."""
_SLOTS_PER_LEAF = 7
MOST_SLOTS = _SLOTS_PER_LEAF * MOST_LEAVES
_FORWARD_NODES = 4
"""Growing further forward uses up leaves that find more behind the pivot."""
_FANOUT_TRIED = 8
_LEAF, _INNER = -2, -3


@dataclass(slots=True, kw_only=True)
class Window:
    slot: Ints  # by node
    nodes: Ints  # by slot
    inner: Ints  # the nodes that are not leaves, while the window grows
    in_fanout: Ints  # by slot: whether it is the pivot or depends on it
    inner_pins: Ints  # how much of its fanout is in the window
    tables: Ints
    flipped: Ints  # the tables with the pivot flipped
    care: Ints
    variables: Ints  # the leaves' tables, for each number of leaves
    pivot: int = NONE
    leaf_count: int = 0
    inner_count: int = 0
    size: int = 0  # slots
    words: int = 0  # in each table


def new_window(node_count: int) -> Window:
    return Window(
        slot=ints(np.full(node_count, NONE)),
        nodes=zeros(MOST_SLOTS),
        inner=zeros(MOST_SLOTS),
        in_fanout=zeros(MOST_SLOTS),
        inner_pins=zeros(MOST_SLOTS),
        tables=zeros(MOST_SLOTS * WORDS),
        flipped=zeros(MOST_SLOTS * WORDS),
        care=zeros(WORDS),
        variables=_variables(),
    )


@cache
def _variables() -> Ints:
    """Rows are shuffled, so that any word is a fair sample, and rejects early."""
    tables = np.zeros((MOST_LEAVES + 1, MOST_LEAVES, WORDS), dtype=np.int64)
    for leaves in range(MOST_LEAVES + 1):
        count = 1 << max(6, leaves)
        bits = shuffled(count) >> np.arange(MOST_LEAVES)[:, None] & 1
        tables[leaves, :, : count // 64] = np.packbits(bits, axis=1).view("<i8")
    return ints(tables.ravel())


@kernel
def open_window(graph: NandGraph, window: Window, pivot: int, most_leaves: int) -> None:
    """Choose a random window and simulate it."""
    window.pivot, window.leaf_count, window.inner_count = pivot, 0, 0
    _expand(graph, window, pivot)
    _grow_forward(graph, window, most_leaves)
    _grow_backward(graph, window, most_leaves)
    _assign_slots(graph, window)
    _grow_sideways(graph, window, _SLOTS_PER_LEAF * most_leaves)
    window.words = 1 << max(0, window.leaf_count - 6)
    _simulate(graph, window)
    _find_care_set(graph, window)


@kernel
def close_window(window: Window) -> None:
    for slot in range(window.size):
        window.slot[window.nodes[slot]] = NONE


@kernel
def _expand(graph: NandGraph, window: Window, node: int) -> None:
    """Make a node inner, and its fanins leaves."""
    if window.slot[node] == _LEAF:
        at = 0
        while window.nodes[at] != node:
            at += 1
        window.leaf_count -= 1
        window.nodes[at] = window.nodes[window.leaf_count]
    window.slot[node], window.inner[window.inner_count] = _INNER, node
    window.inner_count += 1
    for fanin in (fanin0(graph, node) >> 1, fanin1(graph, node) >> 1):
        if window.slot[fanin] == NONE:
            window.slot[fanin], window.nodes[window.leaf_count] = _LEAF, fanin
            window.leaf_count += 1


@kernel
def _grow_forward(graph: NandGraph, window: Window, most_leaves: int) -> None:
    """Take in the pivot's fanout and theirs, which is where don't-cares come from."""
    room, done = 3 + random_below(graph.generator, most_leaves - 2), 0
    while done < window.inner_count < _FORWARD_NODES:
        node = window.inner[done]
        done += 1
        if window.leaf_count + graph.fanout[2 * node] + graph.fanout[2 * node + 1] > room:
            continue
        for literal in range(2 * node, 2 * node + 2):
            pin = graph.first_pin[literal]
            while pin != NONE:
                fanout = owner(pin) >> 1
                if fanout < graph.node_count and window.slot[fanout] != _INNER:
                    _expand(graph, window, fanout)
                pin = graph.next_pin[pin]


@kernel
def _grow_backward(graph: NandGraph, window: Window, most_leaves: int) -> None:
    """Expand the leaves that add the fewest new ones, so that paths reconverge in the window."""
    while window.inner_count < _SLOTS_PER_LEAF * most_leaves * 2 // 3:
        leaves = window.leaf_count
        best, fewest = NONE, min(3, most_leaves - leaves + 2)
        at = random_below(graph.generator, leaves)
        for _ in range(leaves):
            at = at + 1 if at + 1 < leaves else 0
            node = window.nodes[at]
            if is_gate(graph, 2 * node):
                added = int(window.slot[fanin0(graph, node) >> 1] == NONE)
                added += int(window.slot[fanin1(graph, node) >> 1] == NONE)
                if added < fewest:
                    best, fewest = node, added
                    if added < 2:
                        break
        if best == NONE:
            break
        _expand(graph, window, best)


@kernel
def _assign_slots(graph: NandGraph, window: Window) -> None:
    """The inner nodes follow the leaves, sorted by level."""
    nodes, leaves = window.nodes, window.leaf_count
    for count in range(window.inner_count):
        node, at = window.inner[count], leaves + count
        while at > leaves and graph.level[2 * nodes[at - 1]] > graph.level[2 * node]:
            nodes[at] = nodes[at - 1]
            at -= 1
        nodes[at] = node
    window.size = leaves + window.inner_count
    for slot in range(window.size):
        window.slot[nodes[slot]] = slot


@kernel
def _grow_sideways(graph: NandGraph, window: Window, most_slots: int) -> None:
    """Take in other nodes that read only what the window holds."""
    done, size = 0, window.size
    while done < size < most_slots:
        node = window.nodes[done]
        done += 1
        for literal in range(2 * node, 2 * node + 2):
            pin, tries = graph.first_pin[literal], _FANOUT_TRIED
            while pin != NONE and tries and size < most_slots:
                fanout = owner(pin) >> 1
                if (
                    fanout < graph.node_count
                    and window.slot[fanout] == NONE
                    and window.slot[other_fanin(graph, pin) >> 1] != NONE
                ):
                    window.slot[fanout], window.nodes[size] = size, fanout
                    size += 1
                pin, tries = graph.next_pin[pin], tries - 1
    window.size = size


@kernel
def _simulate(graph: NandGraph, window: Window) -> None:
    tables, flipped, words, leaves = window.tables, window.flipped, window.words, window.leaf_count
    for slot in range(leaves):
        window.in_fanout[slot] = 0
        for k in range(words):
            tables[slot * WORDS + k] = window.variables[(leaves * MOST_LEAVES + slot) * WORDS + k]
    for slot in range(leaves, window.size):
        node = window.nodes[slot]
        a, b = fanin0(graph, node), fanin1(graph, node)
        slot_a, slot_b = window.slot[a >> 1], window.slot[b >> 1]
        row, row_a, row_b = slot * WORDS, slot_a * WORDS, slot_b * WORDS
        not_a, not_b = -(a & 1), -(b & 1)
        for k in range(words):
            tables[row + k] = ~((tables[row_a + k] ^ not_a) & (tables[row_b + k] ^ not_b))
        window.in_fanout[slot] = window.in_fanout[slot_a] | window.in_fanout[slot_b]
        window.inner_pins[slot] = 0
        window.inner_pins[slot_a] += 1
        window.inner_pins[slot_b] += 1
        if node == window.pivot:
            window.in_fanout[slot] = 1
            for k in range(words):
                flipped[row + k] = ~tables[row + k]
        elif window.in_fanout[slot]:
            of_a = flipped if window.in_fanout[slot_a] else tables
            of_b = flipped if window.in_fanout[slot_b] else tables
            for k in range(words):
                flipped[row + k] = ~((of_a[row_a + k] ^ not_a) & (of_b[row_b + k] ^ not_b))


@kernel
def _find_care_set(graph: NandGraph, window: Window) -> None:
    for k in range(window.words):
        window.care[k] = 0
    for slot in range(window.size):
        if window.in_fanout[slot] and is_read_outside(graph, window, slot):
            for k in range(window.words):
                window.care[k] |= window.tables[slot * WORDS + k] ^ window.flipped[slot * WORDS + k]


@kernel
def is_read_outside(graph: NandGraph, window: Window, slot: int) -> bool:
    literal = 2 * window.nodes[slot]
    fanout = graph.fanout[literal] + graph.fanout[literal + 1] - is_gate(graph, literal + 1)
    return fanout > window.inner_pins[slot]
