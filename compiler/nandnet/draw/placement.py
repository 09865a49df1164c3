"""The height of each vertex in its column, from Graphviz's `dot`.

`dot` orders each column for few crossings, and then straightens the links. It sees only bare boxes
and routes no edges: its own splines tangle in a dense layer, and cannot be a schematic's wires.
It works top down, so its x is the picture's y.
"""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise

import graphviz
import networkx as nx
import pygraphviz

from nandnet.draw.diagram import Diagram, Vertex
from nandnet.draw.picture import INCH

Heights = Mapping[Vertex, float]

_THOROUGH_LINKS = 300
"""Up to this size, `dot` may search as long as it likes."""


def place(diagram: Diagram, sizes: Heights) -> dict[Vertex, float]:
    """The y of each vertex's middle. `sizes` include the space that a vertex keeps clear."""
    names = {vertex: f"n{number}" for number, vertex in enumerate(diagram.graph)}
    is_small = diagram.graph.number_of_edges() <= _THOROUGH_LINKS
    effort = {"mclimit": "8"} if is_small else {"mclimit": "0.5", "nslimit": "2"}
    graph = graphviz.Digraph(graph_attr={"nodesep": "0.02", "splines": "none", **effort})
    graph.attr("node", shape="box", label="", fixedsize="true")
    # Ports keep their order, and so does a last layer that is the outputs.
    free = range(1, len(diagram.columns) - (2 if diagram.network.layout == "layered" else 1))
    for number, column in enumerate(diagram.columns):
        with graph.subgraph(graph_attr={"rank": "same"}) as rank:
            for vertex in column:
                rank.node(names[vertex], width=f"{sizes[vertex] / INCH:.4f}")
            if number not in free:
                rank.edges(pairwise(names[vertex] for vertex in column))
    for order in diagram.orders:
        graph.edges(pairwise(names[vertex] for vertex in order if vertex.column in free))
    for tail, head in diagram.graph.edges:
        # A value that is only carried along should run straight.
        graph.edge(names[tail], names[head], weight="4" if head.kind == "neuron" else "10")
    placed = pygraphviz.AGraph(string=graph.source)
    placed.layout(prog="dot")
    places = {vertex: placed.get_node(name).attr["pos"] for vertex, name in names.items()}
    ys = {vertex: float(round(float(place.partition(",")[0]))) for vertex, place in places.items()}
    # Where the order changes no crossing, as in a full layer, it is the network's own.
    alike = defaultdict(list)
    for vertex in sorted(ys, key=lambda each: each.number):
        neighbours = frozenset(nx.all_neighbors(diagram.graph, vertex))
        alike[vertex.column, sizes[vertex], neighbours].append(vertex)
    for group in alike.values():
        ys |= zip(group, sorted(map(ys.__getitem__, group)), strict=True)
    return ys
