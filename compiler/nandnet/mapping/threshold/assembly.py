"""From chosen matches to weights.

Sums are multiplied out into their fanouts, and relays are left for the layout to place. Every
weight is doubled and the bias is odd, so that w·x + b is never nearer to 0 than 1.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from nandnet.ir import Interface
from nandnet.logic.aig import Literal
from nandnet.mapping import Neurons
from nandnet.mapping.selection import Selection
from nandnet.mapping.threshold.inequalities import Inequality, copy_of, gather, reduced


def assemble(selection: Selection, interface: Interface, wanted: Sequence[Literal]) -> Neurons:
    """The wanted literals are the table's roots, which are the outputs."""
    table = selection.table
    # Each slot's value, as a tight inequality over the sources and the neurons so far.
    values = {slot: copy_of(2 * slot + 2) for slot in range(table.source_count)}
    neurons: list[Inequality] = []
    for slot, number, fanins in selection.in_order():
        match = table.matches[number]
        value = _multiplied_out(match, [values[fanin] for fanin in fanins])
        is_relay = match.weights == value.weights == (1,) and selection.depth
        if table.prices[number] and not is_relay:
            neurons.append(reduced(value))
            value = copy_of(2 * (table.source_count + len(neurons)))
        values[slot] = value
    roots = zip(selection.root_slots, wanted, strict=True)
    found = [values[root].literals[0] ^ (x & 1) for root, x in roots]
    return to_neurons(interface, neurons, found)


def _multiplied_out(match: Inequality, operands: list[Inequality]) -> Inequality:
    terms, threshold = [], match.threshold
    for (weight, literal), operand in zip(match.terms(), operands, strict=True):
        operand = operand.negated_if(literal & 1)
        terms += operand.terms(weight)
        threshold += weight * (operand.threshold - 1)
    return gather(terms, threshold)


def to_neurons(
    interface: Interface, neurons: Sequence[Inequality], outputs: Sequence[Literal]
) -> Neurons:
    """Signal k + 1 is unit k. A neuron is emitted as its own NOT where that is what is wanted."""
    sources = interface.source_count
    wanted = set(outputs)
    units = {2 * unit + 2: unit for unit in range(sources)}
    rows: list[Inequality] = []

    def emit(literal: Literal, neuron: Inequality) -> None:
        units[literal] = sources + len(rows)
        rows.append(neuron)

    def on_units(neuron: Inequality) -> Inequality:
        terms = [
            (w, 2 * units[x] + 2 if x in units else 2 * units[x ^ 1] + 3) for w, x in neuron.terms()
        ]
        return gather(terms, neuron.threshold)

    for signal, neuron in enumerate(map(on_units, neurons), sources + 1):
        # A neuron that nothing asks for takes the sense in which more of its weight is positive.
        against = sum(w if x & 1 else -w for w, x in neuron.terms()) > 0
        for literal in sorted(wanted & {2 * signal, 2 * signal + 1}) or [2 * signal + against]:
            emit(literal, neuron.negated_if(literal & 1))
    for literal in sorted(wanted - units.keys()):
        emit(literal, copy_of(literal))

    data = [-2.0 * w if x & 1 else 2.0 * w for row in rows for w, x in row.terms()]
    columns = np.array([(x >> 1) - 1 for row in rows for x in row.literals], dtype=np.int32)
    offsets = np.cumsum([0, *(len(row.literals) for row in rows)], dtype=np.int32)
    biases = [1.0 + 2 * (sum(w for w, x in row.terms() if x & 1) - row.threshold) for row in rows]
    return Neurons(
        interface,
        csr_array((np.array(data), columns, offsets), shape=(len(rows), sources + len(rows))),
        np.array(biases),
        np.array([units[literal] for literal in outputs], dtype=np.int64),
    )
