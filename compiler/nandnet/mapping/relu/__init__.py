"""ReLU networks, in which a bit is any affine function of the layer before.

mapper        the steps in order: start there
ramps         gates, comparisons and sums as ReLU neurons
matches       what the search's matches cost in ReLUs, and their neurons
lookup        a truth table in one layer, or in two
folds         adding a sum up in its readers, where it then needs no neuron
sanitizer     making a network safe on inputs that are not bits
"""
