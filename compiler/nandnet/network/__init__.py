"""A perceptron network as plain data, its reference forward pass, and its file."""

from nandnet.network.forward import Values
from nandnet.network.labels import find_neuron, unit_labels
from nandnet.network.model import (
    MAX_NEURONS,
    Activation,
    Layer,
    Layout,
    Matrix,
    Model,
    dense_size,
    is_logic,
    locate_neuron,
    source_ranges,
)

__all__ = [
    "MAX_NEURONS",
    "Activation",
    "Layer",
    "Layout",
    "Matrix",
    "Model",
    "Values",
    "dense_size",
    "find_neuron",
    "is_logic",
    "locate_neuron",
    "source_ranges",
    "unit_labels",
]
