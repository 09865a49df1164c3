"""The network view: layers in columns, biases in the neurons, and weights on the links."""

from collections.abc import Iterator, Sequence

from nandnet.draw import frame
from nandnet.draw.alignment import Alignment
from nandnet.draw.diagram import Cell, Diagram, Link
from nandnet.draw.frame import NAME_LENGTH, NAME_SIZE, Firing
from nandnet.draw.links import TOOTH, Columns, Gap, bridge, has_combs
from nandnet.draw.placement import place
from nandnet.draw.shapes import (
    FAINT,
    FIRING,
    INK,
    PAPER,
    QUIET,
    Disc,
    Path,
    Picture,
    Point,
    Shape,
    Text,
    around,
    block,
    bounds,
    numeral,
    shortened,
    text_width,
)

_BIAS_SIZE = 15
_RADIUS, _RELAY_RADIUS = 17, 4.5


def network_picture(diagram: Diagram, firing: Firing) -> Picture:
    columns = _columns(diagram, firing)
    xs, gaps = [0.0], []
    for column in range(len(diagram.gaps)):
        gaps.append(bridge(columns, column, xs[-1]))
        xs.append(gaps[-1].right)
    places = [(xs[cell.column], y) for cell, y in zip(diagram.cells, columns.ys, strict=True)]
    shapes = [
        *_links(diagram, gaps, firing),
        *(part for gap in gaps for text in gap.weights or [] for part in _on_paper(text)),
        *_neurons(columns, places, firing),
        *frame.ports(diagram, places, firing),
    ]
    inner = bounds(shapes)
    shapes = [*frame.feedback(diagram, places, firing, inner), *shapes]
    shapes += _headings(diagram, xs, inner.top - 22)
    shapes += frame.legend(shapes, list(_legend(diagram, firing)))
    crowded = any(gap.weights is None for gap in gaps)
    note = "some weights are left out for lack of room; an .html page shows every one"
    return Picture(shapes, [note] * crowded)


def _columns(diagram: Diagram, firing: Firing) -> Columns:
    biases = map(numeral, diagram.network.biases.tolist())
    radius = max([_RADIUS, *(text_width(bias, _BIAS_SIZE) / 2 + 4 for bias in biases)])
    reach = {
        "source": frame.port_width(diagram, 0, firing) / 2,
        "sink": frame.port_width(diagram, -1, firing) / 2,
        "neuron": radius,
        "relay": _RELAY_RADIUS,
        "lane": 0,
    }
    port, neuron = frame.PORT_HEIGHT + 20, 2 * radius + 24
    height = {"source": port, "sink": port, "neuron": neuron, "relay": 26, "lane": 18}
    cells = diagram.cells
    heights = [height[cell.kind] + 2 * NAME_SIZE * bool(_name(cell)) for cell in cells]
    for number, column in enumerate(diagram.columns):
        for cell in column if has_combs(diagram, number) else []:
            heights[cell] = max(heights[cell], TOOTH * (len(diagram.feeds[cell]) + 1.25))
    widths = [max(reach[cell.kind], text_width(_name(cell), NAME_SIZE) / 2) for cell in cells]
    margins = [max((widths[cell] for cell in column), default=0) for column in diagram.columns]
    alignment = Alignment(diagram, place(diagram, heights), heights)
    alignment.level([(k, 0) for k in diagram.links if cells[k.head].kind != "neuron"], most=24)
    return Columns(diagram, alignment.ys, [reach[cell.kind] for cell in cells], margins)


def _links(diagram: Diagram, gaps: Sequence[Gap], firing: Firing) -> Iterator[Shape]:
    for links, gap in zip(diagram.gaps, gaps, strict=True):
        for link, curve in zip(links, gap.curves, strict=True):
            stroke = FAINT if diagram.cells[link.head].kind == "relay" else QUIET
            path = Path(curve, curved=True, stroke=stroke)
            yield firing.wire(path, diagram.cells[link.tail].unit)
    for links, gap in zip(diagram.gaps, gaps, strict=True):
        for link, (*_, before, end) in zip(links, gap.curves, strict=True):
            if _has_arrowhead(diagram, link):
                yield frame.arrowhead(end, (end[0] - before[0], end[1] - before[1]))


def _has_arrowhead(diagram: Diagram, link: Link) -> bool:
    """More than a few would run together."""
    return (
        diagram.cells[link.head].kind in ("neuron", "sink") and len(diagram.feeds[link.head]) <= 4
    )


def _neurons(columns: Columns, places: Sequence[Point], firing: Firing) -> Iterator[Shape]:
    diagram, network = columns.diagram, columns.diagram.network
    for unit, bias in enumerate(network.biases.tolist(), network.source_count):
        cell, (x, y), radius = diagram.cells[unit], places[unit], columns.reaches[unit]
        if cell.kind == "relay":
            yield firing.body(Disc(x, y, radius, stroke=FAINT, fill=PAPER), unit)
            continue
        if network.layer_activations[cell.column - 1].outline == "square":
            square = around(x, y, 2 * radius, 2 * radius).corners
            yield firing.body(Path(square, fill=PAPER, width=1.6), unit)
        else:
            yield firing.body(Disc(x, y, radius, fill=PAPER, width=1.6), unit)
        yield firing.inside(Text(x, y, numeral(bias), _BIAS_SIZE), unit)
        if name := _name(cell):
            yield from _on_paper(Text(x, y - radius - 10, name, NAME_SIZE, FIRING))


def _name(cell: Cell) -> str:
    return shortened(cell.name, NAME_LENGTH) if cell.kind == "neuron" else ""


def _on_paper(text: Text) -> Iterator[Shape]:
    yield block(around(text.x, text.y, text_width(text.text, text.size) + 2, text.size), PAPER)
    yield text


def _headings(diagram: Diagram, xs: Sequence[float], y: float) -> Iterator[Text]:
    titles = ["inputs", *(f"layer {k}" for k in range(1, len(xs) - 1)), "outputs"]
    for x, title, column in zip(xs, titles, diagram.columns, strict=True):
        if column:
            yield Text(x, y, title, frame.LEGEND_SIZE, QUIET)


def _legend(diagram: Diagram, firing: Firing) -> Iterator[tuple[Disc | None, str]]:
    network, neuron = diagram.network, Disc(0, 0, 6.5, stroke=INK, fill=PAPER)
    for activation in network.distinct_activations:
        if activation.outline == "square":
            yield None, f"square: {activation.legend}"
        else:
            yield neuron, f"neuron and its bias: {activation.legend}"
    if relay := next((cell for cell in diagram.cells if cell.kind == "relay"), None):
        row = relay.unit - network.source_count
        weight, bias = network.weights.data[network.weights.indptr[row]], network.biases[row]
        key = Disc(0, 0, _RELAY_RADIUS, stroke=FAINT, fill=PAPER)
        yield key, f"relay: weight {numeral(weight)}, bias {numeral(bias)}"
    if firing.values is not None:
        meaning = network.distinct_activations[0].shading
        yield Disc(0, 0, 6.5, fill=FIRING), meaning
