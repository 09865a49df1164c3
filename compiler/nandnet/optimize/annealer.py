"""Simulated annealing on the NAND netlist itself, with the neurons to be emitted as the cost.

A large netlist is annealed in rounds, each a little colder. A round splits it into regions, which
share the cores, and the next round splits it elsewhere, so that no gate stays on a border.
"""

from dataclasses import dataclass, replace
from enum import Enum
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nandnet.ir import FIRST_INPUT, GATE, Netlist, Neurons, Rewrites
from nandnet.layout import choose_layers, earliest_layers, reconnected
from nandnet.logic.effort import AnnealingEffort
from nandnet.optimize.levelled_netlist import INFINITY, LevelledNetlist
from nandnet.optimize.mffc import new_mffc
from nandnet.optimize.move_log import new_log
from nandnet.optimize.moves import Sweep, visit_gates
from nandnet.optimize.nand_graph import NEURON, load, unload
from nandnet.optimize.regions import Region, borders, merge, split
from nandnet.optimize.resubstitution import new_terms
from nandnet.optimize.window import new_window
from nandnet.support import progress
from nandnet.support.arrays import Indices, Mask
from nandnet.support.chunks import PROCESSORS, in_chunks

_STEPS = 16
_LAST_TEMPERATURE = 0.1
_LEAST_NOT_COST, _NOTS_RISE = 0.25, (0.2, 0.6)
"""In neurons, and the shares of a run between which it rises to 1."""
_LEVEL_COST = 3 * NEURON // 2
"""About what a gate costs with its reads, so that one more gate for one level less is even."""
_SWEEPS_IN_A_ROUND = 1.5
"""A sweep is a move for each gate."""
_LAYERING_WORK = 12_000_000
"""Less than the final layering gets, since every trial pays it and then moves the gates."""


class Objective(Enum):
    GATES = "fewer gates, at any depth"
    GATES_BY_CHEAP_NOTS = "the same in the end, but at first a NOT costs little"
    GATES_AT_DEPTH = "fewer gates, in no more layers"
    NEURONS = "fewer gates and relays, in no more layers"
    EARLY = "every gate as early as it can be, which may leave the last layers empty"

    @property
    def allows_any_depth(self) -> bool:
        return self in (Objective.GATES, Objective.GATES_BY_CHEAP_NOTS)


class _Step(NamedTuple):
    temperature: float
    not_cost: int


