"""A perceptron network as plain data, its reference forward pass, and its file."""

from nandnet.network.model import MAX_NEURONS, Activation, Layer, Layout, Matrix, Model

__all__ = ["MAX_NEURONS", "Activation", "Layer", "Layout", "Matrix", "Model"]
