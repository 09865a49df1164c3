"""From gates to neurons in layers, and from weights back to gates."""

from nandnet.mapping.joining import join, join_cells, reconnected, without_unread
from nandnet.mapping.layering import choose_layers, earliest_layers, estimated_size, layered_size
from nandnet.mapping.layout import lay_out, lay_out_relu
from nandnet.mapping.network_cell import NetworkCell
from nandnet.mapping.perceptrons import Neurons, perceptrons
from nandnet.mapping.precision import check_precision, exact_types, inexact_types
from nandnet.mapping.recovery import (
    AtLeast,
    Logic,
    as_netlist,
    rebuild_neurons,
    recover_logic,
)
from nandnet.mapping.relu.exclusive import Products
from nandnet.mapping.sums import NeuronBuilder

__all__ = [
    "AtLeast",
    "Logic",
    "NetworkCell",
    "NeuronBuilder",
    "Neurons",
    "Products",
    "as_netlist",
    "check_precision",
    "choose_layers",
    "earliest_layers",
    "estimated_size",
    "exact_types",
    "inexact_types",
    "join",
    "join_cells",
    "lay_out",
    "lay_out_relu",
    "layered_size",
    "perceptrons",
    "rebuild_neurons",
    "reconnected",
    "recover_logic",
    "without_unread",
]
