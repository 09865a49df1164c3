"""The network view's links across one gap between columns, and the places of their weights.

In a sparse gap, a link is one curve with its weight at a free spot. In a dense one there are no
free spots, so the links into each neuron run level for a stretch, with their weights in rows.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from nandnet.draw.diagram import Diagram, Link, Vertex
from nandnet.draw.picture import Point
from nandnet.draw.style import numeral, text_width
from nandnet.support.arrays import Indices, Reals

ROW, WEIGHT_SIZE = 16, 13

_MOST_WEIGHTS = 200
_STEEPEST = math.radians(42)
"""A link meets a neuron no more steeply than this, and so clears its neighbours and its name."""
_WIDENINGS = (1, 1.25, 1.6, 2.2, 3.5)
_SAMPLES = 25
_MARGIN = 7
"""A label nearer than this to another link might be read as that link's."""
_BEST_SHARE = 0.68
"""A weight belongs to the neuron that it enters, so it stands nearer to that end."""


@dataclass(frozen=True, eq=False)
class Columns:
    diagram: Diagram
    ys: Mapping[Vertex, float]
    reaches: Mapping[Vertex, float]
    """From the middle of each vertex to its side."""
    margins: Sequence[float]
    """From the middle of each column to the side of its widest vertex or name."""

    def end(self, vertex: Vertex, x: float, run: float, rise: float) -> list[Point]:
        """Where a curve leaves for a point `run` and `rise` away, and its control point."""
        is_round, reach, y = vertex.kind == "neuron", self.reaches[vertex], self.ys[vertex]
        angle = _STEEPEST * math.tanh(math.atan2(rise, abs(run) + 30) / _STEEPEST) * is_round
        dx, dy = math.copysign(math.cos(angle), run), math.sin(angle)
        return [(x + far * dx, y + far * dy) for far in (reach, reach + 0.4 * abs(run))]

    def curve(self, tail: Vertex, head: Vertex, left: float, right: float) -> list[Point]:
        run = right - left - self.reaches[tail] - self.reaches[head]
        rise = self.ys[head] - self.ys[tail]
        return [*self.end(tail, left, run, rise), *reversed(self.end(head, right, -run, -rise))]


@dataclass(frozen=True, eq=False)
class Routes:
    right: float
    """The x of the column that the links enter."""
    curves: dict[Link, list[Point]]
    labels: dict[Link, Point] | None
    """Where the weights go, or None if there is no room for them."""
    are_clear: bool = True
    """Whether each weight lies on its own link alone."""


def has_rows(diagram: Diagram, column: int) -> bool:
    fan_ins = [len(diagram.feeds(v)) for v in diagram.columns[column] if v.kind == "neuron"]
    return len(fan_ins) > 1 and max(fan_ins) >= 4 and sum(fan_ins) <= _MOST_WEIGHTS


def route(columns: Columns, column: int, left: float) -> Routes:
    """The links out of the column whose middle is at `left`."""
    diagram = columns.diagram
    widths = {
        link: text_width(numeral(diagram.weight(link)), WEIGHT_SIZE) + 3
        for link in diagram.links_from(column)
        if link[1].kind == "neuron"
    }
    return (_dense if has_rows(diagram, column + 1) else _sparse)(columns, column, left, widths)


def _sparse(columns: Columns, column: int, left: float, widths: dict[Link, float]) -> Routes:
    """The narrowest gap that has room for the weights."""
    links, start = columns.diagram.links_from(column), left + columns.margins[column]
    room = _least_room(columns, links, max(widths.values(), default=0))
    for widening in _WIDENINGS:
        stop = start + room * widening
        right = stop + columns.margins[column + 1]
        curves = {link: columns.curve(*link, left, right) for link in links}
        if len(widths) > _MOST_WEIGHTS:
            break
        labels, are_clear = _place_labels(curves, widths, start, stop - 8)
        if labels is not None and (are_clear or widening > 2):
            return Routes(right, curves, labels, are_clear)
    return Routes(right, curves, None)


