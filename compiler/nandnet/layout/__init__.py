"""From neurons to a network in layers, and what such a network costs.

layering    the layer of each neuron, for the fewest relays
min_cut     the flows that `layering` needs
layers      the matrices, with their relays
cost        which of two sets of neurons is the better
cut_points  joining up a circuit that was cut at its kept wires or its cells
"""

from nandnet.layout.cost import Cost, cost_of, estimated_cost, layers_matter
from nandnet.layout.cut_points import closed_gates, join, join_cells, reconnected, without_unread
from nandnet.layout.layering import choose_layers, earliest_layers, layered_size
from nandnet.layout.layers import lay_out
