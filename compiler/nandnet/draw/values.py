"""The values that a picture shows: from the sources to every unit."""

from nandnet.ir import Network, forward
from nandnet.support.arrays import Reals


def unit_values(network: Network, sources: Reals) -> list[float]:
    layers = forward.activations(network, sources[None])
    return [*sources.tolist(), *(float(value) for layer in layers for value in layer[0])]
