"""The output bits of a network with real weights, exactly, by running it.

A forward pass in float64 carries a bound on its own rounding. The few vectors on which rounding
could change a bit are run again in fractions.
"""

from fractions import Fraction

import numpy as np

from nandnet.ir.activations import RELU, STEP
from nandnet.ir.network import Network, source_ranges
from nandnet.support.arrays import Bits, Mask, Reals

_EPSILON = float(np.finfo(np.float64).eps)
_VALUES_AT_ONCE = 1 << 21
_GRAINS = (1, 2**-12)
"""Small multiples of these are multiplied and added with no rounding."""


class NotABit(Exception):
    """Holds the sink that is neither 0 nor 1, and the vector on which it is."""


def exact_outputs(network: Network, vectors: Bits) -> Bits:
    """(batch, sources) to (batch, sinks), for step, ReLU and linear layers."""
    parts = np.array_split(vectors, 1 + len(vectors) * network.unit_count // _VALUES_AT_ONCE)
    sinks, doubtful = map(np.concatenate, zip(*(_bounded(network, x) for x in parts), strict=True))
    for row in np.flatnonzero(doubtful | ((sinks != 0) & (sinks != 1)).any(axis=1)):
        for sink, value in enumerate(_in_fractions(network, vectors[row])):
            if value not in (0, 1):
                raise NotABit(sink, vectors[row])
            sinks[row, sink] = value
    return sinks.astype(np.uint8)


def _bounded(network: Network, vectors: Bits) -> tuple[Reals, Mask]:
    """The sinks, and the vectors for which they may be wrong."""
    values, errors = np.zeros((2, network.unit_count, len(vectors)))
    values[: network.source_count] = vectors.T
    doubtful = np.zeros(len(vectors), dtype=np.bool_)
    layers = zip(network.layers, network.layer_activations, *source_ranges(network), strict=True)
    for layer, activation, first, start in layers:
        weights, biases, read = layer.weights, layer.biases[:, None], slice(first, start)
        sums = weights @ values[read] + biases
        reach = abs(weights) @ abs(values[read]) + abs(biases)
        terms = (weights.data, biases, values[read][np.unique(weights.indices)])
        is_exact = any(
            reach.max(initial=0) < 2**53 * grain**2 and not any((x % grain).any() for x in terms)
            for grain in _GRAINS
        )
        rounding = 0 if is_exact else (start - first + 2) * _EPSILON * reach
        error = np.asarray(abs(weights) @ errors[read]) + rounding
        if activation == STEP:
            doubtful |= ((error > 0) & ~(abs(sums) > error)).any(axis=0)
        settled = (activation == STEP) | ((activation == RELU) & (sums < -error))
        own = slice(start, start + len(sums))
        values[own], errors[own] = activation.compute(sums), np.where(settled, 0, error)
    return values[network.output_units].T, doubtful | errors[network.output_units].any(axis=0)


def _in_fractions(network: Network, vector: Bits) -> list[Fraction | int]:
    values: list[Fraction | int] = vector.tolist()
    offsets, columns = network.weights.indptr.tolist(), network.weights.indices.tolist()
    weights = network.weights.data.tolist()
    activations = np.repeat(np.array(network.layer_activations, object), network.layer_sizes)
    for neuron, (bias, activation) in enumerate(zip(network.biases, activations, strict=True)):
        row = [k for k in range(offsets[neuron], offsets[neuron + 1]) if values[columns[k]]]
        total = sum((Fraction(weights[k]) * values[columns[k]] for k in row), Fraction(bias))
        if activation == STEP:
            values.append(int(total > 0))
        else:
            values.append(0 if activation == RELU and total < 0 else total)
    return [values[unit] for unit in network.output_units]
