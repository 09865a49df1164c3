"""The netlist view: a schematic of NAND symbols and square wires.

It draws the netlist's perceptrons in skip layout, where each neuron is one gate or one constant.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from nandnet.draw import frame
from nandnet.draw.alignment import Alignment
from nandnet.draw.channels import CLEARANCE, Net, assign_tracks, overlapped_pins
from nandnet.draw.diagram import Diagram, Link
from nandnet.draw.frame import NAME_LENGTH, NAME_SIZE, Firing
from nandnet.draw.placement import place
from nandnet.draw.shapes import (
    FIRING,
    INK,
    PAPER,
    TINT,
    Disc,
    Path,
    Picture,
    Point,
    Shape,
    Text,
    bounds,
    numeral,
    shortened,
    text_width,
)

_HALF, _BUBBLE = 18, 4
"""Half of a gate's height and of its length, and the radius of its bubble."""
_PIN = 10
_TIE = 9
"""How far before a NOT its one wire forks to both pins."""
_TRACK, _STUB = 10, 14
_KAPPA = 0.5523
"""Where the control points of a quarter circle lie."""


@dataclass(frozen=True, eq=False)
class _Channel:
    links: Sequence[Link]
    nets: dict[int, Net]
    """By the cell that drives them."""
    tracks: list[int]


def netlist_picture(diagram: Diagram, firing: Firing) -> Picture:
    alignment = _align(diagram)
    channels = [_route(diagram, links, alignment) for links in diagram.gaps]
    xs, first_tracks = [0.0], []
    for column, channel in enumerate(channels):
        first_tracks.append(xs[-1] + _margin(diagram, column, firing) + _STUB)
        last_track = first_tracks[-1] + _TRACK * max(channel.tracks, default=0)
        xs.append(last_track + _STUB + _lead(diagram, column + 1, firing))
    places = [(xs[cell.column], y) for cell, y in zip(diagram.cells, alignment.ys, strict=True)]
    wires = [
        shape
        for channel, x in zip(channels, first_tracks, strict=True)
        for shape in _wires(diagram, channel, x, places, firing)
    ]
    shapes = [*wires, *_gates(diagram, places, firing), *frame.ports(diagram, places, firing)]
    return Picture([*frame.feedback(diagram, places, firing, bounds(shapes)), *shapes])


def _align(diagram: Diagram) -> Alignment:
    """Graphviz lines up the middles of cells, but a gate's pins are off its middle."""
    height = {"lane": 18, "neuron": 2 * _HALF + 18}
    heights = [height.get(cell.kind, frame.PORT_HEIGHT + 14) for cell in diagram.cells]
    ys = place(diagram, heights)
    pins = [(link, _pin(diagram, link, ys) - ys[link.head]) for link in diagram.links]
    alignment = Alignment(diagram, ys, heights)
    alignment.level([(link, offset) for link, offset in pins if not offset], most=4 * _PIN)
    alignment.level([(link, offset) for link, offset in pins if offset], most=1.5 * _PIN)
    return alignment


def _route(diagram: Diagram, links: Sequence[Link], alignment: Alignment) -> _Channel:
    """Wire a column to the next, whose cells move down a little where wires must be parted."""
    ys = alignment.ys
    # Cells only move down, and each pin passes each source once, so this ends.
    while clash := _first_clash(channel := _channel(diagram, links, ys)):
        tail, pin, source = clash
        link = next(k for k in links if k.tail == tail and _pin(diagram, k, ys) == pin)
        alignment.slide(link.head, source + CLEARANCE - pin)
    return channel


def _pin(diagram: Diagram, link: Link, ys: Sequence[float]) -> float:
    """Where a link ends. Of a gate's two links, the upper takes the upper pin."""
    feeds = diagram.feeds[link.head]
    if len(feeds) == 1:
        return ys[link.head]
    return ys[link.head] + (-_PIN if link.tail == min(feeds, key=ys.__getitem__) else _PIN)


def _channel(diagram: Diagram, links: Sequence[Link], ys: Sequence[float]) -> _Channel:
    pins: dict[int, list[float]] = {}
    for link in links:
        pins.setdefault(link.tail, []).append(_pin(diagram, link, ys))
    nets = {tail: Net(ys[tail], ends) for tail, ends in pins.items()}
    return _Channel(links, nets, assign_tracks(list(nets.values())))


