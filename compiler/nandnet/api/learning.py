"""`nandnet.train` and `nandnet.approximate`. SciPy's optimisers load only at a call."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from nandnet.api.circuits import PublicNetlist, PublicNetwork
from nandnet.api.keywords import checks_keywords
from nandnet.api.loader import as_written
from nandnet.ir import Interface, Network
from nandnet.support.arrays import Reals
from nandnet.support.csv_reader import CSV_SUFFIXES
from nandnet.support.errors import NandnetError
from nandnet.support.files import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from nandnet.learning.target import Function, Ranges, Target

DEFAULT_STEPS = 2_000
DEFAULT_EXAMPLES = 4_096

Data = PathLike | PublicNetlist | PublicNetwork | tuple[ArrayLike, ArrayLike]


class _Result(ABC):
    """A network, and a plot of how it came about, which a notebook shows."""

    network: PublicNetwork

    def save(self, path: PathLike) -> None:
        self.network.save(path)

    def plot(self, path: PathLike) -> None:
        """Draw a training's losses, or an approximation and its error, as SVG, PNG or PDF."""
        from nandnet.support.figures import save

        save(self._figure(), path)

    def _repr_svg_(self) -> str:
        from nandnet.support.figures import rendered

        return rendered(self._figure(), "svg").decode()

    @abstractmethod
    def _figure(self) -> Figure: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class Training(_Result):
    """A trained network. An accuracy is the share of examples with every output right."""

    network: PublicNetwork
    examples: str
    """What it was trained on, in words."""
    rule: str
    accuracy: float
    step_accuracy: float
    """That of `network.to_step()`."""
    accuracy_before: float
    step_accuracy_before: float
    losses: Reals = field(repr=False)
    """The loss at each step or, for the perceptron rule, the mistakes in each pass."""
    period: int
    """After how many passes the perceptron rule comes back to the same wrong weights, or 0."""
    equations: tuple[str, ...]
    """The perceptron rule's final weights, as in `y = step(0.2a + 0.1b - 0.2)`."""

    @property
    def cycles(self) -> bool:
        """Whether the perceptron rule came back to earlier weights, and so will never be right."""
        return self.period > 0

    def _figure(self) -> Figure:
        from nandnet.learning.plots import losses_figure

        are_mistakes = self.rule == "perceptron"
        return losses_figure(self.losses, are_mistakes=are_mistakes, period=self.period)


@checks_keywords()
def train(
    network: PublicNetwork | Sequence[int],
    data: Data,
    *,
    rule: str | None = None,
    rate: float | None = None,
    steps: int = DEFAULT_STEPS,
    seed: int = 0,
    disturb: float = 0,
    random: bool = False,
    examples: int = DEFAULT_EXAMPLES,
) -> Training:
    """Train a network, or a fresh one with layers of sizes like [2, 3, 1], for at most `steps`.

    `data` is a CSV file, a pair of (rows, columns) arrays, or a circuit: a file, `.bool` text, a
    Netlist or a Network. A circuit with more input vectors than `examples` is sampled. Training
    starts from the network's weights, each changed by about the share `disturb`, or from `random`
    ones. `rule` is "restarts", "descent" (the default if a `rate` is given) or "perceptron".
    """
    from nandnet.learning import descent, training
    from nandnet.learning.examples import examples_of, ports_of

    rule = rule or ("restarts" if rate is None else "descent")
    training.check_request(rule, steps, rate)
    if seed < 0 or examples < 1:
        raise NandnetError("the seed must be at least 0, and the number of examples at least 1")
    if random and disturb:
        raise NandnetError("start from random weights or from disturbed ones, not both")
    for_weights, for_examples, for_descent = np.random.default_rng(seed).spawn(3)
    data = _opened(data)
    start: Network
    if isinstance(network, PublicNetwork):
        start = network
    else:
        start = training.fresh(ports_of(data, *_ends(network)), network, rule, for_weights)
    training.check_trainable(start, rule)
    is_fresh, start = start is not network, training.with_sigmoid_outputs(start)
    given = examples_of(data, start, examples, for_examples)
    start = descent.randomised(start, for_weights) if random else start
    start = training.for_raw_inputs(start, given) if is_fresh or random else start
    start = training.disturbed(start, disturb, for_weights) if disturb else start
    learnt = training.train(start, given, rule, steps, rate or 1, for_descent)
    before, after = given.accuracy(start), given.accuracy(learnt.network)
    trained = start if learnt.network is start else given.recorded_in(learnt.network, after)
    return Training(
        network=PublicNetwork.of(trained),
        examples=given.origin,
        rule=rule,
        accuracy=after.sigmoid,
        step_accuracy=after.step,
        accuracy_before=before.sigmoid,
        step_accuracy_before=before.step,
        losses=np.array(learnt.losses, dtype=np.float64),
        period=learnt.period,
        equations=learnt.equations,
    )


