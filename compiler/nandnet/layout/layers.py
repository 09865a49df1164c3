"""Numbering neurons layer by layer, with relays where a layered network needs them."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from nandnet.ir import LINEAR, MAX_NEURONS, RELU, STEP, Layout, Matrix, Network, Neurons
from nandnet.layout.layering import (
    choose_layers,
    depth_of,
    earliest_layers,
    last_layers,
    layered_size,
)
from nandnet.support.arrays import Indices, Reals
from nandnet.support.errors import NandnetError

RELAYS = {STEP: (2.0, -1.0), RELU: (1.0, 0.0)}
"""The weight and the bias of a neuron that copies its one input."""


def lay_out(neurons: Neurons, layout: Layout) -> Network:
    """Among ReLUs, the sinks are linear neurons that nothing reads, and have the last layer."""
    if layout == "layered":
        network = _layered(neurons, choose_layers(neurons), *RELAYS[neurons.activation])
    else:
        layers = earliest_layers(neurons)
        if neurons.activation == RELU:
            layers[neurons.output_units] = depth_of(neurons, layers)
        network = _skip(neurons, layers)
    if neurons.activation == STEP:
        return network
    activations = (RELU,) * (len(network.layer_sizes) - 1) + (LINEAR,)
    return replace(network, layer_activations=activations, gives_bits=True)


def _skip(neurons: Neurons, layers: Indices) -> Network:
    order = np.argsort(layers, kind="stable")
    units = np.argsort(order).astype(np.int32)
    rows = order[neurons.source_count :] - neurons.source_count
    picked = neurons.weights[rows]
    weights = csr_array((picked.data, units[picked.indices], picked.indptr), shape=picked.shape)
    sizes = np.bincount(layers)[1:]
    outputs = units[neurons.output_units]
    return _network(neurons, "skip", weights, neurons.biases[rows], sizes, outputs, units)


def _layered(neurons: Neurons, layers: Indices, relay_weight: float, relay_bias: float) -> Network:
    """Each value is a run of copies, one a layer: its own neuron, and then relays."""
    if (size := layered_size(neurons, layers)) > MAX_NEURONS:
        raise NandnetError(
            f"with its relays, the layered network would have {size:,} neurons,"
            f" and the limit is {MAX_NEURONS:,}",
            hint="use --layout skip, which needs no relays",
        )
    depth, first, outputs = depth_of(neurons, layers), neurons.source_count, neurons.output_units

    # The copies before the last layer, value by value: copy `run[v] + k` is value v in layer k.
    lengths = np.minimum(last_layers(neurons, layers), depth - 1) - layers + 1
    run = (np.cumsum(lengths) - lengths - layers).astype(np.int32)
    value = np.repeat(np.arange(len(layers), dtype=np.int32), lengths)
    layer = np.arange(len(value), dtype=np.int32) - run[value]
    order = np.argsort(layer, kind="stable")
    unit_of_copy = np.empty(len(order), dtype=np.int32)
    unit_of_copy[order] = np.arange(len(order), dtype=np.int32)

    # The same, neuron by neuron, with the outputs as the last layer.
    value = np.concatenate([value[order[first:]], outputs], dtype=np.int32)
    layer = np.concatenate([layer[order[first:]], np.full(len(outputs), depth)], dtype=np.int32)
    is_relay = layers[value] < layer
    gates = value[~is_relay] - first
    rows = neurons.weights[gates]
    fan_in = np.ones(size, dtype=np.int32)
    fan_in[~is_relay] = np.diff(rows.indptr)
    of_gate = np.repeat(~is_relay, fan_in)
    read = np.repeat(value, fan_in)
    read[of_gate] = rows.indices
    data, biases = np.full(len(read), relay_weight), np.full(size, relay_bias)
    data[of_gate], biases[~is_relay] = rows.data, neurons.biases[gates]
    columns = unit_of_copy[run[read] + np.repeat(layer, fan_in) - 1]
    offsets = np.concatenate([[0], np.cumsum(fan_in)], dtype=np.int32)
    weights = csr_array((data, columns, offsets), shape=(size, first + size))

    units = np.arange(len(layers))
    units[first + gates[::-1]] = first + np.flatnonzero(~is_relay)[::-1]
    last_layer = np.arange(first + size - len(outputs), first + size)
    return _network(neurons, "layered", weights, biases, np.bincount(layer)[1:], last_layer, units)


def _network(
    neurons: Neurons,
    layout: Layout,
    weights: Matrix,
    biases: Reals,
    layer_sizes: Indices,
    output_units: Indices,
    new_units: Indices,
) -> Network:
    weights.sort_indices()
    return Network(
        **neurons.interface.interface_fields(),
        layout=layout,
        weights=weights,
        biases=biases,
        layer_sizes=layer_sizes,
        output_units=output_units,
        names={name: int(new_units[unit]) for name, unit in neurons.names.items()},
    )
