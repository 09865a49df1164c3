"""The bump construction: one hidden layer that follows any continuous function of one variable.

A sigmoid neuron is a soft step, and a step up followed by a step down is a bump. Cut the range
into pieces and stand a bump on each. Neighbours share an edge, so n neurons make n + 1 bumps, the
outer two open-ended. Soft bumps overlap, so their heights are set together, to make the sum meet
the function in the middle of each. With ReLUs, the sum runs straight from middle to middle.

The pieces begin narrow where the function moves fast, and are then narrowed where the error is
greatest. Nothing descends a gradient.

Soft bumps overshoot on a jagged function, such as noisy samples. There a plain staircase does
better, with a stair for each equal share of the function's rising and falling. Step neurons can
make nothing else.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.sparse import csr_array

from nandnet.ir import RELU, STEP, Activation, Layer
from nandnet.learning.attempts import Attempt, NeuronSum, Problem, subdivide
from nandnet.support.arrays import Reals

_ROUNDS = 12
_POINTS_A_PIECE = 8


def bumps(problem: Problem, neurons: int, enough: float) -> Attempt:
    """The best of a few placements of the edges, or the first whose error is low enough."""
    if problem.activation == STEP:
        return _staircase(problem, neurons)
    middles, attempts = _along_the_curve(problem, neurons, sideways=1), []
    for _ in range(_ROUNDS):
        hidden = (steps_between(middles, problem.activation),)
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


def steps_between(middles: Reals, activation: Activation) -> Layer:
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
