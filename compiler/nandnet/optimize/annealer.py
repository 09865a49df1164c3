"""Simulated annealing on the NAND netlist itself, with the neurons to be emitted as the cost.

A large netlist is annealed in rounds, each a little colder. A round splits it into regions, which
share the cores, and the next round splits it elsewhere, so that no gate stays on a border.
"""

from dataclasses import dataclass, replace
from enum import Enum
from itertools import pairwise

import numpy as np

from nandnet.ir import FIRST_INPUT, Netlist, Neurons
from nandnet.layout import choose_layers, earliest_layers, reconnected
from nandnet.logic.effort import AnnealingEffort
from nandnet.optimize.levelled_netlist import INFINITY, LevelledNetlist
from nandnet.optimize.mffc import new_mffc
from nandnet.optimize.moves import Sweep, visit_gates
from nandnet.optimize.nand_graph import load, unload
from nandnet.optimize.regions import Region, borders, merge, split
from nandnet.optimize.resubstitution import new_terms
from nandnet.optimize.window import new_window
from nandnet.support import progress
from nandnet.support.arrays import Mask
from nandnet.support.chunks import PROCESSORS, in_chunks

_STEPS = 16
_LAST_TEMPERATURE = 0.1
_SWEEPS_IN_A_ROUND = 1.5
"""A sweep is a move for each gate."""
_LAYERING_WORK = 12_000_000
"""Less than the final layering gets, since every trial pays it and then moves the gates."""


class Objective(Enum):
    GATES = "fewer gates, at any depth"
    GATES_AT_DEPTH = "fewer gates, in no more layers"
    NEURONS = "fewer gates and relays, in no more layers"
    EARLY = "every gate as early as it can be, which may leave the last layers empty"


@dataclass(frozen=True)
class _Round:
    objective: Objective
    temperatures: list[float]
    sweeps: float
    number: int


@dataclass
class Annealer:
    """The settings of one search. Each region that it anneals draws on the next seed."""

    effort: AnnealingEffort
    advance: progress.Advance
    seed: int = 0

    def run(
        self, netlist: Netlist, objective: Objective, moves: int, temperature: float
    ) -> tuple[Netlist, int]:
        """Cool from a temperature. Returns the result, and its gates plus any relays that count."""
        whole = _levelled(netlist, objective).in_order(self.effort.backend)
        gates = max(1, len(whole.fanins))
        rounds = min(_STEPS, 1 + int(moves / gates / _SWEEPS_IN_A_ROUND))
        rounds = rounds if len(borders(gates, 0, self.effort)) > 2 else 1
        schedule = np.array_split(np.linspace(temperature, _LAST_TEMPERATURE, _STEPS), rounds)
        improving = np.ones(gates, dtype=np.bool_)
        for number, temperatures in enumerate(schedule):
            improving |= number == rounds - 1  # Only the cold shows what a region has gained.
            round_ = _Round(objective, temperatures.tolist(), moves / rounds / gates, number)
            whole = self._anneal_regions(whole, round_, improving)
            self.advance(moves // rounds)
        return whole.to_netlist(netlist), whole.neuron_count(objective is Objective.NEURONS)

    def _anneal_regions(
        self, whole: LevelledNetlist, round_: _Round, improving: Mask
    ) -> LevelledNetlist:
        """`improving` is by place in the depth-first order, which changes little between rounds."""
        bounds = borders(len(whole.fanins), round_.number, self.effort)
        regions = list(split(whole, bounds))
        scale = len(improving) / max(1, len(whole.fanins))
        flags = [improving[int(a * scale) : int(b * scale)] for a, b in pairwise(bounds)]
        jobs = [at for at, each in enumerate(flags) if 2 * each.sum() > len(each)]
        jobs.sort(key=lambda at: -len(flags[at]))

        def work(chunk: slice) -> None:
            for at in jobs[chunk]:
                before = regions[at].netlist
                after = self._anneal(regions[at], round_, self.seed + at)
                flags[at][:] = self._has_improved(before, after, round_)
                regions[at] = replace(regions[at], netlist=after)

        in_chunks(work, len(jobs), most=1, threads=PROCESSORS)
        self.seed += len(regions)
        return merge(whole, regions).in_order(self.effort.backend)

    def _anneal(self, region: Region, round_: _Round, seed: int) -> LevelledNetlist:
        backend, objective = self.effort.backend, round_.objective
        graph = load(region.netlist, region.context, int(objective is Objective.NEURONS), seed)
        state = graph, new_window(graph.node_count), new_mffc(), new_terms()
        graph, window, mffc, terms = map(backend.data, state)
        sweep = Sweep(
            moves=1 + int(round_.sweeps * len(region.netlist.fanins) / len(round_.temperatures)),
            temperature=round_.temperatures[0],
            most_leaves=self.effort.most_leaves,
            level_cost=int(objective is Objective.EARLY),
            any_depth=objective is Objective.GATES,
        )
        for temperature in round_.temperatures:
            sweep.temperature = temperature
            backend.run(visit_gates, graph, window, mffc, terms, sweep)
        return unload(graph).in_order(backend)

    def _has_improved(
        self, before: LevelledNetlist, after: LevelledNetlist, round_: _Round
    ) -> bool:
        if not self.effort.least_gain or round_.objective is Objective.EARLY:
            return True
        old, new = (x.neuron_count(round_.objective is Objective.NEURONS) for x in (before, after))
        return old - new > self.effort.least_gain * round_.sweeps * len(before.fanins)


def _levelled(netlist: Netlist, objective: Objective) -> LevelledNetlist:
    """A kept wire stays at the level of its driver."""
    neurons, units = reconnected(Neurons.wired_like(netlist))
    if objective is Objective.NEURONS:
        layers = choose_layers(neurons, _LAYERING_WORK)
    else:
        layers = earliest_layers(neurons)
    levels = np.concatenate([[0, 0], layers[units[: netlist.wire_count - FIRST_INPUT]]])
    top = max(1, int(levels.max())) + 1
    if objective is Objective.GATES:
        # The levels are only an order here, so leave room for new gates between any two.
        spacing = INFINITY // 2 // top
        levels, top = levels * spacing, top * spacing
    outputs = np.full(len(netlist.output_wires), top)
    if kept := len(netlist.cut_points):
        drivers, wires = netlist.output_wires[-kept:], np.arange(netlist.first_gate)[-kept:]
        outputs[-kept:] = np.maximum(levels[drivers], levels[wires]) + 1
    return LevelledNetlist.of(netlist, levels, outputs)
