"""The network view: layers in columns, biases in the neurons, and weights on the links."""

from collections.abc import Iterator, Sequence

from nandnet.draw import frame
from nandnet.draw.diagram import Diagram, Link, Vertex, diagram_of
from nandnet.draw.frame import SMALL, Firing
from nandnet.draw.links import ROW, WEIGHT_SIZE, Columns, Routes, has_rows, route
from nandnet.draw.picture import Picture, around, on_paper, position
from nandnet.draw.placement import Straightener
from nandnet.draw.style import FAINT, FIRING, QUIET, numeral, text_width
from nandnet.ir import Network

_BIAS_SIZE = 15
_RADIUS, _RELAY_RADIUS = 17, 4.5


def network_picture(network: Network, firing: Firing) -> Picture:
    picture, diagram = Picture(network.name), diagram_of(network)
    columns = _columns(diagram, firing)
    xs, gaps = [0.0], []
    for column in range(len(diagram.columns) - 1):
        gaps.append(route(columns, column, xs[-1]))
        xs.append(gaps[-1].right)
    places = {vertex: (xs[vertex.column], y) for vertex, y in columns.ys.items()}
    for vertex, (x, y) in places.items():
        if vertex.kind in ("neuron", "relay"):
            _add_neuron(picture, columns, vertex, x, y, firing)
    for links in diagram.edges():
        _add_edge(picture, diagram, links, gaps, firing)
    frame.add_ports(picture, diagram, places, firing)
    titles = ["inputs", *(f"layer {k}" for k in range(1, len(xs) - 1)), "outputs"]
    y = picture.bounds.top - 22
    for x, title, vertices in zip(xs, titles, diagram.columns, strict=True):
        if vertices:
            picture.text(x, y, title, SMALL, QUIET)
    if not firing.is_live:  # A page has a legend of its own, which follows its slider.
        frame.add_legend(picture, [*_legend(diagram, firing), *frame.bus_values(network, firing)])
    if any(gap.labels is None for gap in gaps):
        note = "some weights are left out for lack of room; an .html page shows every one"
        picture.notes.append(note)
    return picture


def _columns(diagram: Diagram, firing: Firing) -> Columns:
    biases = map(numeral, diagram.network.biases.tolist())
    radius = max([_RADIUS, *(text_width(bias, _BIAS_SIZE) / 2 + 4 for bias in biases)])
    size = {"port": frame.PORT_HEIGHT + 20, "neuron": 2 * radius + 24, "relay": 26, "dummy": 18}
    sizes, reaches, margins = {}, {}, []
    for column, vertices in enumerate(diagram.columns):
        port = frame.port_width(diagram, -1 if column else 0, firing) / 2
        reach = {"port": port, "neuron": radius, "relay": _RELAY_RADIUS, "dummy": 0}
        row = ROW * has_rows(diagram, column)
        for vertex in vertices:
            own = size[vertex.kind] + 2 * SMALL * bool(vertex.kind == "neuron" and vertex.name)
            sizes[vertex] = max(own, row * (len(diagram.feeds(vertex)) + 1.25))
            reaches[vertex] = reach[vertex.kind]
        halves = (max(reaches[v], text_width(v.name, SMALL) / 2) for v in vertices)
        margins.append(max(halves, default=0))
    straightener = Straightener(diagram, sizes)
    straightener.level([(k, 0) for k in diagram.graph.edges if k[1].kind != "neuron"], most=24)
    return Columns(diagram, straightener.ys, reaches, margins)


def _add_neuron(
    picture: Picture, columns: Columns, vertex: Vertex, x: float, y: float, firing: Firing
) -> None:
    radius = columns.reaches[vertex]
    look = firing.node(vertex)
    look |= {"shape": "circle", "bias": vertex.bias}
    if vertex.kind == "relay":
        look["color"] = FAINT
    else:
        look["shape"] = columns.diagram.network.layer_activations[vertex.column - 1].outline
        look |= {"label": numeral(vertex.bias), "fontsize": _BIAS_SIZE, "penwidth": 1.6}
    if vertex.name:
        label = on_paper(vertex.name, SMALL, FIRING)
        look |= picture.name_at(x, y - radius - 10, label, text_width(vertex.name, SMALL))
    picture.node(around(x, y, 2 * radius, 2 * radius), **look)


def _add_edge(
    picture: Picture, diagram: Diagram, links: list[Link], gaps: Sequence[Routes], firing: Firing
) -> None:
    tail, head, gap = links[0][0], links[-1][1], gaps[links[-1][0].column]
    curves = [gaps[link[0].column].curves[link] for link in links]
    spline = [curves[0][0], *(point for curve in curves for point in curve[1:])]
    look = firing.wire(tail.unit, FAINT if head.kind == "relay" else QUIET)
    link = f"link{tail.unit}-{head.unit}"  # By this a page finds the weight that was edited.
    if head.kind != "port":
        look["w"] = diagram.weight(links[-1])
        look["class"] += f" {link}" * firing.is_live
    if gap.labels and (spot := gap.labels.get(links[-1])):
        label = on_paper(numeral(look["w"]), WEIGHT_SIZE)
        if gap.are_clear:
            look |= {"label": label, "lp": position(*spot)}
        else:
            # A later edge would be drawn through an edge's label, but not through a node.
            names = {"name": link, "class": link} if firing.is_live else {}
            picture.node(around(*spot, 1, 1), label=label, shape="none", style="", **names)
    # More than a few arrowheads would run together.
    arrow = head.kind != "relay" and len(diagram.feeds(head)) <= 4
    picture.edge(tail.title, head.title, spline, arrow=arrow, **look)


def _legend(diagram: Diagram, firing: Firing) -> Iterator[frame.LegendEntry]:
    network = diagram.network
    for activation in network.distinct_activations:
        yield f"neuron and its bias: {activation.legend}", 13, {"shape": activation.outline}
    if link := next((link for link in diagram.graph.edges if link[1].kind == "relay"), None):
        meaning = f"relay: weight {numeral(diagram.weight(link))}, bias {numeral(link[1].bias)}"
        yield meaning, 2 * _RELAY_RADIUS, {"shape": "circle", "color": FAINT}
    if firing.values:
        yield network.distinct_activations[0].shading, 13, {"shape": "circle", "fillcolor": FIRING}
