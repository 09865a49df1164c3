"""From chosen matches to weights.

Sums are multiplied out into their fanouts, and relays are left for the layout to place. Every
weight is doubled and the bias is odd, so that w·x + b is never nearer to 0 than 1.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from nandnet.ir import Interface
from nandnet.logic.graphs.aig import Literal
from nandnet.mapping import Neurons
from nandnet.mapping.selection import Selection
from nandnet.mapping.threshold.inequalities import (
    Inequality,
    copy_of,
    gather,
    multiplied_out,
    reduced,
)


def assemble(selection: Selection, interface: Interface, wanted: Sequence[Literal]) -> Neurons:
    """The wanted literals are the table's roots, which are the outputs."""
    table = selection.table
    # Each slot's value, as a tight inequality over the sources and the neurons so far.
    values = {slot: copy_of(2 * slot + 2) for slot in range(table.source_count)}
    neurons: list[Inequality] = []
    for slot, number, fanins in selection.in_order():
        match = table.matches[number]
        reads = zip(fanins, match.literals, strict=True)
        operands = [values[fanin].negated_if(x & 1) for fanin, x in reads]
        value = multiplied_out(match.weights, operands, match.threshold)
        is_relay = match.weights == value.weights == (1,) and selection.depth
        if table.prices[number] and not is_relay:
            neurons.append(reduced(value))
            value = copy_of(2 * (table.source_count + len(neurons)))
        values[slot] = value
    roots = zip(selection.root_slots, wanted, strict=True)
    found = [values[root].literals[0] ^ (x & 1) for root, x in roots]
    unfolded = _unfolded(selection, interface, wanted)
    return replace(to_neurons(interface, neurons, found), unfolded=unfolded)


def _unfolded(selection: Selection, interface: Interface, wanted: Sequence[Literal]) -> Neurons:
    """The same choice with nothing multiplied out, so with a row for each sum too."""
    table = selection.table
    literals = {slot: 2 * slot + 2 for slot in range(table.source_count)}
    rows: list[Inequality] = []
    sums: set[int] = set()
    for slot, number, fanins in selection.in_order():
        match, is_neuron = table.matches[number], table.prices[number]
        read = [literals[fanin] ^ (x & 1) for fanin, x in zip(fanins, match.literals, strict=True)]
        if match.weights == (1,) and not (is_neuron and read[0] >> 1 in sums):
            literals[slot] = read[0]
            continue
        rows.append(gather(zip(match.weights, read, strict=True), match.threshold))
        literals[slot] = 2 * (table.source_count + len(rows))
        if not is_neuron:
            sums.add(literals[slot] >> 1)
    # With a copy of each output at the end, `to_neurons` emits each row once, and in order.
    roots = zip(selection.root_slots, wanted, strict=True)
    rows += [copy_of(literals[root] ^ (x & 1)) for root, x in roots]
    signals = table.source_count + 1 + np.arange(len(rows))
    neurons = to_neurons(interface, rows, (2 * signals[len(rows) - len(wanted) :]).tolist())
    is_sum = np.isin(signals, list(sums))
    neurons.weights.data[is_sum.repeat(np.diff(neurons.weights.indptr))] /= 2
    neurons.biases[is_sum] = (neurons.biases[is_sum] + 1) / 2
    return neurons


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
