"""The optimiser's plan: restructure, anneal, keep the better, and go round again.

Annealing takes small steps, so each round runs a restructuring pass on the best netlist so far: a
refactoring, or a rebalancing where layers matter. The result gets a short anneal, its trial, before
it is compared, since most look worse at first. The rest of the effort goes to the winner alone.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import cycle, islice

from nandnet.ir import Builder, Netlist, Options
from nandnet.logic.restructure import abc_program, by_abc, refactored, rewritten
from nandnet.mapping import Neurons, earliest_layers, estimated_size, perceptrons, reconnected
from nandnet.optimize.anneal import Annealer, Objective
from nandnet.optimize.effort import Effort, effort_for
from nandnet.optimize.rebalance import rebalance
from nandnet.support import progress

Pass = Callable[[Netlist], Netlist]

_AREA_PASSES: list[Pass] = [refactored, rewritten]
_DEPTH_PASSES: list[Pass] = [
    partial(rebalance, margin=2),
    rewritten,
    partial(rebalance, margin=4),
    refactored,
    partial(rebalance, margin=1),
    partial(rebalance, margin=3),
]
_AREA_SCRIPTS = (
    "dc2; dch; dc2; resub -K 10 -N 2; dc2",
    "&get; &dch; &if -a -K 4; &mfs; &st; &put; dc2; dc2",
    "dch; if -a -K 6; mfs2; fx; strash; dc2; dc2",
)
_DEPTH_SCRIPTS = (
    "dch; if -g; strash; dc2 -l; dch; if -g; strash; dc2 -l",
    "&get; &dch; &if -K 4; &mfs; &st; &dsdb; &st; &put; dc2 -l",
)
_SHARE_OF_TRIALS = 0.6
_FIRST_TEMPERATURE = {
    Objective.GATES: 0.28,
    Objective.GATES_AT_DEPTH: 0.28,
    Objective.NEURONS: 0.6,
    Objective.EARLY: 0.3,
}


@dataclass(frozen=True, order=True)
class _Candidate:
    layers: int
    """0 unless layers come first."""
    neurons: int
    gates: int
    netlist: Netlist = field(compare=False)


@dataclass(frozen=True)
class _CostFunction:
    """Turns netlists into candidates, which compare by the cost that the options ask for."""

    objective: Objective
    layers_first: bool
    annealer: Annealer

    def as_it_is(self, netlist: Netlist) -> _Candidate:
        if self.objective is not Objective.NEURONS:
            return self._candidate(netlist, netlist.gate_count)
        return self._candidate(netlist, estimated_size(_neurons(netlist)))

    def annealed(self, netlist: Netlist, moves: int) -> _Candidate:
        return self._candidate(*self._anneal(netlist, self.objective, moves))

    def after_trial(self, netlist: Netlist, moves: int) -> _Candidate:
        """Where layers matter, half of a trial goes to emptying the last ones."""
        if self.objective is not Objective.GATES:
            moves //= 2
            netlist, _ = self._anneal(netlist, Objective.EARLY, moves)
        return self.annealed(netlist, moves)

    def _anneal(self, netlist: Netlist, objective: Objective, moves: int) -> tuple[Netlist, int]:
        result, cost = self.annealer.run(netlist, objective, moves, _FIRST_TEMPERATURE[objective])
        return result.after(netlist), cost

    def _candidate(self, netlist: Netlist, neurons: int) -> _Candidate:
        layers = int(earliest_layers(_neurons(netlist)).max()) if self.layers_first else 0
        return _Candidate(layers, neurons, netlist.gate_count, netlist)


def optimize(source: Netlist, others: Iterable[Netlist], options: Options) -> Netlist:
    """The cheapest netlist found, starting from `source` or the equal `others`. It has no names."""
    objective = _objective(options)
    starts = [_simplified(source)]
    effort = effort_for(options.opt, starts[0].gate_count, objective is Objective.NEURONS)
    if objective is not Objective.GATES:
        starts += map(_simplified, others)
        starts += [rebalance(starts[0], margin).after(starts[0]) for margin in effort.margins]
    with progress.task("optimising", effort.moves) as advance:
        annealer = Annealer(effort, advance)
        cost = _CostFunction(objective, options.goal == "depth", annealer)
        candidates = sorted(map(cost.as_it_is, starts))
        best, moves_left = candidates[0], effort.moves
        if trial := effort.trial_moves:
            hopeful = [
                each for each in candidates if each.neurons <= effort.hopeless * best.neurons
            ]
            best = min(best, *(cost.after_trial(each.netlist, trial) for each in hopeful))
            rounds = max(0, int(_SHARE_OF_TRIALS * effort.moves / trial) - len(hopeful))
            passes = islice(cycle(_passes(objective, options.opt)), rounds)
            best, tried = _restructure(best, passes, cost, effort)
            moves_left -= trial * (len(hopeful) + tried)
        best = min(best, cost.annealed(best.netlist, moves_left))
    if options.opt == 3 and not abc_program():
        note = "-O3 searched without ABC, which comes with the `yosys` extra"
        return replace(best.netlist, notes=(*best.netlist.notes, note))
    return best.netlist


def _restructure(
    best: _Candidate, passes: Iterator[Pass], cost: _CostFunction, effort: Effort
) -> tuple[_Candidate, int]:
    """The best that the passes lead to, and how many were tried."""
    tried = failed = 0
    while failed < effort.patience and (restructure := next(passes, None)):
        restructured = restructure(best.netlist).after(best.netlist)
        candidate = cost.after_trial(restructured, effort.trial_moves)
        tried, failed = tried + 1, failed + (best < candidate)
        best = min(candidate, best)
    return best, tried


def _objective(options: Options) -> Objective:
    if options.layout == "layered":
        return Objective.NEURONS
    return Objective.GATES_AT_DEPTH if options.goal == "depth" else Objective.GATES


def _passes(objective: Objective, level: int) -> list[Pass]:
    passes = _AREA_PASSES if objective is Objective.GATES else _DEPTH_PASSES
    if level < 3 or not abc_program():
        return passes
    scripts = _AREA_SCRIPTS if objective is Objective.GATES else _DEPTH_SCRIPTS
    return [*(partial(by_abc, script=script) for script in scripts), *passes]


def _simplified(netlist: Netlist) -> Netlist:
    """Without names, dead gates and double negations."""
    builder = Builder(netlist.name)
    wires = builder.include(netlist, builder.sources_like(netlist))
    builder.sinks_like(netlist, (wires[wire] for wire in netlist.output_wires.tolist()))
    return builder.finish()


def _neurons(netlist: Netlist) -> Neurons:
    return reconnected(perceptrons(netlist))[0]
