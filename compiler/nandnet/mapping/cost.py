"""Choosing among equal sets of neurons, by the layout and the goal that were asked for."""

from collections.abc import Sequence

from nandnet.ir import Options
from nandnet.mapping.layering import choose_layers, earliest_layers, layered_size
from nandnet.mapping.perceptrons import Neurons


def cheapest(candidates: Sequence[Neurons], options: Options) -> Neurons:
    if len(candidates) == 1:
        return candidates[0]
    return min(candidates, key=lambda neurons: _cost(neurons, options))


def _cost(neurons: Neurons, options: Options) -> tuple[int, int]:
    size, depth = len(neurons.biases), int(earliest_layers(neurons).max())
    if options.layout == "layered":
        size = layered_size(neurons, choose_layers(neurons))
    return (depth, size) if options.goal == "depth" else (size, depth)
