"""safetensors: the `state_dict` of a `torch.nn.Sequential` of Linear layers and activations."""

import json

import safetensors.numpy

from nandnet.export.metadata import describe
from nandnet.export.precision import float_type
from nandnet.export.tensors import layer_tensors
from nandnet.ir import Network
from nandnet.support.files import PathLike, replacing


def write_safetensors(network: Network, path: PathLike) -> None:
    # The odd places of the Sequential hold the activations.
    tensors = {
        f"{2 * k}.{key}": tensor
        for k, layer in enumerate(layer_tensors(network, float_type(network)))
        for key, tensor in layer.items()
    }
    # One key, because the library writes several in an order that changes from run to run.
    metadata = {"nandnet": json.dumps(describe(network))}
    with replacing(path) as scratch:
        scratch.write_bytes(safetensors.numpy.save(tensors, metadata))
