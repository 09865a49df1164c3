"""A network's graph in columns, with links between neighbouring columns only.

The columns are the sources, each layer, and the sinks. A value that skips a column crosses it at a
dummy vertex, which all its later readers share, so that it is drawn as one wire.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import networkx as nx
import numpy as np

from nandnet.draw.picture import node_name
from nandnet.draw.style import shortened
from nandnet.ir import Network
from nandnet.ir import graph as graphs

MAX_VERTICES = 1_000
MAX_LINKS = 2_000


class Vertex(NamedTuple):
    kind: Literal["port", "neuron", "relay", "dummy"]
    column: int
    number: int
    """Its node in the network's graph."""
    unit: int
    """The unit whose value it shows."""
    title: str
    name: str
    """What is written on a port, or beside a neuron."""
    bias: float


Link = tuple[Vertex, Vertex]


@dataclass(frozen=True, eq=False)
class Diagram:
    network: Network
    graph: nx.DiGraph[Vertex]
    columns: list[list[Vertex]]
    orders: Sequence[Sequence[Vertex]] = ()
    """Vertices of one column that should stand in this order, as the pins that they meet do."""

    def links_from(self, column: int) -> list[Link]:
        return list(self.graph.out_edges(self.columns[column]))

    def feeds(self, vertex: Vertex) -> list[Vertex]:
        return list(self.graph.pred[vertex])

    def weight(self, link: Link) -> float:
        """Only a link into a neuron or a relay has one."""
        return float(self.graph.edges[link]["weight"])

    def edges(self) -> Iterator[list[Link]]:
        """Each edge of the network's graph, as its links through any dummies."""
        for tail, head in self.graph.edges:
            if head.kind != "dummy":
                path = [tail, head]
                while path[0].kind == "dummy":
                    path[:0] = self.feeds(path[0])
                yield list(pairwise(path))


def fits(network: Network) -> bool:
    """Whether the diagram is small enough to read, and for Graphviz to lay out quickly."""
    if network.unit_count > MAX_VERTICES or network.weights.nnz > MAX_LINKS:
        return False
    sizes = [network.source_count, *network.layer_sizes.tolist()]
    columns = np.repeat(np.arange(len(sizes)), sizes)
    last_needed = columns.copy()
    readers = np.repeat(columns[network.source_count :], np.diff(network.weights.indptr))
    np.maximum.at(last_needed, network.weights.indices, readers - 1)
    last_needed[network.output_units] = len(network.layer_sizes)
    added = int((last_needed - columns).sum()) + len(network.output_units)
    return network.unit_count + added <= MAX_VERTICES and network.weights.nnz + added <= MAX_LINKS


def diagram_of(network: Network) -> Diagram:
    whole = graphs.network_graph(network)
    vertices = list(_vertices(network, whole))
    graph: nx.DiGraph[Vertex] = nx.DiGraph()
    graph.add_nodes_from(vertices)
    for source, reader, attributes in whole.edges(data=True):
        tail, head = vertices[source], vertices[reader]
        for column in range(tail.column + 1, head.column):
            dummy = tail._replace(kind="dummy", column=column, name="")
            graph.add_edge(tail, dummy)
            tail = dummy
        graph.add_edge(tail, head, **attributes)
    columns: list[list[Vertex]] = [[] for _ in range(len(network.layer_sizes) + 2)]
    for vertex in graph:
        columns[vertex.column].append(vertex)
    return Diagram(network, graph, columns)


def _vertices(network: Network, graph: nx.DiGraph[int]) -> Iterator[Vertex]:
    """Relays are drawn as neurons if their weights differ, as they do after training."""
    relays = network.relays
    weights = network.weights.data[network.weights.indptr[:-1][relays]]
    are_alike = len(set(zip(weights, network.biases[relays], strict=True))) == 1
    names = _wire_names(network)
    for number, node in graph.nodes(data=True):
        kind: Literal["port", "neuron", "relay"] = "port"
        name = shortened(node["label"], 32)
        if "bias" in node:
            kind = "relay" if are_alike and node["kind"] == "relay" else "neuron"
            name = shortened(names.get(number, ""), 22) if kind == "neuron" else ""
        unit = number if number < network.unit_count else next(graph.predecessors(number))
        title = node_name(f"#{number} {shortened(node['label'], 200)}")
        yield Vertex(kind, node["layer"] + 1, number, unit, title, name, node.get("bias", 0))


def _wire_names(network: Network) -> dict[int, str]:
    """The best name of each named unit, but for those that an output's label names already."""
    named = reversed([*network.names.items(), *network.probes.items()])
    names = {unit: name.removeprefix(f"{network.name}.") for name, unit in named}
    for unit in network.origins()[network.output_units[: network.output_bits]].tolist():
        names.pop(unit, None)
    return names
