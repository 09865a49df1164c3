"""What the views of a circuit share: firing, ports, feedback and the legend.

A value shows as darkness and as thickness, never as hue alone, so it survives a grey print.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from nandnet.draw.diagram import Diagram, Vertex
from nandnet.draw.picture import Attributes, Box, Picture, Point, around, node_name, plain, polyline
from nandnet.draw.style import (
    FAINT,
    FIRING,
    INK,
    PAPER,
    QUIET,
    TINT,
    blend,
    numeral,
    shortened,
    text_width,
)
from nandnet.ir import Network, by_port, forward
from nandnet.support.arrays import Reals
from nandnet.support.packing import int_of_bits

Places = Mapping[Vertex, Point]
LegendEntry = tuple[str, float, Attributes]
"""A meaning, and the size and the look of its key."""

PORT_HEIGHT = 26
SMALL = 12
"""The size of names, headings and the legend."""

_PORT_SIZE, _LOOP_PITCH = 15, 10


@dataclass(frozen=True, eq=False)
class Firing:
    """The look of each unit by its value, if there are values, and the class that finds it."""

    values: Sequence[float] = ()
    is_live: bool = False
    """Whether a page will change the values, perhaps to fractions."""

    @classmethod
    def of(cls, network: Network, sources: Reals, *, is_live: bool = False) -> "Firing":
        layers = forward.activations(network, sources[None])
        return cls([*sources.tolist(), *(float(v) for each in layers for v in each[0])], is_live)

    def wire(self, unit: int, colour: str = QUIET) -> Attributes:
        look: Attributes = {"class": f"unit{unit}", "color": colour}
        if self.values:
            level = self._level(unit)
            look |= {"color": blend(FAINT, FIRING, level), "penwidth": round(1 + 1.6 * level, 2)}
        return look

    def body(self, unit: int, fill: str = PAPER) -> Attributes:
        if not self.values:
            return {"fillcolor": fill}
        level = self._level(unit)
        return {
            "fillcolor": blend(PAPER, FIRING, level),
            "fontcolor": PAPER if level > 0.6 else INK,
        }

    def node(self, vertex: Vertex, fill: str = PAPER) -> Attributes:
        names = {"name": vertex.title, "id": f"n{vertex.number}"}
        return names | {"class": f"{vertex.kind} unit{vertex.unit}"} | self.body(vertex.unit, fill)

    def reading(self, port: Vertex) -> str:
        return f"{port.name} = {numeral(self.values[port.unit])}" if self.values else port.name

    def _level(self, unit: int) -> float:
        return min(max(self.values[unit], 0), 1)


def port_width(diagram: Diagram, column: int, firing: Firing) -> float:
    """The one width of all the sources, or of all the sinks."""
    spare = (".000" if diagram.network.has_only_steps else "000.000") * firing.is_live
    texts = (firing.reading(port) + spare for port in diagram.columns[column])
    return 20 + max((text_width(text, _PORT_SIZE) for text in texts), default=0)


def add_ports(picture: Picture, diagram: Diagram, places: Places, firing: Firing) -> None:
    for column in (0, -1):
        width = port_width(diagram, column, firing)
        for port in diagram.columns[column]:
            box, label = around(*places[port], width, PORT_HEIGHT), plain(firing.reading(port))
            look = firing.node(port, TINT)
            picture.node(box, label=label, fontsize=_PORT_SIZE, style="filled,rounded", **look)
    _add_feedback(picture, diagram, places, firing)


def _add_feedback(picture: Picture, diagram: Diagram, places: Places, firing: Firing) -> None:
    """A loop below the picture from each next state, through its register, back to the state.

    The state is last in both columns, so the loops nest without crossing, last bit innermost.
    """
    left, _, right, bottom = picture.bounds
    middle, top, loops = (left + right) / 2, bottom + 14, 0
    for register in reversed(diagram.network.registers):
        name, title = shortened(register.name, 32), node_name(f"register {register.name}")
        half = 22 + text_width(name, 14) / 2
        box = Box(middle - half, top, middle + half, top + _LOOP_PITCH * (register.width + 2))
        picture.node(box, title, label=plain(name), fillcolor=TINT, **{"class": "register"})
        picture.node(around(middle, box.bottom - 2, 12, 8), shape="triangle", fillcolor=TINT)
        for bit in range(register.width):
            loops += 1
            state, sink = diagram.columns[0][-loops], diagram.columns[-1][-loops]
            y, reach = top + _LOOP_PITCH * (bit + 1.5), _LOOP_PITCH * (loops + 1)
            out = _loop(places[sink], right + reach, (box.right, y))
            back = _loop((box.left, y), left - reach, (left, places[state][1]))
            picture.edge(sink.title, title, out, arrow=True, **firing.wire(sink.unit))
            picture.edge(title, state.title, back, arrow=True, **firing.wire(state.unit))
        top = box.bottom + 8


def _loop(start: Point, turn: float, end: Point) -> list[Point]:
    return polyline([start, (turn, start[1]), (turn, end[1]), end], radius=10)


def add_legend(picture: Picture, entries: Iterable[LegendEntry]) -> None:
    """Below the picture, in as many rows as its width asks for."""
    left, _, right, bottom = picture.bounds
    x, y = left, bottom + 28
    for meaning, size, key in entries:
        indent = size + 6 if key else 0
        width = indent + text_width(meaning, SMALL)
        if x > left and x + width > right:
            x, y = left, y + 21
        if key:
            picture.node(around(x + size / 2, y, size, size), **key)
        picture.text(x + indent, y, meaning, SMALL, QUIET, align=-1)
        x += width + 12


def bus_values(network: Network, firing: Firing) -> Iterator[LegendEntry]:
    """The number on each bus, whose bits are drawn one by one. A page shows these elsewhere."""
    if not firing.values or firing.is_live:
        return
    units = [*range(network.source_count), *network.output_units.tolist()]
    if not network.is_smooth and any(firing.values[unit] not in (0, 1) for unit in units):
        return
    ports = network.inputs + network.registers + network.outputs
    for port, bits in by_port(ports, (firing.values[unit] > 0.5 for unit in units)):
        if port.kind != "real" and (port.width > 1 or port.signed):
            number = str(port.value_of(int_of_bits(bits))).replace("-", "−")
            yield f"{shortened(port.name, 32)} = {number}", 0, {}
