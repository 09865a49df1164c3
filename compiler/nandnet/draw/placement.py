"""The height of each vertex in its column: from Graphviz's `dot`, with the small kinks taken out.

`dot` orders each column for few crossings, and then straightens the links. It sees only bare boxes
and routes no edges: its own splines tangle in a dense layer, and cannot be a schematic's wires.
It works top down, so its x is the picture's y.

Vertices then slide up and down their columns. Once a link is level, its two vertices are tied and
move as one. A vertex that moves pushes its neighbours in the column. A further link can be levelled
unless moving one end drags the other.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise

import graphviz
import networkx as nx
import pygraphviz

from nandnet.draw.diagram import Diagram, Link, Vertex
from nandnet.draw.picture import INCH

Heights = Mapping[Vertex, float]

_THOROUGH_LINKS = 300
"""Up to this size, `dot` may search as long as it likes."""
_MOST_SQUEEZE = 6
"""How much nearer two vertices may come than their sizes ask for."""


def _place(diagram: Diagram, sizes: Heights) -> dict[Vertex, float]:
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


class Straightener:
    """It starts from the placement that `dot` finds."""

    def __init__(self, diagram: Diagram, sizes: Heights) -> None:
        self.ys = _place(diagram, sizes)
        self._sizes = sizes
        self._ties: dict[Vertex, list[Vertex]] = {vertex: [] for vertex in sizes}
        self._neighbours: dict[tuple[Vertex, int], Vertex] = {}
        for column in diagram.columns:
            for upper, lower in pairwise(sorted(column, key=self.ys.__getitem__)):
                self._neighbours[upper, 1], self._neighbours[lower, -1] = lower, upper

    def level(self, links: Iterable[tuple[Link, float]], most: float) -> None:
        """Level the links that drop by at most so much, each to a pin at an offset on its head."""
        for (tail, head), offset in sorted(links, key=lambda pair: abs(self._drop(*pair))):
            if abs(drop := self._drop((tail, head), offset)) > most:
                continue
            down, up = self._moved(tail, drop), self._moved(head, -drop)
            if head not in down:
                self.ys |= min(down, up, key=lambda ys: sum(abs(ys[v] - self.ys[v]) for v in ys))
                self._ties[tail].append(head)
                self._ties[head].append(tail)

    def slide(self, vertex: Vertex, distance: float) -> None:
        """Move a vertex and what goes with it, but nothing in an earlier column."""
        self.ys |= self._moved(vertex, distance, vertex.column)

    def _drop(self, link: Link, offset: float) -> float:
        return self.ys[link[1]] + offset - self.ys[link[0]]

    def _moved(self, start: Vertex, distance: float, first_column: int = 0) -> dict[Vertex, float]:
        """Where each vertex must go if one goes `distance`. The furthest are settled first."""
        way = 1 if distance > 0 else -1
        moved: dict[Vertex, float] = {}
        pending = [(-abs(distance), start)]
        while pending and pending[0][0] < 0:
            lack, vertex = heapq.heappop(pending)
            if vertex in moved or vertex.column < first_column:
                continue
            moved[vertex] = self.ys[vertex] - lack * way
            for tied in self._ties[vertex]:
                heapq.heappush(pending, (lack, tied))
            if pushed := self._neighbours.get((vertex, way)):
                least = (self._sizes[vertex] + self._sizes[pushed]) / 2 - _MOST_SQUEEZE
                slack = max(abs(self.ys[vertex] - self.ys[pushed]) - least, 0)
                heapq.heappush(pending, (lack + slack, pushed))
        return moved
