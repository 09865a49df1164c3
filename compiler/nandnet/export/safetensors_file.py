"""safetensors: the `state_dict` of a `torch.nn.Sequential` of Linear layers and activations."""

import json

import numpy as np
import safetensors.numpy

from nandnet.errors import NandnetError
from nandnet.export.metadata import describe
from nandnet.export.precision import check_float32
from nandnet.files import PathLike, replacing
from nandnet.network import Model, dense_size

MAX_DENSE_BYTES = 1_000_000_000


def write_safetensors(model: Model, path: PathLike) -> None:
    if (size := 4 * dense_size(model)) > MAX_DENSE_BYTES:
        raise NandnetError(
            f"as dense matrices this network takes {size / 1e6:,.0f} MB,"
            f" and the limit is {MAX_DENSE_BYTES / 1e6:,.0f} MB",
            hint="export it as .onnx, or call net.to_torch(): both keep large layers sparse",
        )
    check_float32(model)
    tensors = {}
    for k, layer in enumerate(model.layers):
        # The odd places of the Sequential hold the activations.
        tensors[f"{2 * k}.weight"] = layer.weights.astype(np.float32).toarray()
        tensors[f"{2 * k}.bias"] = layer.biases.astype(np.float32)
    # One key, because the library writes several in an order that changes from run to run.
    metadata = {"nandnet": json.dumps(describe(model))}
    with replacing(path) as scratch:
        scratch.write_bytes(safetensors.numpy.save(tensors, metadata))