def _dense(columns: Columns, column: int, left: float, widths: dict[Link, float]) -> Routes:
    diagram, links, ys = columns.diagram, columns.diagram.links_from(column), columns.ys
    start = left + columns.margins[column] + 1.4 * _least_room(columns, links, 20)
    stop = start + 13 + max(widths.values())
    taper = 14 + 4 * max(len(diagram.feeds(head)) for _, head in links)
    right = stop + taper + columns.margins[column + 1]
    curves, labels = {}, {}
    for tail, head in links:
        feeds = sorted(diagram.feeds(head), key=ys.__getitem__)
        y = ys[head] + ROW * (feeds.index(tail) - (len(feeds) - 1) / 2)
        run = start - left - columns.reaches[tail]
        leaving = columns.end(tail, left, run, y - ys[tail])
        level = [(start - 0.4 * run, y), *[(start, y)] * 2, *[(stop, y)] * 2, (stop + taper / 3, y)]
        entering = columns.end(head, right, -taper, y - ys[head])
        curves[tail, head] = [*leaving, *level, *reversed(entering)]
        if (tail, head) in widths:
            labels[tail, head] = (start + stop) / 2, y
    return Routes(right, curves, labels)


def _least_room(columns: Columns, links: Sequence[Link], widest_weight: float) -> float:
    """Links that climb far, or that cross, need more than their weights do."""
    ends = sorted((columns.ys[tail], columns.ys[head]) for tail, head in links)
    rise = max((abs(head - tail) for tail, head in ends), default=0)
    crosses = any(lower < upper for (_, upper), (_, lower) in pairwise(ends))
    return (50 + 1.4 * widest_weight + 26 * crosses if widest_weight else 36) + min(rise / 6, 160)


def _place_labels(
    curves: dict[Link, list[Point]], widths: dict[Link, float], left: float, right: float
) -> tuple[dict[Link, Point] | None, bool]:
    """The `labels` and `are_clear` of Routes: no weight covers another or, if possible, a link.

    All curves are sampled at the same xs. Each label in turn, those with the fewest clear samples
    first, takes the free sample that the fewest other curves pass through.
    """
    if not widths:
        return {}, True
    half, controls = max(widths.values()) / 2, np.array([*curves.values()])
    xs = np.linspace(left + half + 2, right - half - 2, _SAMPLES)
    ys, rows = _heights_at(controls, xs), {link: row for row, link in enumerate(curves)}

    def others_within(dx: float, dy: float) -> dict[Link, Indices]:
        """For each sample of each link, how many other curves enter the box ±dx, ±dy around it."""
        before, after = _heights_at(controls, xs - dx), _heights_at(controls, xs + dx)
        tops, bottoms = np.minimum(before, after) - dy, np.maximum(before, after) + dy
        own = {link: ys[rows[link]] for link in widths}
        return {link: ((tops < y) & (y < bottoms)).sum(axis=0) - 1 for link, y in own.items()}

    covered = others_within(half + _MARGIN, (WEIGHT_SIZE + _MARGIN) / 2)
    near = others_within(half + 2.5 * _MARGIN, WEIGHT_SIZE / 2 + _MARGIN)
    distance = np.abs(np.linspace(0, 1, _SAMPLES) - _BEST_SHARE)
    taken = np.zeros(ys.shape, dtype=np.bool_)
    points, are_clear = {}, True
    for link in sorted(widths, key=lambda link: int((covered[link] == 0).sum())):
        if taken[row := rows[link]].all():
            return None, False
        best = np.where(taken[row], np.inf, 2 * covered[link] + near[link] / 2 + distance).argmin()
        x, y = points[link] = float(xs[best]), float(ys[row, best])
        are_clear &= bool(covered[link][best] <= 0)
        taken |= (np.abs(xs - x) < 2 * half + 3) & (np.abs(ys - y) < WEIGHT_SIZE + 3)
    return points, are_clear


def _heights_at(curves: Reals, xs: Reals) -> Reals:
    t = np.linspace(0, 1, 33)[:, None]
    bernstein = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return np.array([np.interp(xs, *(bernstein @ curve).T) for curve in curves])
