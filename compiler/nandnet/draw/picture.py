"""A picture is a Graphviz graph in which every node and edge has its position.

Lengths are in points, and y runs down. Further keyword arguments are Graphviz's attributes.
What is no part of the circuit, such as a heading, is a mark: a node with no name of its own.
"""

import html
import math
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import graphviz
import pygraphviz

from nandnet.draw.style import FONT, INK, PAPER, QUIET, text_width
from nandnet.support.errors import printable

Point = tuple[float, float]
Attributes = dict[str, Any]

INCH = 72
_MARGIN, _ARROW = 16, 6
_PNG_DOTS_PER_POINT, _PNG_MOST_PIXELS, _PNG_LONGEST_SIDE = 3, 24_000_000, 30_000
_MARK_GROUP = re.compile(rb"<!-- mark\d+ -->\n<g .*\n<title>.*\n((?s:.*?))</g>\n")


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


def around(x: float, y: float, width: float, height: float) -> Box:
    return Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)


class Picture:
    """Edges lie under nodes, and later nodes over earlier ones."""

    def __init__(self, title: str) -> None:
        self.notes: list[str] = []
        self.bounds = Box(math.inf, math.inf, -math.inf, -math.inf)
        self._marks = (f"mark{number}" for number in count())
        self._graph = graph = graphviz.Digraph(node_name(title))
        # With this layout, `dot` too keeps the positions.
        graph.attr(layout="nop2", rankdir="LR", outputorder="edgesfirst")
        graph.attr(margin="0", pad=f"{_MARGIN / INCH:.3f}")
        graph.attr("node", shape="box", fixedsize="shape", margin="0", style="filled", label="")
        graph.attr("node", color=INK, fillcolor=PAPER, penwidth="1.3", fontcolor=INK, fontname=FONT)
        graph.attr("edge", color=QUIET, penwidth="1.3", fontname=FONT)
        graph.attr("edge", arrowhead="none", arrowsize=str(_ARROW / 10))

    def node(self, box: Box, name: str | None = None, **attributes: Any) -> None:
        left, top, right, bottom = box
        self._cover([(left, top), (right, bottom)])
        attributes["pos"] = position((left + right) / 2, (top + bottom) / 2)
        attributes["width"] = round((right - left) / INCH, 4)
        attributes["height"] = round((bottom - top) / INCH, 4)
        self._graph.node(name or next(self._marks), **_as_text(attributes))

    def block(self, box: Box, fill: str, **attributes: Any) -> None:
        self.node(box, fillcolor=fill, color="transparent", **attributes)

    def name_at(self, x: float, y: float, label: str, width: float) -> Attributes:
        """The attributes that give a node a second label, outside it."""
        self._cover([(x - width / 2, y - 6), (x + width / 2, y + 6)])
        return {"xlabel": label, "xlp": position(x, y)}

    def text(
        self, x: float, y: float, text: str, size: float, colour: str = INK, align: int = 0
    ) -> None:
        """One line that starts at x, is centred on it or ends there, as `align` is -1, 0 or 1."""
        if not text:  # Graphviz may crash on an empty line.
            return
        # Text wider than its node would not be aligned, and Graphviz may measure a wide font.
        width = text_width(text, size) * (1.35 if align else 1)
        label = plain(text) + {-1: r"\l", 0: "", 1: r"\r"}[align]
        box = around(x - align * width / 2, y, width, size)
        self.node(box, label=label, fontsize=size, fontcolor=colour, shape="none", style="")

    def edge(
        self, tail: str, head: str, spline: Sequence[Point], *, arrow: bool, **attributes: Any
    ) -> None:
        """The spline is a start and then three points for each cubic Bézier segment."""
        self._cover(spline)
        points = [position(*point) for point in spline]
        if arrow:
            tip = spline[-1]
            base = towards(tip, next(p for p in reversed(spline) if p != tip), _ARROW)
            points = [f"e,{points[-1]}", *(position(*base if p == tip else p) for p in spline)]
            attributes["arrowhead"] = "normal"
        self._graph.edge(tail, head, pos=" ".join(points), **_as_text(attributes))

    def curve(self, spline: Sequence[Point], **attributes: Any) -> None:
        """A line that joins no nodes, as a loop on a mark that cannot be seen."""
        self.node(around(*spline[0], 1, 1), mark := next(self._marks), shape="none", style="")
        self.edge(mark, mark, spline, arrow=False, **attributes)

    def render(self, kind: str) -> bytes:
        """As dot, svg, png or pdf."""
        if kind == "dot":
            return str(self._graph.source).encode()
        graph = pygraphviz.AGraph(string=self._graph.source)
        if kind == "png":
            graph.graph_attr["dpi"] = INCH * _png_scale(self.bounds)
        with without_stderr():
            data: bytes = graph.draw(format=kind, prog="nop2")
        if kind == "pdf":
            # The same picture must give the same bytes. Blanks keep the file's offsets right.
            return re.sub(rb"/CreationDate \(D:[^)]*\)", lambda date: b" " * len(date[0]), data)
        return _MARK_GROUP.sub(rb"\1", data) if kind == "svg" else data

    def _cover(self, points: Sequence[Point]) -> None:
        xs, ys = zip(*points, strict=True)
        left, top, right, bottom = self.bounds
        self.bounds = Box(min(left, *xs), min(top, *ys), max(right, *xs), max(bottom, *ys))


