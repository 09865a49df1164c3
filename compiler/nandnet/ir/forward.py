"""The plain forward pass: one sparse product a layer. Every faster evaluator must agree with it."""

import math
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nandnet.ir.activations import STEP
from nandnet.ir.network import Layer, Network
from nandnet.support.arrays import Reals

Values = NDArray[Any]
"""(batch, units): uint8 bits from a step, and float64 from any other activation."""


def activations(network: Network, sources: Values) -> Iterator[Values]:
    """Each layer's values, given those of the inputs and the state."""
    skips = network.layout == "skip"
    visible = np.empty((network.unit_count if skips else network.source_count, len(sources)))
    count = network.source_count
    visible[:count] = sources.T
    exact = network.has_only_steps and has_exact_sums(network)
    for layer, activation in zip(network.layers, network.layer_activations, strict=True):
        sums = layer.weights @ visible[:count] + layer.biases[:, None]
        if not exact and activation == STEP:
            _settle_close_calls(layer, visible[:count], sums)
        values = activation.compute(sums)
        yield values.T
        if skips:
            visible[count : count + len(values)] = values
            count += len(values)
        else:
            visible, count = values, len(values)


def outputs(network: Network, sources: Values) -> Values:
    """The outputs and the next state."""
    layers = activations(network, sources)
    if network.layout == "layered":
        return deque(layers, maxlen=1).pop()  # Only the last layer is kept.
    return np.hstack([sources, *layers])[:, network.output_units]


def has_exact_sums(network: Network) -> bool:
    """Whether the weights are whole numbers so small that adding them never rounds."""
    return all(
        np.array_equal(values, np.rint(values)) and np.abs(values).sum() < 2**52
        for values in (network.weights.data, network.biases)
    )


def _settle_close_calls(layer: Layer, sources: Values, sums: Reals) -> None:
    """Add again, exactly, the sums so near 0 that rounding may have changed their sign."""
    weights = layer.weights
    magnitude: Reals = abs(weights).sum(axis=1) + np.abs(layer.biases)
    error_bound = magnitude * (np.diff(weights.indptr) + 1) * np.finfo(np.float64).eps
    is_close = np.abs(sums) <= error_bound[:, None]
    if is_close.any() and not (sources % 1).any():  # Small whole numbers were added exactly.
        is_whole = (abs(weights - weights.rint()).sum(axis=1) == 0) & (layer.biases % 1 == 0)
        is_close[is_whole & (magnitude * np.abs(sources).max(initial=1) < 2**52)] = False
    for neuron, vector in np.argwhere(is_close).tolist():
        row = slice(weights.indptr[neuron], weights.indptr[neuron + 1])
        terms = weights.data[row] * sources[weights.indices[row], vector]
        sums[neuron, vector] = math.fsum([*terms, layer.biases[neuron]])
