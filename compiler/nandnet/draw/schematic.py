"""The netlist view: a schematic of NAND symbols and square wires.

It draws the netlist's perceptrons in skip layout, where each neuron is one gate or one constant.
"""

from nandnet.draw import frame
from nandnet.draw.diagram import Diagram, Vertex, diagram_of
from nandnet.draw.frame import SMALL, Firing
from nandnet.draw.picture import Box, Picture, around, on_paper, polyline, table
from nandnet.draw.style import FIRING, INK, TINT, numeral, text_width
from nandnet.draw.wires import BUBBLE, GATE, PIN, add_bubble, add_junction, route_wires
from nandnet.ir import Network

_TIE = 9
"""How far before a NOT its one wire forks to both pins."""


def netlist_picture(network: Network, firing: Firing) -> Picture:
    picture, diagram = Picture(network.name), diagram_of(network)
    gates = [vertex for vertex in diagram.graph if vertex.kind == "neuron"]
    places, wires = route_wires(picture, diagram, {v: _extent(diagram, v) for v in gates}, firing)
    for gate in gates:
        _add_gate(picture, diagram, gate, *places[gate], firing)
    for (tail, head), corners in wires:
        if _is_not(diagram, head):
            x, y = corners.pop()
            tie, above, below = x - GATE - _TIE, y - PIN, y + PIN
            corners += [(tie, y), (tie, above), (x, above), (x, below), (tie, below), (tie, y)]
            add_junction(picture, (tie, y), tail, firing)
        look = firing.wire(tail.unit, INK)
        picture.edge(tail.title, head.title, polyline(corners), arrow=False, **look)
    frame.add_ports(picture, diagram, places, firing)
    frame.add_legend(picture, frame.bus_values(network, firing))
    return picture


def _extent(diagram: Diagram, gate: Vertex) -> Box:
    right = GATE + 2 * BUBBLE + text_width(gate.name, SMALL)
    return Box(-GATE - _TIE * _is_not(diagram, gate), -GATE, right, GATE)


def _is_not(diagram: Diagram, vertex: Vertex) -> bool:
    return vertex.kind == "neuron" and len(diagram.feeds(vertex)) == 1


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
    size = f'width="{GATE - 1}" height="{2 * GATE - 2}" fixedsize="true"'
    back = table(f'<td {size} bgcolor="{look["fillcolor"]}" align="right">{value}</td>')
    cells = f'<td border="2" sides="TLB" color="{INK}">{back}</td><td {size}></td>'
    look["label"] = f"<{table(cells)}>"
    if gate.name:
        width = text_width(gate.name, SMALL)
        middle = x + GATE + 2 * BUBBLE + 2 + width / 2
        look |= picture.name_at(middle, y - 11, on_paper(gate.name, SMALL, FIRING), width)
    picture.node(around(x, y, 2 * GATE, 2 * GATE), shape="circle", penwidth=2, **look)
    add_bubble(picture, x + GATE, y)
