"""The two learning rules of the textbook. Each gives its last weights and its losses."""

import math
from operator import mul

import numpy as np

from nandnet.ir import Network
from nandnet.learning.backpropagation import Loss
from nandnet.learning.examples import Examples
from nandnet.learning.gain import parameters, with_parameters
from nandnet.logic.cells.tables import DONT_CARE
from nandnet.support import progress


def gradient_descent(
    network: Network, examples: Examples, steps: int, rate: float
) -> tuple[Network, list[float]]:
    """Each step goes against the gradient of the cross-entropy over all the examples."""
    loss, point, losses = Loss(network, examples.sources, examples.targets), parameters(network), []
    with progress.task("training", steps) as advance:
        for _ in range(steps):
            value, gradient = loss(point, shrinkage=0)
            point = point - rate * gradient
            losses.append(value)
            advance(1)
    return with_parameters(network, point), losses


def perceptron_rule(
    network: Network, examples: Examples, passes: int, rate: float
) -> tuple[Network, list[float], bool]:
    """Rosenblatt's rule: add an example to a neuron that should have fired, and else subtract it.

    It counts each pass's mistakes. If lines can separate the examples, it makes only finitely many,
    so a pass that ends with earlier weights shows that none can. The last result says if one did.
    """
    neurons = [_Perceptron(network, examples, unit) for unit in _output_neurons(network)]
    seen: set[tuple[float, ...]] = set()
    mistakes: list[float] = []
    with progress.task("training", passes) as advance:
        while not (repeats := _flat(neurons) in seen) and len(mistakes) < passes:
            seen.add(_flat(neurons))
            mistakes.append(sum(neuron.learn(rate) for neuron in neurons))
            advance(1)
    point = parameters(network)
    point[[place for neuron in neurons for place in neuron.places]] = _flat(neurons)
    return with_parameters(network, point), mistakes, repeats and mistakes[-1] > 0


class _Perceptron:
    """A neuron's weights and then its bias, whose input is always 1."""

    def __init__(self, network: Network, examples: Examples, unit: int) -> None:
        matrix, row = network.weights, unit - network.source_count
        entries = range(matrix.indptr[row], matrix.indptr[row + 1])
        self.places = [*entries, matrix.nnz + row]
        self.weights: list[float] = parameters(network)[self.places].tolist()
        targets = examples.targets[:, network.output_units.tolist().index(unit)]
        inputs = np.column_stack(
            [examples.sources[:, matrix.indices[entries]], np.ones(len(targets))]
        )
        matters = targets != DONT_CARE
        self.examples = list(zip(inputs[matters].tolist(), targets[matters].tolist(), strict=True))

    def learn(self, rate: float) -> int:
        """One pass. Its sums are exact, as the network's own are."""
        mistakes = 0
        for inputs, target in self.examples:
            if error := target - (math.fsum(map(mul, self.weights, inputs)) > 0):
                pairs = zip(self.weights, inputs, strict=True)
                self.weights = [weight + rate * error * x for weight, x in pairs]
                mistakes += 1
        return mistakes


def _output_neurons(network: Network) -> list[int]:
    return sorted({unit for unit in network.output_units.tolist() if unit >= network.source_count})


def _flat(neurons: list[_Perceptron]) -> tuple[float, ...]:
    return tuple(weight for neuron in neurons for weight in neuron.weights)
