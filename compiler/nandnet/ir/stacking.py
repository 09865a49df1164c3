"""A network from layers that are given, and so are neither optimised nor moved."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from nandnet.ir.activations import activation_named
from nandnet.ir.network import Layer, Matrix, Network
from nandnet.ir.ports import Interface
from nandnet.support.arrays import Indices


def stacked(interface: Interface, layers: Sequence[Layer], output_units: Indices) -> Network:
    """Each layer has a column for every unit before it. The layout is `layered` if it can be."""
    sizes = np.array([len(layer.biases) for layer in layers], dtype=np.int32)
    starts = np.cumsum([0, interface.source_count, *sizes])
    blocks = [widened(layer.weights, starts[-1]) for layer in layers]
    weights = csr_array(vstack([csr_array((0, starts[-1])), *blocks]))
    weights.sum_duplicates()
    skips = any(
        (layer.weights.indices < start).any() for layer, start in zip(layers, starts, strict=False)
    )
    ends_in_outputs = layers and np.array_equal(output_units, np.arange(*starts[-2:]))
    return Network(
        **interface.interface_fields(),
        layout="layered" if ends_in_outputs and not skips else "skip",
        weights=weights,
        biases=np.concatenate([np.zeros(0), *(layer.biases for layer in layers)]),
        layer_sizes=sizes,
        output_units=output_units,
        layer_activations=tuple(activation_named(str(layer.activation)) for layer in layers),
    )


def chained(interface: Interface, layers: Sequence[Layer]) -> Network:
    """Each layer has a column for each neuron of the one before, and the last is the outputs."""
    starts = np.cumsum([0, interface.source_count, *(len(layer.biases) for layer in layers)])
    shifted = [
        replace(
            layer, weights=csr_array(hstack([csr_array((len(layer.biases), k)), layer.weights]))
        )
        for layer, k in zip(layers, starts, strict=False)
    ]
    return stacked(interface, shifted, np.arange(*starts[-2:]))


def widened(matrix: Matrix, columns: int) -> Matrix:
    """The same rows, with columns of zeros for the units that came later."""
    arrays = (matrix.data, matrix.indices, matrix.indptr)
    return csr_array(arrays, shape=(matrix.shape[0], columns))
