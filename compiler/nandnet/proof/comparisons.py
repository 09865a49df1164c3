"""Taking the sums out of a proof, since SAT cannot show two unlike adder trees to be equal.

The source's sums are counted into comparisons, and the counting is checked. Each wide
comparison then becomes a free input, which stands for every neuron that seems to be the same
inequality: one with the same weights on wires that simulate alike. That is only a guess, so those
wires become outputs that must be proved equal too. If they are, for any values of the free inputs,
then each guess was right, from the first layer up. What is left is shallow, and has no adders.
"""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from nandnet.ir import (
    FALSE,
    TRUE,
    Builder,
    Bus,
    Cell,
    Design,
    Netlist,
    Network,
    Port,
    Unfolded,
    Wire,
)
from nandnet.logic.cells.counting import Counting
from nandnet.logic.cells.sums import Comparison, Sum, Term
from nandnet.proof.reference import counted_reference, wire_values
from nandnet.proof.unfolded_relus import RampWires
from nandnet.recovery import NeuronBuilder, rebuild_neurons
from nandnet.support.garbage_collection import no_cycle_collection

_VECTORS = 1024
_ALL_VECTORS = (1 << _VECTORS) - 1
_MOST_INPUTS_AS_GATES = 6
"""A comparison so narrow may equal a neuron that was made from gates, and SAT can afford it."""

_Groups = dict[int, tuple[Term, ...]]
"""An inequality's terms, by the class of their wires."""


class _OverClasses(NamedTuple):
    classes: tuple[int, ...]
    weights: tuple[int, ...]
    threshold: int


@no_cycle_collection()
def without_cells(
    design: Design, counting: Counting, network: Network, unfolded: Unfolded | None = None
) -> tuple[Netlist, Netlist]:
    """Two netlists that are equal only if a network equals a design with the same ports.

    They may differ though it does, as when the network was not counted in this way. It is of steps,
    or of ReLUs that come with their `unfolded` neurons.
    """
    design = counted_reference(design, counting, kept=network.names)
    builder = _SimulatingBuilder(design.name)
    matcher = _CellMatcher(builder, builder.input(Port("cells", 1 + len(design.cells))))
    sources = builder.input(Port("sources", design.source_count))
    wires = wire_values(design, [FALSE, TRUE, *sources], builder.nand, matcher.add_cell)
    if unfolded:
        ramps = RampWires(network, unfolded, builder, sources, matcher.add_ramp)
        emitted, zeros = ramps.sinks, ramps.presumed_false
    else:
        units = rebuild_neurons(network, builder, sources, matcher.add_neuron)
        emitted, zeros = units[network.output_units].tolist(), []
    sinks = [wires[wire] for wire in design.output_wires.tolist()]
    pairs = [*matcher.pairs, *zip(sinks, emitted, strict=True), *((x, FALSE) for x in zeros)]
    return _two_netlists(builder, pairs)


def _two_netlists(builder: Builder, pairs: Sequence[tuple[Wire, Wire]]) -> tuple[Netlist, Netlist]:
    """One for the first wire of each pair, and one for the second."""
    builder.output(Port("pairs", 2 * len(pairs)), [wire for pair in pairs for wire in pair])
    both, outputs = builder.finish(), (Port("paired", len(pairs)),)
    first, second = (
        replace(both, outputs=outputs, output_wires=both.output_wires[side::2]) for side in (0, 1)
    )
    return first.pruned(), second.pruned()


