"""Reading a threshold network with the help of the sums that its mapper multiplied out.

A compiled network has no neuron for most XORs: each reader adds up a few neurons instead. Gate by
gate, that gives wide adders which share no wire with the source. So the mapper also hands over its
neurons *unfolded*, with a row for each sum. Those are narrow, and they become the gates.

Each unfolded row is multiplied out again here, and an emitted neuron gets the gates of the row that
gives exactly its inequality. That is right if every sum is always 0 or 1, which is left to prove.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from math import gcd

import numpy as np

from nandnet.ir import FALSE, FIRST_INPUT, TRUE, Builder, Bus, Network, Unfolded, Wire
from nandnet.layout import join
from nandnet.logic.cells.inequality import Inequalities
from nandnet.logic.cells.sums import Term
from nandnet.proof.arithmetic import Constraint, Form, total
from nandnet.recovery import Logic, rebuild_neurons
from nandnet.support.garbage_collection import no_cycle_collection


@no_cycle_collection()
def unfolded_step_logic(network: Network, unfolded: Unfolded) -> Logic:
    """The network's logic, on condition that the netlist's named wires are always 0."""
    builder = Builder(network.name)
    gates, sources = _KnownNeurons(builder), builder.sources_like(network)
    out_of_range = _build_rows(join(unfolded, "skip", set()), builder, gates, tuple(sources))
    wires = rebuild_neurons(network, builder, sources, gates.at_least)
    for wire in out_of_range:
        builder.name(str(wire), wire)
    builder.sinks_like(network, wires[network.output_units].tolist())
    netlist, renumbered = builder.finish_with_wires()
    return Logic(netlist, renumbered[wires])


class _KnownNeurons:
    """A wire for each inequality over wires, however it is scaled or its NOTs are written."""

    def __init__(self, builder: Builder) -> None:
        self._builder, self._inequalities = builder, Inequalities(builder)
        self._known: dict[Constraint, Wire] = {}

    def at_least(self, terms: Iterable[Term], threshold: int) -> Wire:
        neuron = self._normalised(terms, threshold)
        if (wire := self._known.get(neuron)) is not None:
            return wire
        weights = dict(sorted(neuron.weights))
        return self._add(neuron, self._inequalities.at_least(weights, neuron.threshold))

    def remember(self, terms: list[Term], threshold: int, wire: Wire) -> Wire:
        """Returns the wire that it has from now on, which is another if it had one already."""
        if len((neuron := self._normalised(terms, threshold)).weights) <= 2:
            return self.at_least(terms, threshold)  # Relays and NANDs are read without asking.
        return self._add(neuron, wire)

    def _add(self, neuron: Constraint, wire: Wire) -> Wire:
        if neuron not in self._known:
            self._known[neuron], self._known[~neuron] = wire, self._builder.not_(wire)
        return self._known[neuron]

    def _normalised(self, terms: Iterable[Term], threshold: int) -> Constraint:
        """Over the earlier of each wire and its NOT."""
        form: Form = defaultdict(int)
        for weight, wire in terms:
            if (opposite := self._builder.not_(wire)) < wire:
                weight, wire, threshold = -weight, opposite, threshold - weight
            form[wire] += weight
        form.pop(FALSE, None)
        return Constraint.of(form, threshold)


def _build_rows(rows: Unfolded, builder: Builder, gates: _KnownNeurons, sources: Bus) -> list[Wire]:
    """Returns the wires that tell when a sum is above 1 or below 0.

    Each unit gets a wire, and a value: a form over the units that are no sums.
    """
    out_of_range = []
    wires = [FALSE, TRUE, *sources]
    values: list[Form] = [{unit: 1} for unit in range(len(wires))]
    data = rows.weights.data.astype(np.int64).tolist()
    columns = (rows.weights.indices + FIRST_INPUT).tolist()
    spans = pairwise(rows.weights.indptr)
    for (start, stop), bias, is_sum in zip(spans, rows.biases, rows.is_sum, strict=True):
        weights, read, threshold = data[start:stop], columns[start:stop], 1 - int(bias)
        terms = list(zip(weights, map(wires.__getitem__, read), strict=True))
        wires.append(gates.at_least(terms, threshold))
        operands = [values[unit] for unit in read]
        if is_sum:
            out_of_range.append(gates.at_least(terms, threshold + 1))
            out_of_range.append(builder.not_(gates.at_least(terms, threshold - 1)))
            values.append(total([*zip(weights, operands, strict=True), (int(bias), {TRUE: 1})]))
            continue
        scale = gcd(2, *weights)  # The mapper doubles them last.
        form = total(zip([w // scale for w in weights], operands, strict=True))
        least = -(-threshold // scale) - form.pop(TRUE, 0)
        # The mapper may have cut down the weights of the neuron's NOT, which can give others.
        for sign, level in ((1, least), (-1, 1 - least)):
            cut, level = _saturated({unit: sign * w for unit, w in form.items()}, level)
            terms = [(sign * weight, wires[unit]) for unit, weight in cut.items()]
            wires[-1] = gates.remember(terms, level if sign > 0 else 1 - level, wires[-1])
        values.append({len(values): 1})
    return out_of_range


def _saturated(form: Form, threshold: int) -> tuple[Form, int]:
    """The same inequality, with no weight larger than it takes to meet it alone, or to fail it."""
    needed = threshold - sum(weight for weight in form.values() if weight < 0)
    spare = sum(weight for weight in form.values() if weight > 0) - threshold
    if needed <= 0 or spare < 0:
        return form, threshold
    meets = max(map(abs, form.values())) > needed
    most = needed if meets else spare + 1
    cut = {unit: max(-most, min(weight, most)) for unit, weight in form.items()}
    if meets:
        return cut, needed + sum(weight for weight in cut.values() if weight < 0)
    return cut, sum(weight for weight in cut.values() if weight > 0) - spare
