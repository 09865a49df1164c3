"""The optimiser's plan: restructure, anneal, keep the better, and go round again.

Annealing takes small steps, so each round tries a leap from the best netlist so far: a
refactoring, or a rebalancing where layers matter. Every leap gets a short anneal before it is
judged, since most look worse at first. The rest of the effort goes to the winner alone.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import cycle, islice

from nandnet.ir import Builder, Netlist, Options
from nandnet.logic.restructure import abc_program, by_abc, refactored, rewritten
from nandnet.mapping import estimated_size, perceptrons
from nandnet.optimize.anneal import Aim, Annealer
from nandnet.optimize.effort import Effort, effort_for
from nandnet.optimize.rebalance import rebalance
from nandnet.support import progress

Leap = Callable[[Netlist], Netlist]

_SMALLER: list[Leap] = [refactored, rewritten]
_SHALLOWER: list[Leap] = [
    partial(rebalance, margin=2),
    rewritten,
    partial(rebalance, margin=4),
    refactored,
    partial(rebalance, margin=1),
    partial(rebalance, margin=3),
]
_SMALLER_BY_ABC = (
    "dc2; dch; dc2; resub -K 10 -N 2; dc2",
    "&get; &dch; &if -a -K 4; &mfs; &st; &put; dc2; dc2",
    "dch; if -a -K 6; mfs2; fx; strash; dc2; dc2",
)
_SHALLOWER_BY_ABC = (
    "dch; if -g; strash; dc2 -l; dch; if -g; strash; dc2 -l",
    "&get; &dch; &if -K 4; &mfs; &st; &dsdb; &st; &put; dc2 -l",
)
_SHARE_OF_LEAPS = 0.6
_HEAT = {Aim.GATES: 0.28, Aim.GATES_AT_DEPTH: 0.28, Aim.NEURONS: 0.6, Aim.EARLY: 0.3}
_HOPELESS = 2
"""A starting point so many times larger than another is not worth a trial."""


@dataclass(frozen=True, order=True)
class _Candidate:
    layers: int
    """0 unless layers come first."""
    neurons: int
    gates: int
    netlist: Netlist = field(compare=False)


@dataclass(frozen=True)
class _Judge:
    """Turns netlists into candidates, by the cost that the options ask for."""

    aim: Aim
    layers_first: bool
    annealer: Annealer

    def as_it_is(self, netlist: Netlist) -> _Candidate:
        if self.aim is not Aim.NEURONS:
            return self._candidate(netlist, netlist.gate_count)
        return self._candidate(netlist, estimated_size(perceptrons(netlist)))

    def annealed(self, netlist: Netlist, moves: int) -> _Candidate:
        return self._candidate(*self.annealer.run(netlist, self.aim, moves, _HEAT[self.aim]))

    def tried(self, netlist: Netlist, moves: int) -> _Candidate:
        """Where layers matter, half of a trial goes to emptying the last ones."""
        if self.aim is not Aim.GATES:
            moves //= 2
            netlist, _ = self.annealer.run(netlist, Aim.EARLY, moves, _HEAT[Aim.EARLY])
        return self.annealed(netlist, moves)

    def _candidate(self, netlist: Netlist, neurons: int) -> _Candidate:
        layers = netlist.depth if self.layers_first else 0
        return _Candidate(layers, neurons, netlist.gate_count, netlist)


def optimize(source: Netlist, others: Iterable[Netlist], options: Options) -> Netlist:
    """The cheapest netlist found, starting from `source` or the equal `others`. It has no names."""
    aim = _aim(options)
    starts = [_unnamed(source)]
    effort = effort_for(options.opt, starts[0].gate_count)
    if aim is not Aim.GATES:
        starts += [*map(_unnamed, others), rebalance(starts[0], margin=2)]
    with progress.task("optimising", effort.moves) as advance:
        annealer = Annealer(effort.use_jit, effort.most_leaves, advance)
        judge = _Judge(aim, options.goal == "depth", annealer)
        candidates = sorted(map(judge.as_it_is, starts))
        best, moves_left = candidates[0], effort.moves
        if trial := effort.trial_moves:
            hopeful = [each for each in candidates if each.neurons <= _HOPELESS * best.neurons]
            best = min(best, *(judge.tried(each.netlist, trial) for each in hopeful))
            rounds = max(0, int(_SHARE_OF_LEAPS * effort.moves / trial) - len(hopeful))
            leaps = islice(cycle(_leaps(aim, options.opt)), rounds)
            best, tried = _leap_from(best, leaps, judge, effort)
            moves_left -= trial * (len(hopeful) + tried)
        best = min(best, judge.annealed(best.netlist, moves_left))
    if options.opt == 3 and not abc_program():
        note = "-O3 searched without ABC, which comes with the `yosys` extra"
        return replace(best.netlist, notes=(*best.netlist.notes, note))
    return best.netlist


def _leap_from(
    best: _Candidate, leaps: Iterator[Leap], judge: _Judge, effort: Effort
) -> tuple[_Candidate, int]:
    """The best that the leaps lead to, and how many were tried."""
    tried = failed = 0
    while failed < effort.patience and (leap := next(leaps, None)):
        candidate = judge.tried(leap(best.netlist), effort.trial_moves)
        tried, failed = tried + 1, failed + (best < candidate)
        best = min(candidate, best)
    return best, tried


def _aim(options: Options) -> Aim:
    if options.layout == "layered":
        return Aim.NEURONS
    return Aim.GATES_AT_DEPTH if options.goal == "depth" else Aim.GATES


def _leaps(aim: Aim, level: int) -> list[Leap]:
    leaps = _SMALLER if aim is Aim.GATES else _SHALLOWER
    if level < 3 or not abc_program():
        return leaps
    scripts = _SMALLER_BY_ABC if aim is Aim.GATES else _SHALLOWER_BY_ABC
    return [*(partial(by_abc, script=script) for script in scripts), *leaps]


def _unnamed(netlist: Netlist) -> Netlist:
    """Without names, and so without the dead gates and double negations that names kept."""
    builder = Builder(netlist.name)
    wires = builder.include(netlist, builder.sources_like(netlist))
    builder.sinks_like(netlist, (wires[wire] for wire in netlist.output_wires.tolist()))
    return builder.finish()
