"""A network with other weights. It keeps only those of its claims that are still true."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from nandnet.ir.activations import activation_named
from nandnet.ir.network import Layer, Network, source_ranges
from nandnet.support.arrays import Mask
from nandnet.support.errors import NandnetError


def with_layers(network: Network, layers: Sequence[Layer]) -> Network:
    if len(layers) != len(network.layers):
        raise NandnetError(f"expected {len(network.layers)} layers, and got {len(layers)}")
    blocks = [csr_array((0, network.unit_count))]
    first_columns, _ = source_ranges(network)
    for k, (new, old) in enumerate(zip(layers, network.layers, strict=True)):
        block = csr_array(as_float64(new.weights))
        if block.shape != old.weights.shape or np.shape(new.biases) != old.biases.shape:
            raise NandnetError(f"layer {k} must keep the shape {old.weights.shape}")
        arrays = (block.data, block.indices + first_columns[k], block.indptr)
        blocks.append(csr_array(arrays, shape=(block.shape[0], network.unit_count)))
    weights = csr_array(vstack(blocks))
    weights.sum_duplicates()
    biases = np.concatenate([np.zeros(0), *(as_float64(layer.biases) for layer in layers)])
    activations = tuple(
        activation_named(layer.activation) if layer.activation else old
        for layer, old in zip(layers, network.layer_activations, strict=True)
    )
    return edited(network, weights=weights, biases=biases, layer_activations=activations)


def edited(network: Network, **changes: Any) -> Network:
    """Like `replace`, but what was said of the source or of the old weights is dropped.

    A wire's name stays if neither its neuron nor any neuron that feeds it was changed.
    """
    new = replace(without_claims(network), **changes)
    affected = _affected_units(network, new)
    if not affected.any():
        return replace(network, **changes)
    return replace(
        new,
        names={name: unit for name, unit in network.names.items() if not affected[unit]},
        probes={name: unit for name, unit in network.probes.items() if not affected[unit]},
    )


def without_claims(network: Network) -> Network:
    """Only what holds whatever the weights are."""
    return replace(
        network,
        names={},
        probes={},
        notes=(),
        gain=None,
        approximates=None,
        expression=None,
        check=None,
        hints=(),
        gives_bits=False,
        highest_values=None,
    )


def checksum(network: Network) -> int:
    """Of the weights and biases. It survives an export, which may round them to float32."""
    with np.errstate(over="ignore"):
        weights = network.weights.astype(np.float32)
        weights.sum_duplicates()
        weights.eliminate_zeros()
        values = np.append(weights.data, network.biases + 0.0).astype("<f4")  # -0.0 becomes 0.0.
    places = np.append(weights.indices, weights.indptr).astype("<i8")
    return zlib.crc32(values.tobytes(), zlib.crc32(places.tobytes()))


def _affected_units(old: Network, new: Network) -> Mask:
    affected = np.zeros(new.unit_count, dtype=np.bool_)
    neurons = affected[new.source_count :]
    neurons |= (abs(new.weights - old.weights).sum(axis=1) > 0) | (new.biases != old.biases)
    pairs = zip(old.layer_activations, new.layer_activations, strict=True)
    neurons |= np.repeat(np.array([a != b for a, b in pairs], dtype=np.bool_), new.layer_sizes)
    if old.names or old.probes:
        firsts, starts = source_ranges(new)
        for layer, first, start in zip(new.layers, firsts, starts, strict=True):
            inherited = abs(layer.weights) @ affected[first:start] > 0
            affected[start : start + len(inherited)] |= inherited
    return affected


def as_float64(values: Any) -> Any:
    """From a sparse or dense array of any type, or a PyTorch tensor."""
    if hasattr(values, "detach"):
        values = values.detach().cpu().double()
    return values.astype(np.float64) if hasattr(values, "tocsr") else np.asarray(values, np.float64)
