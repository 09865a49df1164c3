"""The bump construction: one hidden layer that follows any continuous function.

A sigmoid neuron is a soft step, and a step up followed by a step down is a bump. Cut the range
into pieces and stand a bump on each. Neighbours share an edge, so n neurons make n + 1 bumps, the
outer two open-ended. Soft bumps overlap, so their heights are set together, to make the sum meet
the function in the middle of each.

The pieces begin narrow where the function moves fast, and are then narrowed where the error is
greatest. Nothing descends a gradient.

Soft bumps overshoot on a jagged function, such as noisy samples. There a plain staircase does
better, with a stair for each equal share of the function's rising and falling.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.sparse import csr_array
from scipy.special import expit

from nandnet.ir import LINEAR, SIGMOID, Network, Port
from nandnet.learning.target import Target
from nandnet.support.arrays import Reals

_ROUNDS = 12
_POINTS_A_PIECE = 8
_SATURATED = 40
"""Beyond this sum, a sigmoid is 0 or 1 to the precision of a float."""
_CHUNK = 512


@dataclass(frozen=True, eq=False)
class SigmoidSum:
    """The function base + Σ rise · σ(steepness · (x - edge)), with a term for each neuron."""

    edges: Reals
    steepness: Reals
    rises: Reals
    base: float

    def __len__(self) -> int:
        return len(self.edges)

    def __call__(self, x: Reals) -> Reals:
        """The values at ascending x. Over a short stretch, most steps are flat and cost nothing."""
        values = []
        for stretch in np.array_split(x, -(-len(x) // _CHUNK)):
            risen = self.steepness * (stretch[0] - self.edges) > _SATURATED
            rising = ~risen & (self.steepness * (stretch[-1] - self.edges) > -_SATURATED)
            slopes = hidden_layer(stretch, self.edges[rising], self.steepness[rising])
            values.append(slopes @ self.rises[rising] + self.rises[risen].sum() + self.base)
        return np.concatenate(values)

    def to_network(self, target: Target) -> Network:
        count = len(self)
        sources = np.concatenate([np.zeros(count), 1 + np.arange(count)]).astype(np.int32)
        offsets = np.append(np.arange(count + 1), 2 * count).astype(np.int32)
        weights = np.concatenate([self.steepness, self.rises])
        return Network(
            name=target.name,
            notes=target.notes,
            inputs=(Port("x", kind="real"),),
            outputs=(Port("y", kind="real"),),
            layout="layered",
            weights=csr_array((weights, sources, offsets), shape=(count + 1, count + 2)),
            biases=np.append(-self.steepness * self.edges, self.base),
            layer_sizes=np.array([count, 1]),
            output_units=np.array([count + 1]),
            layer_activations=(SIGMOID, LINEAR),
        )


@dataclass(frozen=True, eq=False)
class Candidate:
    """Steps, and their error at the points that were looked at to make them."""

    steps: SigmoidSum
    x: Reals
    errors: Reals

    @property
    def error(self) -> float:
        return float(self.errors.max())


@dataclass(frozen=True, eq=False)
class SampledTarget:
    """A target, with its values at the ascending points where every attempt is measured."""

    target: Target
    x: Reals
    y: Reals

    def measure(self, steps: SigmoidSum, extra: Reals) -> Candidate:
        x = np.concatenate([self.x, extra])
        order = np.argsort(x, kind="stable")
        y = np.concatenate([self.y, self.target(extra)])[order]
        return Candidate(steps, x[order], np.abs(steps(x[order]) - y))


def hidden_layer(x: Reals, edges: Reals, steepness: Reals) -> Reals:
    """(points, neurons)."""
    values: Reals = expit(steepness * (x[:, None] - edges))
    return values


def subdivide(knots: Reals, count: int) -> Reals:
    """`count` points from the first knot to the last, as closely spaced as the knots are."""
    return np.interp(np.linspace(0, len(knots) - 1, count), np.arange(len(knots)), knots)


def knots_at(edges: Reals, target: Target) -> Reals:
    """The ends of the range and the edges between them, in order."""
    return np.union1d(target.ends, edges.clip(target.low, target.high))


def construct(sampled: SampledTarget, neurons: int, enough: float = 0) -> Candidate:
    """The best of a few placements of the edges, or the first whose error is low enough."""
    middles, best = _along_the_curve(sampled, neurons, sideways=1), None
    for _ in range(_ROUNDS):
        steps = _bumps_at(middles, sampled.target)
        attempt = sampled.measure(steps, subdivide(middles, _POINTS_A_PIECE * neurons + 1))
        if best is None or attempt.error < best.error:
            best = attempt
        if best.error <= enough:
            return best
        middles = _towards_the_error(middles, attempt)
    assert best
    return min(best, _staircase(sampled, neurons), key=lambda each: each.error)


def _staircase(sampled: SampledTarget, neurons: int) -> Candidate:
    """Sharp bumps, each as high as the function is in its middle."""
    cuts = _along_the_curve(sampled, 2 * neurons, sideways=0.01)
    middles, edges = cuts[::2], cuts[1::2]
    heights = sampled.target(middles)
    steepness = 3 / np.minimum(edges - middles[:-1], middles[1:] - edges)
    steps = SigmoidSum(edges, steepness, np.diff(heights), float(heights[0]))
    return sampled.measure(steps, subdivide(cuts, _POINTS_A_PIECE * neurons + 1))


def _bumps_at(middles: Reals, target: Target) -> SigmoidSum:
    """Bumps with an edge halfway between each middle and the next."""
    widths = np.diff(middles)
    edges, steepness = middles[:-1] + widths / 2, _sharpness(len(widths)) / widths
    steps = np.pad(hidden_layer(middles, edges, steepness), [(0, 0), (1, 1)])
    steps[:, 0] = 1
    bumps = steps[:, :-1] - steps[:, 1:]
    heights = np.linalg.solve(bumps, target(middles))
    return SigmoidSum(edges, steepness, np.diff(heights), float(heights[0]))


def _sharpness(neurons: int) -> float:
    """Steepness times width. A slope built of such steps ripples by about exp(-2π² / sharpness).

    Sharp edges suit a few bumps. With many, the ripple and the marks left by uneven widths would
    be all of the error, so the edges soften as their number grows.
    """
    return float(min(4, 7 * neurons**-0.3))


def _along_the_curve(sampled: SampledTarget, pieces: int, sideways: float) -> Reals:
    """Points at even distances along the graph, whose width counts `sideways` times its climb."""
    across, up = np.diff(sampled.x), np.abs(np.diff(sampled.y))
    return _share_out(sampled.x, sideways * across / across.sum() + up / (up.sum() or 1), pieces)


def _towards_the_error(middles: Reals, attempt: Candidate) -> Reals:
    """The error falls like the 2.5th power of the width, so this roughly evens it out."""
    errors = np.maximum.reduceat(attempt.errors, np.searchsorted(attempt.x, middles[:-1]))
    shares = gaussian_filter1d((errors / attempt.error + 1e-3) ** 0.4, 1.2, mode="nearest")
    return _share_out(middles, shares, len(shares))


def _share_out(knots: Reals, shares: Reals, pieces: int) -> Reals:
    """Cut the range into pieces of equal share, but none too narrow for floating point."""
    totals = np.concatenate([[0], np.cumsum(shares)])
    cuts = np.interp(np.linspace(0, totals[-1], pieces + 1), totals, knots)
    widths = np.diff(cuts).clip(64 * np.spacing(np.abs(knots).max()))
    ends: Reals = np.interp(np.append(0, np.cumsum(widths)), [0, widths.sum()], knots[[0, -1]])
    return ends