@dataclass(frozen=True)
class _Round:
    objective: Objective
    steps: list[_Step]
    sweeps: float
    number: int
    first_id: int
    """Each region numbers its new gates from here, in its own log."""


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
        schedule = _schedule(objective, temperature)
        logs, next_id = [], netlist.wire_count
        improving = np.ones(gates, dtype=np.bool_)
        for number in range(rounds):
            improving |= number == rounds - 1  # Only the cold shows what a region has gained.
            steps = schedule[number * _STEPS // rounds : (number + 1) * _STEPS // rounds]
            round_ = _Round(objective, steps, moves / rounds / gates, number, next_id)
            whole, log = self._anneal_regions(whole, round_, improving)
            logs.append(log)
            next_id += int(np.count_nonzero(log == GATE))
            self.advance(moves // rounds)
        result = replace(whole.to_netlist(netlist), witness=Rewrites(np.concatenate(logs)))
        return result, whole.neuron_count(objective is Objective.NEURONS)

    def _anneal_regions(
        self, whole: LevelledNetlist, round_: _Round, improving: Mask
    ) -> tuple[LevelledNetlist, Indices]:
        """`improving` is by place in the depth-first order, which changes little between rounds."""
        bounds = borders(len(whole.fanins), round_.number, self.effort)
        regions = list(split(whole, bounds))
        scale = len(improving) / max(1, len(whole.fanins))
        flags = [improving[int(a * scale) : int(b * scale)] for a, b in pairwise(bounds)]
        jobs = [at for at, each in enumerate(flags) if 2 * each.sum() > len(each)]
        jobs.sort(key=lambda at: -len(flags[at]))
        logs = [np.zeros(0, dtype=np.int32)] * len(regions)

        def work(chunk: slice) -> None:
            for at in jobs[chunk]:
                before = regions[at].netlist
                after, logs[at] = self._anneal(regions[at], round_, self.seed + at)
                flags[at][:] = self._has_improved(before, after, round_)
                regions[at] = replace(regions[at], netlist=after)

        in_chunks(work, len(jobs), most=1, threads=PROCESSORS)
        self.seed += len(regions)
        # A region's windows see into earlier regions as those were, so its moves are logged first.
        first, shift = round_.first_id, 0
        for at in reversed(range(len(regions))):
            part, log = regions[at].netlist, logs[at]
            ids = np.where(part.ids < first, part.ids, part.ids + shift)
            regions[at] = replace(regions[at], netlist=replace(part, ids=ids))
            log[log >= 2 * first] += 2 * shift
            shift += int(np.count_nonzero(log == GATE))
        return merge(whole, regions).in_order(self.effort.backend), np.concatenate(logs[::-1])

    def _anneal(self, region: Region, round_: _Round, seed: int) -> tuple[LevelledNetlist, Indices]:
        backend, objective = self.effort.backend, round_.objective
        relay_cost = NEURON * (objective is Objective.NEURONS)
        graph = load(region.netlist, region.context, relay_cost, seed)
        moves = 1 + int(round_.sweeps * len(region.netlist.fanins) / len(round_.steps))
        log = new_log(region.netlist.ids, graph.node_count, round_.first_id, moves)
        state = graph, new_window(graph.node_count), new_mffc(), new_terms(), log
        graph, window, mffc, terms, log = map(backend.data, state)
        sweep = Sweep(
            moves=moves,
            fewest_leaves=self.effort.leaves[0],
            most_leaves=self.effort.leaves[1],
            level_cost=_LEVEL_COST * (objective is Objective.EARLY),
            any_depth=objective.allows_any_depth,
        )
        entries = []
        for step in round_.steps:
            sweep.temperature, graph.not_cost, log.count = step.temperature, step.not_cost, 0
            backend.run(visit_gates, graph, window, mffc, terms, log, sweep)
            entries.append(np.array(log.entries[: log.count], dtype=np.int32))
        return unload(graph, np.asarray(log.ids)).in_order(backend), np.concatenate(entries)

    def _has_improved(
        self, before: LevelledNetlist, after: LevelledNetlist, round_: _Round
    ) -> bool:
        adds_gates = round_.objective is Objective.EARLY or round_.steps[0].not_cost < NEURON
        if adds_gates or not self.effort.least_gain:
            return True
        old, new = (x.neuron_count(round_.objective is Objective.NEURONS) for x in (before, after))
        return old - new > self.effort.least_gain * round_.sweeps * len(before.fanins)


def _schedule(objective: Objective, temperature: float) -> list[_Step]:
    least = _LEAST_NOT_COST if objective is Objective.GATES_BY_CHEAP_NOTS else 1
    temperatures = NEURON * np.linspace(temperature, _LAST_TEMPERATURE, _STEPS)
    not_costs = NEURON * np.interp(np.linspace(0, 1, _STEPS), _NOTS_RISE, [least, 1])
    return [*map(_Step, temperatures.tolist(), not_costs.astype(int).tolist())]


def _levelled(netlist: Netlist, objective: Objective) -> LevelledNetlist:
    """A kept wire stays at the level of its driver."""
    neurons, units = reconnected(Neurons.wired_like(netlist))
    if objective is Objective.NEURONS:
        layers = choose_layers(neurons, _LAYERING_WORK)
    else:
        layers = earliest_layers(neurons)
    levels = np.concatenate([[0, 0], layers[units[: netlist.wire_count - FIRST_INPUT]]])
    top = max(1, int(levels.max())) + 1
    if objective.allows_any_depth:
        # The levels are only an order here, so leave room for new gates between any two.
        spacing = INFINITY // 2 // top
        levels, top = levels * spacing, top * spacing
    outputs = np.full(len(netlist.output_wires), top)
    if kept := len(netlist.cut_points):
        drivers, wires = netlist.output_wires[-kept:], np.arange(netlist.first_gate)[-kept:]
        outputs[-kept:] = np.maximum(levels[drivers], levels[wires]) + 1
    return LevelledNetlist.of(netlist, levels, outputs)
