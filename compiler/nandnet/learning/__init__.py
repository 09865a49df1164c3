"""Smooth neurons: softening a circuit, training it, and approximating a continuous function."""

from nandnet.learning.gain import GuaranteeWarning, to_sigmoid, to_step

__all__ = ["GuaranteeWarning", "to_sigmoid", "to_step"]
