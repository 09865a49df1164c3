"""Descent on a sigmoid network: the textbook's, or with restarts until every example is right.

A circuit's wiring has no neurons to spare, so descent has many local minima. Restarts are therefore
short attempts by L-BFGS. Attempts start in turn from the given weights and from the best so far,
with various amounts of noise. The weights are first scaled down, so that gradients reach the early
layers. A penalty then holds them near where they started, so that the late layers do not wreck
what works before the early ones are mended.
"""

from itertools import cycle, product
from typing import NamedTuple

import numpy as np
from scipy.optimize import OptimizeResult, minimize

from nandnet.ir import Network
from nandnet.learning.examples import Accuracy, Examples, Learnt
from nandnet.learning.gain import parameters, with_parameters
from nandnet.learning.loss import Loss
from nandnet.support import progress
from nandnet.support.arrays import Reals


class _Stage(NamedTuple):
    shrinkage: float
    """That of the `Loss`."""
    penalty: float
    """For leaving the attempt's first weights."""


_STAGES = _Stage(0.2, 1e-3), _Stage(0.4, 5e-5)
_STEPS_A_STAGE = 60
_NOISES = (0, 0.5, 1, 0.5, 3)
_SOFT_WEIGHT = 7.0
"""The median weight that an attempt starts with, at most: a NAND's at a gain of 3.5."""


def randomised(network: Network, random: np.random.Generator) -> Network:
    """The same wiring with random weights."""
    values = random.normal(0, 2, len(parameters(network)))
    return with_parameters(network, _Centring(network).undo(values))


def gradient_descent(network: Network, examples: Examples, steps: int, rate: float) -> Learnt:
    """Each step goes against the gradient of the cross-entropy over all the examples."""
    loss, point, losses = Loss(network, examples.sources, examples.targets), parameters(network), []
    with progress.task("training", steps) as advance:
        for _ in range(steps):
            value, gradient = loss(point, shrinkage=0)
            point = point - rate * gradient
            losses.append(value)
            advance(1)
    return Learnt(with_parameters(network, point), losses)


def with_restarts(
    network: Network, examples: Examples, steps: int, random: np.random.Generator
) -> Learnt:
    """The best weights that were seen, in either form, which may be those given."""
    loss, centring = Loss(network, examples.sources, examples.targets), _Centring(network)
    best, after, losses = network, examples.accuracy(network), list[float]()
    stages = cycle(product(_NOISES, (False, True), _STAGES))

    def objective(point: Reals, anchor: Reals, stage: _Stage) -> tuple[float, Reals]:
        value, gradient = loss(centring.undo(point), stage.shrinkage)
        away, penalty = point - anchor, stage.penalty / len(loss.outputs)
        value += penalty * float(away @ away)
        return value, centring.gradient(gradient) + 2 * penalty * away

    def record(intermediate_result: OptimizeResult) -> None:
        losses.append(float(intermediate_result.fun))
        advance(1)

    with progress.task("training", steps) as advance:
        while after < Accuracy(1, 1) and len(losses) < steps:
            noise, from_best, stage = next(stages)
            if stage is _STAGES[0]:
                point = centring.softened(best if from_best else network)
                point = anchor = point + random.normal(0, noise, len(point))
            result = minimize(
                objective,
                point,
                args=(anchor, stage),
                jac=True,
                method="L-BFGS-B",
                callback=record,
                options={"maxiter": min(_STEPS_A_STAGE, steps - len(losses))},
            )
            if not result.nit:  # A flat start still spends a step, so that the budget runs out.
                record(result)
            candidate = with_parameters(network, centring.undo(point := result.x))
            if (reached := examples.accuracy(candidate)) >= after:
                best, after = candidate, reached
    return Learnt(best, losses)


class _Centring:
    """Parameters for sources of -1 and 1, in which a weight can move without its bias following."""

    def __init__(self, network: Network) -> None:
        self.neurons = network.neuron_count
        self.owners = np.repeat(np.arange(self.neurons), np.diff(network.weights.indptr))

    def softened(self, network: Network) -> Reals:
        """Its centred parameters, scaled down if its weights are large."""
        weights = network.weights.data
        biases = network.biases + np.bincount(self.owners, weights / 2, self.neurons)
        median = float(np.median(np.abs(weights))) if len(weights) else 0
        return np.append(weights / 2, biases) / max(1, median / _SOFT_WEIGHT)

    def undo(self, centred: Reals) -> Reals:
        weights, biases = np.split(centred, [len(self.owners)])
        return np.append(2 * weights, biases - np.bincount(self.owners, weights, self.neurons))

    def gradient(self, by_plain: Reals) -> Reals:
        by_weight, by_bias = np.split(by_plain, [len(self.owners)])
        return np.append(2 * by_weight - by_bias[self.owners], by_bias)
