"""A spot on each link for its weight, where it covers no other weight and, if possible, no link.

All curves are sampled at the same xs. Each label in turn, those with the fewest clear samples
first, takes the free sample that the fewest other curves pass through.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from nandnet.draw.picture import Point
from nandnet.support.arrays import Indices, Reals

_SAMPLES = 25
_MARGIN = 7
"""A label nearer than this to another link might be read as that link's."""
_BEST_SHARE = 0.68
"""A weight belongs to the neuron that it enters, so it stands nearer to that end."""


@dataclass(frozen=True)
class LabelPlaces:
    points: dict[int, Point]
    are_clear: bool
    """Whether each label lies on its own curve alone."""


def place_labels(
    curves: Reals, widths: Mapping[int, float], height: float, left: float, right: float
) -> LabelPlaces | None:
    """Spots for labels on some of `curves`, (links, 4, 2), or None if they cannot all fit."""
    if not widths:
        return LabelPlaces({}, True)
    half = max(widths.values()) / 2
    xs = np.linspace(left + half + 2, right - half - 2, _SAMPLES)
    ys = _heights_at(curves, xs)
    covered = _others_within(curves, xs, half + _MARGIN, (height + _MARGIN) / 2, widths)
    near = _others_within(curves, xs, half + 2.5 * _MARGIN, height / 2 + _MARGIN, widths)
    distance = np.abs(np.linspace(0, 1, _SAMPLES) - _BEST_SHARE)
    taken = np.zeros(ys.shape, dtype=np.bool_)
    points, are_clear = {}, True
    for link in sorted(widths, key=lambda link: int((covered[link] == 0).sum())):
        if taken[link].all():
            return None
        best = np.where(taken[link], np.inf, 2 * covered[link] + near[link] / 2 + distance).argmin()
        x, y = points[link] = float(xs[best]), float(ys[link, best])
        are_clear &= bool(covered[link][best] <= 0)
        taken |= (np.abs(xs - x) < 2 * half + 3) & (np.abs(ys - y) < height + 3)
    return LabelPlaces(points, are_clear)


def _others_within(
    curves: Reals, xs: Reals, dx: float, dy: float, links: Iterable[int]
) -> dict[int, Indices]:
    """For each sample of each link, how many other curves enter the box ±dx, ±dy around it."""
    before, ys, after = (_heights_at(curves, xs + shift) for shift in (-dx, 0, dx))
    tops, bottoms = np.minimum(before, after) - dy, np.maximum(before, after) + dy
    return {link: ((tops < ys[link]) & (ys[link] < bottoms)).sum(axis=0) - 1 for link in links}


def _heights_at(curves: Reals, xs: Reals) -> Reals:
    t = np.linspace(0, 1, 33)[:, None]
    bernstein = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return np.array([np.interp(xs, *(bernstein @ curve).T) for curve in curves])
