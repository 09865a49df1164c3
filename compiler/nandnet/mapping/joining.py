"""Closing the cuts of `logic.cells.keeping`, after any mapper, with a neuron for each kept wire.

A kept wire takes over the neuron that drives it, if nothing else reads that neuron. Otherwise it
gets a copy of the neuron, which adds no depth, or a relay if the driver is an input or is kept too.
In the `skip` layout a kept output gets its own neuron in the same way. In `layered` the last layer
gives every output one.
"""

from collections.abc import Set
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, vstack

from nandnet.ir import Interface, Layout, Matrix, bit_names
from nandnet.logic.cells.keeping import kept_names
from nandnet.mapping.perceptrons import RELAY_BIAS, RELAY_WEIGHT, Neurons
from nandnet.support.arrays import Indices, Mask, Reals, follow


def join(neurons: Neurons, layout: Layout, kept: Set[str]) -> Neurons:
    """The neurons of the circuit before it was cut. Their names are the kept wires."""
    neurons = _without_loops(neurons)
    joined, _ = _reconnect(_with_own_neurons(neurons, _needs_own_neuron(neurons, layout, kept)))
    return without_unread(joined)


def reconnected(neurons: Neurons) -> tuple[Neurons, Indices]:
    """With each kept wire read straight from its driver, for timing, and each unit's new number."""
    return _reconnect(_without_loops(neurons))


def join_cells(neurons: Neurons, cuts: Indices, rows: Matrix, biases: Reals) -> Neurons:
    """Close the cuts of `cut_at_cells`, where these new neurons drive the sources `cuts`."""
    outputs = neurons.output_units.copy()
    outputs[cuts - neurons.source_count] = neurons.weights.shape[1] + np.arange(len(cuts))
    joined, _ = reconnected(_extended(neurons, rows, biases, outputs))
    joined.weights.sum_duplicates()  # Two inputs of a cell may have turned out to be one neuron.
    joined.weights.eliminate_zeros()
    return without_unread(replace(joined, names={}))


def _kept_units(neurons: Neurons) -> range:
    """The units that stand for the kept wires. Their drivers are the last of the output units."""
    return range(neurons.source_count - len(kept_names(neurons.interface)), neurons.source_count)


def _latest_kept(neurons: Neurons) -> Indices:
    """For each unit, the last kept wire's unit that it is wired to, or -1."""
    kept = _kept_units(neurons)
    latest = [-1] * kept.start + list(kept)
    offsets, sources = neurons.weights.indptr.tolist(), neurons.weights.indices.tolist()
    for start, stop in pairwise(offsets):
        latest.append(max(map(latest.__getitem__, sources[start:stop]), default=-1))
    return np.array(latest, dtype=np.int64)


def _without_loops(neurons: Neurons) -> Neurons:
    """A pass may wire a driver to a later kept wire whose effect cancels out.

    The driver is then made anew with those wires at 0, which leaves its function as it was.
    """
    if not (kept := _kept_units(neurons)):
        return neurons
    latest, first = _latest_kept(neurons), neurons.source_count
    outputs, first_sink = neurons.output_units.copy(), len(neurons.output_units) - len(kept)
    for wire in np.flatnonzero(latest[outputs[first_sink:]] >= kept):
        cone = _cone(neurons, outputs[first_sink + wire], within=latest >= kept[wire])
        count = neurons.weights.shape[1]
        copies = np.arange(count)
        copies[cone] = count + np.arange(len(cone))
        rows = neurons.weights[cone - first]
        rows.data[(kept[wire] <= rows.indices) & (rows.indices < first)] = 0
        rows.eliminate_zeros()
        outputs[first_sink + wire] = copies[cone[-1]]
        rows = _renumbered(rows, copies, count + len(cone))
        neurons = _extended(neurons, rows, neurons.biases[cone - first], outputs)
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
    circuit, kept, units = neurons.interface, _kept_units(neurons), neurons.output_units
    sources, sinks = circuit.source_names, bit_names(circuit.outputs)
    needs = np.zeros(len(units), dtype=np.bool_)
    if layout == "skip":
        needs[: len(sinks)] = [name in names for name in sinks]
    else:  # The last layer would copy a neuron that two sinks read, and forcing would miss one.
        needs[(kept.start <= units) & (units < kept.stop)] = True
    for sink in np.flatnonzero(units[: len(sinks)] < kept.stop).tolist():
        if sources[units[sink]] in (sinks[sink], f"{circuit.name}.{sinks[sink]}"):
            needs[sink] = False  # The output is that input, or that kept wire, itself.
    needs[len(units) - len(kept) :] = True
    return needs


