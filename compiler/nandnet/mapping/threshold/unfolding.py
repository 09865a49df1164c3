"""Reading a threshold network with the help of the sums that its mapper multiplied out.

A compiled network has no neuron for most XORs: each reader adds up a few neurons instead. Gate by
gate, that gives wide adders which share no wire with the source. So the mapper also hands over its
neurons *unfolded*, with a row for each sum. Those are narrow, and they become the gates.

Each unfolded row is multiplied out again here, and an emitted neuron gets the gates of the row that
gives exactly its inequality. That is right if every sum is always 0 or 1, which is left to prove.
"""

from collections.abc import Iterable
from itertools import pairwise
from math import gcd

import numpy as np

from nandnet.ir import Builder, Bus, Network, Wire
from nandnet.logic.cells.inequality import Inequalities
from nandnet.logic.cells.sums import Term
from nandnet.mapping import Logic, Neurons, join, rebuild_neurons
from nandnet.mapping.threshold.inequalities import (
    Inequality,
    copy_of,
    gather,
    multiplied_out,
    reduced,
)
from nandnet.support.garbage_collection import no_cycle_collection


@no_cycle_collection()
def recover_unfolded(network: Network, unfolded: Neurons) -> Logic:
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
        self._known: dict[Inequality, Wire] = {}

    def at_least(self, terms: Iterable[Term], threshold: int) -> Wire:
        neuron = self._normalised(terms, threshold)
        if (wire := self._known.get(neuron)) is not None:
            return wire
        weights = {x >> 1: -weight if x & 1 else weight for weight, x in neuron.terms()}
        least = neuron.threshold + sum(min(weight, 0) for weight in weights.values())
        return self._add(neuron, self._inequalities.at_least(weights, least))

    def remember(self, terms: Iterable[Term], threshold: int, wire: Wire) -> Wire:
        """Returns the wire that it has from now on, which is another if it had one already."""
        return self._add(self._normalised(terms, threshold), wire)

    def _add(self, neuron: Inequality, wire: Wire) -> Wire:
        if neuron not in self._known:
            self._known[neuron], self._known[~neuron] = wire, self._builder.not_(wire)
        return self._known[neuron]

    def _normalised(self, terms: Iterable[Term], threshold: int) -> Inequality:
        not_ = self._builder.not_
        over_literals = [(weight, min(2 * wire, 2 * not_(wire) + 1)) for weight, wire in terms]
        literals, weights, threshold = gather(over_literals, threshold)
        common = gcd(*weights) or 1
        return Inequality(literals, tuple([w // common for w in weights]), -(-threshold // common))


def _build_rows(rows: Neurons, builder: Builder, gates: _KnownNeurons, sources: Bus) -> list[Wire]:
    """Returns the wires that tell when a sum is above 1 or below 0.

    Each unit gets a wire, and a value: a tight inequality in which signal k + 1 is unit k.
    """
    out_of_range = []
    wires, values = list(sources), [copy_of(2 * unit + 2) for unit in range(len(sources))]
    data, columns = rows.weights.data.astype(np.int64).tolist(), rows.weights.indices.tolist()
    for (start, stop), bias in zip(pairwise(rows.weights.indptr), rows.biases, strict=True):
        weights, read, threshold = data[start:stop], columns[start:stop], 1 - int(bias)
        terms = list(zip(weights, map(wires.__getitem__, read), strict=True))
        wires.append(gates.at_least(terms, threshold))
        operands = [values[unit] for unit in read]
        if any(weight % 2 for weight in weights):
            out_of_range.append(gates.at_least(terms, threshold + 1))
            out_of_range.append(builder.not_(gates.at_least(terms, threshold - 1)))
            values.append(multiplied_out(weights, operands, threshold))
            continue
        neuron = multiplied_out([w // 2 for w in weights], operands, -(-threshold // 2))
        # The mapper may have reduced the neuron's NOT, which can give other weights.
        for each in dict.fromkeys([reduced(neuron), ~reduced(~neuron)]):
            terms = [(w, builder.literal(wires, x - 2)) for w, x in each.terms()]
            wires[-1] = gates.remember(terms, each.threshold, wires[-1])
        values.append(copy_of(2 * len(wires)))
    return out_of_range
