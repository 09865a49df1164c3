"""The height of each cell in its column, from Graphviz's `dot`.

`dot` orders each column for few crossings, and then straightens the links. It sees only bare boxes
and routes no edges, which is what keeps it quick. It works top down, so its x is the picture's y.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import graphviz
import pygraphviz

from nandnet.draw.diagram import Diagram, Link
from nandnet.draw.rendering import without_stderr

_POINTS_PER_INCH = 72
_PINNED = {"shape": "record", "label": "|<upper>||<lower>|"}
_THOROUGH_LINKS = 300
"""Up to this size, `dot` may search as long as it likes."""


def place(diagram: Diagram, heights: Sequence[float]) -> list[float]:
    """The y of each cell's middle. `heights` include the space that a cell keeps clear."""
    orders = [c if _is_in_order(diagram, k) else [] for k, c in enumerate(diagram.columns)]
    return _run_dot(diagram, heights, orders, {})


def place_with_pins(diagram: Diagram, heights: Sequence[float]) -> list[float]:
    """The same for gates, whose two links end a fifth of their height above and below the middle.

    Which link takes which pin follows from the order, so that is found first.
    """
    ys = place(diagram, heights)
    pins = {
        (tail, head): pin
        for head, tails in enumerate(diagram.feeds)
        if len(tails) == 2
        for tail, pin in zip(sorted(tails, key=ys.__getitem__), (":upper", ":lower"), strict=True)
    }
    return _run_dot(
        diagram, heights, [sorted(c, key=ys.__getitem__) for c in diagram.columns], pins
    )


def _run_dot(
    diagram: Diagram,
    heights: Sequence[float],
    orders: Sequence[Sequence[int]],
    pins: Mapping[tuple[int, int], str],
) -> list[float]:
    graph = graphviz.Digraph(graph_attr={"nodesep": "0.02", "splines": "none", **_effort(diagram)})
    graph.attr("node", shape="box", label="", fixedsize="true", margin="0", fontsize="1")
    gates = {head for _, head in pins}
    for column, order in zip(diagram.columns, orders, strict=True):
        with graph.subgraph(graph_attr={"rank": "same"}) as rank:
            for cell in order or column:
                width = f"{heights[cell] / _POINTS_PER_INCH:.4f}"
                rank.node(f"n{cell}", width=width, **(_PINNED if cell in gates else {}))
            for upper, lower in pairwise(order):
                rank.edge(f"n{upper}", f"n{lower}", weight="1")
    for link in diagram.links:
        head = f"n{link.head}{pins.get((link.tail, link.head), '')}"
        graph.edge(f"n{link.tail}", head, weight=str(_stiffness(diagram, link)))
    placed = pygraphviz.AGraph(string=graph.source)
    with without_stderr():
        placed.layout(prog="dot")
    places = (placed.get_node(f"n{cell}").attr["pos"] for cell in range(len(diagram.cells)))
    return [round(float(position.partition(",")[0])) for position in places]


def _is_in_order(diagram: Diagram, column: int) -> bool:
    """Ports keep their order, and so does a last layer that is the outputs."""
    from_the_end = len(diagram.columns) - column
    return column == 0 or from_the_end <= (2 if diagram.model.layout == "layered" else 1)


def _stiffness(diagram: Diagram, link: Link) -> int:
    """A value that is only carried along should run straight."""
    return 4 if diagram.cells[link.head].kind == "neuron" else 10


def _effort(diagram: Diagram) -> dict[str, str]:
    if len(diagram.links) <= _THOROUGH_LINKS:
        return {"mclimit": "8"}
    return {"mclimit": "0.5", "nslimit": "2"}
