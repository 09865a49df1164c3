"""Smooth neurons: softening a circuit, training it, and approximating a continuous function."""

from nandnet.learning.gain import to_sigmoid, to_step

__all__ = ["to_sigmoid", "to_step"]