def _with_own_neurons(neurons: Neurons, needs: Mask) -> Neurons:
    units, first = neurons.output_units, neurons.source_count
    is_shared = (_fanouts(neurons)[units] > 1) | (units < _kept_units(neurons).start)
    copied = np.flatnonzero(needs & is_shared & (units >= first))
    relayed = np.flatnonzero(needs & is_shared & (units < first))
    count = neurons.weights.shape[1]
    relays = np.full(len(relayed), RELAY_WEIGHT), units[relayed], np.arange(len(relayed) + 1)
    rows = [neurons.weights[units[copied] - first], csr_array(relays, (len(relayed), count))]
    biases = np.r_[neurons.biases[units[copied] - first], np.full(len(relayed), RELAY_BIAS)]
    outputs = units.copy()
    outputs[np.r_[copied, relayed]] = count + np.arange(len(biases))
    return _extended(neurons, csr_array(vstack(rows)), biases, outputs)


def _reconnect(neurons: Neurons) -> tuple[Neurons, Indices]:
    """Replace each kept wire's unit by its driver, and sort the neurons so that it comes first."""
    circuit, first, count = neurons.interface, neurons.source_count, neurons.weights.shape[1]
    if not (kept := _kept_units(neurons)):
        return replace(neurons, names={}), np.arange(count)
    order = np.argsort(_latest_kept(neurons)[first:], kind="stable")
    drivers = np.arange(count)
    drivers[kept.start : first] = neurons.output_units[-len(kept) :]
    units = np.arange(count)
    units[first + order] = kept.start + np.arange(len(order))
    units = units[follow(drivers)]
    interface = Interface(**circuit.interface_fields())
    joined = Neurons(
        replace(interface, registers=circuit.registers[:-1]),
        _renumbered(neurons.weights[order], units, count - len(kept)),
        neurons.biases[order],
        units[neurons.output_units[: -len(kept)]],
        dict(zip(kept_names(circuit), units[kept.start : first].tolist(), strict=True)),
    )
    return joined, units


def without_unread(neurons: Neurons) -> Neurons:
    needed, first = _fanouts(neurons) > 0, neurons.source_count
    needed[:first] = needed[list(neurons.names.values())] = True
    if needed.all():
        return neurons
    units = np.cumsum(needed) - 1
    fewer = Neurons(
        neurons.interface,
        _renumbered(neurons.weights[needed[first:]], units, int(needed.sum())),
        neurons.biases[needed[first:]],
        units[neurons.output_units],
        {name: int(units[unit]) for name, unit in neurons.names.items()},
    )
    return without_unread(fewer)


def _fanouts(neurons: Neurons) -> Indices:
    reads = np.concatenate([neurons.weights.indices, neurons.output_units])
    return np.bincount(reads, minlength=neurons.weights.shape[1])


def _extended(neurons: Neurons, rows: Matrix, biases: Reals, outputs: Indices) -> Neurons:
    count = neurons.weights.shape[1] + len(biases)
    blocks = [_renumbered(each, np.arange(count), count) for each in (neurons.weights, rows)]
    weights = csr_array(vstack(blocks))
    return Neurons(neurons.interface, weights, np.r_[neurons.biases, biases], outputs)


def _renumbered(rows: Matrix, units: Indices, count: int) -> Matrix:
    arrays = rows.data, units[rows.indices].astype(np.int32), rows.indptr
    return csr_array(arrays, shape=(rows.shape[0], count))