def _opened(data: Data) -> Data:
    """A circuit, a pair of arrays, or the name of a CSV file."""
    if isinstance(data, str) and not Path(data).suffix[1:].isalnum():
        return as_written(data)
    if isinstance(data, str | os.PathLike):
        return data if Path(data).suffix.lower() in CSV_SUFFIXES else as_written(Path(data))
    if isinstance(data, Interface) or (isinstance(data, tuple) and len(data) == 2):
        return data
    raise NandnetError(
        f"cannot train toward a {type(data).__name__}",
        hint="give a CSV file, a circuit, or a tuple of two arrays",
    )


def _ends(sizes: Sequence[int]) -> tuple[int, int]:
    """The numbers of inputs and of outputs of a fresh network."""
    if not isinstance(sizes, Sequence) or not all(isinstance(size, int) for size in sizes):
        raise NandnetError(f"train takes a Network or layers' sizes, not a {type(sizes).__name__}")
    if len(sizes) < 2 or min(sizes) < 1:
        raise NandnetError("give the number of inputs and then each layer's neurons, like 2,3,1")
    return sizes[0], sizes[-1]


@dataclass(frozen=True, eq=False, kw_only=True)
class Approximation(_Result):
    """A network from the input `x` to the linear output `y`, or from `x` and `y` to `z`."""

    network: PublicNetwork
    error: float
    """The largest error that was measured. It is not a proved bound."""
    worst_x: float
    worst_y: float | None
    fitted: bool
    _target: Target = field(repr=False)

    @property
    def hidden(self) -> int:
        return self.network.neuron_count - 1

    @property
    def range(self) -> Any:
        """A pair, or one for each of two variables."""
        return self._target.ranges if len(self._target.ranges) > 1 else self._target.ranges[0]

    def __call__(self, x: ArrayLike, y: ArrayLike | None = None) -> Any:
        """The network's value at a point, or its values at arrays of them."""
        (values,) = self.network({"x": x} if y is None else {"x": x, "y": y}).values()
        return values

    def _figure(self) -> Figure:
        from nandnet.learning.plots import approximation_figure

        return approximation_figure(self.network, self._target, fitted=self.fitted)


@checks_keywords()
def approximate(
    function: Function,
    range: tuple[float, float] | Sequence[tuple[float, float]] | None = None,
    *,
    error: float | None = None,
    hidden: int | None = None,
    fit: bool = False,
    neurons: str = "sigmoid",
) -> Approximation:
    """A network that follows a continuous function: a formula, a CSV file or a callable.

    `range` is a pair for x, or one for x and one for y; a file's is by default that of its samples.
    Give the `error` to stay within, or the number of `hidden` neurons, which are "sigmoid", "relu"
    or "step". `fit` uses least squares, in place of the construction by bumps or towers.
    """
    from nandnet.learning import approximation
    from nandnet.learning.target import make_target

    approximation.check_request(neurons, error, hidden, fit)
    target = make_target(function, () if range is None else _ranges(range), error)
    activation = approximation.NEURONS[neurons]
    network, worst = approximation.approximate(target, activation, error, hidden, bool(fit))
    assert network.approximates
    return Approximation(
        network=PublicNetwork.of(network),
        error=network.approximates.error,
        worst_x=float(worst[0]),
        worst_y=float(worst[1]) if len(worst) > 1 else None,
        fitted=network.approximates.fitted,
        _target=target,
    )


def _ranges(given: Any) -> Ranges:
    with suppress(TypeError, ValueError):
        if (ends := np.array(given, dtype=np.float64, ndmin=2)).shape in ((1, 2), (2, 2)):
            return tuple(map(tuple, ends.tolist()))
    raise NandnetError(
        "the range must be a pair of numbers, like (0, 1), or one for x and one for y"
    )
