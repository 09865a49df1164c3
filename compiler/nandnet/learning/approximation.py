"""From a function to a network: check it, find the fewest neurons, and measure the error afresh."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from nandnet.ir import Approximated, Network, forward
from nandnet.learning.bumps import (
    Candidate,
    SampledTarget,
    SigmoidSum,
    construct,
    knots_at,
    subdivide,
)
from nandnet.learning.continuity import survey
from nandnet.learning.fitting import refine
from nandnet.learning.target import Target
from nandnet.support import progress
from nandnet.support.arrays import Reals
from nandnet.support.errors import NandnetError, counted

MAX_HIDDEN = 2_000
MAX_FITTED = 100
FRESH_POINTS = 100_000

_GRID_POINTS = 2_001
_HEADROOM = 0.97
"""The share of the allowed error that an attempt may use: unseen points are a little worse."""
_RETRIES = 3
_CELLS_AT_ONCE = 1 << 20

Method = Callable[[SampledTarget, int, float], Candidate]


@dataclass(frozen=True, eq=False)
class Measured:
    network: Network
    error: float
    worst_x: float
    fitted: bool


def approximate(target: Target, error: float | None, hidden: int | None, fit: bool) -> Measured:
    """The request must have passed `check_request`."""
    with progress.task("looking for jumps and poles"):
        places = survey(target, np.inf if error is None else error)
    places = np.union1d(places, np.linspace(target.low, target.high, _GRID_POINTS))
    for seed in range(1 + _RETRIES):
        sampled = SampledTarget(target, places, target(places))
        with progress.task("placing neurons"):
            attempt, fitted = _best_attempt(sampled, error, hidden, fit)
        network = attempt.steps.to_network(target)
        x = np.union1d(attempt.x, _fresh_points(target, attempt.steps, seed))
        with progress.task("measuring the error"):
            errors = np.abs(evaluate(network, x) - target(x))
        if error is None or errors.max() <= error:
            return _measured(network, x, errors, fitted, error)
        # Something slipped between the sampled points. Sample it too, and measure on other points.
        places = np.union1d(places, subdivide(x[errors > error], _GRID_POINTS))
        places = np.union1d(places, x[np.argsort(errors)[-_GRID_POINTS:]])
    assert error
    raise _out_of_reach(error, Candidate(attempt.steps, x, errors))


def evaluate(network: Network, x: Reals) -> Reals:
    """The network's own outputs, by the plain forward pass."""
    chunks = np.array_split(x, 1 + len(x) * network.neuron_count // _CELLS_AT_ONCE)
    return np.concatenate([forward.outputs(network, chunk[:, None])[:, 0] for chunk in chunks])


def check_request(error: float | None, hidden: int | None, fit: bool) -> None:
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
    sampled: SampledTarget, error: float | None, hidden: int | None, fit: bool
) -> tuple[Candidate, bool]:
    """The attempt, and whether it was fitted."""
    if error is None:
        assert hidden
        return (refine if fit else construct)(sampled, int(hidden), 0), fit
    enough = _HEADROOM * error
    best = built = _fewest(construct, sampled, enough, MAX_HIDDEN)
    if fit and len(built.steps) > 1:
        refined = _fewest(refine, sampled, enough, min(len(built.steps) - 1, MAX_FITTED))
        if refined.error <= max(enough, built.error):
            best = refined
    if best.error > enough:
        raise _out_of_reach(error, best)
    return best, best is not built


def _fewest(method: Method, sampled: SampledTarget, enough: float, most: int) -> Candidate:
    """Double the neurons until they are enough, and then bisect to within a few per cent."""
    too_few, best = 0, method(sampled, 1, enough)
    while best.error > enough and len(best.steps) < most:
        too_few = len(best.steps)
        best = method(sampled, min(2 * too_few, most), enough)
    while best.error <= enough and len(best.steps) - too_few > 1 + too_few // 32:
        attempt = method(sampled, (too_few + len(best.steps)) // 2, enough)
        if attempt.error <= enough:
            best = attempt
        else:
            too_few = len(attempt.steps)
    return best


def _fresh_points(target: Target, steps: SigmoidSum, seed: int) -> Reals:
    """A shaken grid. Half of it is even, and half is dense where the edges are."""
    half = FRESH_POINTS // 2
    shares = (np.arange(half) + np.random.default_rng(seed).random((2, half))) / half
    knots = knots_at(steps.edges, target)
    even = np.interp(shares[0], [0, 1], target.ends)
    return np.append(even, np.interp(shares[1], np.linspace(0, 1, len(knots)), knots))


def _measured(
    network: Network, x: Reals, errors: Reals, fitted: bool, asked: float | None
) -> Measured:
    worst_x, error = float(x[errors.argmax()]), float(errors.max())
    check = (
        f"its largest error from {x[0]:.10g} to {x[-1]:.10g} is {error:.3g},"
        f" measured on {FRESH_POINTS:,} unseen points, not proved"
    )
    approximates = Approximated(
        target=network.name,
        ranges=((float(x[0]), float(x[-1])),),
        error=error,
        promised_error=asked or 1.01 * error,
    )
    return Measured(
        replace(network, check=check, approximates=approximates), error, worst_x, fitted
    )


def _out_of_reach(error: float, best: Candidate) -> NandnetError:
    return NandnetError(
        f"an error of {error:g} was not reached within the limit of {MAX_HIDDEN:,} hidden neurons:"
        f" with {counted(len(best.steps), 'neuron')}, it is {best.error:.3g}"
        f" at x = {best.x[best.errors.argmax()]:.6g}",
        hint="allow a larger error, or narrow the range",
    )
