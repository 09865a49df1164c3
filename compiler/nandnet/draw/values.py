"""The values that a picture shows: from the sources to every unit."""

from nandnet.arrays import Reals
from nandnet.network import Model, forward


def unit_values(model: Model, sources: Reals) -> list[float]:
    layers = forward.activations(model, sources[None])
    return [*sources.tolist(), *(float(value) for layer in layers for value in layer[0])]
