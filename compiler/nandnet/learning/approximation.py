"""From a function to a network: check it, find the fewest neurons, and measure the error afresh."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nandnet.ir import RELU, SIGMOID, STEP, Activation, Approximated, Layer, Network
from nandnet.learning import least_squares
from nandnet.learning.attempts import Attempt, Problem, dense_at_edges, grid
from nandnet.learning.constructions import FEWEST_NEURONS, bumps, towers
from nandnet.learning.continuity import survey
from nandnet.learning.target import Target, place_in_words
from nandnet.runtime import Evaluator
from nandnet.support import progress
from nandnet.support.arrays import Reals
from nandnet.support.errors import NandnetError, counted

MAX_HIDDEN = 2_000
MAX_FITTED = 100
FRESH_POINTS = 100_000
NEURONS = {each.name: each for each in (SIGMOID, RELU, STEP)}

_GRID_SIDES = {1: 2_001, 2: 101}
"""By the number of variables."""
_POINTS_TO_ADD = 2_000
_HEADROOM = 0.97
"""The share of the allowed error that an attempt may use: unseen points are a little worse."""
_RETRIES = 3

Method = Callable[[Problem, int, float], Attempt]


def approximate(
    target: Target, activation: Activation, error: float | None, hidden: int | None, fit: bool
) -> tuple[Network, Reals]:
    """The network, and the point where it is worst. The request must pass `check_request`."""
    with progress.task("looking for jumps and poles"):
        places = survey(target, np.inf if error is None else error)
    even = grid(*(np.linspace(*ends, _GRID_SIDES[len(places)]) for ends in target.ranges))
    for seed in range(1 + _RETRIES):
        places = np.unique(np.hstack([places, even]), axis=1)
        problem = Problem(target, activation, places, target(*places))
        with progress.task("placing neurons"):
            attempt, fitted = _best_attempt(problem, error, hidden, fit)
        network = attempt.neurons.to_network(target)
        points = np.hstack([attempt.points, _fresh_points(target, network.layers[0], seed)])
        with progress.task("measuring the error"):
            errors = np.abs(evaluate(network, points) - target(*points))
        measured = Attempt(attempt.neurons, points, errors)
        if error is None or measured.error <= error:
            claimed = _with_claims(network, target, measured.error, error, fitted)
            return claimed, measured.worst_point
        # Something slipped between the sampled points. Sample it too, and measure on other points.
        places = np.hstack([places, points[:, np.argsort(errors)[-_POINTS_TO_ADD:]]])
    assert error
    raise _out_of_reach(error, measured)


def evaluate(network: Network, points: Reals) -> Reals:
    """The network's outputs, as a user gets them."""
    return Evaluator(network).evaluate(points.T, threads=1)[:, 0]


def check_request(neurons: str, error: float | None, hidden: int | None, fit: bool) -> None:
    if neurons not in NEURONS:
        raise NandnetError(f"cannot use `{neurons}` neurons", hint=f"use {', '.join(NEURONS)}")
    if fit and neurons == STEP.name:
        raise NandnetError("a step has no slope, so it cannot be fitted", hint="leave out --fit")
    if (error is None) == (hidden is None):
        raise NandnetError(
            "give either the error to stay within or the number of hidden neurons",
            hint="like --error 0.01, or --hidden 20",
        )
    if error is not None and not 0 < error < np.inf:
        raise NandnetError(f"the error must be a number above 0, and is {error:g}")
    if hidden is not None and hidden not in range(1, 1 + (MAX_FITTED if fit else MAX_HIDDEN)):
        raise NandnetError(
            f"cannot make {hidden} hidden neurons",
            hint=f"the construction takes 1 to {MAX_HIDDEN:,}, and --fit 1 to {MAX_FITTED}",
        )


def _best_attempt(
    problem: Problem, error: float | None, hidden: int | None, fit: bool
) -> tuple[Attempt, bool]:
    """The attempt, and whether it was fitted."""
    construct = bumps if len(problem.points) == 1 else towers
    if error is None:
        assert hidden
        best = (least_squares.fitted if fit else construct)(problem, int(hidden), 0)
        if len(best.neurons) > hidden:
            raise NandnetError(f"towers take at least {FEWEST_NEURONS} neurons", hint="try --fit")
        return best, fit
    enough = _HEADROOM * error
    best = built = _fewest(construct, problem, enough, MAX_HIDDEN)
    if fit and len(built.neurons) > 1:
        refined = _fewest(
            least_squares.fitted, problem, enough, min(len(built.neurons) - 1, MAX_FITTED)
        )
        if refined.error <= max(enough, built.error):
            best = refined
    if best.error > enough:
        raise _out_of_reach(error, best)
    return best, best is not built


def _fewest(method: Method, problem: Problem, enough: float, most: int) -> Attempt:
    """Double the neurons until they are enough, and then bisect to within a few per cent."""
    too_few, count, best = 0, 1, method(problem, 1, enough)
    while best.error > enough and count < most:
        too_few, count = count, min(2 * count, most)
        best = method(problem, count, enough)
    while best.error <= enough and count - too_few > 1 + too_few // 32:
        middle = (too_few + count) // 2
        if (attempt := method(problem, middle, enough)).error <= enough:
            best, count = attempt, middle
        else:
            too_few = middle
    return best


def _fresh_points(target: Target, first: Layer, seed: int) -> Reals:
    """Random points. With one variable, half of them gather where the edges are."""
    random, half = np.random.default_rng(seed), FRESH_POINTS // 2
    if len(target.ranges) > 1:
        return np.array([random.uniform(*ends, FRESH_POINTS) for ends in target.ranges])
    pair = np.linspace(target.low, target.high, half + 1), *dense_at_edges(first, target, half + 1)
    return np.hstack([random.uniform(x[:-1], x[1:]) for x in pair])[None]


def _with_claims(
    network: Network, target: Target, error: float, asked: float | None, fitted: bool
) -> Network:
    spans = " and ".join(f"from {low:.10g} to {high:.10g}" for low, high in target.ranges)
    check = (
        f"its largest error {spans} is {error:.3g},"
        f" measured on {FRESH_POINTS:,} unseen points, not proved"
    )
    # A page draws the target along x, and moves each variable through the even values.
    axes = [
        np.linspace(*ends, count) for ends, count in zip(target.ranges, (201, 21), strict=False)
    ]
    if len(axes) == 1:
        axes[0] = np.union1d(axes[0], dense_at_edges(network.layers[0], target, 600))
    points = grid(*axes)
    approximates = Approximated(
        target=target.name,
        ranges=target.ranges,
        error=error,
        promised_error=asked or 1.01 * error,
        fitted=fitted,
    )
    samples = np.vstack([points, target(*points)]).T
    return replace(
        network, check=check, approximates=approximates, samples=tuple(map(tuple, samples.tolist()))
    )


def _out_of_reach(error: float, best: Attempt) -> NandnetError:
    return NandnetError(
        f"an error of {error:g} was not reached within the limit of {MAX_HIDDEN:,} hidden neurons:"
        f" with {counted(len(best.neurons), 'neuron')}, it is {best.error:.3g}"
        f" {place_in_words(best.worst_point, 6)}",
        hint="allow a larger error, or narrow the range",
    )