class _SimulatingBuilder(Builder):
    """Knows each wire's values on some random vectors, as the bits of an int."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._random = random.Random(0)
        self._values = [0, _ALL_VECTORS]
        self._classes = {0: 0}
        self.literals = [0, 1]
        """Twice each wire's class, plus 1 if it is opposed to it. Class 0 seems to be constant."""

    def nand(self, a: Wire, b: Wire) -> Wire:
        if (wire := super().nand(a, b)) == len(self._values):
            self._record(_ALL_VECTORS ^ self._values[a] & self._values[b])
        return wire

    def _sources(self, width: int) -> Bus:
        for _ in range(width):
            # Half of the vectors lean to 0, which wakes wide tests of equality.
            a, b, c, d = (self._random.getrandbits(_VECTORS) for _ in range(4))
            self._record(a & (b & c & d | _ALL_VECTORS >> _VECTORS // 2))
        return super()._sources(width)

    def _record(self, values: int) -> None:
        opposed = values & 1
        number = self._classes.setdefault(values ^ _ALL_VECTORS * opposed, len(self._classes))
        self._values.append(values)
        self.literals.append(2 * number + opposed)


class _CellMatcher:
    def __init__(self, builder: _SimulatingBuilder, free_inputs: Bus) -> None:
        self._builder, self._neurons = builder, NeuronBuilder(builder)
        self._free_inputs = iter(free_inputs)
        self._cells: dict[_OverClasses, tuple[Wire, _Groups]] = {}
        self.pairs: dict[tuple[Wire, Wire], None] = {}
        """The wires that must be equal, for the guesses to be right."""

    def add_cell(self, cell: Cell, inputs: Bus) -> list[Wire]:
        assert isinstance(cell, Comparison)
        # Doubled, as the mapper emits them.
        terms = [(2 * weight, wire) for weight, wire in zip(cell.weights, inputs, strict=True)]
        threshold = 2 - 2 * cell.constant
        key, groups = self._normalised(terms, threshold)
        if key not in self._cells and len(key.classes) > _MOST_INPUTS_AS_GATES:
            self._cells[key] = next(self._free_inputs), groups
        return [self._matched(key, groups) or self._neurons.at_least(terms, threshold)]

    def add_neuron(self, terms: Iterable[Term], threshold: int) -> Wire:
        terms = list(terms)
        is_wide = len(terms) > _MOST_INPUTS_AS_GATES
        free_input = is_wide and self._matched(*self._normalised(terms, threshold))
        return free_input or self._neurons.at_least(terms, threshold)

    def add_ramp(self, terms: Iterable[Term], threshold: int) -> Wire:
        """A ramp's weights are not doubled, and may be those of a comparison's NOT."""
        terms = [(2 * weight, wire) for weight, wire in terms]
        opposite = [(-weight, wire) for weight, wire in terms], 2 - 2 * threshold
        if free_input := self._matched(*self._normalised(*opposite)):
            return self._builder.not_(free_input)
        return self.add_neuron(terms, 2 * threshold)

    def _normalised(self, terms: list[Term], threshold: int) -> tuple[_OverClasses, _Groups]:
        """The inequality over classes, and the terms of each class."""
        weights: dict[int, int] = defaultdict(int)
        groups: _Groups = defaultdict(tuple)
        for weight, wire in terms:
            if (literal := self._builder.literals[wire]) & 1:
                weight, threshold = -weight, threshold - weight
            weights[literal >> 1] += weight
            groups[literal >> 1] += ((weight, wire),)
        classes = tuple(sorted([each for each, weight in weights.items() if each and weight]))
        return _OverClasses(classes, tuple(map(weights.__getitem__, classes)), threshold), groups

    def _matched(self, key: _OverClasses, groups: _Groups) -> Wire | None:
        """A cell's free input, on condition that each class adds up to the same in both."""
        if key not in self._cells:
            return None
        free_input, known = self._cells[key]
        for each in groups.keys() | known.keys():
            if (ours := known.get(each, ())) != (theirs := groups.get(each, ())):
                self.pairs |= dict.fromkeys(self._equal_if(ours, theirs))
        return free_input

    def _equal_if(self, a: Sequence[Term], b: Sequence[Term]) -> Iterable[tuple[Wire, Wire]]:
        """The pairs of wires on which it depends whether two sums are equal."""
        if len(a) == len(b) == 1 and a[0][0] == b[0][0]:
            return [(self._in_class_sense(a[0][1]), self._in_class_sense(b[0][1]))]
        width = sum(abs(weight) for weight, _ in (*a, *b)).bit_length()
        return zip(self._digits(a, width), self._digits(b, width), strict=True)

    def _digits(self, terms: Sequence[Term], width: int) -> Sequence[Wire]:
        wires = tuple(self._in_class_sense(wire) for _, wire in terms)
        total = Sum(tuple(weight for weight, _ in terms), 0, width)
        return total.to_gates(self._builder, wires, shallow=False)

    def _in_class_sense(self, wire: Wire) -> Wire:
        return self._builder.not_(wire) if self._builder.literals[wire] & 1 else wire
