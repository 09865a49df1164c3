"""A diagram as a plain DOT graph with no positions, to edit or to hand to other tools."""

import graphviz
import numpy as np

from nandnet.draw.diagram import Diagram
from nandnet.draw.frame import Firing
from nandnet.draw.rendering import FONT
from nandnet.draw.shapes import FAINT, PAPER, TINT, Disc, Path, Text
from nandnet.ir import unit_labels
from nandnet.support.errors import printable


def dot_source(diagram: Diagram, firing: Firing, *, as_gates: bool) -> str:
    """A unit is the node `n` and its number. Lanes are left to Graphviz."""
    graph = graphviz.Digraph(graph_attr={"rankdir": "LR"}, edge_attr={"fontname": FONT})
    graph.attr("node", fontname=FONT, style="filled")
    labels, cells = unit_labels(diagram.network), diagram.cells
    for column in diagram.columns:
        with graph.subgraph(graph_attr={"rank": "same"}) as rank:
            for cell in column:
                if cells[cell].kind != "lane":
                    look = _look(diagram, cell, firing, as_gates=as_gates)
                    rank.node(f"n{cell}", comment=_quoted(labels[cells[cell].unit]), **look)
    for link in diagram.links:
        if cells[link.head].kind != "lane":
            unit = cells[link.tail].unit
            wire = firing.wire(Path([]), unit)
            label = None if as_gates or link.weight is None else _exact(link.weight)
            pen = {"color": wire.stroke, "penwidth": f"{wire.width:.1f}"}
            graph.edge(f"n{unit}", f"n{link.head}", label, **pen)
    return str(graph.source)


def _look(diagram: Diagram, number: int, firing: Firing, *, as_gates: bool) -> dict[str, str]:
    cell, network = diagram.cells[number], diagram.network
    is_port = cell.kind in ("source", "sink")
    look = {
        "fillcolor": firing.body(Disc(0, 0, 0, fill=TINT if is_port else PAPER), cell.unit).fill,
        "fontcolor": firing.inside(Text(0, 0, ""), cell.unit).colour,
        "shape": "box" if is_port or as_gates else "circle",
        "color": FAINT if cell.kind == "relay" else None,
    }
    if is_port:
        look["label"] = _quoted(firing.reading(cell.name, cell.unit))
    else:
        bias = network.biases[cell.unit - network.source_count]
        gate = "NAND" if diagram.feeds[number] else str(int(bias > 0))
        look |= {"label": gate if as_gates else _exact(bias), "xlabel": _quoted(cell.name)}
    return {name: value for name, value in look.items() if value}


def _exact(value: float) -> str:
    return np.format_float_positional(value, trim="-")


def _quoted(text: str) -> str:
    """Graphviz reads backslashes, entities and angle brackets in a label."""
    return graphviz.escape(printable(text).replace("&", "&amp;"))  # type: ignore[no-any-return]
