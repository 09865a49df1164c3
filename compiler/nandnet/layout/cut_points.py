"""Joining the two ends of each cut point again, after any mapper, with a neuron for a kept wire.

A kept wire takes over the neuron that drives it, if nothing else reads that neuron. Otherwise it
gets a copy of the neuron, which adds no depth, or a relay if the driver is an input or is kept too.
In the `skip` layout a kept output gets its own neuron in the same way. In `layered` the last layer
gives every output one.
"""

from collections.abc import Set
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array, vstack

from nandnet.ir import (
    FALSE,
    STEP,
    TRUE,
    Builder,
    Interface,
    Layout,
    Matrix,
    Netlist,
    Neurons,
    bit_names,
)
from nandnet.layout.layers import RELAYS
from nandnet.support.arrays import Indices, Mask, Reals, follow

_Neurons = TypeVar("_Neurons", bound=Neurons)


def join(neurons: _Neurons, layout: Layout, kept: Set[str]) -> _Neurons:
    """The neurons of the circuit before it was cut. Their names are the kept wires."""
    neurons = _without_loops(neurons)
    joined, _ = _reconnect(_with_own_neurons(neurons, _needs_own_neuron(neurons, layout, kept)))
    return without_unread(joined)


def reconnected(neurons: Neurons) -> tuple[Neurons, Indices]:
    """With each cut point read straight from its driver, and each unit's new number."""
    return _reconnect(_without_loops(neurons))


def closed_gates(gates: Netlist) -> Netlist:
    """A netlist with its last cut joined. The cut points are its names."""
    wiring, builder = reconnected(Neurons.wired_like(gates))[0], Builder(gates.name)
    wires, operands = builder.sources_like(wiring.interface), wiring.weights.indices.tolist()
    spans = pairwise(wiring.weights.indptr.tolist())
    counts: Reals = wiring.weights.sum(axis=1)
    for (start, stop), count, bias in zip(spans, counts, wiring.biases, strict=True):
        if count == 2:
            wires.append(builder.nand(wires[operands[start]], wires[operands[stop - 1]]))
        else:  # A constant, or a gate with an operand that `_without_loops` set to 0.
            wires.append(TRUE if bias >= 0 else FALSE)
    for name, unit in wiring.names.items():
        builder.name(name, wires[unit])
    builder.sinks_like(wiring.interface, (wires[unit] for unit in wiring.output_units))
    return builder.finish()


def join_cells(
    neurons: Neurons, cuts: Indices, rows: Matrix, biases: Reals, *, apart: bool
) -> Neurons:
    """Join the cut points of `cut_at_cells`, where these new neurons drive the sources `cuts`.

    Two inputs of a cell may turn out to be one neuron, and unless `apart` their weights add up.
    """
    outputs = neurons.output_units.copy()
    outputs[cuts - neurons.source_count] = neurons.weights.shape[1] + np.arange(len(cuts))
    neurons = _without_loops(_extended(neurons, np.full(len(cuts), -1), rows, biases, outputs))
    is_cut = np.arange(len(outputs)) >= len(outputs) - len(_cut_units(neurons))
    joined, _ = _reconnect(_with_own_neurons(neurons, is_cut) if apart else neurons)
    joined.weights.sum_duplicates()
    joined.weights.eliminate_zeros()
    return without_unread(replace(joined, names={}))


def without_unread(neurons: _Neurons) -> _Neurons:
    needed, first = _fanouts(neurons) > 0, neurons.source_count
    needed[:first] = needed[list(neurons.names.values())] = True
    if needed.all():
        return neurons
    units, rows = np.cumsum(needed) - 1, np.flatnonzero(needed[first:])
    fewer = neurons.rearranged(
        rows,
        weights=_renumbered(neurons.weights[rows], units, int(needed.sum())),
        biases=neurons.biases[rows],
        output_units=units[neurons.output_units],
        names={name: int(units[unit]) for name, unit in neurons.names.items()},
    )
    return without_unread(fewer)


def _cut_units(neurons: Neurons) -> range:
    """The units that stand for the cut points. Their drivers are the last of the output units."""
    return range(neurons.source_count - len(neurons.interface.cut_points), neurons.source_count)


def _latest_cut(neurons: Neurons) -> Indices:
    """For each unit, the last cut point's unit that it is wired to, or -1."""
    cuts = _cut_units(neurons)
    latest = [-1] * cuts.start + list(cuts)
    offsets, sources = neurons.weights.indptr.tolist(), neurons.weights.indices.tolist()
    for start, stop in pairwise(offsets):
        latest.append(max(map(latest.__getitem__, sources[start:stop]), default=-1))
    return np.array(latest, dtype=np.int64)


