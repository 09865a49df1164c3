"""Descent on a sigmoid network, until it and its step form are right on every example.

A circuit's wiring has no neurons to spare, so descent has many local minima. It therefore runs in
short attempts by L-BFGS. Attempts start in turn from the given weights and from the best so far,
with various amounts of noise. The weights are first scaled down, so that gradients reach the early
layers. A penalty then holds them near where they started, so that the late layers do not wreck
what works before the early ones are mended.
"""

from itertools import cycle, product

import numpy as np
from scipy.optimize import OptimizeResult, minimize

from nandnet.ir import Network
from nandnet.learning.examples import Accuracy, Examples
from nandnet.learning.gain import parameters, with_parameters
from nandnet.learning.loss import Loss
from nandnet.support import progress
from nandnet.support.arrays import Reals

_STAGES = ((0.2, 1e-3), (0.4, 5e-5))
"""The loss's shrinkage, and the penalty for leaving the attempt's first weights."""
_STEPS_A_STAGE = 60
_NOISES = (0, 0.5, 1, 0.5, 3)
_SOFT_WEIGHT = 7.0
"""The median weight that an attempt starts with, at most: a NAND's at a gain of 3.5."""


def randomised(network: Network, random: np.random.Generator) -> Network:
    """The same wiring with random weights."""
    values = random.normal(0, 2, len(parameters(network)))
    return with_parameters(network, _Centring(network).undo(values))


def with_restarts(
    network: Network, examples: Examples, steps: int, random: np.random.Generator
) -> tuple[Network, list[float]]:
    """The best weights that were seen, which may be those given, and the loss at each step."""
    best, attempts = network, cycle(product(_NOISES, (False, True)))
    after = examples.accuracy(network)
    with progress.task("training", steps) as advance:
        descent = _Descent(network, examples, steps, advance)
        while after < Accuracy(1, 1) and descent.steps_left:
            noise, from_best = next(attempts)
            point = anchor = descent.start(best if from_best else network, noise, random)
            for shrinkage, penalty in _STAGES:
                point = descent.run(point, anchor, shrinkage, penalty)
                candidate = with_parameters(network, descent.centring.undo(point))
                if (reached := examples.accuracy(candidate)) >= after:
                    best, after = candidate, reached
                if after == Accuracy(1, 1) or not descent.steps_left:
                    break
    return best, descent.losses


class _Centring:
    """Parameters for sources of -1 and 1, in which a weight can move without its bias following."""

    def __init__(self, network: Network) -> None:
        self.neurons = network.neuron_count
        self.owners = np.repeat(np.arange(self.neurons), np.diff(network.weights.indptr))

    def apply(self, plain: Reals) -> Reals:
        weights, biases = np.split(plain, [len(self.owners)])
        return np.append(weights / 2, biases + np.bincount(self.owners, weights / 2, self.neurons))

    def undo(self, centred: Reals) -> Reals:
        weights, biases = np.split(centred, [len(self.owners)])
        return np.append(2 * weights, biases - np.bincount(self.owners, weights, self.neurons))

    def gradient(self, by_plain: Reals) -> Reals:
        by_weight, by_bias = np.split(by_plain, [len(self.owners)])
        return np.append(2 * by_weight - by_bias[self.owners], by_bias)


class _Descent:
    """L-BFGS on centred parameters, with one budget of steps for all of its runs."""

    def __init__(self, network: Network, examples: Examples, steps: int, advance: progress.Advance):
        self.loss, self.centring = (
            Loss(network, examples.sources, examples.targets),
            _Centring(network),
        )
        self.steps, self.advance = steps, advance
        self.losses: list[float] = []

    @property
    def steps_left(self) -> int:
        return self.steps - len(self.losses)

    def start(self, network: Network, noise: float, random: np.random.Generator) -> Reals:
        median = float(np.median(np.abs(network.weights.data))) if network.weights.nnz else 0
        point = self.centring.apply(parameters(network)) / max(1, median / _SOFT_WEIGHT)
        return point + random.normal(0, noise, len(point))

    def run(self, point: Reals, anchor: Reals, shrinkage: float, penalty: float) -> Reals:
        penalty /= len(self.loss.outputs)

        def objective(point: Reals) -> tuple[float, Reals]:
            loss, gradient = self.loss(self.centring.undo(point), shrinkage)
            away = point - anchor
            loss += penalty * float(away @ away)
            return loss, self.centring.gradient(gradient) + 2 * penalty * away

        def record(intermediate_result: OptimizeResult) -> None:
            self.losses.append(float(intermediate_result.fun))
            self.advance(1)

        most = min(_STEPS_A_STAGE, self.steps_left)
        result = minimize(
            objective,
            point,
            jac=True,
            method="L-BFGS-B",
            callback=record,
            options={"maxiter": most},
        )
        if not result.nit:  # a flat start still spends a step, so that the budget runs out
            record(result)
        return result.x
