"""`nandnet.approximate` and `nandnet.train`."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from nandnet.api.circuits import PublicNetlist, PublicNetwork
from nandnet.api.reading import as_written, opened, source_of
from nandnet.support.arrays import Reals
from nandnet.support.csv_reader import CSV_SUFFIXES
from nandnet.support.errors import NandnetError
from nandnet.support.files import PathLike

if TYPE_CHECKING:
    from nandnet.learning.examples import Examples
    from nandnet.learning.target import Function, Target

DEFAULT_STEPS = 2_000
DEFAULT_EXAMPLES = 4_096

Data = PathLike | PublicNetlist | PublicNetwork | tuple[ArrayLike, ArrayLike]


@dataclass(frozen=True, eq=False, kw_only=True)
class Approximation:
    """A network with the input `x`, one hidden sigmoid layer and the linear output `y`."""

    network: PublicNetwork
    error: float
    """The largest error that was measured. It is not a proved bound."""
    worst_x: float
    fitted: bool
    _target: Target = field(repr=False)

    @property
    def hidden(self) -> int:
        return int(self.network.layer_sizes[0])

    @property
    def range(self) -> tuple[float, float]:
        return self._target.low, self._target.high

    def __call__(self, x: ArrayLike) -> Any:
        """The network's value at a number, or its values at an array of them."""
        return self.network(x=x)["y"]

    def save(self, path: PathLike) -> None:
        self.network.save(path)

    def plot(self, path: PathLike) -> None:
        """Draw the target, the bumps, their sum and the error, as SVG, PNG or PDF."""
        from nandnet.learning.plots import plot_approximation

        plot_approximation(self.network, self._target, self.fitted, path)


@dataclass(frozen=True, eq=False, kw_only=True)
class Training:
    """A trained sigmoid network. An accuracy is the share of examples with every output right."""

    network: PublicNetwork
    examples: str
    """What it was trained on, in words."""
    accuracy: float
    step_accuracy: float
    """That of `network.to_step()`."""
    accuracy_before: float
    step_accuracy_before: float
    losses: Reals = field(repr=False)
    """The loss after each step."""

    def save(self, path: PathLike) -> None:
        self.network.save(path)

    def plot(self, path: PathLike) -> None:
        """Draw the losses, as SVG, PNG or PDF."""
        from nandnet.learning.plots import plot_losses

        plot_losses(self.losses, path)


def approximate(
    function: Function,
    range: tuple[float, float] | None = None,
    *,
    error: float | None = None,
    hidden: int | None = None,
    fit: bool = False,
) -> Approximation:
    """A network that follows a continuous function: a formula in x, a CSV file or a callable.

    Give the `error` to stay within, or the number of `hidden` neurons. `fit` refines the bump
    construction by least squares. The `range` of a file is by default that of its samples.
    """
    from nandnet.learning import approximation
    from nandnet.learning.target import make_target

    if range is not None and (np.shape(range) != (2,) or isinstance(range[0], str)):
        raise NandnetError("the range must be a pair of numbers, like (0, 1)")
    approximation.check_request(error, hidden, fit)
    span = None if range is None else (float(range[0]), float(range[1]))
    target = make_target(function, span, error)
    result = approximation.approximate(target, error, hidden, bool(fit))
    return Approximation(
        network=PublicNetwork.of(result.network),
        error=result.error,
        worst_x=result.worst_x,
        fitted=result.fitted,
        _target=target,
    )


def train(
    network: PublicNetwork,
    data: Data,
    *,
    steps: int = DEFAULT_STEPS,
    seed: int = 0,
    disturb: float = 0,
    random: bool = False,
    examples: int = DEFAULT_EXAMPLES,
) -> Training:
    """Train a sigmoid network until it and its step form are right, or for at most `steps`.

    `data` is a CSV file, a pair of (rows, bits) arrays, or a circuit: a file, `.bool` text, a
    Netlist or a Network. A circuit with more input vectors than `examples` is sampled. Training
    starts from the network's weights, each changed by about the share `disturb`, or from `random`
    ones.
    """
    from nandnet.learning import training

    if not isinstance(network, PublicNetwork):
        raise NandnetError(f"train takes a Network, not a {type(network).__name__}")
    training.check_trainable(network)
    if seed < 0 or examples < 1:
        raise NandnetError("the seed must be at least 0, and the number of examples at least 1")
    if random and disturb:
        raise NandnetError("start from random weights or from disturbed ones, not both")
    for_weights, for_examples, for_descent = np.random.default_rng(seed).spawn(3)
    start = training.randomised(network, for_weights) if random else network
    start = training.disturbed(start, disturb, for_weights) if disturb else start
    lesson = _examples(network, data, examples, for_examples)
    result = training.train(start, lesson, steps, for_descent)
    return Training(
        network=PublicNetwork.of(result.network),
        examples=lesson.origin,
        accuracy=result.after.sigmoid,
        step_accuracy=result.after.step,
        accuracy_before=result.before.sigmoid,
        step_accuracy_before=result.before.step,
        losses=result.losses,
    )


def _examples(
    network: PublicNetwork, data: Data, most: int, random: np.random.Generator
) -> Examples:
    from nandnet.learning import examples

    if isinstance(data, tuple) and len(data) == 2:
        return examples.from_arrays(network, *data)
    if isinstance(data, str) and not Path(data).suffix[1:].isalnum():
        data = as_written(source_of(data))
    if isinstance(data, str | os.PathLike):
        if Path(data).suffix.lower() in CSV_SUFFIXES:
            return examples.from_sheet(network, data)
        data = as_written(opened(data))
    if not isinstance(data, PublicNetlist | PublicNetwork):
        raise NandnetError(
            f"cannot train toward a {type(data).__name__}",
            hint="give a CSV file, a circuit, or a tuple of two arrays",
        )
    return examples.from_circuit(network, data, most, random)
