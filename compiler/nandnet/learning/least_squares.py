"""Fitting one hidden layer by least squares.

Once the hidden neurons are chosen, the best rises are a linear problem. So the search moves only
the neurons, and solves for the rises at every step (variable projection). A small penalty on the
rises keeps neurons from cancelling each other with huge weights, which float32 would not survive.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import least_squares
from scipy.sparse import csr_array

from nandnet.ir import RELU, Activation, Layer
from nandnet.learning.attempts import Attempt, NeuronSum, Problem, dense_at_edges
from nandnet.learning.constructions import bumps
from nandnet.learning.target import Target
from nandnet.support.arrays import Reals

_ROUNDS = 3
_EVALUATIONS = 30
_POINTS_A_NEURON = 10
_MOST_SAMPLES = 2_000
_PENALTY = 1e-5
_MOST_STRETCH = 12
"""How far the logarithm of a neuron's steepness may move in one round."""


def fitted(problem: Problem, neurons: int, enough: float) -> Attempt:
    """Each round adds the places where the last one was worst."""
    target, variables = problem.target, len(problem.points)
    count = (_POINTS_A_NEURON * neurons + 40) * variables**2
    best = attempt = (bumps if variables == 1 else _scattered)(problem, neurons, enough)
    samples = target.corners[:, :: 1 + target.corners.shape[1] // _MOST_SAMPLES]
    points = np.hstack([samples, dense_at_edges(best.neurons.hidden[0], target, count)])
    for _ in range(_ROUNDS * variables):
        if best.error <= enough:
            break
        points = np.hstack([points, _peaks(attempt, 2 * neurons)])
        total = _least_squares(attempt.neurons, target, points)
        at_edges = dense_at_edges(total.hidden[0], target, count)
        attempt = problem.measure(total, np.hstack([points, at_edges]))
        best = min(best, attempt, key=lambda each: each.error)
    return best


def _scattered(problem: Problem, neurons: int, enough: float) -> Attempt:
    """A start for two variables: lines in all directions, through random points."""
    low, high = np.transpose(problem.target.ranges)
    angles = np.pi * (np.arange(neurons) + 0.25) / neurons
    weights = 2 * neurons**0.3 * np.column_stack([np.cos(angles), np.sin(angles)]) / (high - low)
    through = np.random.default_rng(0).uniform(low, high, (neurons, 2))
    hidden = Layer(csr_array(weights), -np.vecdot(weights, through))
    flat = NeuronSum(problem.activation, (hidden,), np.zeros(neurons), float(problem.values.mean()))
    return problem.measure(flat, through.T)


def _peaks(attempt: Attempt, most: int) -> Reals:
    slopes = np.diff(attempt.errors, prepend=0, append=0)
    peaks = np.flatnonzero((slopes[:-1] > 0) & (slopes[1:] <= 0))
    return attempt.points[:, peaks[np.argsort(-attempt.errors[peaks], kind="stable")[:most]]]


def _least_squares(start: NeuronSum, target: Target, points: Reals) -> NeuronSum:
    values, first = target(*points), start.hidden[0]
    middle, spread = float(values.mean()), float(np.ptp(values)) or 1.0
    rows = np.column_stack([first.weights.toarray(), first.biases])
    ways = _ways_to_move(rows, target)
    with_ones = np.vstack([points, np.ones(len(values))]).T
    search = _Search(start.activation, rows, ways, with_ones, (values - middle) / spread)
    moves = least_squares(
        search.residuals,
        np.zeros(rows.size - len(rows) * (start.activation == RELU)),
        search.jacobian,
        max_nfev=_EVALUATIONS,
        gtol=1e-15,
    ).x
    rows, (*rises, base) = search.moved(moves)[0], search.solve(moves)[0] * spread
    hidden = Layer(csr_array(rows[:, :-1]), rows[:, -1])
    return replace(start, hidden=(hidden,), rises=np.array(rises), base=float(base) + middle)


def _ways_to_move(rows: Reals, target: Target) -> Reals:
    """What to add to a row to shift its edge by its own width and, in a plane, to turn it."""
    shift = np.zeros_like(rows)
    shift[:, -1] = -1
    if len(target.ranges) == 1:
        return shift[None]
    widths, middle = np.ptp(target.ranges, axis=1), np.mean(target.ranges, axis=1)
    across = (rows[:, :-1] * widths)[:, ::-1] * [-1, 1] / widths
    return np.array([shift, np.column_stack([across, -across @ middle])])


@dataclass(frozen=True, eq=False)
class _Search:
    """The unknowns move each neuron in each way and then stretch it, so all have one scale.

    A ReLU is not stretched: its rise does the same.
    """

    activation: Activation
    rows: Reals
    """Each neuron's weights and bias, at the start."""
    ways: Reals
    points: Reals
    """A row for each point, which ends in a 1 for the bias."""
    values: Reals

    def moved(self, moves: Reals) -> tuple[Reals, Reals]:
        """The neurons' rows, and how each of the unknowns changes them."""
        amounts, stretches = np.split(moves.reshape(-1, len(self.rows), 1), [len(self.ways)])
        stretch = np.exp(stretches.sum(axis=0).clip(-_MOST_STRETCH, _MOST_STRETCH))
        rows = stretch * (self.rows + (amounts * self.ways).sum(axis=0))
        return rows, np.array([*(stretch * self.ways), *[rows] * len(stretches)])

    def solve(self, moves: Reals) -> tuple[Reals, Reals, Reals]:
        """The best rises and base, a basis of what these neurons can reach, and the residuals."""
        neurons = self.activation.compute(self.points @ self.moved(moves)[0].T)
        count = len(self.rows)
        columns = np.column_stack([neurons, np.ones(len(self.points))])
        basis, triangle = np.linalg.qr(np.vstack([columns, _PENALTY * np.eye(count, count + 1)]))
        wanted = np.pad(self.values, (0, count))
        reached = basis.T @ wanted
        return np.linalg.solve(triangle, reached), basis, basis @ reached - wanted

    def residuals(self, moves: Reals) -> Reals:
        return self.solve(moves)[2]

    def jacobian(self, moves: Reals) -> Reals:
        """How the sum changes with each move, less what new rises would make up for."""
        (rows, changes), (rises, basis, _) = self.moved(moves), self.solve(moves)
        neurons = self.activation.compute(self.points @ rows.T)
        slopes = rises[:-1] * (neurons > 0 if self.activation == RELU else neurons * (1 - neurons))
        by_move = np.hstack([slopes * (self.points @ change.T) for change in changes])
        by_move = np.pad(by_move, [(0, len(rows)), (0, 0)])
        projected: Reals = by_move - basis @ (basis.T @ by_move)
        return projected
