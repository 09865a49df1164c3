"""Shapes as SVG, PNG or PDF, by Graphviz.

Graphviz has no NAND symbol and cannot keep labels apart, but it draws any shapes that a graph's
`_background` lists in its xdot language. So a picture is an empty graph with a background.
"""

import math
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path as FilePath

import pygraphviz

from nandnet.draw.shapes import Box, Disc, Picture, Point, Shape, Text

FONT = "Arial,Helvetica,sans-serif"

_PNG_DOTS_PER_POINT = 3
_PNG_MOST_PIXELS = 24_000_000
_PNG_LONGEST_SIDE = 30_000
_BASELINE = 0.4
"""How far below the middle of a line Graphviz must be told to set it, in ems."""


def render(picture: Picture, kind: str) -> bytes:
    box = picture.box
    width, height = math.ceil(box.right - box.left), math.ceil(box.bottom - box.top)
    graph = pygraphviz.AGraph(pad=0, notranslate=True)
    for corner in ("0,0", f"{width},{height}"):
        graph.add_node(corner, pos=corner, shape="plain", label="", style="invis")
    graph.graph_attr["_background"] = " ".join(_xdot(shape, box) for shape in picture.shapes)
    if kind == "png":
        graph.graph_attr["dpi"] = 72 * _png_scale(width, height)
    with _without_stderr():
        data: bytes = graph.draw(format=kind, prog="nop2")
    return _undated(data) if kind == "pdf" else data


def _xdot(shape: Shape, box: Box) -> str:
    def place(points: Sequence[Point]) -> str:
        return " ".join(f"{x - box.left:.1f} {box.bottom - y:.1f}" for x, y in points)

    if isinstance(shape, Text):
        at = place([(shape.x, shape.y + _BASELINE * shape.size)])
        side = {"start": -1, "middle": 0, "end": 1}[shape.anchor]
        pen = f"F {shape.size} {_counted(FONT)} c {_counted(shape.colour)}"
        return f"{pen} T {at} {side} 0 {_counted(shape.text)}"
    pen = f"S {_counted(f'setlinewidth({shape.width:.2f})')}"
    pen += f" c {_counted(shape.stroke or 'transparent')}"
    if shape.fill:
        pen += f" C {_counted(shape.fill)}"
    if isinstance(shape, Disc):
        at = place([(shape.x, shape.y)])
        return f"{pen} {'E' if shape.fill else 'e'} {at} {shape.radius:.1f} {shape.radius:.1f}"
    filled, unfilled = "bB" if shape.curved else "PL"
    return f"{pen} {filled if shape.fill else unfilled} {len(shape.points)} {place(shape.points)}"


def _counted(text: str) -> str:
    """An xdot string: its length in bytes, and then the text as it is.

    Graphviz keeps the first backslash of a run but does not count it, so none may come last.
    """
    text += " " * text.endswith("\\")
    uncounted = len(re.findall(r"\\+", text))
    return f"{len(text.encode()) - uncounted} -{text}"


def _png_scale(width: int, height: int) -> float:
    by_area = math.sqrt(_PNG_MOST_PIXELS / (width * height))
    return min(_PNG_DOTS_PER_POINT, by_area, _PNG_LONGEST_SIDE / max(width, height))


def _undated(pdf: bytes) -> bytes:
    """The same picture must give the same bytes. Blanks keep the file's offsets right."""
    return re.sub(rb"/CreationDate \(D:[^)]*\)", lambda date: b" " * len(date[0]), pdf)


@contextmanager
def _without_stderr() -> Iterator[None]:
    """The wheel's own fontconfig complains, from C, about the newer settings of most systems."""
    stderr = os.dup(2)
    try:
        with FilePath(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
