"""safetensors: the `state_dict` of a `torch.nn.Sequential` of Linear layers and activations."""

import json

import numpy as np
import safetensors.numpy

from nandnet.export.metadata import describe
from nandnet.export.precision import check_float32
from nandnet.ir import Network, dense_size
from nandnet.support.errors import NandnetError
from nandnet.support.files import PathLike, replacing

MAX_DENSE_BYTES = 1_000_000_000


def write_safetensors(network: Network, path: PathLike) -> None:
    if (size := 4 * dense_size(network)) > MAX_DENSE_BYTES:
        raise NandnetError(
            f"as dense matrices this network takes {size / 1e6:,.0f} MB,"
            f" and the limit is {MAX_DENSE_BYTES / 1e6:,.0f} MB",
            hint="export it as .onnx, or call net.to_torch(): both keep large layers sparse",
        )
    check_float32(network)
    tensors = {}
    for k, layer in enumerate(network.layers):
        # The odd places of the Sequential hold the activations.
        tensors[f"{2 * k}.weight"] = layer.weights.astype(np.float32).toarray()
        tensors[f"{2 * k}.bias"] = layer.biases.astype(np.float32)
    # One key, because the library writes several in an order that changes from run to run.
    metadata = {"nandnet": json.dumps(describe(network))}
    with replacing(path) as scratch:
        scratch.write_bytes(safetensors.numpy.save(tensors, metadata))
