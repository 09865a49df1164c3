import networkx as nx
import numpy as np
import pytest

from nandnet.layout.min_cut import FlowGraph


@pytest.mark.parametrize(("nodes", "edges"), [(1, 0), (8, 12), (60, 150), (900, 2_600)])
def test_the_cut_is_as_small_as_networkx_finds(nodes, edges):
    random = np.random.default_rng(nodes)
    tails, heads = random.integers(0, nodes, (2, edges))
    forward, backward = random.integers(0, 4, (2, edges))
    excess = random.integers(-5, 6, nodes)
    side, flow = FlowGraph(nodes, tails, heads).cut(excess, forward, backward)

    arcs = [*zip(tails, heads, forward, strict=True), *zip(heads, tails, backward, strict=True)]
    arcs += [("source", node, max(0, amount)) for node, amount in enumerate(excess)]
    arcs += [(node, "sink", max(0, -amount)) for node, amount in enumerate(excess)]
    graph = nx.DiGraph()
    for tail, head, capacity in arcs:
        parallel = graph.get_edge_data(tail, head, {"capacity": 0})["capacity"]
        graph.add_edge(tail, head, capacity=parallel + capacity)
    inside = {"source", *np.flatnonzero(side)}
    size = sum(capacity for tail, head, capacity in arcs if tail in inside and head not in inside)
    assert size == nx.minimum_cut_value(graph, "source", "sink")
    assert ((-backward <= flow) & (flow <= forward)).all()
