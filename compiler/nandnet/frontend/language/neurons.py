"""Neuron equations, such as `y = step(3 - 2a - 2b)`: a network with the weights as written.

Each call of an activation is a neuron. An equation with no call only names a sum, as the `z` of
`z = a + b - 1; y = step(z)` does, unless it is an output, which is then a linear neuron.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import groupby

import numpy as np

from nandnet.frontend.language import equations, parser, syntax
from nandnet.frontend.language.syntax import Call, Expression, Name, Operation, Source, Span
from nandnet.ir import LINEAR, STEP, Interface, Layer, Network, Port, matrix_of, stacked
from nandnet.logic.functions.margins import margins
from nandnet.support.ordering import Definition, LoopError, in_order, loop_report
from nandnet.support.trampoline import Task, gather, run

_LARGEST = 10**100
"""Far inside a float's range, so that no product of two weights overflows."""


@dataclass(eq=False)
class _Unit:
    """A neuron or, with no activation, an input."""

    activation: str = ""
    weights: dict["_Unit", Fraction] = field(default_factory=dict)
    bias: Fraction = Fraction(0)
    depth: int = 0


_ONE = _Unit()
_Sum = dict[_Unit, Fraction]
"""Σ weight · unit. The weight of `_ONE` is the constant."""


def to_network(source: Source, name: str) -> Network:
    lines = parser.parse_neurons(source)
    named = equations.named_equations(lines, source)
    values, reads = _distinct(named), {target.text: each.value for target, each in named}
    used = {target: list(_names(value)) for target, value in reads.items()}
    read = equations.by_text(each for names in used.values() for each in names)
    inputs, outputs = equations.ports(lines, values, read)
    units = {port.text: _Unit() for port in inputs}
    found = _WeightedSums({text: {unit: Fraction(1)} for text, unit in units.items()})
    for target in _in_order(used, values):
        found.sums[target] = total = run(found.sum_of(reads[target]))
        if isinstance(reads[target], Call):
            (units[target],) = total
        elif any(port.text == target for port in outputs):
            units[target] = found.neuron(LINEAR.name, total, reads[target].at)
            found.sums[target] = {units[target]: Fraction(1)}
    interface = Interface(
        name=name,
        inputs=tuple(Port(port.text) for port in inputs),
        outputs=tuple(Port(port.text) for port in outputs),
    )
    return _in_layers(interface, found.neurons, units)


def _distinct(named: Sequence[tuple[Name, syntax.Equation]]) -> dict[str, Name]:
    targets = equations.by_text(target for target, _ in named)
    for target, _ in named:
        if (first := targets[target.text]) is not target:
            hint = f"the other value is from line {first.at.location.line}"
            raise target.at.error(f"`{target.text}` is assigned twice", hint)
    return targets


def _names(node: Expression) -> Iterator[Name]:
    pending = [node]
    while pending:
        match node := pending.pop():
            case Name():
                yield node
            case Operation():
                pending += reversed(node.operands)
            case Call():
                pending.append(node.arguments[0].value)


def _in_order(used: Mapping[str, list[Name]], targets: Mapping[str, Name]) -> list[str]:
    reads = {target: [name.text for name in names] for target, names in used.items()}
    try:
        return list(in_order(reads))
    except LoopError as error:
        raise loop_report(
            error.args[0],
            reads,
            lambda text: Definition(text, lambda: targets[text].at.location),
            "a neuron reads only inputs and earlier neurons",
        ) from None


@dataclass
class _WeightedSums:
    """The sum that each name stands for, and the neurons that were made on the way."""

    sums: dict[str, _Sum]
    neurons: list[_Unit] = field(default_factory=list)

    def sum_of(self, node: Expression) -> Task[_Sum]:
        match node:
            case Name():
                return self.sums[node.text]
            case syntax.Real():
                return {_ONE: node.value}
            case Call():
                total = yield self.sum_of(node.arguments[0].value)
                return {self.neuron(node.callee.text.lower(), total, node.at): Fraction(1)}
        assert isinstance(node, Operation)
        parts = yield from gather(map(self.sum_of, node.operands))
        if node.operator in "*/":
            return _product(node, *parts)
        signs = [1] * len(parts) if node.operator == "+" else [1, -1][-len(parts) :]
        total = defaultdict[_Unit, Fraction](Fraction)
        for sign, part in zip(signs, parts, strict=True):
            for unit, weight in part.items():
                total[unit] += sign * weight
        return total

    def neuron(self, activation: str, total: _Sum, at: Span) -> _Unit:
        if any(each and not 1 < abs(each) * _LARGEST < _LARGEST**2 for each in total.values()):
            raise at.error("a weight must be 0, or from 1e-100 to 1e100 in size")
        weights = {unit: weight for unit, weight in total.items() if unit is not _ONE}
        depth = 1 + max((unit.depth for unit in weights), default=0)
        self.neurons.append(_Unit(activation, weights, total.get(_ONE, Fraction(0)), depth))
        return self.neurons[-1]


def _product(node: Operation, left: _Sum, right: _Sum) -> _Sum:
    if node.operator == "*" and left.keys() == {_ONE}:
        left, right = right, left
    if right.keys() != {_ONE}:
        raise node.at.error(
            f"`{node.at.quote}` is no weighted sum: a weight must be a number",
            "for the AND of two bits, write `step(a + b - 1)`",
        )
    if node.operator == "/" and not right[_ONE]:
        raise node.at.error("this divides by 0")
    factor = right[_ONE] if node.operator == "*" else 1 / right[_ONE]
    return {unit: weight * factor for unit, weight in left.items()}


def _in_layers(interface: Interface, neurons: list[_Unit], named: dict[str, _Unit]) -> Network:
    """A layer is the neurons of one depth and one activation, with outputs in the ports' order."""
    outputs = [named[port.name] for port in interface.outputs]
    rank = {unit: place for place, unit in enumerate(outputs)}
    neurons = sorted(neurons, key=lambda unit: (unit.depth, unit.activation, rank.get(unit, -1)))
    inputs = [named[port.name] for port in interface.inputs]
    numbers = {unit: number for number, unit in enumerate(inputs + neurons)}
    runs = groupby(neurons, key=lambda unit: (unit.depth, unit.activation))
    layers = [_layer(list(units), numbers) for _, units in runs]
    network = stacked(interface, layers, np.array([numbers[unit] for unit in outputs]))
    names = {name: numbers[unit] for name, unit in named.items() if unit.activation}
    return replace(network, names=names)


def _layer(units: list[_Unit], numbers: Mapping[_Unit, int]) -> Layer:
    rows = ([(numbers[each], weight) for each, weight in unit.weights.items()] for unit in units)
    weights = matrix_of(rows, len(numbers))
    biases = np.array([float(unit.bias) for unit in units])
    if units[0].activation == STEP.name:
        for row in np.flatnonzero(margins(weights, biases) <= 0):
            biases[row] = _bias_that_keeps_ties(units[row])
    return Layer(weights, biases, units[0].activation)


def _bias_that_keeps_ties(unit: _Unit) -> float:
    """0.1 + 0.2 - 0.3 is above 0 in binary. So the bias gives back what rounding may add."""
    roundings = (Fraction(float(weight)) - weight for weight in unit.weights.values())
    excess = sum(each for each in roundings if each > 0)
    bias = float(unit.bias - excess)
    return bias if bias <= unit.bias - excess else math.nextafter(bias, -math.inf)
