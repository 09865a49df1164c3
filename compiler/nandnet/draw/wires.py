"""A schematic's layout: columns of symbols with pins, and square wires in the channels between.

A link may have a `start` and a `pin`: its heights on its tail and its head, from their middles.
Without a `pin`, a symbol's links take its pins in their own order, from the top.

In a channel, a net runs from its source to an upright track, along it, and on to each of its pins.
The order of the tracks decides which wires cross, and whether two would run along one line.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, permutations

import numpy as np

from nandnet.draw import frame
from nandnet.draw.diagram import Diagram, Link, Vertex
from nandnet.draw.frame import Firing, Places
from nandnet.draw.picture import Box, Picture, Point, around
from nandnet.draw.placement import Heights, Straightener
from nandnet.draw.style import INK

GATE, PIN, BUBBLE = 18, 10, 4
"""Half of a gate's height, half of the distance between its two pins, and its bubble's radius."""
_TRACK, _STUB, _SPACE = 10, 14, 18

Driver = tuple[Vertex, float]
"""A vertex, and the height at which a net leaves it."""
_CLEARANCE = 8
"""Level wires nearer than this would read as one."""
_OVERLAP = 1_000
"""The crossings that are better than one overlap."""


@dataclass(frozen=True)
class _ChannelNet:
    source: float
    pins: Sequence[float]

    @cached_property
    def top(self) -> float:
        return min(self.source, *self.pins)

    @cached_property
    def bottom(self) -> float:
        return max(self.source, *self.pins)

    def junctions(self) -> Iterator[float]:
        """The heights at which three wires or more meet on its track."""
        for y in sorted({self.source, *self.pins}):
            if (y == self.source) + (y in self.pins) + (y > self.top) + (y < self.bottom) >= 3:
                yield y

    def meets(self, other: "_ChannelNet") -> bool:
        return self.top - _CLEARANCE < other.bottom and other.top - _CLEARANCE < self.bottom


def route_wires(
    picture: Picture, diagram: Diagram, extents: Mapping[Vertex, Box], firing: Firing
) -> tuple[Places, list[tuple[Link, list[Point]]]]:
    """The place of each vertex, and each wire's corners between the middles of two columns.

    `extents` has the room that each symbol takes around its middle. The junctions are drawn here.
    """
    boxes = dict.fromkeys(diagram.graph, Box(0, 0, 0, 0)) | dict(extents)
    for side in (0, -1):
        box = around(0, 0, frame.port_width(diagram, side, firing), frame.PORT_HEIGHT - 4)
        boxes |= dict.fromkeys(diagram.columns[side], box)
    straightener = _straightened(diagram, {v: 2 * box.bottom + _SPACE for v, box in boxes.items()})
    ys, xs, track_xs = straightener.ys, [0.0], {}
    for column, (tails, heads) in enumerate(pairwise(diagram.columns)):
        first = xs[-1] + max((boxes[v].right for v in tails), default=0) + _STUB
        nets, tracks = _route(diagram, column, straightener)
        for driver, net in nets.items():
            track_xs[driver] = first + _TRACK * tracks[driver]
            for y in net.junctions():
                add_junction(picture, (track_xs[driver], y), driver[0], firing)
        last = first + _TRACK * max(tracks.values(), default=0)
        xs.append(last + _STUB - min(boxes[v].left for v in heads))
    wires = []
    for links in diagram.edges():
        corners = []
        for link in links:
            driver = _driver(diagram, link, ys)
            corners += [(track_xs[driver], y) for y in (driver[1], _pin(diagram, link, ys))]
        tail, head = links[0][0], links[-1][1]
        ends = (xs[tail.column], corners[0][1]), (xs[head.column], corners[-1][1])
        wires.append(((tail, head), [ends[0], *corners, ends[1]]))
    return {vertex: (xs[vertex.column], y) for vertex, y in ys.items()}, wires


def pin_offsets(count: int) -> list[float]:
    pitch = 2 * PIN if count < 3 else 1.3 * PIN
    return [pitch * (k - (count - 1) / 2) for k in range(count)]


def add_junction(picture: Picture, point: Point, driver: Vertex, firing: Firing) -> None:
    look = firing.wire(driver.unit, INK)
    picture.node(around(*point, 3.6, 3.6), shape="circle", fillcolor=look["color"], **look)


def add_bubble(picture: Picture, x: float, y: float) -> None:
    """The circle that inverts the output of a gate whose tip is here."""
    picture.node(around(x + BUBBLE, y, 2 * BUBBLE, 2 * BUBBLE), shape="circle", penwidth=1.7)


def _straightened(diagram: Diagram, sizes: Heights) -> Straightener:
    """Graphviz lines up the middles of vertices, but a gate's pins are off its middle."""
    straightener = Straightener(diagram, sizes)
    ys = straightener.ys
    pins = [
        (link, _pin(diagram, link, ys) - ys[link[1]] - diagram.graph.edges[link].get("start", 0))
        for link in diagram.graph.edges
    ]
    straightener.level([(link, offset) for link, offset in pins if not offset], most=4 * PIN)
    straightener.level([(link, offset) for link, offset in pins if offset], most=1.5 * PIN)
    if diagram.orders:  # A box's pins are further from its middle.
        straightener.level(pins, most=5 * PIN)
    return straightener


