"""The optimiser's plan: restructure, anneal, keep the better, and go round again.

Annealing takes small steps, so a round may begin with a restructuring pass on the best netlist so
far: a refactoring, or a rebalancing where layers matter. The result gets a short anneal, its trial,
before it is compared, since most look worse at first. The rest of the effort goes to the winner.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import cycle

from nandnet.ir import Netlist, Neurons, Options
from nandnet.layout import Cost, earliest_layers, estimated_cost, reconnected
from nandnet.logic.effort import annealing_effort
from nandnet.logic.graphs.passes import abc_program, by_abc, refactored, rewritten
from nandnet.optimize.annealer import Annealer, Objective
from nandnet.optimize.bands import in_bands
from nandnet.optimize.prefix_trees import rebalance
from nandnet.optimize.redundancy import simplified
from nandnet.support import progress

Pass = Callable[[Netlist], Netlist]

_REFACTOR, _REWRITE = partial(in_bands, refactored), partial(in_bands, rewritten)
_AREA_PASSES: list[Pass] = [_REFACTOR, _REWRITE]
_DEPTH_PASSES: list[Pass] = [partial(rebalance, margin=1), _REWRITE, partial(rebalance, margin=3)]
_AREA_SCRIPTS = (
    "dc2; dch; dc2; resub -K 10 -N 2; dc2",
    "&get; &dch; &if -a -K 4; &mfs; &st; &put; dc2; dc2",
    "dch; if -a -K 6; mfs2; fx; strash; dc2; dc2",
)
_DEPTH_SCRIPTS = (
    "dch; if -g; strash; dc2 -l; dch; if -g; strash; dc2 -l",
    "&get; &dch; &if -K 4; &mfs; &st; &dsdb; &st; &put; dc2 -l",
)
_SHARE_OF_AREA_TRIALS, _SHARE_OF_DEPTH_TRIALS = 0.6, 0.85
_REDUNDANT = 0.9
"""A netlist that one trial shrinks to this share of its gates has much for the passes to find."""
_WORTH_A_PASS = 0.985
"""A pass has failed unless its trial ends below this share of the best so far."""
_FIRST_TEMPERATURE, _FIRST_TEMPERATURE_WITH_RELAYS = 0.3, 0.4


@dataclass(frozen=True, order=True)
class _Candidate:
    cost: Cost
    """Its layers are 0 unless they come first: the gates break ties."""
    gates: int
    netlist: Netlist = field(compare=False)


@dataclass
class _NetlistSearch:
    """Turns netlists into candidates, which compare by the cost that the options ask for."""

    objective: Objective
    options: Options
    annealer: Annealer
    trials: int = 0
    """So far."""

    def best_from(self, starts: Iterable[Netlist]) -> Netlist:
        """Trials for the starts and then for the passes, and one long anneal of the winner."""
        effort = self.annealer.effort
        first, *others = sorted(map(self._as_it_is, starts))
        best = self._best_by_trials(first, others) if effort.trial_moves else first
        rest = max(0, effort.moves - self.trials * effort.trial_moves)
        return min(best, self._annealed(best.netlist, rest)).netlist

    def _best_by_trials(self, first: _Candidate, others: list[_Candidate]) -> _Candidate:
        effort = self.annealer.effort
        hopeful = [x for x in others if x.cost.neurons <= effort.hopeless * first.cost.neurons]
        best = min(first, *(self._after_trial(each.netlist) for each in [first, *hopeful]))
        any_depth = self.objective.allows_any_depth
        share = _SHARE_OF_AREA_TRIALS if any_depth else _SHARE_OF_DEPTH_TRIALS
        most_trials = int(share * effort.moves / effort.trial_moves)
        passes = cycle(_passes(self.objective, self.options.opt))
        if any_depth:
            best = self._choose_objective(best)
        patience = effort.patience + (best.gates < _REDUNDANT * first.gates)
        while self.trials < most_trials and patience:
            candidate = self._after_trial(next(passes)(best.netlist).after(best.netlist))
            patience -= candidate.cost.first > _WORTH_A_PASS * best.cost.first
            best = min(candidate, best)
        # Only a trial removes layers, so they go on without the passes.
        while self.trials < most_trials and effort.repeats_trials and not any_depth:
            best = min(self._after_trial(best.netlist), best)
        return best

    def _choose_objective(self, best: _Candidate) -> _Candidate:
        """A trial decides whether NOTs are cheap from here on: that can break up the best XORs."""
        self.objective = Objective.GATES_BY_CHEAP_NOTS
        candidate = self._after_trial(best.netlist)
        if best < candidate:
            self.objective = Objective.GATES
        return min(candidate, best)

    def _as_it_is(self, netlist: Netlist) -> _Candidate:
        if self.objective is not Objective.NEURONS:
            return self._candidate(netlist, netlist.gate_count)
        return self._candidate(netlist, estimated_cost(netlist, self.options).neurons)

    def _annealed(self, netlist: Netlist, moves: int) -> _Candidate:
        return self._candidate(*self._anneal(netlist, self.objective, moves))

    def _after_trial(self, netlist: Netlist) -> _Candidate:
        """Where layers matter, half of a trial goes to emptying the last ones."""
        moves = self.annealer.effort.trial_moves
        self.trials += 1
        if not self.objective.allows_any_depth:
            moves //= 2
            netlist, _ = self._anneal(netlist, Objective.EARLY, moves)
        return self._annealed(netlist, moves)

    def _anneal(self, netlist: Netlist, objective: Objective, moves: int) -> tuple[Netlist, int]:
        temperature = {
            Objective.EARLY: self.annealer.effort.early_temperature,
            Objective.NEURONS: _FIRST_TEMPERATURE_WITH_RELAYS,
        }.get(objective, _FIRST_TEMPERATURE)
        result, cost = self.annealer.run(netlist, objective, moves, temperature)
        return result.after(netlist), cost

    def _candidate(self, netlist: Netlist, neurons: int) -> _Candidate:
        layers = 0
        if self.options.goal == "depth":
            layers = int(earliest_layers(reconnected(Neurons.wired_like(netlist))[0]).max())
        return _Candidate(Cost.of(neurons, layers, self.options), netlist.gate_count, netlist)


def optimize(source: Netlist, others: Iterable[Netlist], options: Options) -> Netlist:
    """The cheapest netlist found, starting from `source` or the equal `others`. It has no names."""
    objective = _objective(options)
    source = simplified(source)
    starts = [source]
    effort = annealing_effort(options.opt, source.gate_count, objective is Objective.NEURONS)
    with progress.task("optimising", effort.moves) as advance:
        if objective is not Objective.GATES:
            starts += [*map(simplified, others), rebalance(source, effort.margin).after(source)]
        best = _NetlistSearch(objective, options, Annealer(effort, advance)).best_from(starts)
    if options.opt == 3 and not abc_program():
        note = "-O3 searched without ABC, which comes with the `yosys` extra"
        return replace(best, notes=(*best.notes, note))
    return best


def _objective(options: Options) -> Objective:
    if options.layout == "layered":
        return Objective.NEURONS
    return Objective.GATES_AT_DEPTH if options.goal == "depth" else Objective.GATES


def _passes(objective: Objective, level: int) -> list[Pass]:
    passes = _AREA_PASSES if objective.allows_any_depth else _DEPTH_PASSES
    if level < 3 or not abc_program():
        return passes
    scripts = _AREA_SCRIPTS if objective.allows_any_depth else _DEPTH_SCRIPTS
    return [*(partial(by_abc, script=script) for script in scripts), *passes]
