"""Simulated annealing on the NAND netlist itself, with the neurons to be emitted as the cost.

Each move visits one gate. It shifts the gate between layers, opens a window round it, and looks
for another way to compute it. A move that costs more is taken now and then, less often as the
temperature falls. Moves of equal cost are always taken, and they do most of the exploring.
"""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from nandnet.ir import FIRST_INPUT, Netlist
from nandnet.logic.keeping import kept_names
from nandnet.mapping import choose_layers, earliest_layers, perceptrons, reconnected
from nandnet.optimize.mffc import Mffc, mffc_size, new_mffc
from nandnet.optimize.nand_graph import (
    INFINITY,
    NONE,
    NandGraph,
    count_neurons,
    fanin0,
    fanin1,
    fanout_levels,
    is_gate,
    load,
    pins_of,
    set_level,
    unload,
)
from nandnet.optimize.resubstitution import Terms, new_terms, resubstitute
from nandnet.optimize.window import Window, close_window, new_window, open_window
from nandnet.support import progress
from nandnet.support.arrays import Indices
from nandnet.support.jit import Backend, kernel
from nandnet.support.lehmer import acceptance_threshold, random_below

_STEPS = 16
_LAST_TEMPERATURE = 0.1
_FEWEST_LEAVES = 6
_LAYERING_WORK_PER_MOVE, _MOST_LAYERING_WORK = 8, 6_000_000


class Objective(Enum):
    GATES = "fewer gates, at any depth"
    GATES_AT_DEPTH = "fewer gates, in no more layers"
    NEURONS = "fewer gates and relays, in no more layers"
    EARLY = "every gate as early as it can be, which may leave the last layers empty"


@dataclass(slots=True, kw_only=True)
class _Sweep:
    moves: int
    temperature: float
    most_leaves: int
    level_cost: int  # what a gate's being one level later costs
    any_depth: bool
    pivot: int  # the node that was visited last


@dataclass
class Annealer:
    """The settings of one search. Each run draws on the next seed."""

    backend: Backend
    most_leaves: int
    advance: progress.Advance
    seed: int = 0

    def run(
        self, netlist: Netlist, objective: Objective, moves: int, temperature: float
    ) -> tuple[Netlist, int]:
        """Cool from a temperature. Returns the result, and its gates plus any relays that count."""
        self.seed += 1
        relay_cost = int(objective is Objective.NEURONS)
        graph = load(netlist, _levels(netlist, objective, moves), relay_cost, self.seed)
        state = graph, new_window(graph.node_count), new_mffc(), new_terms()
        graph, window, mffc, terms = map(self.backend.data, state)
        sweep = _Sweep(
            moves=-(-moves // _STEPS),
            temperature=temperature,
            most_leaves=self.most_leaves,
            level_cost=int(objective is Objective.EARLY),
            any_depth=objective is Objective.GATES,
            pivot=graph.node_count,
        )
        for sweep.temperature in np.linspace(temperature, _LAST_TEMPERATURE, _STEPS).tolist():
            self.backend.run(_visit_gates, graph, window, mffc, terms, sweep)
            self.advance(sweep.moves)
        return unload(graph, netlist), count_neurons(graph)


def _levels(netlist: Netlist, objective: Objective, moves: int) -> Indices:
    """For each wire, and then each output. A kept wire stays at the level of its driver."""
    neurons, units = reconnected(perceptrons(netlist))
    if objective is Objective.NEURONS:
        layers = choose_layers(neurons, min(_LAYERING_WORK_PER_MOVE * moves, _MOST_LAYERING_WORK))
    else:
        layers = earliest_layers(neurons)
    levels = np.concatenate([[0, 0], layers[units[: netlist.wire_count - FIRST_INPUT]]])
    top = max(1, int(levels.max())) + 1
    if objective is Objective.GATES:
        # The levels are only an order here, so leave room for new gates between any two.
        spacing = INFINITY // 2 // top
        levels, top = levels * spacing, top * spacing
    outputs = np.full(len(netlist.output_wires), top)
    if kept := len(kept_names(netlist)):
        drivers, wires = netlist.output_wires[-kept:], np.arange(netlist.first_gate)[-kept:]
        outputs[-kept:] = np.maximum(levels[drivers], levels[wires]) + 1
    return np.concatenate([levels, outputs])


def _visit_gates(graph: NandGraph, window: Window, mffc: Mffc, terms: Terms, sweep: _Sweep) -> None:
    """Make a move at each gate in turn, from where the last sweep stopped."""
    moves, misses = sweep.moves, 0
    while moves and misses < graph.node_count:
        sweep.pivot = sweep.pivot + 1 if sweep.pivot + 1 < graph.node_count else graph.first_gate
        misses += 1
        if is_gate(graph, 2 * sweep.pivot):
            moves, misses = moves - 1, 0
            _move(graph, window, mffc, terms, sweep)


@kernel
def _move(graph: NandGraph, window: Window, mffc: Mffc, terms: Terms, sweep: _Sweep) -> None:
    for wire in (2 * sweep.pivot + 1, 2 * sweep.pivot):
        _shift(graph, wire, sweep.temperature, sweep.level_cost)
    if graph.free_count < 3:
        return
    leaves = _FEWEST_LEAVES + random_below(graph.generator, sweep.most_leaves - _FEWEST_LEAVES + 1)
    open_window(graph, window, sweep.pivot, leaves)
    if sweep.any_depth:
        _make_room(graph, window)
    budget = mffc_size(graph, window, mffc)
    budget += int(acceptance_threshold(graph.generator, sweep.temperature))
    new = resubstitute(graph, window, mffc, terms, budget, sweep.level_cost) >> 1
    close_window(window)
    if new != NONE and is_gate(graph, 2 * new):
        # New gates are made just below their fanout. Let them find their places.
        a, b = fanin0(graph, new), fanin1(graph, new)
        for wire in (a & ~1, a | 1, b & ~1, b | 1, 2 * new):
            _shift(graph, wire, 0.0, sweep.level_cost)


@kernel
def _shift(graph: NandGraph, wire: int, temperature: float, level_cost: int) -> None:
    """Try another level for a gate, between its fanins and its fanout."""
    if not is_gate(graph, wire):
        return
    level, now = _fanin_level(graph, wire) + 1, graph.level[wire]
    if not level_cost:
        level += random_below(graph.generator, fanout_levels(graph, wire, NONE)[0] - level)
    if level == now:
        return
    if graph.relay_cost:
        change = now - level
        for pin in pins_of(wire):
            last = graph.last_read[graph.fanin[pin]]
            others = last if last > now else fanout_levels(graph, graph.fanin[pin], wire)[1]
            change += max(others, level) - last
        if change > 0 and change > acceptance_threshold(graph.generator, temperature):
            return
    set_level(graph, wire, level)


@kernel
def _fanin_level(graph: NandGraph, wire: int) -> int:
    level = 0
    for pin in pins_of(wire):
        level = max(level, graph.level[graph.fanin[pin]])
    return level


@kernel
def _make_room(graph: NandGraph, window: Window) -> None:
    """Move the window's gates below the pivot, where they can go, so that it may read them."""
    ceiling = graph.level[2 * window.pivot]
    for slot in range(window.size):
        for wire in range(2 * window.nodes[slot], 2 * window.nodes[slot] + 2):
            if graph.level[wire] >= ceiling and is_gate(graph, wire):
                floor = _fanin_level(graph, wire)
                if floor + 4 < ceiling and not window.in_fanout[slot]:
                    graph.level[wire] = (floor + ceiling) // 2