def position(x: float, y: float) -> str:
    return f"{x:.1f},{-y:.1f}"


def plain(text: str) -> str:
    """A label that stays text: Graphviz reads backslashes, entities and angle brackets."""
    return html.escape(printable(text)).replace("\\", "\\\\")


def on_paper(text: str, size: float, colour: str = INK) -> str:
    """A label that hides the lines under it."""
    font = f'<font point-size="{size}" color="{colour}">{plain(text)}</font>'
    width = round(text_width(text, size)) + 3
    return "<" + table(f'<td bgcolor="{PAPER}" width="{width}">{font}</td>') + ">"


def table(cells: str) -> str:
    """One row of an HTML-like label, with no space around its cells."""
    return f'<table border="0" cellpadding="0" cellspacing="0"><tr>{cells}</tr></table>'


def node_name(text: str) -> str:
    """It is the title of the node's group in SVG. A colon would start the name of a port."""
    return html.escape(printable(text)).replace("\\", "&#92;").replace(":", "&#58;")


def polyline(corners: Sequence[Point], radius: float = 0) -> list[Point]:
    """The spline of straight lines through `corners`, with each turn rounded off."""
    points = [corners[0]]
    for before, corner, after in zip(corners, corners[1:], corners[2:], strict=False):
        entry, leave = towards(corner, before, radius), towards(corner, after, radius)
        points += [points[-1], entry, entry, *([corner, corner, leave] if radius else [])]
    return [*points, points[-1], corners[-1], corners[-1]]


def towards(start: Point, end: Point, distance: float) -> Point:
    share = distance / (math.dist(start, end) or 1)
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


@contextmanager
def without_stderr() -> Iterator[None]:
    """The wheel's own fontconfig complains, from C, about the newer settings of most systems.

    pygraphviz warns of large graphs through `sys.stderr`, which in a notebook is another stream.
    """
    stderr = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere, redirect_stderr(nowhere):
            os.dup2(nowhere.fileno(), 2)
            yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


def _as_text(attributes: Attributes) -> dict[str, str]:
    return {name: str(value) for name, value in attributes.items()}


def _png_scale(box: Box) -> float:
    width, height = box.right - box.left + 2 * _MARGIN, box.bottom - box.top + 2 * _MARGIN
    by_area = math.sqrt(_PNG_MOST_PIXELS / (width * height))
    return min(_PNG_DOTS_PER_POINT, by_area, _PNG_LONGEST_SIDE / max(width, height))
