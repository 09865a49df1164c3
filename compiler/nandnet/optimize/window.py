"""The neighbourhood of one node, with truth tables, in which the annealer looks for a move.

A window has a few leaves, and nodes that depend on the leaves alone. Each has a slot, in
topological order, and a truth table over the leaves. Flipping the centre node and simulating
again shows on which rows anything outside the window can tell: its care set.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from nandnet.optimize.wiring import NONE, Wiring, is_gate
from nandnet.support.jit import Ints, kernel
from nandnet.support.lehmer import random_below

MAX_LEAVES = 12
WORDS = 1 << (MAX_LEAVES - 6)
"""The stride of every array of truth tables."""
MAX_SLOTS = 128
_READERS_TRIED = 12
_LEAF, _INNER = -2, -3


class Window(NamedTuple):
    slot: Ints  # by node
    nodes: Ints  # by slot
    inner: Ints  # scratch for growing
    downstream: Ints  # whether the slot depends on the centre
    inner_pins: Ints  # how many of the node's readers are in the window
    tables: Ints
    flipped: Ints
    care: Ints
    variables: Ints  # the leaves' tables, for each number of leaves


def new_window(node_count: int) -> Window:
    slots = np.zeros((4, MAX_SLOTS), dtype=np.int32)
    tables = np.zeros((2, MAX_SLOTS * WORDS), dtype=np.int64)
    slot = np.full(node_count, NONE, dtype=np.int32)
    return Window._make([slot, *slots, *tables, np.zeros(WORDS, dtype=np.int64), _variables()])


@cache
def _variables() -> Any:
    """Rows are shuffled, so that the first word alone is a fair sample, and rejects early."""
    tables = np.zeros((MAX_LEAVES + 1, MAX_LEAVES, WORDS), dtype=np.int64)
    for leaves in range(MAX_LEAVES + 1):
        count = 64 * table_words(leaves)
        rows = np.argsort(np.arange(count) ** 2 * 2654435761 % 1000003, kind="stable")
        bits = rows >> np.arange(MAX_LEAVES)[:, None] & 1
        tables[leaves, :, : count // 64] = np.packbits(bits, axis=1).view("<i8")
    return tables.ravel()


@kernel
def table_words(leaves: int) -> int:
    return 1 << max(0, leaves - 6)


@kernel
def open_window(
    wiring: Wiring, window: Window, centre: int, most_leaves: int, most_slots: int
) -> tuple[int, int]:
    """Choose a random window and simulate it. Returns the numbers of leaves and slots."""
    leaves, inner = _expand(wiring, window, centre, 0, 0)
    leaves, inner = _grow_forward(wiring, window, leaves, inner, most_leaves)
    leaves, inner = _grow_backward(wiring, window, leaves, inner, most_leaves, most_slots * 2 // 3)
    for count in range(inner):
        node, at = window.inner[count], leaves + count
        while at > leaves and wiring.level[2 * window.nodes[at - 1]] > wiring.level[2 * node]:
            window.nodes[at] = window.nodes[at - 1]
            at -= 1
        window.nodes[at] = node
    for slot in range(leaves + inner):
        window.slot[window.nodes[slot]] = slot
    size = _grow_sideways(wiring, window, leaves + inner, most_slots)
    _simulate(wiring, window, centre, leaves, size)
    _find_care_set(wiring, window, table_words(leaves), size)
    return leaves, size


@kernel
def close_window(window: Window, size: int) -> None:
    for slot in range(size):
        window.slot[window.nodes[slot]] = NONE


@kernel
def _expand(wiring: Wiring, window: Window, node: int, leaves: int, inner: int) -> tuple[int, int]:
    """Make a node inner, and its operands leaves."""
    if window.slot[node] == _LEAF:
        at = 0
        while window.nodes[at] != node:
            at += 1
        leaves -= 1
        window.nodes[at] = window.nodes[leaves]
    window.slot[node], window.inner[inner] = _INNER, node
    for pin in range(4 * node, 4 * node + 2):
        operand = wiring.source[pin] >> 1
        if window.slot[operand] == NONE:
            window.slot[operand], window.nodes[leaves] = _LEAF, operand
            leaves += 1
    return leaves, inner + 1


@kernel
def _grow_forward(
    wiring: Wiring, window: Window, leaves: int, inner: int, most_leaves: int
) -> tuple[int, int]:
    """Take in the centre's readers and theirs, which is where don't-cares come from."""
    room, done = 2 + random_below(wiring.generator, most_leaves - 2), 0
    while done < inner < 8:
        node = window.inner[done]
        done += 1
        if leaves + wiring.fanout[2 * node] + wiring.fanout[2 * node + 1] > room + 1:
            continue
        for wire in range(2 * node, 2 * node + 2):
            pin = wiring.first_pin[wire]
            while pin != NONE:
                reader = pin >> 2
                if reader < wiring.node_count and window.slot[reader] != _INNER:
                    leaves, inner = _expand(wiring, window, reader, leaves, inner)
                pin = wiring.next_pin[pin]
    return leaves, inner


@kernel
def _grow_backward(
    wiring: Wiring, window: Window, leaves: int, inner: int, most_leaves: int, most_inner: int
) -> tuple[int, int]:
    """Expand the leaves that add the fewest new ones, so that paths meet inside the window."""
    while inner < most_inner:
        best, fewest = NONE, min(3, most_leaves - leaves + 2)
        at = random_below(wiring.generator, leaves)
        for _ in range(leaves):
            at = at + 1 if at + 1 < leaves else 0
            node = window.nodes[at]
            if node >= wiring.first_gate:
                added = int(window.slot[wiring.source[4 * node] >> 1] == NONE)
                added += int(window.slot[wiring.source[4 * node + 1] >> 1] == NONE)
                if added < fewest:
                    best, fewest = node, added
                    if added < 2:
                        break
        if best == NONE:
            break
        leaves, inner = _expand(wiring, window, best, leaves, inner)
    return leaves, inner


@kernel
def _grow_sideways(wiring: Wiring, window: Window, size: int, most_slots: int) -> int:
    """Take in other nodes that read only what the window holds."""
    done = 0
    while done < size < most_slots:
        node = window.nodes[done]
        done += 1
        for wire in range(2 * node, 2 * node + 2):
            pin, tries = wiring.first_pin[wire], _READERS_TRIED
            while pin != NONE and tries and size < most_slots:
                reader = pin >> 2
                if (
                    reader < wiring.node_count
                    and window.slot[reader] == NONE
                    and window.slot[wiring.source[pin ^ 1] >> 1] != NONE
                ):
                    window.slot[reader], window.nodes[size] = size, reader
                    size += 1
                pin, tries = wiring.next_pin[pin], tries - 1
    return size


@kernel
def _simulate(wiring: Wiring, window: Window, centre: int, leaves: int, size: int) -> None:
    tables, flipped, words = window.tables, window.flipped, table_words(leaves)
    for slot in range(leaves):
        window.downstream[slot] = 0
        for k in range(words):
            tables[slot * WORDS + k] = window.variables[(leaves * MAX_LEAVES + slot) * WORDS + k]
    for slot in range(leaves, size):
        node = window.nodes[slot]
        a, b = wiring.source[4 * node], wiring.source[4 * node + 1]
        slot_a, slot_b = window.slot[a >> 1], window.slot[b >> 1]
        row, row_a, row_b = slot * WORDS, slot_a * WORDS, slot_b * WORDS
        not_a, not_b = -(a & 1), -(b & 1)
        for k in range(words):
            tables[row + k] = ~((tables[row_a + k] ^ not_a) & (tables[row_b + k] ^ not_b))
        window.downstream[slot] = window.downstream[slot_a] | window.downstream[slot_b]
        window.inner_pins[slot] = 0
        window.inner_pins[slot_a] += 1
        window.inner_pins[slot_b] += 1
        if node == centre:
            window.downstream[slot] = 1
            for k in range(words):
                flipped[row + k] = ~tables[row + k]
        elif window.downstream[slot]:
            of_a = flipped if window.downstream[slot_a] else tables
            of_b = flipped if window.downstream[slot_b] else tables
            for k in range(words):
                flipped[row + k] = ~((of_a[row_a + k] ^ not_a) & (of_b[row_b + k] ^ not_b))


@kernel
def _find_care_set(wiring: Wiring, window: Window, words: int, size: int) -> None:
    for k in range(words):
        window.care[k] = 0
    for slot in range(size):
        if window.downstream[slot]:
            wire, row = 2 * window.nodes[slot], slot * WORDS
            readers = wiring.fanout[wire] + wiring.fanout[wire + 1] - is_gate(wiring, wire + 1)
            if readers > window.inner_pins[slot]:
                for k in range(words):
                    window.care[k] |= window.tables[row + k] ^ window.flipped[row + k]
