"""ReLU networks, in which a bit is an affine function of the layer before.

recovery      from any ReLU, linear and step weights back to logic
piecewise     its algebra: sums of ramps as sums of wires
exclusive     sums of products of which at most one is true
"""
