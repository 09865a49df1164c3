"""Simulated annealing on the NAND netlist itself, with the neurons to be emitted as the cost.

Each move visits one gate. It shifts the gate between layers, opens a window round it, and looks
for another way to compute it. A move that costs more is taken now and then, less often as the
temperature falls. Moves of equal cost are always taken, and they do most of the exploring.
"""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np

from nandnet.ir import FIRST_INPUT, Netlist
from nandnet.mapping import choose_layers, perceptrons
from nandnet.optimize.prices import Prices, new_prices, saving
from nandnet.optimize.resubstitution import Search, new_search, resubstitute
from nandnet.optimize.window import Window, close_window, new_window, open_window, table_words
from nandnet.optimize.wiring import (
    FAR,
    NONE,
    Wiring,
    count_neurons,
    is_gate,
    load,
    reader_levels,
    set_level,
    unload,
)
from nandnet.support import progress
from nandnet.support.jit import Backend, kernel
from nandnet.support.lehmer import acceptance_threshold, random_below

_STAGES = 16
_COLD = 0.1
_FEWEST_LEAVES = 6
_SLOTS_PER_LEAF = 8
_LAYERING_WORK_PER_MOVE, _MOST_LAYERING_WORK = 8, 6_000_000


class Aim(Enum):
    GATES = "fewer gates, at any depth"
    GATES_AT_DEPTH = "fewer gates, in no more layers"
    NEURONS = "fewer gates and relays, in no more layers"
    EARLY = "every gate as early as it can be, which may leave the last layers empty"


class _Stage(NamedTuple):
    moves: int
    temperature: float
    most_leaves: int
    pull: int
    """What a gate's being one level earlier is worth."""
    any_depth: bool


@dataclass
class Annealer:
    """The settings of one search. Each run draws on the next seed."""

    use_jit: bool
    most_leaves: int
    advance: progress.Advance
    seed: int = 0

    def run(self, netlist: Netlist, aim: Aim, moves: int, heat: float) -> tuple[Netlist, int]:
        """Cool from `heat`. Returns the result, and its gates plus any relays aimed at."""
        self.seed += 1
        wiring = _wiring_for(netlist, aim, moves, self.seed)
        backend = Backend(self.use_jit)
        state = wiring, new_window(wiring.node_count), new_prices(), new_search()
        wiring, window, prices, search = map(backend.data, state)
        share = -(-moves // _STAGES)
        for temperature in np.linspace(heat, _COLD, _STAGES).tolist():
            pull, any_depth = int(aim is Aim.EARLY), aim is Aim.GATES
            stage = _Stage(share, temperature, self.most_leaves, pull, any_depth)
            backend.run(_sweep, wiring, window, prices, search, stage)
            self.advance(share)
        return unload(wiring, netlist), count_neurons(wiring)


def _wiring_for(netlist: Netlist, aim: Aim, moves: int, seed: int) -> Wiring:
    levels = netlist.levels()
    top = max(1, int(levels.max())) + 1
    if aim is Aim.NEURONS:
        work = min(_LAYERING_WORK_PER_MOVE * moves, _MOST_LAYERING_WORK)
        layers = choose_layers(perceptrons(netlist), work)
        levels[FIRST_INPUT:] = layers[: netlist.wire_count - FIRST_INPUT]
    elif aim is Aim.GATES:
        # The levels are only an order here, so leave room for new gates between any two.
        spacing = FAR // 2 // top
        levels, top = levels * spacing, top * spacing
    return load(netlist, levels, top, relay_cost=int(aim is Aim.NEURONS), seed=seed)


def _sweep(wiring: Wiring, window: Window, prices: Prices, search: Search, stage: _Stage) -> None:
    """Visit the gates in turn, from where the last sweep stopped."""
    centre, moves, misses = wiring.cursor[0], stage.moves, 0
    while moves and misses < wiring.node_count:
        centre = centre + 1 if centre + 1 < wiring.node_count else wiring.first_gate
        misses += 1
        if is_gate(wiring, 2 * centre):
            moves, misses = moves - 1, 0
            _move(wiring, window, prices, search, stage, centre)
    wiring.cursor[0] = centre


@kernel
def _move(
    wiring: Wiring, window: Window, prices: Prices, search: Search, stage: _Stage, centre: int
) -> None:
    for wire in range(2 * centre + 1, 2 * centre - 1, -1):
        _shift(wiring, wire, stage.temperature, stage.pull)
    if wiring.spare[0] < 3:
        return
    most = _FEWEST_LEAVES + random_below(wiring.generator, stage.most_leaves - _FEWEST_LEAVES + 1)
    leaves, size = open_window(wiring, window, centre, most, _SLOTS_PER_LEAF * most)
    if stage.any_depth:
        _make_room(wiring, window, centre, size)
    budget = saving(wiring, window, prices, centre, leaves, size)
    budget += int(acceptance_threshold(wiring.generator, stage.temperature))
    words = table_words(leaves)
    new = resubstitute(wiring, window, prices, search, centre, size, words, budget, stage.pull)
    close_window(window, size)
    if new != NONE and is_gate(wiring, new & ~1):
        # New gates are made just below their readers. Let them find their places.
        for pin in range(2 * (new & ~1), 2 * (new & ~1) + 2):
            for wire in range(wiring.source[pin] & ~1, (wiring.source[pin] | 1) + 1):
                _shift(wiring, wire, 0.0, stage.pull)
        _shift(wiring, new & ~1, 0.0, stage.pull)


@kernel
def _shift(wiring: Wiring, wire: int, temperature: float, pull: int) -> None:
    """Try another level for a gate, between its operands and its readers."""
    if not is_gate(wiring, wire):
        return
    level, now = _floor(wiring, wire) + 1, wiring.level[wire]
    if not pull:
        level += random_below(wiring.generator, reader_levels(wiring, wire, NONE)[0] - level)
    if level == now:
        return
    if wiring.relay_cost:
        change = now - level
        for pin in range(2 * wire, 2 * wire + 2 - (wire & 1)):
            last = wiring.last_read[wiring.source[pin]]
            others = last if last > now else reader_levels(wiring, wiring.source[pin], wire)[1]
            change += max(others, level) - last
        if change > 0 and change > acceptance_threshold(wiring.generator, temperature):
            return
    set_level(wiring, wire, level)


@kernel
def _floor(wiring: Wiring, wire: int) -> int:
    """The level of a gate's later operand."""
    a, b = wiring.source[2 * wire], wiring.source[2 * wire + 1 - (wire & 1)]
    return max(wiring.level[a], wiring.level[b])


@kernel
def _make_room(wiring: Wiring, window: Window, centre: int, size: int) -> None:
    """Move the window's gates below the centre, where they can go, so that it may read them."""
    ceiling = wiring.level[2 * centre]
    for slot in range(size):
        for wire in range(2 * window.nodes[slot], 2 * window.nodes[slot] + 2):
            if wiring.level[wire] >= ceiling and is_gate(wiring, wire):
                floor = _floor(wiring, wire)
                if floor + 4 < ceiling and not window.downstream[slot]:
                    wiring.level[wire] = (floor + ceiling) // 2
