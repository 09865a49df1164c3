"""The constructions that follow any continuous function: bumps for one variable, towers for two.

A sigmoid neuron is a soft step, and a step up followed by a step down is a bump. Cut the range
into pieces and stand a bump on each. Neighbours share an edge, so n neurons make n + 1 bumps, the
outer two open-ended. Soft bumps overlap, so their heights are set together, to make the sum meet
the function in the middle of each. With ReLUs, the sum runs straight from middle to middle.

The pieces begin narrow where the function moves fast, and are then narrowed where the error is
greatest. Nothing descends a gradient.

Soft bumps overshoot on a jagged function, such as noisy samples. There a plain staircase does
better, with a stair for each equal share of the function's rising and falling. Step neurons can
make nothing else.

Towers take two hidden layers. The first is steps along x and steps along y. A neuron of the second
is the AND of one of each, so it is on in a quarter of the plane. Four of these, two added and two
taken away, leave a tower on a rectangle. Neighbours share their corners as bumps share their
edges, so a grid of towers takes one neuron for each. The heights are set together, to make the sum
meet the function in the middle of every tower.
"""

import math

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.sparse import block_diag, csr_array

from nandnet.ir import RELU, SIGMOID, STEP, Activation, Layer
from nandnet.learning.attempts import Attempt, NeuronSum, Problem, grid, subdivide
from nandnet.support.arrays import Reals

_ROUNDS = 12
_POINTS_A_PIECE = 8
FEWEST_NEURONS = 5
"""Those of two towers by two."""

_AND = {STEP: (1, -1.5), RELU: (1, -1), SIGMOID: (1, -3)}
"""Its weight and bias. The sigmoid's is gentle, since a sharp one would undo the soft steps."""


def bumps(problem: Problem, neurons: int, enough: float) -> Attempt:
    """The best of a few placements of the edges, or the first whose error is low enough."""
    if problem.activation == STEP:
        return _staircase(problem, neurons)
    middles, attempts = _along_the_curve(problem, neurons, sideways=1), []
    for _ in range(_ROUNDS):
        hidden = (_steps_between(middles, problem.activation),)
        total = NeuronSum.meeting(
            problem.activation, hidden, middles[None], problem.target(middles)
        )
        attempts.append(_measure(problem, total, middles))
        if attempts[-1].error <= enough:
            return attempts[-1]
        middles = _towards_the_error(middles, attempts[-1])
    if problem.activation != RELU:
        attempts.append(_staircase(problem, neurons))
    return min(attempts, key=lambda each: each.error)


def _steps_between(middles: Reals, activation: Activation) -> Layer:
    """A neuron that turns on between each middle and the next. A ReLU is 1 when it gets there."""
    widths = np.diff(middles)
    if activation == RELU:
        return _steps(middles[:-1], 1 / widths)
    return _steps(middles[:-1] + widths / 2, _sharpness(len(widths)) / widths)


def _steps(edges: Reals, steepness: Reals) -> Layer:
    """Neurons with the sums steepness · (x - edge)."""
    return Layer(csr_array(steepness[:, None]), -steepness * edges)


def _staircase(problem: Problem, neurons: int) -> Attempt:
    """Sharp bumps, each as high as the function is in its middle."""
    cuts = _along_the_curve(problem, 2 * neurons, sideways=0.01)
    middles, edges = cuts[::2], cuts[1::2]
    heights = problem.target(middles)
    steepness = 3 / np.minimum(edges - middles[:-1], middles[1:] - edges)
    hidden = _steps(edges, np.ones(neurons) if problem.activation == STEP else steepness)
    total = NeuronSum(problem.activation, (hidden,), np.diff(heights), float(heights[0]))
    return _measure(problem, total, cuts)


def _measure(problem: Problem, total: NeuronSum, knots: Reals) -> Attempt:
    return problem.measure(total, subdivide(knots, _POINTS_A_PIECE * len(total) + 1)[None])


def _sharpness(neurons: int) -> float:
    """Steepness times width. A slope built of such steps ripples by about exp(-2π² / sharpness).

    Sharp edges suit a few bumps. With many, the ripple and the marks left by uneven widths would
    be all of the error, so the edges soften as their number grows.
    """
    return float(min(4, 7 * neurons**-0.3))


def _along_the_curve(problem: Problem, pieces: int, sideways: float) -> Reals:
    """Points at even distances along the graph, whose width counts `sideways` times its climb."""
    (x,) = problem.points
    across, up = np.diff(x), np.abs(np.diff(problem.values))
    return _share_out(x, sideways * across / across.sum() + up / (up.sum() or 1), pieces)


def _towards_the_error(middles: Reals, attempt: Attempt) -> Reals:
    """The error falls like the 2.5th power of the width, so this roughly evens it out."""
    errors = np.maximum.reduceat(attempt.errors, np.searchsorted(attempt.points[0], middles[:-1]))
    shares = gaussian_filter1d((errors / attempt.error + 1e-3) ** 0.4, 1.2, mode="nearest")
    return _share_out(middles, shares, len(shares))


def _share_out(knots: Reals, shares: Reals, pieces: int) -> Reals:
    """Cut the range into pieces of equal share, but none too narrow for floating point."""
    totals = np.concatenate([[0], np.cumsum(shares)])
    cuts = np.interp(np.linspace(0, totals[-1], pieces + 1), totals, knots)
    widths = np.diff(cuts).clip(64 * np.spacing(np.abs(knots).max()))
    ends: Reals = np.interp(np.append(0, np.cumsum(widths)), [0, widths.sum()], knots[[0, -1]])
    return ends


def towers(problem: Problem, neurons: int, enough: float) -> Attempt:
    """The finest square grid with at most so many neurons: n by n towers take (n + 1)² - 4."""
    side = math.isqrt(max(neurons, FEWEST_NEURONS) + 4) - 1
    activation, target = problem.activation, problem.target
    middles = [np.linspace(*ends, side) for ends in target.ranges]
    along_x, along_y = (_steps_between(each, activation) for each in middles)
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
