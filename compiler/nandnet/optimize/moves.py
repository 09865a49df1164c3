"""The annealer's moves. Each visits one gate, the pivot.

A move shifts the gate between layers, opens a window round it, and looks for another way to compute
it. One that costs more is taken now and then, less often as the temperature falls. Moves of equal
cost are always taken, and they do most of the exploring.
"""

from dataclasses import dataclass

from nandnet.optimize.levelled_netlist import NONE
from nandnet.optimize.mffc import Mffc, mffc_size
from nandnet.optimize.move_log import MoveLog, log_move
from nandnet.optimize.nand_graph import (
    NandGraph,
    can_move,
    fanin0,
    fanin1,
    fanout_levels,
    is_gate,
    pins_of,
    set_level,
    substitute,
)
from nandnet.optimize.resubstitution import Terms, resubstitute
from nandnet.optimize.window import Window, close_window, open_window
from nandnet.support.jit import kernel
from nandnet.support.lehmer import acceptance_threshold, random_below


@dataclass(slots=True, kw_only=True)
class Sweep:
    moves: int
    fewest_leaves: int
    most_leaves: int
    level_cost: int  # what a gate's being one level later costs
    any_depth: bool
    temperature: float = 0.0  # in the units of costs
    pivot: int = 0  # the node that was visited last


def visit_gates(
    graph: NandGraph, window: Window, mffc: Mffc, terms: Terms, log: MoveLog, sweep: Sweep
) -> None:
    """Make a move at each gate in turn, from where the last sweep stopped."""
    moves, misses = sweep.moves, 0
    while moves and misses < graph.node_count:
        sweep.pivot = max(graph.first_gate, (sweep.pivot + 1) % graph.node_count)
        misses += 1
        if is_gate(graph, 2 * sweep.pivot):
            moves, misses = moves - 1, 0
            _move(graph, window, mffc, terms, log, sweep)


@kernel
def _move(
    graph: NandGraph, window: Window, mffc: Mffc, terms: Terms, log: MoveLog, sweep: Sweep
) -> None:
    for literal in (2 * sweep.pivot + 1, 2 * sweep.pivot):
        _shift(graph, literal, sweep.temperature, sweep.level_cost)
    free_count = graph.free_count
    if free_count < 3 or log.count > log.room:
        return
    more = random_below(graph.generator, sweep.most_leaves - sweep.fewest_leaves + 1)
    open_window(graph, window, sweep.pivot, sweep.fewest_leaves + more)
    if sweep.any_depth:
        _make_room(graph, window)
    budget = mffc_size(graph, window, mffc)
    budget += int(acceptance_threshold(graph.generator, sweep.temperature))
    new = resubstitute(graph, window, mffc, terms, budget, sweep.level_cost)
    if new != NONE:
        log_move(graph, window, log, new, free_count)
        substitute(graph, window.pivot, new)
    close_window(window)
    new >>= 1
    if new != NONE and is_gate(graph, 2 * new):
        # New gates are made just below their fanout. Let them find their places.
        a, b = fanin0(graph, new), fanin1(graph, new)
        for literal in (a & ~1, a | 1, b & ~1, b | 1, 2 * new):
            _shift(graph, literal, 0.0, sweep.level_cost)


@kernel
def _shift(graph: NandGraph, literal: int, temperature: float, level_cost: int) -> None:
    """Try another level for a gate, between its fanins and its fanout."""
    if not can_move(graph, literal):
        return
    level, now = _fanin_level(graph, literal) + 1, graph.level[literal]
    if not level_cost:
        level += random_below(graph.generator, fanout_levels(graph, literal, NONE)[0] - level)
    if level == now:
        return
    if graph.relay_cost:
        change = now - level
        for pin in pins_of(literal):
            last = graph.last_read[graph.fanin[pin]]
            others = last if last > now else fanout_levels(graph, graph.fanin[pin], literal)[1]
            change += max(others, level) - last
        if change > 0 and change * graph.relay_cost > acceptance_threshold(
            graph.generator, temperature
        ):
            return
    set_level(graph, literal, level)


@kernel
def _fanin_level(graph: NandGraph, literal: int) -> int:
    level = 0
    for pin in pins_of(literal):
        level = max(level, graph.level[graph.fanin[pin]])
    return level


@kernel
def _make_room(graph: NandGraph, window: Window) -> None:
    """Move the window's gates below the pivot, where they can go, so that it may read them."""
    ceiling = graph.level[2 * window.pivot]
    for slot in range(window.size):
        for literal in range(2 * window.nodes[slot], 2 * window.nodes[slot] + 2):
            if graph.level[literal] >= ceiling and can_move(graph, literal):
                floor = _fanin_level(graph, literal)
                if floor + 4 < ceiling and not window.in_fanout[slot]:
                    graph.level[literal] = (floor + ceiling) // 2