def _first_clash(channel: _Channel) -> tuple[int, float, float] | None:
    """A net, a pin of it, and the source whose wire the order of the tracks leaves it on."""
    routed = zip(channel.nets.items(), channel.tracks, strict=True)
    for ((tail, left), left_track), ((_, right), right_track) in permutations(routed, 2):
        if left_track <= right_track and (pins := overlapped_pins(left, right)):
            return tail, pins[0], right.source
    return None


def _margin(diagram: Diagram, column: int, firing: Firing) -> float:
    """From the middle of a column to the end of its symbols and their names."""
    if column == 0:
        return frame.port_width(diagram, 0, firing) / 2
    names = (shortened(diagram.cells[cell].name, NAME_LENGTH) for cell in diagram.columns[column])
    return _HALF + 2 * _BUBBLE + max(text_width(name, NAME_SIZE) for name in names)


def _lead(diagram: Diagram, column: int, firing: Firing) -> float:
    """From the start of a column's symbols to its middle."""
    if column == len(diagram.gaps):
        return frame.port_width(diagram, -1, firing) / 2
    return _HALF + _TIE * any(_is_not(diagram, cell) for cell in diagram.columns[column])


def _is_not(diagram: Diagram, cell: int) -> bool:
    return diagram.cells[cell].kind == "neuron" and len(diagram.feeds[cell]) == 1


def _wires(
    diagram: Diagram, channel: _Channel, first_track: float, places: Sequence[Point], firing: Firing
) -> Iterator[Shape]:
    """Each net is a trunk from its highest end to its lowest, with arms to the ends between."""
    ys = [y for _, y in places]
    for (tail, net), track in zip(channel.nets.items(), channel.tracks, strict=True):
        x, wire = first_track + _TRACK * track, firing.wire(Path([]), diagram.cells[tail].unit)
        ends = [places[tail]]
        forks = [(x, y) for y in sorted({net.source, *net.pins}) if _is_fork(net, y)]
        for link in (link for link in channel.links if link.tail == tail):
            middle, y = places[link.head][0], _pin(diagram, link, ys)
            # A wire runs on a little under the next, so that no seam shows between them.
            ends.append((middle + 1, y))
            if _is_not(diagram, link.head):
                tie = middle - _HALF - _TIE
                ends[-1] = tie, y
                above, below = y - _PIN, y + _PIN
                points = [(middle, above), (tie, above), (tie, below), (middle, below)]
                yield replace(wire, points=points)
                forks.append(ends[-1])
        highest, *between, lowest = sorted(ends, key=lambda end: end[1])
        yield replace(wire, points=[highest, (x, net.top), (x, net.bottom), lowest])
        yield from (replace(wire, points=[(x, end[1]), end]) for end in between)
        radius = 1.8 + wire.width / 2
        yield from (Disc(*fork, radius, stroke=None, fill=wire.stroke) for fork in forks)


def _is_fork(net: Net, y: float) -> bool:
    """Whether three wires or more meet on the net's track at this height."""
    return (y == net.source) + (y in net.pins) + (y > net.top) + (y < net.bottom) >= 3


def _gates(diagram: Diagram, places: Sequence[Point], firing: Firing) -> Iterator[Shape]:
    network = diagram.network
    for unit, bias in enumerate(network.biases.tolist(), network.source_count):
        x, y = places[unit]
        if not diagram.feeds[unit]:
            yield firing.body(Disc(x, y, 11, fill=TINT), unit)
            yield firing.inside(Text(x, y, str(int(bias > 0))), unit)
            continue
        yield firing.body(Path(_and_outline(x, y), curved=True, fill=PAPER, width=1.7), unit)
        yield Disc(x + _HALF + _BUBBLE, y, _BUBBLE, stroke=INK, fill=PAPER, width=1.7)
        if firing.values is not None:
            yield firing.inside(Text(x - 2, y, numeral(firing.values[unit])), unit)
        if name := shortened(diagram.cells[unit].name, NAME_LENGTH):
            yield Text(x + _HALF + 2 * _BUBBLE + 3, y - 10, name, NAME_SIZE, FIRING, "start")


def _and_outline(x: float, y: float) -> list[Point]:
    """A flat back and a round nose."""
    back, nose, top, bottom, pull = x - _HALF, x + _HALF, y - _HALF, y + _HALF, _KAPPA * _HALF
    points = [(x, top), (x + pull, top), (nose, y - pull), (nose, y)]
    points += [(nose, y + pull), (x + pull, bottom), (x, bottom)]
    for corner in [(back, bottom), (back, top), (x, top), (x + 0.1, top)]:
        points += [points[-1], corner, corner]
    return points
