"""What every picture is made of: paths, discs and text, in points, with y running down.

A value shows as darkness and as thickness, never as hue alone, so it survives a grey print.
"""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from nandnet.support.errors import printable

Point = tuple[float, float]
Role = Literal["wire", "body", "inside", "reading"]
"""How the page animates a shape: a unit's wire, its body, text on that body, or its value."""

INK, QUIET, FAINT, PAPER, TINT = "#1f2933", "#66727f", "#aab3bd", "#ffffff", "#eef2f7"
FIRING, NEGATIVE = "#174ea6", "#c2410c"

_MARGIN = 16


@dataclass(frozen=True, kw_only=True)
class _Mark:
    role: Role | None = None
    unit: int | None = None


@dataclass(frozen=True, kw_only=True)
class _Painted(_Mark):
    stroke: str | None = INK
    fill: str | None = None
    width: float = 1.3


@dataclass(frozen=True)
class Path(_Painted):
    points: Sequence[Point]
    curved: bool = False
    """Whether the points are a start and then three for each cubic Bézier segment."""


@dataclass(frozen=True)
class Disc(_Painted):
    x: float
    y: float
    radius: float


@dataclass(frozen=True)
class Text(_Mark):
    x: float
    y: float
    """The middle of the line."""
    text: str
    size: float = 14
    colour: str = INK
    anchor: Literal["start", "middle", "end"] = "middle"


Shape = Path | Disc | Text


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def corners(self) -> list[Point]:
        left, top, right, bottom = self.left, self.top, self.right, self.bottom
        return [(left, top), (right, top), (right, bottom), (left, bottom)]


@dataclass(frozen=True)
class Picture:
    shapes: Sequence[Shape]
    """From back to front."""
    notes: Sequence[str] = ()

    @property
    def box(self) -> Box:
        tight = bounds(self.shapes)
        return Box(
            tight.left - _MARGIN, tight.top - _MARGIN, tight.right + _MARGIN, tight.bottom + _MARGIN
        )


def bounds(shapes: Iterable[Shape]) -> Box:
    xs, ys = zip(*(point for shape in shapes for point in _extremes(shape)), strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def around(x: float, y: float, width: float, height: float) -> Box:
    return Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)


def block(box: Box, fill: str) -> Path:
    return Path(box.corners, stroke=None, fill=fill)


def rounded(corners: Sequence[Point], radius: float) -> list[Point]:
    """A line through `corners` as Bézier points, with each turn rounded off."""
    points = [corners[0]]
    for before, corner, after in zip(corners, corners[1:], corners[2:], strict=False):
        entry, leave = _towards(corner, before, radius), _towards(corner, after, radius)
        points += [points[-1], entry, entry]
        points += [_towards(entry, corner, math.inf), _towards(leave, corner, math.inf), leave]
    return [*points, points[-1], corners[-1], corners[-1]]


def rounded_box(box: Box, radius: float) -> list[Point]:
    top_left, *others = box.corners
    start = ((box.left + box.right) / 2, box.top)
    return rounded([start, *others, top_left, start], radius)


def blend(start: str, end: str, share: float) -> str:
    """The colour that lies `share` of the way from one to another."""
    share = min(max(share, 0), 1)
    channels = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return "#" + bytes(round(low + (high - low) * share) for low, high in channels).hex()


def text_width(text: str, size: float) -> float:
    """A little more than the text takes in the usual sans-serif fonts."""
    return size * sum(map(_ems, text))


def shortened(name: str, most: int) -> str:
    """A user's name, fit to be drawn. The end of a name tells the most, so the middle goes."""
    if len(name) > most:
        name = f"{name[: most // 3]}…{name[most // 3 + 1 - most :]}"
    return printable(name)


def numeral(value: float) -> str:
    """A weight: in full if it is whole and short, and otherwise to three digits."""
    in_full = abs(value) < 1e6 and (value == int(value) or abs(value) >= 100)
    return (str(round(value)) if in_full else f"{value:.3g}").replace("-", "−")


def _ems(char: str) -> float:
    if unicodedata.combining(char):
        return 0
    if char in "mwMW@%…" or unicodedata.east_asian_width(char) in "WF":
        return 1
    return 0.33 if char in " .,:;'·[]()fijlrt" else 0.76 if char.isupper() else 0.6


def _towards(start: Point, end: Point, distance: float) -> Point:
    """The point so far from `start`, but no more than half of the way."""
    share = min(distance / (math.dist(start, end) or 1), 0.5)
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def _extremes(shape: Shape) -> Sequence[Point]:
    if isinstance(shape, Path):
        return shape.points
    if isinstance(shape, Disc):
        return around(shape.x, shape.y, 2 * shape.radius, 2 * shape.radius).corners
    width = text_width(shape.text, shape.size)
    middle = shape.x + {"start": width / 2, "middle": 0, "end": -width / 2}[shape.anchor]
    return around(middle, shape.y, width, shape.size).corners
