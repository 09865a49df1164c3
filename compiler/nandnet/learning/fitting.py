"""Refining the bump construction by least squares.

Once the edges and their steepness are chosen, the best rises are a linear problem. So the search
moves only the edges and the steepness, and solves for the rises at every step (variable
projection). A small penalty on the rises keeps neurons from cancelling each other with huge
weights, which float32 would not survive.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from nandnet.learning.bumps import (
    Candidate,
    SampledTarget,
    SigmoidSum,
    construct,
    hidden_layer,
    knots_at,
    subdivide,
)
from nandnet.support.arrays import Reals

_ROUNDS = 3
_EVALUATIONS = 30
_POINTS_A_NEURON = 10
_MOST_SAMPLES = 2_000
_PENALTY = 1e-5
_MOST_STRETCH = 12
"""How far the logarithm of a neuron's steepness may move in one round."""


def refine(sampled: SampledTarget, neurons: int, enough: float = 0) -> Candidate:
    """The construction, refined. Each round adds the places where the last one was worst."""
    best = attempt = construct(sampled, neurons, enough)
    target, count = sampled.target, _POINTS_A_NEURON * neurons + 40
    samples = target.corners[:: 1 + len(target.corners) // _MOST_SAMPLES]
    x = np.append(samples, subdivide(knots_at(best.steps.edges, target), count))
    for _ in range(_ROUNDS):
        if best.error <= enough:
            break
        x = np.concatenate([x, _peaks(attempt, 2 * neurons)])
        steps = _least_squares(attempt.steps, x, target(x))
        attempt = sampled.measure(
            steps, np.append(x, subdivide(knots_at(steps.edges, target), count))
        )
        best = min(best, attempt, key=lambda each: each.error)
    return best


def _peaks(attempt: Candidate, most: int) -> Reals:
    slopes = np.diff(attempt.errors, prepend=0, append=0)
    peaks = np.flatnonzero((slopes[:-1] > 0) & (slopes[1:] <= 0))
    return attempt.x[peaks[np.argsort(-attempt.errors[peaks], kind="stable")[:most]]]


def _least_squares(start: SigmoidSum, x: Reals, y: Reals) -> SigmoidSum:
    middle, spread = float(y.mean()), float(np.ptp(y)) or 1.0
    problem = _Problem(start, x, (y - middle) / spread)
    moves = least_squares(
        problem.residuals,
        np.zeros(2 * len(start)),
        problem.jacobian,
        max_nfev=_EVALUATIONS,
        gtol=1e-15,
    ).x
    steps = problem.solve(moves)[0]
    return SigmoidSum(
        steps.edges, steps.steepness, steps.rises * spread, steps.base * spread + middle
    )


@dataclass(frozen=True, eq=False)
class _Problem:
    """The unknowns move each edge by its own width and stretch it, so all have the same scale."""

    start: SigmoidSum
    x: Reals
    y: Reals

    def solve(self, moves: Reals) -> tuple[SigmoidSum, Reals, Reals]:
        """The best steps with these edges, a basis of what they can reach, and the residuals."""
        shifts, stretches = np.split(moves, 2)
        edges = self.start.edges + shifts / self.start.steepness
        steepness = self.start.steepness * np.exp(stretches.clip(-_MOST_STRETCH, _MOST_STRETCH))
        count = len(edges)
        columns = np.column_stack([hidden_layer(self.x, edges, steepness), np.ones(len(self.x))])
        basis, triangle = np.linalg.qr(np.vstack([columns, _PENALTY * np.eye(count, count + 1)]))
        wanted = np.pad(self.y, (0, count))
        reached = basis.T @ wanted
        *rises, base = np.linalg.solve(triangle, reached)
        return SigmoidSum(edges, steepness, np.array(rises), base), basis, basis @ reached - wanted

    def residuals(self, moves: Reals) -> Reals:
        return self.solve(moves)[2]

    def jacobian(self, moves: Reals) -> Reals:
        """How the sum changes with each move, less what new rises would make up for."""
        steps, basis, _ = self.solve(moves)
        hidden = hidden_layer(self.x, steps.edges, steps.steepness)
        slopes = hidden * (1 - hidden) * steps.rises * steps.steepness
        by_move = np.hstack(
            [-slopes / self.start.steepness, slopes * (self.x[:, None] - steps.edges)]
        )
        by_move = np.pad(by_move, [(0, len(steps)), (0, 0)])
        projected: Reals = by_move - basis @ (basis.T @ by_move)
        return projected
