"""Rosenblatt's rule: add an example to a neuron that should have fired, and else subtract it.

If lines can separate the examples, it makes only finitely many mistakes. So a pass that ends with
earlier weights shows that none can: the rule cycles.
"""

import math
from fractions import Fraction
from operator import mul

import numpy as np

from nandnet.ir import Network
from nandnet.learning.examples import Examples, Learnt
from nandnet.learning.gain import parameters, with_parameters
from nandnet.logic.cells.tables import DONT_CARE
from nandnet.logic.simplification import step_text
from nandnet.support import progress


def perceptron_rule(network: Network, examples: Examples, passes: int, rate: float) -> Learnt:
    """Its losses are each pass's mistakes."""
    units = np.unique(network.output_units[network.output_units >= network.source_count])
    neurons = [_Perceptron(network, examples, unit, rate) for unit in units.tolist()]
    seen: dict[tuple[int, ...], int] = {}
    mistakes: list[float] = []
    with progress.task("training", passes) as advance:
        while not (repeats := _flat(neurons) in seen) and len(mistakes) < passes:
            seen[_flat(neurons)] = len(mistakes)
            mistakes.append(sum(neuron.learn() for neuron in neurons))
            advance(1)
    point = parameters(network)
    for neuron in neurons:
        point[neuron.places] = neuron.as_floats()
    equations = tuple(neuron.equation() for neuron in neurons)
    period = len(mistakes) - seen[_flat(neurons)] if repeats and mistakes[-1] else 0
    return Learnt(with_parameters(network, point), mistakes, period, equations)


class _Perceptron:
    """A neuron's weights and then its bias, whose input is always 1.

    It counts exactly, as on paper, where 0.1 is a tenth. The inputs share one denominator and the
    weights another, so a pass needs only their numerators.
    """

    def __init__(self, network: Network, examples: Examples, unit: int, rate: float) -> None:
        matrix, row = network.weights, unit - network.source_count
        entries = range(matrix.indptr[row], matrix.indptr[row + 1])
        sources, sink = matrix.indices[entries], network.output_units.tolist().index(unit)
        self.places = [*entries, matrix.nnz + row]
        self.name, self.names = network.sink_names[sink], [network.source_names[k] for k in sources]
        matters = examples.targets[:, sink] != DONT_CARE
        targets = examples.targets[matters, sink].tolist()
        self.inputs = np.column_stack(
            [examples.sources[matters][:, sources], np.ones(len(targets))]
        )
        values, where = np.unique(self.inputs, return_inverse=True)
        numerators, scale = _over_one_denominator([*map(_as_typed, values)])
        rows = np.array(numerators, dtype=object)[where].reshape(self.inputs.shape).tolist()
        self.examples = list(zip(rows, targets, strict=True))
        start = map(_as_typed, parameters(network)[self.places])
        (self.rate, *self.weights), self.denominator = _over_one_denominator(
            [_as_typed(rate) / scale, *start]
        )

    def learn(self) -> int:
        """One pass, and its number of mistakes."""
        mistakes = 0
        for inputs, target in self.examples:
            if error := target - (sum(map(mul, self.weights, inputs)) > 0):
                pairs = zip(self.weights, inputs, strict=True)
                self.weights = [weight + self.rate * error * x for weight, x in pairs]
                mistakes += 1
        return mistakes

    def equation(self) -> str:
        weights = [weight / self.denominator for weight in self.weights]
        return f"{self.name} = {step_text(weights, self.names)}"

    def as_floats(self) -> list[float]:
        """0.1 + 0.2 - 0.3 is above 0 in binary, so the bias gives back what rounding adds."""
        *weights, bias = (weight / self.denominator for weight in self.weights)
        for (numerators, _), inputs in zip(self.examples, self.inputs[:, :-1], strict=True):
            terms = inputs * weights
            if sum(map(mul, self.weights, numerators)) <= 0 < math.fsum([*terms, bias]):
                bias = math.nextafter(-math.fsum(terms), -math.inf)
        return [*weights, bias]


def _as_typed(value: float) -> Fraction:
    """The shortest decimal that rounds to the value."""
    return Fraction(str(value))


def _over_one_denominator(values: list[Fraction]) -> tuple[list[int], int]:
    denominator = math.lcm(*(value.denominator for value in values))
    return [int(value * denominator) for value in values], denominator


def _flat(neurons: list[_Perceptron]) -> tuple[int, ...]:
    return tuple(weight for neuron in neurons for weight in neuron.weights)
