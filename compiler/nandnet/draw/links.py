"""The network view's links across one gap between columns, each with its weight.

In a sparse gap, a link is one curve with its weight at a free spot. In a dense one there are no
free spots, so each neuron gets a comb: a level tooth for each link, with the weight on it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from nandnet.draw.diagram import Diagram, Link
from nandnet.draw.shapes import Point, Text, numeral, text_width
from nandnet.draw.spots import spots_along

TOOTH = 16

_MOST_WEIGHTS = 200
_WEIGHT_SIZE = 13
_STEEPEST = math.radians(42)
"""A link meets a neuron no more steeply than this, and so clears its neighbours and its name."""
_WIDENINGS = (1, 1.25, 1.6, 2.2, 3.5)


@dataclass(frozen=True, eq=False)
class Columns:
    diagram: Diagram
    ys: Sequence[float]
    reaches: Sequence[float]
    """From the middle of each cell to its side."""
    margins: Sequence[float]
    """From the middle of each column to the side of its widest cell or name."""

    def end(self, cell: int, x: float, run: float, rise: float) -> list[Point]:
        """Where a curve leaves a cell for a point `run` and `rise` away, and its control point."""
        is_round = self.diagram.cells[cell].kind == "neuron"
        angle = _STEEPEST * math.tanh(math.atan2(rise, abs(run) + 30) / _STEEPEST) * is_round
        dx, dy, reach = math.copysign(math.cos(angle), run), math.sin(angle), self.reaches[cell]
        return [(x + far * dx, self.ys[cell] + far * dy) for far in (reach, reach + 0.4 * abs(run))]

    def curve(self, link: Link, left: float, right: float) -> list[Point]:
        run = right - left - self.reaches[link.tail] - self.reaches[link.head]
        rise = self.ys[link.head] - self.ys[link.tail]
        leaving = self.end(link.tail, left, run, rise)
        return [*leaving, *reversed(self.end(link.head, right, -run, -rise))]


@dataclass(frozen=True, eq=False)
class Gap:
    right: float
    """The x of the column that its links enter."""
    curves: list[list[Point]]
    weights: list[Text] | None
    """None if there is no room for them."""


def has_combs(diagram: Diagram, column: int) -> bool:
    neurons = (cell for cell in diagram.columns[column] if diagram.cells[cell].kind == "neuron")
    fan_ins = [len(diagram.feeds[cell]) for cell in neurons]
    return len(fan_ins) > 1 and max(fan_ins) >= 4 and sum(fan_ins) <= _MOST_WEIGHTS


def bridge(columns: Columns, column: int, left: float) -> Gap:
    """The links out of the column whose middle is at `left`."""
    diagram, links = columns.diagram, columns.diagram.gaps[column]
    weights = {
        number: numeral(link.weight)
        for number, link in enumerate(links)
        if link.weight is not None and diagram.cells[link.head].kind == "neuron"
    }
    cross = _with_combs if has_combs(diagram, column + 1) else _with_spots
    return cross(columns, column, left, weights)


def _with_spots(columns: Columns, column: int, left: float, weights: dict[int, str]) -> Gap:
    """The narrowest gap that has room for the weights."""
    links, start = columns.diagram.gaps[column], left + columns.margins[column]
    widths = {number: text_width(text, _WEIGHT_SIZE) + 3 for number, text in weights.items()}
    room = _least_room(columns, links, max(widths.values(), default=0))
    for widening in _WIDENINGS:
        stop = start + room * widening
        right = stop + columns.margins[column + 1]
        curves = [columns.curve(link, left, right) for link in links]
        if len(weights) > _MOST_WEIGHTS:
            break
        spots = spots_along(np.array(curves), widths, _WEIGHT_SIZE, start, stop - 8)
        if spots and (spots.are_clear or widening > 2):
            texts = [Text(*spots.points[n], text, _WEIGHT_SIZE) for n, text in weights.items()]
            return Gap(right, curves, texts)
    return Gap(right, curves, None)


def _with_combs(columns: Columns, column: int, left: float, weights: dict[int, str]) -> Gap:
    diagram, links, ys = columns.diagram, columns.diagram.gaps[column], columns.ys
    start = left + columns.margins[column] + 1.4 * _least_room(columns, links, 20)
    stop = start + 16 + max(text_width(text, _WEIGHT_SIZE) for text in weights.values())
    taper = 14 + 4 * max(len(diagram.feeds[link.head]) for link in links)
    right = stop + taper + columns.margins[column + 1]
    curves, texts = [], []
    for number, link in enumerate(links):
        feeds = sorted(diagram.feeds[link.head], key=ys.__getitem__)
        y = ys[link.head] + TOOTH * (feeds.index(link.tail) - (len(feeds) - 1) / 2)
        run = start - left - columns.reaches[link.tail]
        leaving = columns.end(link.tail, left, run, y - ys[link.tail])
        tooth = [(start - 0.4 * run, y), *[(start, y)] * 2, *[(stop, y)] * 2, (stop + taper / 3, y)]
        entering = columns.end(link.head, right, -taper, y - ys[link.head])
        curves.append([*leaving, *tooth, *reversed(entering)])
        if number in weights:
            texts.append(Text((start + stop) / 2, y, weights[number], _WEIGHT_SIZE))
    return Gap(right, curves, texts)


def _least_room(columns: Columns, links: Sequence[Link], widest_weight: float) -> float:
    """Links that climb far, or that cross, need more than their weights do."""
    ends = sorted((columns.ys[link.tail], columns.ys[link.head]) for link in links)
    rise = max((abs(head - tail) for tail, head in ends), default=0)
    crosses = any(lower < upper for (_, upper), (_, lower) in pairwise(ends))
    return (50 + 1.4 * widest_weight + 26 * crosses if widest_weight else 36) + min(rise / 6, 160)
