"""From a network's weights back to logic, for every kind of neuron.

logic      the way in: start there
steps      threshold neurons as gates
relus      ReLU and linear neurons as gates, and the proof that they give bits
piecewise  its algebra: sums of ramps as sums of wires
exclusive  sums of products of which at most one is true
precision  the types of number in which a network is exact
"""

from nandnet.recovery.exclusive import Products
from nandnet.recovery.logic import NetworkCell, as_netlist, recover_logic
from nandnet.recovery.precision import check_precision, exact_types, inexact_types
from nandnet.recovery.steps import AtLeast, Logic, NeuronBuilder, rebuild_neurons
