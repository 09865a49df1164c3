"""ReLU networks, in which a bit is any affine function of the layer before.

mapper        the steps in order: start there
ramps         gates, comparisons and sums as ReLU neurons
matches       what the threshold mapper's matches cost in ReLUs, and their neurons
lookup        a truth table in one layer, or in two
folding       adding a sum up in its readers, where it then needs no neuron
sanitizing    making a network safe on inputs that are not bits

recovery      from any ReLU, linear and step weights back to logic
piecewise     its algebra: sums of ramps as sums of wires
exclusive     sums of products of which at most one is true
"""
