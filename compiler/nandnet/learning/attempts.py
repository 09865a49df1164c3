"""An attempt at a function, and its error.

Points are an array with a row for each variable and a column for each point.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from nandnet.ir import LINEAR, Activation, Interface, Layer, Network, Port, stacking
from nandnet.learning.target import Target
from nandnet.support.arrays import Reals

_STRAIGHT = 40
"""Beyond this sum every activation is a straight line, to the precision of a float."""
_CHUNK = 512


@dataclass(frozen=True, eq=False)
class NeuronSum:
    """The function base + Σ rise · neuron, over the last of one or two hidden layers."""

    activation: Activation
    hidden: tuple[Layer, ...]
    rises: Reals
    base: float

    @classmethod
    def meeting(
        cls, activation: Activation, hidden: tuple[Layer, ...], points: Reals, values: Reals
    ) -> "NeuronSum":
        """The sum with these values at these points: one point for each rise, and one more."""
        neurons = _last_layer(activation, hidden, points)
        solved = np.linalg.solve(np.vstack([np.ones(len(values)), neurons]).T, values)
        return cls(activation, hidden, solved[1:], float(solved[0]))

    def __len__(self) -> int:
        return sum(len(layer.biases) for layer in self.hidden)

    def __call__(self, points: Reals) -> Reals:
        """With one variable, the points must ascend."""
        chunks = np.array_split(points, -(-points.shape[1] // _CHUNK), axis=1)
        if len(points) == 1:
            return self.base + np.concatenate([self._along(x) for (x,) in chunks])
        layers = (_last_layer(self.activation, self.hidden, chunk) for chunk in chunks)
        return self.base + np.concatenate([self.rises @ neurons for neurons in layers])

    def _along(self, x: Reals) -> Reals:
        """Over a short stretch most neurons are straight, so that its two ends tell all."""
        weights, biases = self.hidden[0].weights.data[:, None], self.hidden[0].biases[:, None]
        at_ends = weights * x[[0, -1]] + biases
        bent = (at_ends.min(axis=1) < _STRAIGHT) & (at_ends.max(axis=1) > -_STRAIGHT)
        ends = self.rises[~bent] @ self.activation.compute(at_ends[~bent])
        curve = self.rises[bent] @ self.activation.compute(weights[bent] * x + biases[bent])
        return np.asarray(curve + np.interp(x, x[[0, -1]], ends))

    def to_network(self, target: Target) -> Network:
        *inputs, output = (Port(name, kind="real") for name in "xyz"[: len(target.ranges) + 1])
        face = Interface(
            name=target.name, notes=target.notes, inputs=tuple(inputs), outputs=(output,)
        )
        hidden = [Layer(each.weights, each.biases, self.activation.name) for each in self.hidden]
        last = Layer(csr_array(self.rises[None]), np.array([self.base]), LINEAR.name)
        return stacking.chained(face, [*hidden, last])


@dataclass(frozen=True, eq=False)
class Attempt:
    """A sum, and its error at the points that were looked at to make it."""

    neurons: NeuronSum
    points: Reals
    errors: Reals

    @property
    def error(self) -> float:
        return float(self.errors.max())

    @property
    def worst_point(self) -> Reals:
        return self.points[:, self.errors.argmax()]


@dataclass(frozen=True, eq=False)
class Problem:
    """A target, the neurons to follow it with, and its values where every attempt is measured."""

    target: Target
    activation: Activation
    points: Reals
    values: Reals

    def measure(self, neurons: NeuronSum, extra: Reals) -> Attempt:
        points = np.hstack([self.points, extra])
        order = np.argsort(points[0], kind="stable")
        values = np.concatenate([self.values, self.target(*extra)])[order]
        return Attempt(neurons, points[:, order], np.abs(neurons(points[:, order]) - values))


def grid(*axes: Reals) -> Reals:
    """Every combination of a value from each axis. The first variable changes fastest."""
    return np.array([each.ravel() for each in np.meshgrid(*axes)])


def subdivide(knots: Reals, count: int) -> Reals:
    """`count` numbers from the first knot to the last, as closely spaced as the knots are."""
    return np.interp(np.linspace(0, len(knots) - 1, count), np.arange(len(knots)), knots)


def dense_at_edges(first: Layer, target: Target, count: int) -> Reals:
    """Points that gather where the neurons turn on. With two variables, an even grid."""
    if len(target.ranges) > 1:
        return grid(*(np.linspace(*ends, 1 + int(count**0.5)) for ends in target.ranges))
    edges = (-first.biases / first.weights.data).clip(*target.ends)
    return subdivide(np.union1d(target.ends, edges), count)[None]


def _last_layer(activation: Activation, hidden: tuple[Layer, ...], values: Reals) -> Reals:
    for layer in hidden:
        values = activation.compute(layer.weights @ values + layer.biases[:, None])
    return values