def _without_loops(neurons: _Neurons) -> _Neurons:
    """A pass may wire a driver to a later cut point whose effect cancels out.

    The driver is then made anew with those points at 0, which leaves its function as it was.
    """
    if not (cuts := _cut_units(neurons)):
        return neurons
    latest, first = _latest_cut(neurons), neurons.source_count
    outputs, first_sink = neurons.output_units.copy(), len(neurons.output_units) - len(cuts)
    for wire in np.flatnonzero(latest[outputs[first_sink:]] >= cuts):
        cone = _cone(neurons, outputs[first_sink + wire], within=latest >= cuts[wire])
        count = neurons.weights.shape[1]
        copies = np.arange(count)
        copies[cone] = count + np.arange(len(cone))
        rows = neurons.weights[cone - first]
        rows.data[(cuts[wire] <= rows.indices) & (rows.indices < first)] = 0
        rows.eliminate_zeros()
        outputs[first_sink + wire] = copies[cone[-1]]
        rows = _renumbered(rows, copies, count + len(cone))
        neurons = _extended(neurons, cone - first, rows, neurons.biases[cone - first], outputs)
    return neurons


def _cone(neurons: Neurons, root: int, within: Mask) -> Indices:
    first, found, pending = neurons.source_count, {root}, [root]
    while pending:
        fanins = neurons.weights[[pending.pop() - first]].indices
        pending += (new := set(fanins[within[fanins] & (fanins >= first)].tolist()) - found)
        found |= new
    return np.array(sorted(found))


def _needs_own_neuron(neurons: Neurons, layout: Layout, names: Set[str]) -> Mask:
    """For each sink, whether forcing its unit must affect nothing that does not read the sink."""
    circuit, cuts, units = neurons.interface, _cut_units(neurons), neurons.output_units
    sources, sinks = circuit.source_names, bit_names(circuit.outputs)
    needs = np.zeros(len(units), dtype=np.bool_)
    if layout == "skip":
        needs[: len(sinks)] = [name in names for name in sinks]
    else:  # The last layer would copy a neuron that two sinks read, and forcing would miss one.
        needs[(cuts.start <= units) & (units < cuts.stop)] = True
    for sink in np.flatnonzero(units[: len(sinks)] < cuts.stop).tolist():
        if sources[units[sink]] in (sinks[sink], f"{circuit.name}.{sinks[sink]}"):
            needs[sink] = False  # The output is that input, or that kept wire, itself.
    needs[len(units) - len(cuts) :] = True
    return needs


def _with_own_neurons(neurons: _Neurons, needs: Mask) -> _Neurons:
    units, first = neurons.output_units, neurons.source_count
    is_shared = (_fanouts(neurons)[units] > 1) | (units < _cut_units(neurons).start)
    copied = np.flatnonzero(needs & is_shared & (units >= first))
    relayed = np.flatnonzero(needs & is_shared & (units < first))
    count, originals, (weight, bias) = neurons.weights.shape[1], units[copied] - first, RELAYS[STEP]
    relays = np.full(len(relayed), weight), units[relayed], np.arange(len(relayed) + 1)
    rows = csr_array(vstack([neurons.weights[originals], csr_array(relays, (len(relayed), count))]))
    biases = np.r_[neurons.biases[originals], np.full(len(relayed), bias)]
    outputs = units.copy()
    outputs[np.r_[copied, relayed]] = count + np.arange(len(biases))
    return _extended(neurons, np.r_[originals, np.full(len(relayed), -1)], rows, biases, outputs)


def _reconnect(neurons: _Neurons) -> tuple[_Neurons, Indices]:
    """Replace each cut point's unit by its driver, and sort the neurons so that it comes first."""
    circuit, first, count = neurons.interface, neurons.source_count, neurons.weights.shape[1]
    if not (cuts := _cut_units(neurons)):
        return replace(neurons, names={}), np.arange(count)
    order = np.argsort(_latest_cut(neurons)[first:], kind="stable")
    drivers = np.arange(count)
    drivers[cuts.start : first] = neurons.output_units[-len(cuts) :]
    units = np.arange(count)
    units[first + order] = cuts.start + np.arange(len(order))
    units = units[follow(drivers)]
    joined = neurons.rearranged(
        order,
        interface=replace(Interface(**circuit.interface_fields()), cuts=circuit.cuts[:-1]),
        weights=_renumbered(neurons.weights[order], units, count - len(cuts)),
        biases=neurons.biases[order],
        output_units=units[neurons.output_units[: -len(cuts)]],
        names=dict(zip(circuit.cut_points, units[cuts.start : first].tolist(), strict=True)),
    )
    return joined, units


def _fanouts(neurons: Neurons) -> Indices:
    reads = np.concatenate([neurons.weights.indices, neurons.output_units])
    return np.bincount(reads, minlength=neurons.weights.shape[1])


def _extended(
    neurons: _Neurons, origins: Indices, rows: Matrix, biases: Reals, outputs: Indices
) -> _Neurons:
    count = neurons.weights.shape[1] + len(biases)
    blocks = [_renumbered(each, np.arange(count), count) for each in (neurons.weights, rows)]
    return neurons.rearranged(
        np.r_[np.arange(len(neurons.biases)), origins],
        weights=csr_array(vstack(blocks)),
        biases=np.r_[neurons.biases, biases],
        output_units=outputs,
    )


def _renumbered(rows: Matrix, units: Indices, count: int) -> Matrix:
    arrays = rows.data, units[rows.indices].astype(np.int32), rows.indptr
    return csr_array(arrays, shape=(rows.shape[0], count))
