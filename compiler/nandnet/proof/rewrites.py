"""The checker of local rewrites: a truth table for each claim, in time linear in the log.

A node's function never changes. A claim that is confirmed forwards the old node to the new one, so
whatever is reached from the outputs in the end computes what the netlist did.
"""

from dataclasses import dataclass, replace

import numpy as np

from nandnet.ir import FALSE, GATE, SAME, TRUE, WINDOW, Builder, Netlist, Rewrites
from nandnet.support.jit import Backend, Ints, ints, kernel, zeros

_MOST_LEAVES, _MOST_NODES = 14, 1_000
_WORDS = 1 << _MOST_LEAVES - 6
_LOW_VARIABLES = tuple(~((2**64 - 1) // (2**2**k + 1)) for k in range(6))
"""As signed words."""
_WORTH_COMPILING = 50_000
"""Entries. Below this, Python has finished before numba is imported."""


@dataclass(slots=True, kw_only=True)
class _Replay:
    fanin0: Ints  # by node, which is the NAND of these literals
    fanin1: Ints
    forward: Ints  # a literal that is proved equal, or its own
    window_of: Ints  # the last window in which it had a truth table
    row: Ints  # where that is in `tables`
    tables: Ints
    stack: Ints
    first_gate: int
    node_count: int
    window: int = 0
    size: int = 0  # of the window, in nodes
    words: int = 0  # in each of its tables


def rewritten_by(netlist: Netlist, rewrites: Rewrites) -> Netlist | None:
    """The equal netlist that the rewrites give, or None if one of them is not confirmed."""
    backend = Backend(use_numba=len(rewrites.log) > _WORTH_COMPILING)
    count = netlist.wire_count + int(np.count_nonzero(rewrites.log == GATE))
    fanins, forward = np.zeros((2, count), dtype=np.int64), 2 * np.arange(count)
    fanins[:, netlist.first_gate : netlist.wire_count] = 2 * netlist.operands.T
    nots = netlist.first_gate + np.flatnonzero(np.equal(*netlist.operands.T))
    forward[nots], forward[TRUE] = fanins[0, nots] ^ 1, 1
    replay = backend.data(
        _Replay(
            fanin0=ints(fanins[0]),
            fanin1=ints(fanins[1]),
            forward=ints(forward),
            window_of=zeros(count),
            row=zeros(count),
            tables=zeros(_MOST_NODES * _WORDS),
            stack=zeros(_MOST_NODES),
            first_gate=netlist.first_gate,
            node_count=netlist.wire_count,
        )
    )
    is_confirmed = backend.run(_replay, replay, backend.data(ints(rewrites.log)))
    return _reached(replay, netlist) if is_confirmed else None


def _reached(replay: _Replay, like: Netlist) -> Netlist | None:
    """None if the forwarding has made a loop."""
    builder = Builder(like.name)
    wires = dict(enumerate([FALSE, TRUE, *builder.sources_like(like)]))
    sinks = [int(_resolved(replay, 2 * wire)) for wire in like.output_wires.tolist()]
    pending = [sink >> 1 for sink in sinks]
    while pending and len(pending) <= len(sinks) + 2 * replay.node_count:
        if (node := pending[-1]) in wires:
            pending.pop()
            continue
        fanins = [int(_resolved(replay, each[node])) for each in (replay.fanin0, replay.fanin1)]
        if waiting := [x >> 1 for x in fanins if x >> 1 not in wires]:
            pending += waiting
        else:
            wires[node] = builder.nand(*(builder.literal(wires, x) for x in fanins))
    if pending:
        return None
    builder.sinks_like(like, (builder.literal(wires, sink) for sink in sinks))
    return replace(builder.finish(), care=like.care)


def _replay(replay: _Replay, log: Ints) -> bool:
    at = 0
    while at < len(log):
        end = at + 1
        while end < len(log) and log[end] >= 0:
            if log[end] >= 2 * replay.node_count:
                return False
            end += 1
        if log[at] == WINDOW and end - at <= 1 + _MOST_LEAVES:
            _open_window(replay, log, at + 1, end)
        elif log[at] == GATE and end - at == 3:
            replay.fanin0[replay.node_count] = log[at + 1]
            replay.fanin1[replay.node_count] = log[at + 2]
            replay.node_count += 1
        elif not (log[at] == SAME and end - at == 3 and _confirm(replay, log[at + 1], log[at + 2])):
            return False
        at = end
    return True


@kernel
def _resolved(replay: _Replay, literal: int) -> int:
    while replay.forward[literal >> 1] != literal & ~1:
        literal = replay.forward[literal >> 1] ^ literal & 1
    return literal


@kernel
def _open_window(replay: _Replay, log: Ints, start: int, stop: int) -> None:
    """Each leaf becomes a variable. Bit j of word k is the row 64 k + j."""
    replay.window, replay.size = replay.window + 1, 0
    replay.words = 1 << max(0, stop - start - 6)
    row = _new_row(replay, FALSE)
    for k in range(replay.words):
        replay.tables[row + k] = 0
    for variable in range(stop - start):
        node = _resolved(replay, log[start + variable]) >> 1
        if replay.window_of[node] != replay.window:
            row, low = _new_row(replay, node), _LOW_VARIABLES[min(variable, 5)]
            for k in range(replay.words):
                replay.tables[row + k] = low if variable < 6 else -(k >> variable - 6 & 1)


@kernel
def _new_row(replay: _Replay, node: int) -> int:
    replay.window_of[node], replay.row[node] = replay.window, replay.size * _WORDS
    replay.size += 1
    return replay.row[node]


@kernel
def _confirm(replay: _Replay, old: int, new: int) -> bool:
    old, new = _resolved(replay, old), _resolved(replay, new)
    if not (replay.window and _simulate(replay, old >> 1) and _simulate(replay, new >> 1)):
        return False
    a, b, opposed = replay.row[old >> 1], replay.row[new >> 1], -((old ^ new) & 1)
    for k in range(replay.words):
        if replay.tables[a + k] ^ replay.tables[b + k] != opposed:
            return False
    replay.forward[old >> 1] = new ^ old & 1
    return True


@kernel
def _simulate(replay: _Replay, root: int) -> bool:
    """Give a node its truth table. False unless the leaves are a cut for it, and near."""
    replay.stack[0], height = root, 1
    while height:
        node = replay.stack[height - 1]
        if replay.window_of[node] == replay.window:
            height -= 1
            continue
        if node < replay.first_gate or max(height, replay.size) == _MOST_NODES:
            return False
        a, b = _resolved(replay, replay.fanin0[node]), _resolved(replay, replay.fanin1[node])
        waiting = b if replay.window_of[a >> 1] == replay.window else a
        if replay.window_of[waiting >> 1] != replay.window:
            replay.stack[height], height = waiting >> 1, height + 1
            continue
        row, row_a, row_b = _new_row(replay, node), replay.row[a >> 1], replay.row[b >> 1]
        for k in range(replay.words):
            x, y = replay.tables[row_a + k] ^ -(a & 1), replay.tables[row_b + k] ^ -(b & 1)
            replay.tables[row + k] = ~(x & y)
    return True
