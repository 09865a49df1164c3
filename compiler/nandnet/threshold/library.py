"""Many recipes for each signal of a circuit.

A recipe is a neuron or a sum. Each gate gets those of its cuts, and then wider ones, in which
operands are replaced by recipes of their own. The neurons that a sum needs become signals too.
Signals with a recipe in common are one signal, which is how a full adder's sum finds its carry.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from nandnet.netlist import FALSE, TRUE, Netlist
from nandnet.progress import Advance
from nandnet.threshold.cuts import Cut, Leaves, conjunctions
from nandnet.threshold.functions import Sum, as_neuron, as_sums
from nandnet.threshold.inequalities import (
    NEVER,
    Inequality,
    Limits,
    Literal,
    copy_of,
    gather,
    look_ahead,
    reduced,
    substitute,
)

_ITSELF = 0b10


@dataclass(frozen=True)
class Breadth:
    """How much is kept for each gate."""

    leaves: int
    cuts: int
    sums: int
    widened: int


@dataclass(slots=True)
class Signal:
    neurons: list[Inequality] = field(default_factory=list)
    sums: list[Inequality] = field(default_factory=list)
    cuts: list[Cut] = field(default_factory=list)
    offers: list[Inequality] = field(default_factory=list)
    """The few neurons that readers try to absorb."""


class Library:
    """Signal 0 is false, and the sources follow it."""

    def __init__(self, source_count: int, limits: Limits, breadth: Breadth) -> None:
        self.source_count, self.limits, self._breadth = source_count, limits, breadth
        self.signals = [Signal([NEVER]), *(Signal() for _ in range(source_count))]
        self._known: dict[Inequality, Literal] = {}
        # Estimates that rank recipes, by literal: the first layer that can supply it, the first
        # in which it is a neuron, and one reader's share of the neurons behind it.
        self._layer = [0] * 2 * len(self.signals)
        self._neuron_layer = self._layer.copy()
        self._share = [0.0] * len(self._layer)

    def add_netlist(self, netlist: Netlist, advance: Advance) -> list[Literal]:
        """The literal of each wire. Each named gate is a signal that nothing looks inside."""
        named, readers = set(netlist.names.values()), _readers(netlist)
        literals = [FALSE, TRUE, *range(2, 2 * self.source_count + 2, 2)]
        for wire, (a, b) in enumerate(netlist.operands.tolist(), netlist.first_gate):
            literal = self._conjoin(literals[a], literals[b], readers[wire]) ^ 1
            literals.append(self._sealed(literal) if wire in named else literal)
            advance(1)
        return literals

    def add_recipe(self, literal: Literal, recipe: Sum, *, tight: bool) -> None:
        """Another way to compute a literal: a neuron, or if tight a sum, over new neurons."""
        if not self.signals[literal >> 1].offers:
            return
        if len(recipe[0]) == 1 and tight:
            (weight, only), *_ = recipe[0]
            self._record(literal, [only.negated_if(weight < 0)], [], 1)
        elif outer := self._over_neurons(recipe):
            self._record(literal, [] if tight else [outer], [outer] if tight else [], 1)

    def _conjoin(self, a: Literal, b: Literal, readers: int) -> Literal:
        if a == b or min(a, b) <= TRUE:
            return FALSE if min(a, b) == FALSE else max(a, b)
        cuts = list(conjunctions(self._cuts(a), self._cuts(b), self._breadth.leaves, self._choose))
        neurons: list[Inequality] = []
        others = []
        for cut in cuts:
            if neuron := as_neuron(cut.table, len(cut.leaves)):
                neurons.append(neuron.over(cut.leaves))
            else:
                others.append(cut)
        literal = self._define(neurons, self._sums(others), readers, self._breadth.widened)
        signal = self.signals[literal >> 1]
        if signal.offers and not signal.cuts:
            signal.cuts = [~cut for cut in cuts] if literal & 1 else cuts
        return literal

    def _cuts(self, literal: Literal) -> list[Cut]:
        cuts = [Cut((literal >> 1,), _ITSELF), *self.signals[literal >> 1].cuts]
        return [~cut for cut in cuts] if literal & 1 else cuts

    def _choose(self, candidates: list[Leaves]) -> list[Leaves]:
        """The gate's own operands, then the earliest cuts, then the smallest."""
        layer, share, most = self._layer, self._share, self._breadth.cuts
        ranked = sorted(
            (max([layer[2 * s] for s in cut]), sum([share[2 * s] + 0.1 for s in cut]), cut)
            for cut in candidates[1:]
        )
        cuts = [cut for _, _, cut in ranked]
        return [candidates[0], *cuts[: most // 2], *sorted(cuts[most // 2 :], key=len)][:most]

    def _sums(self, cuts: list[Cut]) -> list[Inequality]:
        found = []
        for leaves, table in cuts:
            if shapes := as_sums(table, len(leaves)):
                layer = max([self._layer[2 * leaf] for leaf in leaves])
                found.append((layer, min(len(terms) for terms, _ in shapes), leaves, shapes))
        found.sort()
        earliest, rest = found[: self._breadth.sums - 1], found[self._breadth.sums - 1 :]
        shortest = sorted(rest, key=lambda each: (each[1], len(each[2])))[:1]
        sums = [
            self._over_neurons((tuple((w, term.over(leaves)) for w, term in terms), threshold))
            for _, _, leaves, shapes in earliest + shortest
            for terms, threshold in shapes
        ]
        return [each for each in sums if each]

    def _over_neurons(self, recipe: Sum) -> Inequality | None:
        terms, threshold = recipe
        if not all(self.limits.allow(term) for _, term in terms):
            return None
        outer = gather([(weight, self._helper(term)) for weight, term in terms], threshold)
        return outer if self.limits.allow(outer) else None

    def _helper(self, neuron: Inequality) -> Literal:
        """The literal of a neuron that need not be a gate of the netlist."""
        known = self._find(neuron)
        return self._define([neuron], [], 1, 0) if known is None else known

    def _find(self, neuron: Inequality) -> Literal | None:
        if len(neuron.literals) < 2:
            return neuron.literals[0] if neuron.literals else int(neuron.threshold <= 0)
        negate = neuron.literals[0] & 1
        known = self._known.get(neuron.negated_if(negate))
        return known and known ^ negate

    def _define(
        self, neurons: list[Inequality], sums: list[Inequality], readers: int, widened: int
    ) -> Literal:
        """The literal that all these recipes compute, which may be known already."""
        neurons = self._widen(list(filter(self.limits.allow, neurons)), widened) or neurons
        known = [found for each in neurons + sums if (found := self._find(each)) is not None]
        literal = min(known) if known else self._new_signal()
        if self.signals[literal >> 1].offers or not known:
            self._record(literal, neurons, sums, readers)
        return literal

    def _new_signal(self) -> Literal:
        self.signals.append(Signal())
        for estimates in (self._layer, self._neuron_layer, self._share):
            estimates += [1 << 30] * 2
        return 2 * len(self.signals) - 2

    def _record(
        self, literal: Literal, neurons: list[Inequality], sums: list[Inequality], readers: int
    ) -> None:
        signal, even = self.signals[literal >> 1], literal & ~1
        for recipes, kept in ((neurons, signal.neurons), (sums, signal.sums)):
            for recipe in recipes:
                recipe = recipe.negated_if(literal & 1)
                if recipe in kept or not {even, even + 1}.isdisjoint(recipe.literals):
                    continue
                kept.append(recipe)
                if recipe.literals:
                    negate = recipe.literals[0] & 1
                    self._known.setdefault(recipe.negated_if(negate), even + negate)
        if not signal.neurons:
            return
        earliest = sorted(signal.neurons, key=self._speed)
        cheapest = min(signal.neurons, key=self._cost)
        signal.offers = list(dict.fromkeys([*earliest[:2], cheapest]))
        as_neuron = self._speed(earliest[0])[0]
        as_sum = min(
            (max([self._neuron_layer[x] for x in each.literals], default=0) for each in signal.sums),
            default=as_neuron,
        )
        cost = min([self._cost(cheapest), *(self._cost(each) - 1 for each in signal.sums)])
        for each in (even, even + 1):
            self._layer[each] = min(as_neuron, as_sum)
            self._neuron_layer[each] = min(as_neuron, as_sum + 1)
            self._share[each] = cost / readers

    def _sealed(self, literal: Literal) -> Literal:
        """A new signal that equals the literal, is always a neuron, and is never absorbed."""
        inside, sealed = self.signals[literal >> 1], self._new_signal()
        recipes = [each.negated_if(literal & 1) for each in inside.neurons + inside.sums]
        self.signals[-1].neurons = recipes if inside.offers else [copy_of(literal)]
        for each in (sealed, sealed + 1):
            self._layer[each] = self._neuron_layer[each] = self._neuron_layer[literal]
            self._share[each] = 0.0
        return sealed

    def _speed(self, neuron: Inequality) -> tuple[int, int]:
        """Its first layer, and then its weights: light ones leave readers room to absorb it."""
        layers = map(self._layer.__getitem__, neuron.literals)
        return 1 + max(layers, default=0), sum(neuron.weights)

    def _cost(self, neuron: Inequality) -> float:
        return 1 + sum(map(self._share.__getitem__, neuron.literals))

    def _widen(self, neurons: list[Inequality], most: int) -> list[Inequality]:
        """The neurons, and the best that they become by absorbing their operands."""
        if not neurons:
            return []
        wider = [found for neuron in neurons if (found := self._hastened(neuron))]
        if most:
            wider += self._absorbing(neurons[0])
            wider = [each for each in dict.fromkeys(wider) if each not in neurons]
            wider.sort(key=self._speed)
            wider = wider[: most // 2] + sorted(wider[most // 2 :], key=self._cost)[: most // 2]
            earliest = min(neurons + wider, key=self._speed)
            if not self.limits.allow(earliest, growth=4):
                wider += self._looking_ahead(earliest)
        return neurons + wider

    def _hastened(self, neuron: Inequality) -> Inequality | None:
        """The neuron a layer earlier, if it can absorb all of its latest operands."""
        layer = self._speed(neuron)[0] - 1
        merges = []
        for literal in neuron.literals:
            if self._layer[literal] == layer:
                offers = self.signals[literal >> 1].offers
                if not offers or self._speed(offers[0])[0] > layer:
                    return None
                merges.append((sum(offers[0].weights), literal, offers[0]))
        for _, literal, inner in sorted(merges):
            if (merged := self._merge(neuron, literal, inner)) is None:
                return None
            neuron = merged
        return neuron

    def _absorbing(self, neuron: Inequality) -> list[Inequality]:
        """The neuron with each choice of offers in the place of its operands."""
        found = [neuron]
        for literal in neuron.literals:
            merged = [
                self._merge(outer, literal, inner)
                for outer in found
                for inner in self.signals[literal >> 1].offers
            ]
            found += filter(None, merged)
        return found[1:]

    def _merge(self, outer: Inequality, literal: Literal, inner: Inequality) -> Inequality | None:
        if literal not in outer.literals:
            return None
        merged = substitute(outer, literal, inner.negated_if(literal & 1))
        return merged if merged and self.limits.allow(merged) else None

    def _looking_ahead(self, neuron: Inequality) -> Iterator[Inequality]:
        """The neuron with lighter weights, after two helpers have summed up its early operands."""
        latest = self._speed(neuron)[0] - 1
        early = {literal for literal in neuron.literals if self._layer[literal] < latest}
        if len(early) > 2 and (parts := look_ahead(neuron, early)):
            makes, passes, late = parts
            # `makes` implies `passes`, so one more of them is what `late` is worth.
            spare = sum(late.weights) - late.threshold
            scale = max(late.threshold, spare + 1)
            terms = [(scale, self._helper(makes)), (scale, self._helper(passes)), *late.terms()]
            lighter = reduced(gather(terms, scale + late.threshold))
            if self.limits.allow(lighter):
                yield lighter


def _readers(netlist: Netlist) -> list[int]:
    """For each wire, how many gates and outputs read it or its NOT."""
    a, b = netlist.operands.T
    origin = np.arange(netlist.wire_count)
    origin[netlist.first_gate :][a == b] = a[a == b]
    read = np.concatenate([a[a != b], b[a != b], netlist.output_wires])
    counts: list[int] = np.bincount(origin[read], minlength=len(origin)).clip(1).tolist()
    return counts
