"""`nandnet.approximate`."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from nandnet.api.circuits import PublicNetwork
from nandnet.support.errors import NandnetError
from nandnet.support.files import PathLike

if TYPE_CHECKING:
    from nandnet.learning.target import Function, Ranges, Target


@dataclass(frozen=True, eq=False, kw_only=True)
class Approximation:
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

    def save(self, path: PathLike) -> None:
        self.network.save(path)

    def plot(self, path: PathLike) -> None:
        """Draw the target, the network and the error, as SVG, PNG or PDF."""
        from nandnet.learning.plots import plot_approximation
        from nandnet.support.figures import save

        save(plot_approximation(self.network, self._target, self.fitted), path)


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
