"""The tower construction: two hidden layers that follow any continuous function of x and y.

The first layer is steps along x and steps along y, as for bumps. A neuron of the second layer is
the AND of one of each, so it is on in a quarter of the plane. Four of these, two added and two
taken away, leave a tower on a rectangle. Neighbours share their corners as bumps share their
edges, so a grid of towers takes one neuron for each. The heights are set together, to make the sum
meet the function in the middle of every tower.
"""

import math

import numpy as np
from scipy.sparse import block_diag, csr_array

from nandnet.ir import RELU, SIGMOID, STEP, Layer
from nandnet.learning.attempts import Attempt, NeuronSum, Problem, grid, subdivide
from nandnet.learning.bumps import steps_between

FEWEST_NEURONS = 5
"""Those of two towers by two."""

_AND = {STEP: (1, -1.5), RELU: (1, -1), SIGMOID: (1, -3)}
"""Its weight and bias. The sigmoid's is gentle, since a sharp one would undo the soft steps."""


def towers(problem: Problem, neurons: int, enough: float) -> Attempt:
    """The finest square grid with at most so many neurons: n by n towers take (n + 1)² - 4."""
    side = math.isqrt(max(neurons, FEWEST_NEURONS) + 4) - 1
    activation, target = problem.activation, problem.target
    middles = [np.linspace(*ends, side) for ends in target.ranges]
    along_x, along_y = (steps_between(each, activation) for each in middles)
    steps = Layer(
        csr_array(block_diag([along_x.weights, along_y.weights])),
        np.append(along_x.biases, along_y.biases),
    )
    points = grid(*middles)
    total = NeuronSum.meeting(activation, (steps, _corners(problem, side)), points, target(*points))
    return problem.measure(total, grid(*(subdivide(each, 2 * side - 1) for each in middles)))


def _corners(problem: Problem, side: int) -> Layer:
    """The towers of the first row and column lack a step, and take it to be always on."""
    step = np.eye(side, side - 1, -1)
    if problem.activation == RELU:  # A ReLU less the next one levels off at 1.
        step[1:] -= np.eye(side - 1, k=1)
    row, column = np.divmod(np.arange(1, side * side), side)
    weight, bias = _AND[problem.activation]
    always_on = (column == 0) | (row == 0)
    return Layer(
        csr_array(weight * np.hstack([step[column], step[row]])), weight * always_on + 1.0 * bias
    )
