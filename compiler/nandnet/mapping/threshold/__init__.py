"""Covering a netlist with threshold neurons, which do far more than NAND.

mapper          the steps in order: start there
search          the forms of a circuit that are covered, and the effort for each
inequalities    what one neuron computes, and how two merge into one
identification  from a truth table to one neuron, or to a sum of a few
matcher         many matches for each signal
tabulation      those matches as a table, for `mapping.selection` to choose from
assembly        from the chosen matches to weights
comparisons     the neurons of sums and comparisons that are taken whole
flat            one hidden layer
completion      values for the don't-cares
"""

from nandnet.mapping.threshold.mapper import cover, with_rebuilt_forms

__all__ = ["cover", "with_rebuilt_forms"]
