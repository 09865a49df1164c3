"""The annealer's witness: each move that it takes, written as `ir.Rewrites` wants it.

There a node never changes. So where a move changes what a gate computes, which it may as long as
nothing outside the window can tell, the log makes a new gate in its place.
"""

from dataclasses import dataclass

import numpy as np

from nandnet.ir import GATE, SAME, WINDOW
from nandnet.optimize.nand_graph import NandGraph, fanin0, fanin1
from nandnet.optimize.window import MOST_SLOTS, Window, is_read_outside
from nandnet.support.arrays import Indices
from nandnet.support.jit import Ints, ints, kernel, zeros

_LONGEST_MOVE = 16 + 6 * MOST_SLOTS
_ENTRIES_PER_MOVE = 48
"""Twice what moves take on average when it is hot, counting those that are not taken."""


@dataclass(slots=True, kw_only=True)
class MoveLog:
    entries: Ints
    room: int  # a move may begin before this entry
    ids: Ints  # by node of the graph: its node in the log
    is_changed: Ints  # by slot of the window
    next_id: int
    count: int = 0


def new_log(ids: Indices, node_count: int, next_id: int, moves: int) -> MoveLog:
    room = _ENTRIES_PER_MOVE * moves
    return MoveLog(
        entries=zeros(room + _LONGEST_MOVE),
        room=room,
        ids=ints(np.pad(ids, (0, node_count - len(ids)))),
        is_changed=zeros(MOST_SLOTS),
        next_id=next_id,
    )


@kernel
def log_move(graph: NandGraph, window: Window, log: MoveLog, new: int, free_before: int) -> None:
    """The literal `new`, whose gates have been added, is about to take the pivot's place."""
    _append(log, WINDOW)
    for slot in range(window.leaf_count):
        _append(log, 2 * log.ids[window.nodes[slot]])
    for place in range(free_before - 1, graph.free_count - 1, -1):
        node = graph.free_nodes[place]
        _log_gate(log, node, _logged(log, fanin0(graph, node)), _logged(log, fanin1(graph, node)))
    pivot, replacement = window.pivot, _logged(log, new)
    for slot in range(window.size):
        node, old = window.nodes[slot], 2 * log.ids[window.nodes[slot]]
        log.is_changed[slot], now = node == pivot, replacement
        if node != pivot and window.in_fanout[slot]:
            a, b = fanin0(graph, node), fanin1(graph, node)
            if log.is_changed[window.slot[a >> 1]] or log.is_changed[window.slot[b >> 1]]:
                x = replacement ^ a & 1 if a >> 1 == pivot else _logged(log, a)
                y = replacement ^ b & 1 if b >> 1 == pivot else _logged(log, b)
                log.is_changed[slot], now = 1, _log_gate(log, node, x, y)
        if log.is_changed[slot] and is_read_outside(graph, window, slot):
            log.is_changed[slot] = 0
            for entry in (SAME, old, now):
                _append(log, entry)


@kernel
def _log_gate(log: MoveLog, node: int, a: int, b: int) -> int:
    for entry in (GATE, a, b):
        _append(log, entry)
    log.ids[node], log.next_id = log.next_id, log.next_id + 1
    return 2 * log.ids[node]


@kernel
def _logged(log: MoveLog, literal: int) -> int:
    return 2 * log.ids[literal >> 1] + (literal & 1)


@kernel
def _append(log: MoveLog, entry: int) -> None:
    log.entries[log.count] = entry
    log.count += 1
