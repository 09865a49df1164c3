"""The height of each cell in its column, from Graphviz's `dot`.

`dot` orders each column for few crossings, and then straightens the links. It sees only bare boxes
and routes no edges, which is what keeps it quick. It works top down, so its x is the picture's y.
"""

from collections.abc import Sequence
from itertools import pairwise

import graphviz
import pygraphviz

from nandnet.draw.diagram import Diagram, Link

_POINTS_PER_INCH = 72
_THOROUGH_LINKS = 300
"""Up to this size, `dot` may search as long as it likes."""


def place(diagram: Diagram, heights: Sequence[float]) -> list[float]:
    """The y of each cell's middle. `heights` include the space that a cell keeps clear."""
    graph = graphviz.Digraph(graph_attr={"nodesep": "0.02", "splines": "none", **_effort(diagram)})
    graph.attr("node", shape="box", label="", fixedsize="true")
    for number, column in enumerate(diagram.columns):
        with graph.subgraph(graph_attr={"rank": "same"}) as rank:
            for cell in column:
                rank.node(f"n{cell}", width=f"{heights[cell] / _POINTS_PER_INCH:.4f}")
            if _is_in_order(diagram, number):
                rank.edges((f"n{upper}", f"n{lower}") for upper, lower in pairwise(column))
    for link in diagram.links:
        graph.edge(f"n{link.tail}", f"n{link.head}", weight=str(_stiffness(diagram, link)))
    placed = pygraphviz.AGraph(string=graph.source)
    placed.layout(prog="dot")
    places = (placed.get_node(f"n{cell}").attr["pos"] for cell in range(len(diagram.cells)))
    return [round(float(position.partition(",")[0])) for position in places]


def _is_in_order(diagram: Diagram, column: int) -> bool:
    """Ports keep their order, and so does a last layer that is the outputs."""
    from_the_end = len(diagram.columns) - column
    return column == 0 or from_the_end <= (2 if diagram.network.layout == "layered" else 1)


def _stiffness(diagram: Diagram, link: Link) -> int:
    """A value that is only carried along should run straight."""
    return 4 if diagram.cells[link.head].kind == "neuron" else 10


def _effort(diagram: Diagram) -> dict[str, str]:
    if len(diagram.links) <= _THOROUGH_LINKS:
        return {"mclimit": "8"}
    return {"mclimit": "0.5", "nslimit": "2"}
