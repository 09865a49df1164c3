"""The netlist view: a schematic of NAND symbols and square wires.

It draws the netlist's perceptrons in skip layout, where each neuron is one gate or one constant.
"""

from itertools import permutations

from nandnet.draw import frame
from nandnet.draw.channels import CLEARANCE, ChannelNet, assign_tracks, overlapped_pins
from nandnet.draw.diagram import Diagram, Link, Vertex, diagram_of
from nandnet.draw.frame import SMALL, Firing
from nandnet.draw.picture import Picture, Point, around, on_paper, polyline, table
from nandnet.draw.placement import Heights
from nandnet.draw.straightening import Straightener
from nandnet.draw.style import FIRING, INK, TINT, numeral, text_width
from nandnet.ir import Network

_HALF, _BUBBLE = 18, 4
"""Half of a gate's height and of its length, and the radius of its bubble."""
_PIN = 10
_TIE = 9
"""How far before a NOT its one wire forks to both pins."""
_TRACK, _STUB = 10, 14
_SIZES = {"dummy": 18, "neuron": 2 * _HALF + 18, "port": frame.PORT_HEIGHT + 14}


def netlist_picture(network: Network, firing: Firing) -> Picture:
    picture, diagram = Picture(network.name), diagram_of(network)
    straightener = _straightened(diagram)
    ys, xs, track_xs = straightener.ys, [0.0], {}
    for column in range(len(diagram.columns) - 1):
        first = xs[-1] + _margin(diagram, column, firing) + _STUB
        nets, tracks = _route(diagram, column, straightener)
        for tail, net in nets.items():
            track_xs[tail] = first + _TRACK * tracks[tail]
            for y in net.junctions():
                _add_junction(picture, (track_xs[tail], y), tail, firing)
        last = first + _TRACK * max(tracks.values(), default=0)
        xs.append(last + _STUB + _lead(diagram, column + 1, firing))
    places = {vertex: (xs[vertex.column], y) for vertex, y in ys.items()}
    for vertex, (x, y) in places.items():
        if vertex.kind == "neuron":
            _add_gate(picture, diagram, vertex, x, y, firing)
    for links in diagram.edges():
        tail, head = links[0][0], links[-1][1]
        corners, (x, y) = [places[tail]], places[head]
        for link in links:
            corners += [(track_xs[link[0]], end) for end in (ys[link[0]], _pin(diagram, link, ys))]
        if _is_not(diagram, head):
            tie, above, below = x - _HALF - _TIE, y - _PIN, y + _PIN
            corners += [(tie, y), (tie, above), (x, above), (x, below), (tie, below), (tie, y)]
            _add_junction(picture, (tie, y), tail, firing)
        else:
            corners.append((x, corners[-1][1]))
        look = firing.wire(tail.unit, INK)
        picture.edge(tail.title, head.title, polyline(corners), arrow=False, **look)
    frame.add_ports(picture, diagram, places, firing)
    frame.add_legend(picture, frame.bus_values(network, firing))
    return picture


def _straightened(diagram: Diagram) -> Straightener:
    """Graphviz lines up the middles of vertices, but a gate's pins are off its middle."""
    straightener = Straightener(diagram, {vertex: _SIZES[vertex.kind] for vertex in diagram.graph})
    ys = straightener.ys
    pins = [(link, _pin(diagram, link, ys) - ys[link[1]]) for link in diagram.graph.edges]
    straightener.level([(link, offset) for link, offset in pins if not offset], most=4 * _PIN)
    straightener.level([(link, offset) for link, offset in pins if offset], most=1.5 * _PIN)
    return straightener


def _route(
    diagram: Diagram, column: int, straightener: Straightener
) -> tuple[dict[Vertex, ChannelNet], dict[Vertex, int]]:
    """The net and the track of each vertex in a column.

    A pin whose wire would run along another moves down. It passes each wire once, so this ends.
    """
    ys = straightener.ys
    while True:
        pins: dict[Vertex, dict[float, Vertex]] = {}
        for tail, head in diagram.links_from(column):
            pins.setdefault(tail, {})[_pin(diagram, (tail, head), ys)] = head
        nets = {tail: ChannelNet(ys[tail], list(heads)) for tail, heads in pins.items()}
        tracks = dict(zip(nets, assign_tracks(list(nets.values())), strict=True))
        overlaps = [
            (pins[left][pin], ys[right] + CLEARANCE - pin)
            for left, right in permutations(nets, 2)
            if tracks[left] <= tracks[right]
            for pin in overlapped_pins(nets[left], nets[right])
        ]
        if not overlaps:
            return nets, tracks
        straightener.slide(*overlaps[0])


def _pin(diagram: Diagram, link: Link, ys: Heights) -> float:
    """Where a link ends. Of a gate's two links, the upper takes the upper pin."""
    tail, head = link
    feeds = diagram.feeds(head)
    if len(feeds) == 1:
        return ys[head]
    return ys[head] + (-_PIN if tail == min(feeds, key=ys.__getitem__) else _PIN)


def _margin(diagram: Diagram, column: int, firing: Firing) -> float:
    """From the middle of a column to the end of its symbols and their names."""
    if column == 0:
        return frame.port_width(diagram, 0, firing) / 2
    return _HALF + 2 * _BUBBLE + max(text_width(v.name, SMALL) for v in diagram.columns[column])


def _lead(diagram: Diagram, column: int, firing: Firing) -> float:
    """From the start of a column's symbols to its middle."""
    if column == len(diagram.columns) - 1:
        return frame.port_width(diagram, -1, firing) / 2
    return _HALF + _TIE * any(_is_not(diagram, vertex) for vertex in diagram.columns[column])


def _is_not(diagram: Diagram, vertex: Vertex) -> bool:
    return vertex.kind == "neuron" and len(diagram.feeds(vertex)) == 1


def _add_junction(picture: Picture, point: Point, driver: Vertex, firing: Firing) -> None:
    look = firing.wire(driver.unit, INK)
    picture.node(around(*point, 3.6, 3.6), shape="circle", fillcolor=look["color"], **look)


def _add_gate(
    picture: Picture, diagram: Diagram, gate: Vertex, x: float, y: float, firing: Firing
) -> None:
    """Graphviz has no NAND shape. This is a circle whose label, a table, squares its left half."""
    if not diagram.feeds(gate):
        look = firing.node(gate, TINT)
        picture.node(around(x, y, 22, 22), shape="circle", label=int(gate.bias > 0), **look)
        return
    look = firing.node(gate) | {"class": f"gate unit{gate.unit}"}
    value = numeral(firing.values[gate.unit]) if firing.values else ""
    size = f'width="{_HALF - 1}" height="{2 * _HALF - 2}" fixedsize="true"'
    back = table(f'<td {size} bgcolor="{look["fillcolor"]}" align="right">{value}</td>')
    cells = f'<td border="2" sides="TLB" color="{INK}">{back}</td><td {size}></td>'
    look["label"] = f"<{table(cells)}>"
    if gate.name:
        width = text_width(gate.name, SMALL)
        middle = x + _HALF + 2 * _BUBBLE + 2 + width / 2
        look |= picture.name_at(middle, y - 11, on_paper(gate.name, SMALL, FIRING), width)
    picture.node(around(x, y, 2 * _HALF, 2 * _HALF), shape="circle", penwidth=2, **look)
    bubble = around(x + _HALF + _BUBBLE, y, 2 * _BUBBLE, 2 * _BUBBLE)
    picture.node(bubble, shape="circle", penwidth=1.7)
