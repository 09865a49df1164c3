"""Covering a netlist with threshold neurons, which do far more than NAND.

inequalities  what one neuron computes, and how two merge into one
functions     from a truth table to one neuron, or to a sum of a few
choices       several forms of a circuit as one graph
cuts          the small functions that end at each gate
library       many recipes for each signal
menu          the recipes as arrays, for one layout
selection     choosing among them, by annealing
assembly      from the choice to weights
products      small sums of products
flat          one hidden layer
search        all of these in order: start there
"""

from nandnet.mapping.threshold.mapper import cover

__all__ = ["cover"]
