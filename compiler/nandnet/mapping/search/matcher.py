"""Many matches for each signal of a circuit.

A match is a neuron or a sum. Each gate gets those of its cuts, and then wider ones, in which
fanins are replaced by matches of their own. The neurons that a sum needs become signals too.
Signals with a match in common are one signal, which is how a full adder's sum finds its carry.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from nandnet.ir import FALSE, TRUE
from nandnet.logic.effort import Breadth
from nandnet.logic.graphs.aig import Literal, mapped
from nandnet.logic.graphs.cuts import Cut, Leaves, priority_cuts, trivial_cut
from nandnet.logic.sat.choices import Choice, ChoiceGraph
from nandnet.mapping.search.identification import as_neuron, as_sums
from nandnet.mapping.search.inequalities import (
    NEVER,
    Inequality,
    Limits,
    TwoLayers,
    gather,
    look_ahead,
    reduced,
    substitute,
)
from nandnet.support import progress


@dataclass(slots=True)
class SignalMatches:
    neurons: list[Inequality] = field(default_factory=list)
    sums: list[Inequality] = field(default_factory=list)
    cuts: list[Cut] = field(default_factory=list)
    priority: list[Inequality] = field(default_factory=list)
    """The priority matches: the few neurons that a fanout tries to absorb."""


class Matcher:
    """Signal 0 is false, and the sources follow it."""

    def __init__(self, source_count: int, limits: Limits, breadth: Breadth) -> None:
        self.source_count, self.limits, self._breadth = source_count, limits, breadth
        self.signals = [SignalMatches([NEVER]), *(SignalMatches() for _ in range(source_count))]
        self._known: dict[Inequality, Literal] = {}
        # Estimates that rank matches, by literal: the first layer that can supply it, the first
        # in which it is a neuron, and its area flow, which is one fanout's share of the neurons.
        self._layer = [0] * 2 * len(self.signals)
        self._neuron_layer = self._layer.copy()
        self._area_flow = [0.0] * len(self._layer)

    def add_circuit(self, graph: ChoiceGraph) -> list[Literal]:
        """Returns the literals of its roots."""
        images = {node: 2 * node for node in range(self.source_count + 1)}
        halves = graph.halves()
        with progress.task("finding neurons", len(graph.nodes)) as advance:
            for number, choices, fanout in graph.nodes:
                choices = [
                    (images[a >> 1] ^ (a & 1), images[b >> 1] ^ (b & 1), negated)
                    for a, b, negated in choices
                ]
                images[number] = self._add_node(choices, fanout, is_half=number in halves)
                advance(1)
        return mapped(graph.roots, images)

    def add_match(self, literal: Literal, match: TwoLayers) -> None:
        """Another way to compute a gate's literal."""
        if not self.signals[literal >> 1].priority:
            return
        if match.is_tight and len(match.terms) == 1:
            [(weight, only)] = match.terms
            self._record(literal, [only.negated_if(weight < 0)], [], 1)
        elif outer := self._over_neurons(match):
            self._record(literal, [outer], [outer] if match.is_tight else [], 1)

    def _add_node(self, choices: list[Choice], fanout: int, is_half: bool) -> Literal:
        """Half of an XOR gets only the neurons of its cuts: the whole gets the other matches."""
        for a, b, negated in choices:
            if a == b or min(a, b) <= TRUE:
                return (FALSE if min(a, b) == FALSE else max(a, b)) ^ negated
        fanins = [(self._cuts(a), self._cuts(b), negated) for a, b, negated in choices]
        cuts = list(priority_cuts(fanins, self._breadth.leaves, self._choose))
        neurons: list[Inequality] = []
        others = []
        for cut in cuts:
            if neuron := as_neuron(cut.table, len(cut.leaves)):
                neurons.append(neuron.over(cut.leaves))
            else:
                others.append(cut)
        neurons = list(filter(self.limits.allow, dict.fromkeys(neurons)))
        wider, sums = ([], []) if is_half else (self._wider(neurons), self._sums(others))
        literal = self._define(neurons + wider, sums, fanout)
        signal = self.signals[literal >> 1]
        if signal.priority and not signal.cuts:
            signal.cuts = [~cut for cut in cuts] if literal & 1 else cuts
        return literal

    def _cuts(self, literal: Literal) -> list[Cut]:
        cuts = [trivial_cut(literal >> 1), *self.signals[literal >> 1].cuts]
        return [~cut for cut in cuts] if literal & 1 else cuts

    def _choose(self, candidates: list[Leaves]) -> list[Leaves]:
        """The earliest cuts, and then the smallest."""
        layer, flow, most = self._layer, self._area_flow, self._breadth.cuts
        ranked = sorted(
            (max([layer[2 * s] for s in cut]), sum([flow[2 * s] + 0.1 for s in cut]), cut)
            for cut in candidates
        )
        cuts = [cut for _, _, cut in ranked]
        return [*cuts[: most // 2], *sorted(cuts[most // 2 :], key=len)][: most - 1]

    def _sums(self, cuts: list[Cut]) -> list[Inequality]:
        found = []
        for leaves, table in cuts:
            if shapes := as_sums(table, len(leaves)):
                layer = max([self._layer[2 * leaf] for leaf in leaves])
                found.append((layer, min(len(shape.terms) for shape in shapes), leaves, shapes))
        found.sort()
        earliest, rest = found[: self._breadth.sums - 1], found[self._breadth.sums - 1 :]
        shortest = sorted(rest, key=lambda each: (each[1], len(each[2])))[:1]
        sums = [
            self._over_neurons(shape.over(leaves))
            for _, _, leaves, shapes in earliest + shortest
            for shape in shapes[: self._breadth.shapes]
        ]
        return [each for each in sums if each]

    def _over_neurons(self, match: TwoLayers) -> Inequality | None:
        terms, threshold, _ = match
        if not all(self.limits.allow(term) for _, term in terms):
            return None
        outer = gather([(weight, self._helper(term)) for weight, term in terms], threshold)
        return outer if self.limits.allow(outer) else None

    def _helper(self, neuron: Inequality) -> Literal:
        """The literal of a neuron that need not be a gate of the netlist."""
        known = self._find(neuron)
        return (
            self._define([neuron, *self._one_layer_earlier(neuron)], [], 1)
            if known is None
            else known
        )

    def _find(self, neuron: Inequality) -> Literal | None:
        if len(neuron.literals) < 2:
            return neuron.literals[0] if neuron.literals else int(neuron.threshold <= 0)
        negate = neuron.literals[0] & 1
        known = self._known.get(neuron.negated_if(negate))
        return known and known ^ negate

    def _define(self, neurons: list[Inequality], sums: list[Inequality], fanout: int) -> Literal:
        """The literal that all these matches compute, which may be known already."""
        known = [found for each in neurons + sums if (found := self._find(each)) is not None]
        literal = min(known) if known else self._new_signal()
        if self.signals[literal >> 1].priority or not known:
            self._record(literal, neurons, sums, fanout)
        return literal

    def _new_signal(self) -> Literal:
        self.signals.append(SignalMatches())
        for estimates in (self._layer, self._neuron_layer, self._area_flow):
            estimates += [1 << 30] * 2
        return 2 * len(self.signals) - 2

    def _record(
        self, literal: Literal, neurons: list[Inequality], sums: list[Inequality], fanout: int
    ) -> None:
        signal, even = self.signals[literal >> 1], literal & ~1
        for matches, kept in ((neurons, signal.neurons), (sums, signal.sums)):
            for match in matches:
                match = match.negated_if(literal & 1)
                if match in kept or not {even, even + 1}.isdisjoint(match.literals):
                    continue
                kept.append(match)
                if match.literals:
                    negate = match.literals[0] & 1
                    self._known.setdefault(match.negated_if(negate), even + negate)
        if signal.neurons:
            self._rank(signal, even, fanout)

    def _rank(self, signal: SignalMatches, literal: Literal, fanout: int) -> None:
        """Bring its priority matches and its estimates up to date."""
        earliest = sorted(signal.neurons, key=self._timing)
        cheapest = min(signal.neurons, key=self._area)
        signal.priority = list(dict.fromkeys([*earliest[:2], cheapest]))
        as_neuron = self._timing(earliest[0])[0]
        as_sum = min(map(self._sum_layer, signal.sums), default=as_neuron)
        cost = min([self._area(cheapest), *(self._area(each) - 1 for each in signal.sums)])
        for each in (literal, literal ^ 1):
            self._layer[each] = min(as_neuron, as_sum)
            self._neuron_layer[each] = min(as_neuron, as_sum + 1)
            self._area_flow[each] = cost / fanout

    def _timing(self, neuron: Inequality) -> tuple[int, int]:
        """Its first layer, and then its weights: light ones leave a fanout room to absorb it."""
        layers = map(self._layer.__getitem__, neuron.literals)
        return 1 + max(layers, default=0), sum(neuron.weights)

    def _sum_layer(self, match: Inequality) -> int:
        return max(map(self._neuron_layer.__getitem__, match.literals), default=0)

    def _area(self, neuron: Inequality) -> float:
        return 1 + sum(map(self._area_flow.__getitem__, neuron.literals))

    def _wider(self, neurons: list[Inequality]) -> list[Inequality]:
        """The earliest and the cheapest that the neurons become by absorbing their fanins."""
        wider = [found for neuron in neurons for found in self._one_layer_earlier(neuron)]
        wider += [found for n in neurons if len(n.literals) == 2 for found in self._absorbing(n)]
        wider = sorted((n for n in dict.fromkeys(wider) if n not in neurons), key=self._timing)
        half = self._breadth.widened // 2
        wider = wider[:half] + sorted(wider[half:], key=self._area)[:half]
        earliest = min(neurons + wider, key=self._timing)
        if not self.limits.allow(earliest, growth=4):
            wider += self._looking_ahead(earliest)
        return wider

    def _one_layer_earlier(self, neuron: Inequality) -> Iterator[Inequality]:
        """The neuron a layer earlier, if it can absorb all of its latest fanins."""
        layer = self._timing(neuron)[0] - 1
        merges = []
        for literal in neuron.literals:
            if self._layer[literal] == layer:
                priority = self.signals[literal >> 1].priority
                if not priority or self._timing(priority[0])[0] > layer:
                    return
                merges.append((sum(priority[0].weights), literal, priority[0]))
        for _, literal, inner in sorted(merges):
            if (merged := self._merge(neuron, literal, inner)) is None:
                return
            neuron = merged
        yield neuron

    def _absorbing(self, neuron: Inequality) -> list[Inequality]:
        """The neuron with each combination of priority matches in the place of its fanins."""
        found = [neuron]
        for literal in neuron.literals:
            merged = [
                self._merge(outer, literal, inner)
                for outer in found
                for inner in self.signals[literal >> 1].priority
            ]
            found += filter(None, merged)
        return found[1:]

    def _merge(self, outer: Inequality, literal: Literal, inner: Inequality) -> Inequality | None:
        if literal not in outer.literals:
            return None
        merged = substitute(outer, literal, inner.negated_if(literal & 1))
        return merged if merged and self.limits.allow(merged) else None

    def _looking_ahead(self, neuron: Inequality) -> Iterator[Inequality]:
        """The neuron with lighter weights, after two helpers have summed up its early fanins."""
        latest = self._timing(neuron)[0] - 1
        early = {literal for literal in neuron.literals if self._layer[literal] < latest}
        if len(early) > 2 and (parts := look_ahead(neuron, early)):
            generate, propagate, late = parts
            # `generate` implies `propagate`, so one more of them is what `late` is worth.
            spare = sum(late.weights) - late.threshold
            scale = max(late.threshold, spare + 1)
            terms = [
                (scale, self._helper(generate)),
                (scale, self._helper(propagate)),
                *late.terms(),
            ]
            lighter = reduced(gather(terms, scale + late.threshold))
            if self.limits.allow(lighter):
                yield lighter
