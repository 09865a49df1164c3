"""What the netlist view and the network view share: firing, ports, feedback and the legend."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from nandnet.draw.diagram import Diagram
from nandnet.draw.shapes import (
    FAINT,
    FIRING,
    INK,
    PAPER,
    QUIET,
    TINT,
    Box,
    Disc,
    Path,
    Point,
    Shape,
    Text,
    around,
    blend,
    bounds,
    numeral,
    rounded,
    rounded_box,
    shortened,
    text_width,
)
from nandnet.ir import is_logic

PORT_HEIGHT = 26
NAME_SIZE, NAME_LENGTH = 12, 22
LEGEND_SIZE = 12

_PORT_SIZE, _PORT_LENGTH = 15, 32
_LOOP_PITCH = 10
_Body = TypeVar("_Body", Path, Disc)


@dataclass(frozen=True, eq=False)
class Firing:
    """Paints shapes by their units' values, if there are any, and tags them for the page."""

    values: Sequence[float] | None = None
    may_be_real: bool = False
    """Whether to leave room for a fraction wherever a value is written."""

    def wire(self, path: Path, unit: int) -> Path:
        path = replace(path, role="wire", unit=unit)
        if self.values is None:
            return path
        level = self._level(unit)
        return replace(path, stroke=blend(FAINT, FIRING, level), width=1 + 1.6 * level)

    def body(self, shape: _Body, unit: int) -> _Body:
        shape = replace(shape, role="body", unit=unit)
        if self.values is None:
            return shape
        return replace(shape, fill=blend(PAPER, FIRING, self._level(unit)))

    def inside(self, text: Text, unit: int) -> Text:
        colour = PAPER if self.values is not None and self._level(unit) > 0.6 else INK
        return replace(text, colour=colour, role="inside", unit=unit)

    def reading(self, name: str, unit: int) -> str:
        return name if self.values is None else f"{name} = {numeral(self.values[unit])}"

    def _level(self, unit: int) -> float:
        assert self.values is not None
        return min(max(self.values[unit], 0), 1)


def port_width(diagram: Diagram, column: int, firing: Firing) -> float:
    """The one width of all the sources, or of all the sinks."""
    cells = [diagram.cells[cell] for cell in diagram.columns[column]]
    texts = [firing.reading(shortened(cell.name, _PORT_LENGTH), cell.unit) for cell in cells]
    spare = (".00" if is_logic(diagram.network) else "00.00") * firing.may_be_real
    return 20 + max((text_width(text + spare, _PORT_SIZE) for text in texts), default=0)


def ports(diagram: Diagram, places: Sequence[Point], firing: Firing) -> Iterator[Shape]:
    for column in (0, -1):
        width = port_width(diagram, column, firing)
        for number in diagram.columns[column]:
            cell, (x, y) = diagram.cells[number], places[number]
            outline = rounded_box(around(x, y, width, PORT_HEIGHT), 7)
            yield firing.body(Path(outline, curved=True, fill=TINT), cell.unit)
            text = firing.reading(shortened(cell.name, _PORT_LENGTH), cell.unit)
            yield replace(firing.inside(Text(x, y, text, _PORT_SIZE), cell.unit), role="reading")


def feedback(
    diagram: Diagram, places: Sequence[Point], firing: Firing, inner: Box
) -> Iterator[Shape]:
    """A loop below `inner` from each next state, through its register, back to the state.

    The state is last in both columns, so the loops nest without crossing, last bit innermost.
    """
    network = diagram.network
    states = diagram.columns[0][network.input_bits :]
    sinks = diagram.columns[-1][network.output_bits :]
    middle, y, loops = (inner.left + inner.right) / 2, inner.bottom + 14, 0
    for register in reversed(network.registers):
        name = shortened(register.name, _PORT_LENGTH)
        half = 22 + text_width(name, 14) / 2
        box = Box(middle - half, y, middle + half, y + _LOOP_PITCH * (register.width + 2))
        for bit in range(register.width):
            loops += 1
            state, sink = states[-loops], sinks[-loops]
            level, reach = y + _LOOP_PITCH * (bit + 1.5), _LOOP_PITCH * (loops + 1)
            out = _loop(places[sink], inner.right + reach, (box.right, level))
            yield firing.wire(out, diagram.cells[sink].unit)
            yield firing.wire(_loop(places[state], inner.left - reach, (box.left, level)), state)
            yield arrowhead((box.right, level), (-1, 0))
            yield arrowhead((inner.left, places[state][1]), (1, 0))
        yield from _register(box, name)
        y = box.bottom + 8


def arrowhead(tip: Point, direction: Point) -> Path:
    (x, y), length = tip, math.hypot(*direction)
    dx, dy = direction[0] / length, direction[1] / length
    barbs = [(x - 7.5 * dx + side * dy, y - 7.5 * dy - side * dx) for side in (3, -3)]
    return Path([tip, *barbs], stroke=None, fill=INK)


def legend(above: Sequence[Shape], entries: Sequence[tuple[Disc | None, str]]) -> Iterator[Shape]:
    """Keys and their meanings, in as many rows as the picture's width asks for."""
    box = bounds(above)
    x, y = box.left, box.bottom + 28
    for key, meaning in entries:
        indent = 2 * key.radius + 6 if key else 0
        width = indent + text_width(meaning, LEGEND_SIZE)
        if x > box.left and x + width > box.right:
            x, y = box.left, y + 21
        if key:
            yield replace(key, x=x + key.radius, y=y)
        yield Text(x + indent, y, meaning, LEGEND_SIZE, QUIET, "start")
        x += width + 12


def _loop(port: Point, turn: float, end: Point) -> Path:
    corners = [port, (turn, port[1]), (turn, end[1]), end]
    return Path(rounded(corners, 8), curved=True, stroke=QUIET)


def _register(box: Box, name: str) -> Iterator[Shape]:
    """A box with the wedge that marks a clock input."""
    middle = (box.left + box.right) / 2
    yield Path(box.corners, fill=TINT)
    yield Path([(middle - 5, box.bottom), (middle, box.bottom - 6), (middle + 5, box.bottom)])
    yield Text(middle, (box.top + box.bottom) / 2 - 2, name)
