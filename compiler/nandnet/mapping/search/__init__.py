"""The search for neurons that each do the work of several gates.

match_search    the steps in order: start there
inequalities    what one neuron computes, and how two merge into one
identification  from a truth table to one neuron, or to a sum of a few
two_layers      an output as one hidden layer
matcher         many matches for each signal
match_table     those matches as arrays
selection       the choice among them
"""
