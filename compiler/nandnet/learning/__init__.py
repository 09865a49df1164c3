"""Smooth neurons: softening a circuit, training it, and approximating a continuous function.

gain           from steps to sigmoids and back
training       toward `examples`, by the `perceptron_rule` or by `descent` on a `loss`
approximation  of a `target`, perhaps a `formula`, once its `continuity` is checked; its
               `attempts` are made by `constructions` or by `least_squares`
plots          of either
"""

from nandnet.learning.gain import to_sigmoid, to_step
