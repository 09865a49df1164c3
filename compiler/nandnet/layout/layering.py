"""Choosing each neuron's layer so that a layered network needs the fewest relays.

A value takes one neuron in every layer from the one that makes it until the one before its last
reader. So with `layer[v]` and `last[v]` as variables, the network's size is the sum of
`last[v] - layer[v]`, under constraints of the form `x[j] - x[i] >= gap`. That linear programme is
the dual of a min-cost flow. It is solved by ascent: the best set of variables to move by one
step is a minimum cut, and when no set helps, the layering is optimal. Long steps come first.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from nandnet.ir import Neurons
from nandnet.layout.min_cut import UNBOUNDED, FlowGraph
from nandnet.support.arrays import Indices, Mask

LAYERING_WORK = 200_000_000
"""Constraints visited by all cuts together. Past it, the best layering so far is the answer."""


def earliest_layers(neurons: Neurons) -> Indices:
    """For each unit, the first layer that it can be in. The inputs are layer 0."""
    layers = [0] * neurons.source_count
    offsets, sources = neurons.weights.indptr.tolist(), neurons.weights.indices.tolist()
    for start, stop in pairwise(offsets):
        layers.append(1 + max(map(layers.__getitem__, sources[start:stop]), default=0))
    return np.array(layers, dtype=np.int64)


def choose_layers(neurons: Neurons, work: int = LAYERING_WORK) -> Indices:
    """For each unit, its layer in a layered network of the least depth and few relays."""
    early = earliest_layers(neurons)
    late = _latest_layers(neurons, depth_of(neurons, early))
    layers = min(early, late, key=lambda layers: layered_size(neurons, layers))
    programme, shared = _programme(neurons, early, late)
    return _ascend(programme, _variables(neurons, layers, shared), work)[: len(layers)]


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


@dataclass(frozen=True, eq=False, kw_only=True)
class _Programme:
    """Maximise gain · x, where lowest <= x <= highest and x[after] - x[before] >= gap."""

    gain: Indices
    lowest: Indices
    highest: Indices
    before: Indices
    after: Indices
    gap: Indices


def _programme(neurons: Neurons, early: Indices, late: Indices) -> tuple[_Programme, Indices]:
    """The variables are each unit's layer, and for the units returned, their last reader's.

    The others need no second variable: they have one reader, or are outputs and last to the end.
    """
    count, sources, readers = len(early), neurons.weights.indices, _readers(neurons)
    fanout = np.bincount(sources, minlength=count)
    gain = np.minimum(fanout, 1)
    gain[neurons.output_units], fanout[neurons.output_units] = 1, 0
    gain -= np.bincount(readers[fanout[sources] == 1], minlength=count)
    shared, is_shared = np.flatnonzero(fanout > 1), fanout[sources] > 1
    lowest, highest = (_variables(neurons, layers, shared) for layers in (early, late))
    last_reader = count - 1 + np.cumsum(fanout > 1)
    before = np.concatenate([sources, readers[is_shared]])
    after = np.concatenate([readers, last_reader[sources[is_shared]]])
    gap = np.repeat([1, 0], [len(sources), is_shared.sum()])
    can_bind = highest[before] + gap > lowest[after]
    programme = _Programme(
        gain=np.concatenate([gain, np.full(len(shared), -1)]),
        lowest=lowest,
        highest=highest,
        before=before[can_bind],
        after=after[can_bind],
        gap=gap[can_bind],
    )
    return programme, shared


def _variables(neurons: Neurons, layers: Indices, shared: Indices) -> Indices:
    return np.concatenate([layers, last_layers(neurons, layers)[shared] + 1])


def _ascend(programme: _Programme, x: Indices, work: int) -> Indices:
    """At each length of step, move sets up while one gains, and then move sets down."""
    graph = FlowGraph(len(x), programme.before, programme.after)
    flow = np.zeros(len(programme.gap), dtype=np.int64)
    lengths = int((programme.highest - programme.lowest).max()).bit_length()
    steps = [sign << length for length in reversed(range(lengths)) for sign in (1, -1)]
    cuts_left = work // (len(flow) + len(x))
    while steps and cuts_left:
        moved, flow = _best_move(programme, graph, x, steps[0], flow)
        x = x + steps[0] * moved
        cuts_left -= 1
        if not moved.any() or cuts_left < len(steps):
            del steps[0]
    return x


def _best_move(
    programme: _Programme, graph: FlowGraph, x: Indices, step: int, flow: Indices
) -> tuple[Mask, Indices]:
    """The least set of variables that gains most by the step, and the flow that proves it.

    Most of the `flow` of the move before is still valid, and only the rest has to be found.
    """
    before, after, sign = programme.before, programme.after, np.sign(step)
    is_tight = x[after] - x[before] - programme.gap < abs(step)
    flow = flow * is_tight
    inflow = np.bincount(after, flow, len(x)) - np.bincount(before, flow, len(x))
    is_free = (programme.lowest <= x + step) & (x + step <= programme.highest)
    excess = np.where(is_free, sign * (programme.gain + inflow), -UNBOUNDED)
    moved, more = graph.cut(excess, *(is_tight * UNBOUNDED, flow)[::sign])
    return moved, flow + sign * more
