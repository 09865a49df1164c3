"""The source view: a schematic of the gates and the modules that were written.

Graphviz has no shapes for gates, so an outline is a spline, and wires stop where they meet it.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

import networkx as nx

from nandnet.draw import frame
from nandnet.draw.diagram import MAX_VERTICES, Diagram, Vertex
from nandnet.draw.frame import SMALL, Firing
from nandnet.draw.picture import Box, Picture, Point, around, node_name, polyline
from nandnet.draw.style import FIRING, INK, QUIET, TINT, shortened, text_width
from nandnet.draw.wires import BUBBLE, GATE, add_bubble, pin_offsets, route_wires
from nandnet.ir import TRUE, Netlist, Network, Symbol
from nandnet.layout import lay_out
from nandnet.mapping import perceptrons
from nandnet.support.errors import NandnetError

_PITCH, _TITLE = 18, 20
_HOLLOW = 9
"""How far the back of an OR curves in."""
_INVERTING = ("not", "nand", "nor", "xnor")


def source_picture(circuit: Netlist | Network) -> Picture:
    if not (isinstance(circuit, Netlist) and circuit.written.symbols):
        raise _cannot_draw(circuit)
    diagram, symbols = _diagram(circuit, _with_constants(circuit.written.symbols))
    picture, firing = Picture(circuit.name), Firing()
    extents = {vertex: _extent(symbol) for vertex, symbol in symbols.items()}
    places, wires = route_wires(picture, diagram, extents, firing)
    for (tail, head), (start, *corners, end) in wires:
        if tail in symbols:
            start = start[0] + _half_size(symbols[tail])[0], start[1]
        if head in symbols:
            end = end[0] + _entry(symbols[head], end[1] - places[head][1]), end[1]
        spline = polyline([start, *corners, end])
        picture.edge(tail.title, head.title, spline, arrow=False, color=INK)
    for vertex, symbol in symbols.items():
        add = _add_box if symbol.kind in ("box", "constant") else _add_gate
        add(picture, vertex.title, symbol, *places[vertex])
    frame.add_ports(picture, diagram, places, firing)
    return picture


def _cannot_draw(circuit: Netlist | Network) -> NandnetError:
    return NandnetError(
        f"`{circuit.name}` has no source view, which takes .bool text that is not compiled yet,"
        f" of up to {MAX_VERTICES:,} symbols and wires across columns",
        hint="--top MODULE draws one module, and --view netlist draws any circuit",
    )


def _with_constants(symbols: Sequence[Symbol]) -> list[Symbol]:
    """Each use of 0 or 1 gets a symbol of its own, on a new net."""
    nets, result = count(-1, -1), []
    for symbol in symbols:
        inputs = [net if net > TRUE else next(nets) for net in symbol.inputs]
        pairs = zip(symbol.inputs, inputs, strict=True)
        result += [Symbol("constant", str(old), (), (new,)) for old, new in pairs if new < 0]
        result.append(symbol._replace(inputs=tuple(inputs)))
    return result


def _columns(name: str, symbols: Sequence[Symbol]) -> dict[int, int]:
    """Each symbol that is needed stands as far right as it can, so a sum's products line up.

    Two links may not join the same two vertices, so those that could pass through dummies.
    """
    drivers = {net: k for k, symbol in enumerate(symbols) for net in symbol.outputs}
    graph: nx.DiGraph[int] = nx.DiGraph()
    for k, symbol in enumerate(symbols):
        for net in symbol.inputs:
            may_double = len(symbols[drivers[net]].outputs) > 1 or symbol.inputs.count(net) > 1
            graph.add_edge(drivers[net], k, span=1 + may_double)
    if not nx.is_directed_acyclic_graph(graph):
        raise NandnetError(f"a box in `{name}` feeds itself", hint="use --view netlist")
    depths = {k: 0 for k, symbol in enumerate(symbols) if symbol.kind == "sink"}
    for k in reversed([*nx.topological_sort(graph)]):
        if reaches := [depths[to] + link["span"] for to, link in graph[k].items() if to in depths]:
            depths[k] = max(reaches)
    last = max(depth + (symbols[k].kind != "source") for k, depth in depths.items())
    columns = {k: last - depth for k, depth in depths.items()}
    return columns | {k: 0 for k, symbol in enumerate(symbols) if symbol.kind == "source"}


def _diagram(netlist: Netlist, symbols: Sequence[Symbol]) -> tuple[Diagram, dict[Vertex, Symbol]]:
    ports = iter(netlist.source_names + netlist.sink_names)
    vertices: dict[Vertex, Symbol] = {}
    for k, column in sorted(_columns(netlist.name, symbols).items()):
        is_port = (symbol := symbols[k]).kind in ("source", "sink")
        name = shortened(next(ports) if is_port else symbol.label, 32)
        title = node_name(f"#{k} {name or symbol.kind}")
        vertices[Vertex("port" if is_port else "neuron", column, k, k, title, name, 0)] = symbol
    drivers = {
        net: (vertex, offset)
        for vertex, symbol in vertices.items()
        for net, offset in zip(symbol.outputs, _offsets(symbol, symbol.outputs), strict=True)
    }
    graph: nx.DiGraph[Vertex] = nx.DiGraph()
    graph.add_nodes_from(vertices)
    for head, symbol in vertices.items():
        pins = zip(symbol.inputs, _offsets(symbol, symbol.inputs), strict=True)
        for k, (net, pin) in enumerate(pins):
            tail, start = drivers[net]
            for column in range(tail.column + 1, head.column):
                copy = symbol.inputs[:k].count(net) if column == head.column - 1 else 0
                dummy = tail._replace(kind="dummy", column=column, name=f"{net} {copy}")
                graph.add_edge(tail, dummy, start=start)
                tail, start = dummy, 0
            graph.add_edge(tail, head, start=start, pin=pin if symbol.kind == "box" else None)
        if len(graph) > MAX_VERTICES:
            raise _cannot_draw(netlist)
    columns = [[v for v in graph if v.column == k] for k in range(max(v.column for v in graph) + 1)]
    boxes = [vertex for vertex, symbol in vertices.items() if symbol.kind == "box"]
    if boxes and not netlist.registers:  # Each box's own inputs stand together, as in an adder.
        fed = {port: nx.descendants(graph, port).intersection(boxes) for port in columns[0]}
        columns[0].sort(key=lambda port: min((box.column for box in fed[port]), default=0))
    orders = [sorted(graph.succ[box], key=lambda v: graph.edges[box, v]["start"]) for box in boxes]
    orders += [[*graph.pred[box]] for box in boxes]
    diagram = Diagram(lay_out(perceptrons(netlist), "skip"), graph, columns, orders)
    return diagram, {vertex: symbol for vertex, symbol in vertices.items() if vertex.kind != "port"}


def _offsets(symbol: Symbol, nets: Sequence[int]) -> list[float]:
    """The heights of the pins on one side, from the symbol's middle. A box has its title above."""
    drop = _TITLE / 2 if symbol.kind == "box" else 0
    return [drop + _PITCH * (k - (len(nets) - 1) / 2) for k in range(len(nets))]


