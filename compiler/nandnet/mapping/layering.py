"""Choosing each neuron's layer so that a layered network needs the fewest relays.

A value takes one neuron in every layer from the one that makes it until the one before its last
reader. So with `layer[v]` and `last[v]` as variables, the network's size is the sum of
`last[v] - layer[v]`, under constraints of the form `x[j] - x[i] >= gap`. That linear programme is
the dual of a min-cost flow. It is solved by descent: the best set of variables to raise by one
step is a minimum cut, and when no set helps, the layering is optimal. Long steps come first.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from nandnet.mapping.perceptrons import Neurons
from nandnet.support.arrays import Indices, Mask

_WORK = 12_000_000
"""Constraints visited by all cuts together. Past it, the best layering so far is the answer."""
_ESTIMATE_WORK = 300_000


def earliest_layers(neurons: Neurons) -> Indices:
    """For each unit, the first layer that it can be in. The inputs are layer 0."""
    layers = [0] * neurons.source_count
    offsets, sources = neurons.weights.indptr.tolist(), neurons.weights.indices.tolist()
    for start, stop in pairwise(offsets):
        layers.append(1 + max(map(layers.__getitem__, sources[start:stop]), default=0))
    return np.array(layers, dtype=np.int64)


def choose_layers(neurons: Neurons, work: int = _WORK) -> Indices:
    """For each unit, its layer in a layered network of the least depth and few relays."""
    early = earliest_layers(neurons)
    late = _latest_layers(neurons, depth_of(neurons, early))
    layers = min(early, late, key=lambda layers: layered_size(neurons, layers))
    return layers if np.array_equal(early, late) else _descend(neurons, layers, late - early, work)


def depth_of(neurons: Neurons, layers: Indices) -> int:
    """The number of layers. The last holds the outputs and nothing else."""
    room = layers + 1
    room[neurons.output_units] -= 1
    return int(room.max(initial=1))


def last_layers(neurons: Neurons, layers: Indices) -> Indices:
    """For each unit, the last layer that must hold its value."""
    last = layers.copy()
    np.maximum.at(last, neurons.weights.indices, layers[_readers(neurons)] - 1)
    last[neurons.output_units] = depth_of(neurons, layers)
    return last


def layered_size(neurons: Neurons, layers: Indices) -> int:
    """Gates plus relays."""
    repeated_outputs = len(neurons.output_units) - len(np.unique(neurons.output_units))
    relays = int((last_layers(neurons, layers) - layers).sum())
    return len(neurons.biases) + relays + repeated_outputs


def estimated_size(neurons: Neurons) -> int:
    """Gates plus relays in a quickly chosen layering, for comparing candidates."""
    return layered_size(neurons, choose_layers(neurons, _ESTIMATE_WORK))


def _readers(neurons: Neurons) -> Indices:
    """The unit that each weight belongs to."""
    units = np.arange(neurons.source_count, neurons.weights.shape[1])
    return np.repeat(units, np.diff(neurons.weights.indptr))


def _latest_layers(neurons: Neurons, depth: int) -> Indices:
    limits = np.full(neurons.weights.shape[1], depth - 1)
    limits[neurons.output_units] = depth
    layers = limits.tolist()
    edges = zip(
        _readers(neurons)[::-1].tolist(), neurons.weights.indices[::-1].tolist(), strict=True
    )
    for reader, source in edges:
        if layers[source] >= layers[reader]:
            layers[source] = layers[reader] - 1
    layers[: neurons.source_count] = [0] * neurons.source_count
    return np.array(layers, dtype=np.int64)


def _descend(neurons: Neurons, layers: Indices, freedom: Indices, work: int) -> Indices:
    """Improve a layering. The variables are each unit's layer, its last layer, and a zero."""
    count, depth = len(layers), depth_of(neurons, layers)
    units, zero = np.arange(count), 2 * count
    sources, readers, outputs = neurons.weights.indices, _readers(neurons), neurons.output_units
    ceiling = np.where(np.isin(units, outputs), depth, depth - 1)
    ceiling[: neurons.source_count] = 0
    constraints: list[tuple[Any, Any, Any]] = [  # (i, j, gap): x[j] - x[i] >= gap
        (sources, readers, 1),
        (readers, count + sources, -1),
        (units, count + units, 0),
        (zero, count + outputs, depth),
        (zero, units, units >= neurons.source_count),
        (units, zero, -ceiling),
    ]
    lower, upper, gap = np.hstack([np.broadcast_arrays(*each) for each in constraints])
    gain = np.concatenate([np.ones(count, np.int32), -np.ones(count, np.int32), [0]])
    x = np.concatenate([layers, last_layers(neurons, layers), [0]])
    step = 1 << (int(freedom.max()).bit_length() - 1)
    cuts_left = work // len(gap)
    flow = csr_array((len(x), len(x)), dtype=np.int32)
    while step and cuts_left:
        tight = x[upper] - x[lower] - gap < step
        edges = np.ones(tight.sum(), dtype=np.bool_), (lower[tight], upper[tight])
        raised, flow = _best_closure(gain, csr_array(edges, shape=flow.shape), flow)
        x[raised] += step
        cuts_left -= 1
        if not raised.any() or cuts_left < 2 * (step.bit_length() - 1):
            step //= 2
    result: Indices = x[:count] - x[zero]
    return result


def _best_closure(gain: Indices, edges: Any, flow: Any) -> tuple[Mask, Any]:
    """The least set of greatest total gain that no edge leaves, and the flow that proves it.

    Most of the `flow` of the cut before is still valid, and only the rest has to be found.
    """
    from scipy.sparse.csgraph import breadth_first_order, maximum_flow

    count = len(gain)
    source, sink = count, count + 1
    flow = flow.multiply(edges)
    excess = gain - flow.sum(axis=1) + flow.sum(axis=0)
    givers, takers = np.flatnonzero(excess > 0), np.flatnonzero(excess < 0)
    inner = (edges * count + flow.T).tocoo()
    tails = np.concatenate([inner.row, np.full(len(givers), source), takers], dtype=np.int32)
    heads = np.concatenate([inner.col, givers, np.full(len(takers), sink)], dtype=np.int32)
    capacities = np.concatenate([inner.data, excess[givers], -excess[takers]], dtype=np.int32)
    graph = csr_array((capacities, (tails, heads)), shape=(count + 2, count + 2))
    more = maximum_flow(graph, source, sink).flow
    reached = np.zeros(count + 2, dtype=np.bool_)
    reached[breadth_first_order(graph - more, source, return_predecessors=False)] = True
    return reached[:count], (flow - flow.T + more[:count, :count]).maximum(0)