def _route(
    diagram: Diagram, column: int, straightener: Straightener
) -> tuple[dict[Driver, _ChannelNet], dict[Driver, int]]:
    """The nets that leave a column, and the track of each.

    A pin whose wire would run along another moves down. It passes each wire once, so this ends.
    """
    ys = straightener.ys
    while True:
        pins: dict[Driver, dict[float, Vertex]] = {}
        for link in diagram.links_from(column):
            pins.setdefault(_driver(diagram, link, ys), {})[_pin(diagram, link, ys)] = link[1]
        nets = {driver: _ChannelNet(driver[1], list(heads)) for driver, heads in pins.items()}
        tracks = dict(zip(nets, _assign_tracks(list(nets.values())), strict=True))
        overlaps = [
            (pins[left][pin], nets[right].source + _CLEARANCE - pin)
            for left, right in permutations(nets, 2)
            if tracks[left] <= tracks[right]
            for pin in _overlapped_pins(nets[left], nets[right])
        ]
        if not overlaps:
            return nets, tracks
        straightener.slide(*overlaps[0])


def _driver(diagram: Diagram, link: Link, ys: Heights) -> Driver:
    return link[0], ys[link[0]] + diagram.graph.edges[link].get("start", 0)


def _pin(diagram: Diagram, link: Link, ys: Heights) -> float:
    tail, head = link
    feeds = sorted(diagram.feeds(head), key=ys.__getitem__)
    offset: float | None = diagram.graph.edges[link].get("pin")
    return ys[head] + (pin_offsets(len(feeds))[feeds.index(tail)] if offset is None else offset)


def _assign_tracks(nets: Sequence[_ChannelNet]) -> list[int]:
    """Each net's track, counted from the left. Nets that do not meet may share one."""
    bent = [number for number, net in enumerate(nets) if net.top < net.bottom]
    order = [bent[k] for k in _best_order([nets[number] for number in bent])]
    tracks = [0] * len(nets)
    for position, number in enumerate(order):
        earlier = (tracks[k] + 1 for k in order[:position] if nets[k].meets(nets[number]))
        tracks[number] = max(earlier, default=0)
    return tracks


def _overlapped_pins(left: _ChannelNet, right: _ChannelNet) -> list[float]:
    """The pins of `left` whose wires would run along the source wire of `right`."""
    return [pin for pin in left.pins if abs(pin - right.source) < _CLEARANCE]


def _best_order(nets: Sequence[_ChannelNet]) -> list[int]:
    """Take each net out in turn and put it back where it costs least, a few times over."""
    costs = np.array([[_cost(left, right) for right in nets] for left in nets])
    order = list(range(len(nets)))
    for net in 3 * order:
        order.remove(net)
        passing = costs[order, net] - costs[net, order]
        order.insert(int(np.cumsum([0, *passing]).argmin()), net)
    return order


def _cost(left: _ChannelNet, right: _ChannelNet) -> int:
    if not left.meets(right):
        return 0
    crossings = sum(right.top < pin < right.bottom for pin in left.pins)
    crossings += left.top < right.source < left.bottom
    return crossings + _OVERLAP * len(_overlapped_pins(left, right))
