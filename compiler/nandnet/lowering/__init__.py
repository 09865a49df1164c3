"""From gates to neurons in layers, and from weights back to gates."""

from nandnet.lowering.layering import choose_layers, earliest_layers, estimated_size, layered_size
from nandnet.lowering.layout import lay_out
from nandnet.lowering.logic import Logic, recover_logic
from nandnet.lowering.perceptrons import Neurons, perceptrons

__all__ = [
    "Logic",
    "Neurons",
    "choose_layers",
    "earliest_layers",
    "estimated_size",
    "lay_out",
    "layered_size",
    "perceptrons",
    "recover_logic",
]
