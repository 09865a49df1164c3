"""Each layer's named arrays, which the PyTorch module and the safetensors file share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nandnet.ir import Layer, Network, dense_size

MAX_DENSE_WEIGHTS = 1 << 26

Tensors = dict[str, NDArray[Any]]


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