def _half_size(symbol: Symbol) -> Point:
    if symbol.kind == "box":
        names = 2 * max(text_width(shortened(pin, 16), SMALL) for pin in symbol.pins) + 12
        width = max(names, text_width(shortened(symbol.label, 32), 14)) + 14
        return width / 2, (_TITLE + _PITCH * max(len(symbol.inputs), len(symbol.outputs)) + 8) / 2
    if symbol.kind in ("not", "constant"):
        return 11, 11
    return GATE + 4, max(GATE, pin_offsets(len(symbol.inputs))[-1] + 7)


def _extent(symbol: Symbol) -> Box:
    width, height = _half_size(symbol)
    name = shortened(symbol.label, 22) * (symbol.kind not in ("box", "constant"))
    return Box(-width - 4, -height, width + 2 * BUBBLE + text_width(name, SMALL), height)


def _entry(symbol: Symbol, offset: float) -> float:
    """Where a wire at this height meets the symbol's back, from its middle."""
    width, height = _half_size(symbol)
    hollow = _HOLLOW * (1 - (offset / height) ** 2) if symbol.kind.endswith("or") else 0
    return hollow - width - 6 * symbol.kind.startswith("x")


def _add_gate(picture: Picture, title: str, gate: Symbol, x: float, y: float) -> None:
    w, h = _half_size(gate)

    def hollow(back: float) -> list[Point]:
        deepest = back + _HOLLOW * 4 / 3
        return [(back, h), (deepest, h / 3), (deepest, -h / 3), (back, -h)]

    if gate.kind == "not":
        outlines = [polyline([(-w, -h), (w, 0), (-w, h), (-w, -h)])]
    elif gate.kind.endswith("and"):
        front = [(0.6 * w, -h), (w, -0.55 * h), (w, 0), (w, 0.55 * h), (0.6 * w, h), (0, h)]
        outlines = [polyline([(0, h), (-w, h), (-w, -h), (0, -h)]) + front]
    else:
        front = [(0, -h), (0.6 * w, -0.85 * h), (w, 0), (0.6 * w, 0.85 * h), (0, h), (-w, h)]
        outlines = [hollow(-w) + front, *[hollow(-w - 6)] * gate.kind.startswith("x")]
    picture.node(around(x, y, 2 * w, 2 * h), title, shape="none", style="")
    for outline in outlines:
        picture.curve([(x + dx, y + dy) for dx, dy in outline], color=INK, penwidth=2)
    if gate.kind in _INVERTING:
        add_bubble(picture, x + w, y)
    if gate.label:
        picture.text(x + w + 2 * BUBBLE, y - 10, shortened(gate.label, 22), SMALL, FIRING, -1)


def _add_box(picture: Picture, title: str, box: Symbol, x: float, y: float) -> None:
    w, h = _half_size(box)
    picture.node(
        around(x, y, 2 * w, 2 * h), title, fillcolor=TINT, shape="box" if box.pins else "circle"
    )
    picture.text(x, y - h + 13 if box.pins else y, shortened(box.label, 32), 14)
    sides = [
        (side, dy)
        for side, nets in ((-1, box.inputs), (1, box.outputs))
        for dy in _offsets(box, nets)
    ]
    for pin, (side, offset) in zip(box.pins, sides, strict=False):
        picture.text(x + side * (w - 5), y + offset, shortened(pin, 16), SMALL, QUIET, side)
