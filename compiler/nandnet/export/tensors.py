"""Each layer's named arrays: the state of the PyTorch module, and so of a safetensors file."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nandnet.export.metadata import describe
from nandnet.export.precision import float_type
from nandnet.ir import Layer, Network, dense_size
from nandnet.support.extras import needing

MAX_DENSE_WEIGHTS = 1 << 26

Tensors = dict[str, NDArray[Any]]


def safetensors_file(network: Network) -> bytes:
    with needing("safetensors"):
        import safetensors.numpy
    # The odd places of the Sequential hold the activations.
    tensors = {
        f"{2 * k}.{key}": tensor
        for k, layer in enumerate(layer_tensors(network, float_type(network)))
        for key, tensor in layer.items()
    }
    # One key, because the library writes several in an order that changes from run to run.
    return safetensors.numpy.save(tensors, {"nandnet": json.dumps(describe(network))})


def layer_tensors(network: Network, dtype: type) -> list[Tensors]:
    """In a large network `weight` is a vector: entry i leads from `sources[i]` to `neurons[i]`."""
    weights_of = _dense if dense_size(network) <= MAX_DENSE_WEIGHTS else _sparse
    return [
        weights_of(each, dtype) | {"bias": each.biases.astype(dtype)} for each in network.layers
    ]


def _dense(layer: Layer, dtype: type) -> Tensors:
    return {"weight": layer.weights.astype(dtype).toarray()}


def _sparse(layer: Layer, dtype: type) -> Tensors:
    entries = layer.weights.tocoo()
    return {
        "weight": entries.data.astype(dtype),
        "neurons": entries.row.astype(np.int64),
        "sources": entries.col.astype(np.int64),
    }
